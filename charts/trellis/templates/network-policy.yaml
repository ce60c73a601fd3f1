{{- if .Values.networkPolicy.enabled -}}
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  {{- include "trellis.metadata" . | nindent 2 }}
spec:
  podSelector:
    matchLabels:
      {{- include "trellis.selectorLabels" . | nindent 6 }}
  policyTypes: [Ingress{{ if .Values.networkPolicy.egress }}, Egress{{ end }}]
  {{- $noticesFrom := and (include "trellis.listensForNotices" .) .Values.networkPolicy.noticesFrom }}
  {{- if or .Values.networkPolicy.metricsFrom $noticesFrom }}
  ingress:
  {{- end }}
  {{- with .Values.networkPolicy.metricsFrom }}
    - from:
        {{- toYaml . | nindent 8 }}
      ports:
        - port: metrics
  {{- end }}
  {{- with $noticesFrom }}
    - from:
        {{- toYaml . | nindent 8 }}
      ports:
        - port: notices
  {{- end }}
  {{- with .Values.networkPolicy.egress }}
  egress:
    {{- toYaml . | nindent 4 }}
  {{- end }}
{{- end }}
