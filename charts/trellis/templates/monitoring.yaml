{{- if .Values.serviceMonitor.enabled }}
{{- $monitor := include "trellis.objects" (list . "monitoring/service-monitor.yaml" "ServiceMonitor") | fromJsonArray | first }}
{{- $_ := merge $monitor.metadata (dict "namespace" .Release.Namespace "labels" .Values.serviceMonitor.labels) }}
{{- $_ = set $monitor.spec.selector "matchLabels" (include "trellis.selectorLabels" . | fromYaml) }}
{{- $_ = set (first $monitor.spec.endpoints) "interval" .Values.serviceMonitor.interval }}
---
{{ toYaml $monitor }}
{{- end }}

{{- if and .Values.prometheusRule.enabled (not .Values.observeOnly) }}
{{- $alerts := .Files.Get "config/monitoring/alerts.yaml" | fromYaml }}
{{- $waits := .Values.prometheusRule.for | default dict }}
{{- $disabled := .Values.prometheusRule.disabled | default list }}
{{- $unknown := concat (keys $waits) $disabled }}
{{- $thresholds := dict }}
{{- range $name, $value := .Values.prometheusRule.thresholds }}
  {{- $_ := set $thresholds (print "threshold:trellis:" (snakecase $name)) (printf "vector(%v)" $value) }}
{{- end }}
{{- range $group := $alerts.groups }}
  {{- $kept := list }}
  {{- range $rule := .rules }}
    {{- $alert := .alert | default "" }}
    {{- $unknown = without $unknown $alert }}
    {{- with get $thresholds (.record | default "") }}{{ $_ := set $rule "expr" . }}{{ end }}
    {{- with get $waits $alert }}{{ $_ := set $rule "for" . }}{{ end }}
    {{- if and $alert $.Values.docsBaseUrl }}
      {{- $_ := set .annotations "runbook_url" (printf "%s/%s" (trimSuffix "/" $.Values.docsBaseUrl) .annotations.runbook_url) }}
    {{- end }}
    {{- if not (has $alert $disabled) }}{{ $kept = append $kept $rule }}{{ end }}
  {{- end }}
  {{- $_ := set $group "rules" $kept }}
{{- end }}
{{- with $unknown }}
  {{- fail (printf "prometheusRule.for or .disabled names %s, which is no alert of Trellis." (first .)) }}
{{- end }}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  {{- merge (include "trellis.metadata" . | fromYaml) (pick .Values.prometheusRule "labels") | toYaml | nindent 2 }}
spec:
  {{- toYaml $alerts | nindent 2 }}
{{- end }}

{{- if .Values.dashboard.enabled }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ include "trellis.name" . }}-dashboard
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- merge (include "trellis.labels" . | fromYaml) .Values.dashboard.labels | toYaml | nindent 4 }}
data:
  trellis.json: {{ .Files.Get "config/monitoring/dashboard.json" | toJson }}
  trellis-sources.json: {{ .Files.Get "config/monitoring/dashboard-sources.json" | toJson }}
{{- end }}
