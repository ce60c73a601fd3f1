{{/* Short enough to leave room for a shard's name within 63 characters. */}}
{{- define "trellis.name" -}}
{{- $name := contains "trellis" .Release.Name | ternary .Release.Name (printf "%s-trellis" .Release.Name) -}}
{{- if gt (len $name) 40 -}}
{{- $name = printf "%s-%s" (trunc 31 $name | trimSuffix "-") (sha256sum $name | trunc 8) -}}
{{- end -}}
{{- $name -}}
{{- end }}

{{- define "trellis.watchNamespace" -}}
{{- .Values.watchNamespace | default .Release.Namespace -}}
{{- end }}

{{- define "trellis.selectorLabels" -}}
app.kubernetes.io/name: trellis
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{- define "trellis.labels" -}}
{{ include "trellis.selectorLabels" . }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
helm.sh/chart: {{ printf "%s-%s" .Chart.Name .Chart.Version | replace "+" "_" }}
{{- end }}

{{/* The metadata of the release's one object of a kind, in its namespace. */}}
{{- define "trellis.metadata" -}}
name: {{ include "trellis.name" . }}
namespace: {{ .Release.Namespace | quote }}
labels:
  {{- include "trellis.labels" . | nindent 2 }}
{{- end }}

{{- define "trellis.image" -}}
{{- $image := .Values.image -}}
{{- $repository := required "Set image.repository to where you pushed the result of `make image`." $image.repository -}}
{{- if $image.digest -}}
{{ $repository }}@{{ $image.digest }}
{{- else -}}
{{ $repository }}:{{ $image.tag | default .Chart.AppVersion }}
{{- end -}}
{{- end }}

{{/* Takes (list $ source). Gives "true" if the release serves it. An older release's values have none. */}}
{{- define "trellis.serves" -}}
{{- if has (index . 1) ((index . 0).Values.sources | default (list "runtimes")) }}true{{ end -}}
{{- end }}

{{/* Gives "true" if the operator takes notices about registry caches. */}}
{{- define "trellis.listensForNotices" -}}
{{- if and (.Values.registryCache).enabled (not .Values.observeOnly) }}{{ include "trellis.serves" (list . "runtimes") }}{{ end -}}
{{- end }}
