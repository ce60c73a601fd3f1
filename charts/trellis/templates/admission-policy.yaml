{{- if and .Values.admissionPolicy.enabled (not .Values.observeOnly) (include "trellis.serves" (list . "runtimes")) }}
{{- $namespace := include "trellis.watchNamespace" . }}
{{- $settings := dict "watchedNamespaces" (prepend .Values.admissionPolicy.otherNamespaces $namespace | uniq | toJson) }}
{{- with .Values.shards }}
  {{- $cases := list (printf "request.namespace != %q" $namespace) }}
  {{- range . }}
    {{- $cases = append $cases (include "trellis.selectorCel" .selector) }}
  {{- end }}
  {{- $_ := set $settings "inSomeShard" (join " || " $cases) }}
{{- end }}

{{- $policy := include "trellis.objects" (list . "admission/policy.yaml" "ValidatingAdmissionPolicy") | fromJsonArray | first }}
{{- range $policy.spec.variables }}
  {{- $_ := set . "expression" (get $settings .name | default .expression) }}
{{- end }}
{{ toYaml $policy }}
{{ include "trellis.binding" (list . "admission/binding.yaml" $policy) }}
{{- if .Values.admissionPolicy.denyOnCreate }}
{{ include "trellis.binding" (list . "components/deny-invalid/binding.yaml" $policy) }}
{{- end }}

{{- $deletion := include "trellis.objects" (list . "admission/deletion.yaml" "ValidatingAdmissionPolicy") | fromJsonArray | first }}
---
{{ toYaml $deletion }}
{{ include "trellis.binding" (list . "admission/deletion.yaml" $deletion) }}
{{- end }}
