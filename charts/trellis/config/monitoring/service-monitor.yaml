apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: trellis
spec:
  selector:
    matchLabels:
      app.kubernetes.io/name: trellis
  endpoints:
    - port: metrics
      interval: 30s
      # A series' `namespace` is its Runtime's. The pod's would push it aside.
      honorLabels: true
