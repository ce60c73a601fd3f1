{{- $name := include "trellis.name" . -}}
{{- $namespace := include "trellis.watchNamespace" . -}}
apiVersion: v1
kind: ServiceAccount
metadata:
  {{- include "trellis.metadata" . | nindent 2 }}
{{- if .Values.rbac.create }}
{{- $file := .Values.observeOnly | ternary "observe-only/role.yaml" "rbac/control-plane.yaml" }}
{{- if not (include "trellis.serves" (list . "runtimes")) }}{{ $file = "sources/role.yaml" }}{{ end }}
{{- $role := include "trellis.objects" (list . $file "Role") | fromJsonArray | first }}
{{- $_ := set $role.metadata "namespace" $namespace }}
---
{{ toYaml $role }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  {{- toYaml $role.metadata | nindent 2 }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: {{ $name }}
subjects:
  - kind: ServiceAccount
    name: {{ $name }}
    namespace: {{ .Release.Namespace | quote }}
{{- if include "trellis.serves" (list . "cluster-api") }}
{{- $reader := include "trellis.objects" (list . "sources/cluster-api.yaml" "ClusterRole") | fromJsonArray | first }}
{{- $binding := include "trellis.objects" (list . "sources/cluster-api.yaml" "ClusterRoleBinding") | fromJsonArray | first }}
{{- with (.Values.clusterApi).namespace }}
  {{- $_ := set $reader "kind" "Role" }}
  {{- $_ = set $binding "kind" "RoleBinding" }}
  {{- $_ = set $reader.metadata "namespace" . }}
  {{- $_ = set $binding.metadata "namespace" . }}
{{- end }}
{{- $_ = set $binding "roleRef" (dict "apiGroup" "rbac.authorization.k8s.io" "kind" $reader.kind "name" $reader.metadata.name) }}
{{- $_ = set $binding "subjects" (list (dict "kind" "ServiceAccount" "name" $name "namespace" .Release.Namespace)) }}
---
{{ toYaml $reader }}
---
{{ toYaml $binding }}
{{- end }}
{{- end }}
{{- if and .Values.rbac.userRoles (include "trellis.serves" (list . "runtimes")) }}
{{- range include "trellis.objects" (list . "rbac/users.yaml" "ClusterRole") | fromJsonArray }}
---
{{ toYaml . }}
{{- end }}
{{- end }}
