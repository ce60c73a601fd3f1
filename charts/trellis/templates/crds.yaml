{{- /* Templates, because Helm never upgrades what lies in a chart's crds folder. */ -}}
{{- if and .Values.crds.install (not .Values.observeOnly) }}
{{- $base := .Files.Get "config/crd/kustomization.yaml" | fromYaml }}
{{- $keep := required "The chart's config folder is missing." $base.commonAnnotations }}
{{- range empty (include "trellis.serves" (list . "runtimes")) | ternary (list "runtimeincidents.yaml") $base.resources }}
{{- range include "trellis.objects" (list $ (printf "crd/%s" .) "CustomResourceDefinition") | fromJsonArray }}
---
{{ merge . (dict "metadata" (dict "annotations" $keep)) | toYaml }}
{{- end }}
{{- end }}
{{- end }}

{{- if and .Values.crds.protect (not .Values.observeOnly) (include "trellis.serves" (list . "runtimes")) }}
{{- $namespace := include "trellis.watchNamespace" . | squote }}
{{- $policy := include "trellis.objects" (list . "admission/crd-guard.yaml" "ValidatingAdmissionPolicy") | fromJsonArray | first }}
{{- range $policy.spec.matchConditions }}
  {{- $_ := set . "expression" (replace "'kcp-system'" $namespace .expression) }}
{{- end }}
---
{{ toYaml $policy }}
{{ include "trellis.binding" (list . "admission/crd-guard.yaml" $policy) }}
{{- end }}
