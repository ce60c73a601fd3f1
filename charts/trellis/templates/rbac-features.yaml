{{- /* The rights of the optional features that are on. */}}
{{- $parts := list }}
{{- if (.Values.dedicatedAuditLog).enabled }}
  {{- $parts = append $parts (list "components/dedicated-audit-log/rbac.yaml" "Role") }}
{{- end }}
{{- if and (.Values.runtimeBootstrapper).enabled .Values.runtimeBootstrapper.trustBundle }}
  {{- $parts = append $parts (list "components/trust-bundle/rbac.yaml" "ClusterRole") }}
{{- end }}
{{- if and .Values.rbac.create (include "trellis.serves" (list . "runtimes")) }}
{{- range $parts }}
{{- $role := include "trellis.objects" (list $ (first .) (last .)) | fromJsonArray | first }}
{{- $binding := include "trellis.objects" (list $ (first .) (printf "%sBinding" (last .))) | fromJsonArray | first }}
{{- if eq $role.kind "Role" }}
  {{- $_ := set $role.metadata "namespace" (include "trellis.watchNamespace" $) }}
{{- end }}
{{- if $.Values.observeOnly }}
  {{- range $role.rules }}{{ $_ := set . "verbs" (without .verbs "update") }}{{ end }}
{{- end }}
{{- $_ := set $binding "metadata" $role.metadata }}
{{- $_ = set $binding.roleRef "name" $role.metadata.name }}
{{- $_ = set $binding "subjects" (list (dict "kind" "ServiceAccount" "name" (include "trellis.name" $) "namespace" $.Release.Namespace)) }}
---
{{ toYaml $role }}
---
{{ toYaml $binding }}
{{- end }}
{{- end }}
