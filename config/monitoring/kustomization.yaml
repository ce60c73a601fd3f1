# Needs the Prometheus Operator, and a Grafana that loads dashboards from labelled ConfigMaps.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: kcp-system
labels:
  - pairs:
      app.kubernetes.io/name: trellis
resources:
  - prometheus-rule.yaml
  - service-monitor.yaml
configMapGenerator:
  - name: trellis-dashboard
    files:
      - trellis.json=dashboard.json
      - trellis-sources.json=dashboard-sources.json
    options:
      disableNameSuffixHash: true
      labels:
        grafana_dashboard: "1"
