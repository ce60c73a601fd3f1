{{- if include "trellis.listensForNotices" . }}
apiVersion: v1
kind: Service
metadata:
  name: {{ include "trellis.name" . }}-registry-cache
  namespace: {{ .Release.Namespace | quote }}
  labels:
    {{- include "trellis.labels" . | nindent 4 }}
spec:
  selector:
    {{- include "trellis.selectorLabels" . | nindent 4 }}
  ports:
    - name: http-notices
      port: 8082
      targetPort: notices
{{- end }}
