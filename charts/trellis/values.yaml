image:
  # Where you pushed the result of `make image`. A release's packaged chart has the release's.
  repository: ""
  # The chart's appVersion when empty.
  tag: ""
  # "sha256:...". Takes the place of the tag.
  digest: ""
  pullPolicy: IfNotPresent
imagePullSecrets: []

# The clusters to serve: runtimes, cluster-api, shoots. The last two are only read. Without runtimes,
# the roles can write nothing but incidents and the Lease, and can read no Secret.
sources: [runtimes]

clusterApi:
  # The one namespace to read. All when empty.
  namespace: ""

gardener:
  # Required, unless cluster-api is the only source. The project's name, without "garden-".
  project: ""
  # A Secret in the release's namespace, with a kubeconfig for that project.
  secretName: gardener-credentials
  secretKey: kubeconfig

# Where the Runtimes, their kubeconfigs and the Lease are. The release's namespace when empty.
watchNamespace: ""

# For each shard. One leads, and the others stand by with warm caches.
replicas: 2

# Splits the fleet by the Runtimes' labels, with a Deployment and a Lease for each shard. Every
# Runtime must match exactly one selector.
#   - name: aws
#     selector:
#       matchLabels: {kyma-project.io/broker-plan-name: aws}
#   - name: rest
#     selector:
#       matchExpressions:
#         - {key: kyma-project.io/broker-plan-name, operator: NotIn, values: [aws]}
shards: []

# Runs one replica beside Kyma Infrastructure Manager, to report what a takeover would do. It gets
# no right to write, and the release leaves out the CRDs, the admission policies and the alerts.
observeOnly: false

# Where this repository's files are served. It goes before the "docs/..." links of diagnoses and alerts.
docsBaseUrl: ""

deletion:
  # A Runtime of these purposes, such as [production], is protected once it has been Ready.
  protectPurposes: []
  # Further deletions of clusters wait. 0 sets no limit.
  maxPerHour: 0

# RuntimeIncidents. Empty leaves the operator's defaults, 30d and 20000. A limit of 0 keeps no history.
history:
  retention: ""
  limit: null

# How long before a version expires its condition turns false and the alert fires. 30d when empty.
versionExpiryWarning: ""

# Runtime labels to carry onto alerts, for routing. [team] gives them the label label_team.
alertLabels: []

# Updates that replace nodes wait while more than this many are failing. null sets no limit.
maxFailedRollouts: null

# Collects each cluster's registry caches. See docs/registry-cache.md for its rights in Gardener.
registryCache:
  enabled: false

# Gives each Runtime with auditLogAccessEnabled an AuditLog from the pool. See docs/audit-log.md.
dedicatedAuditLog:
  enabled: false

# Installs the runtime bootstrapper in each cluster. See docs/bootstrapper.md.
runtimeBootstrapper:
  enabled: false
  # The names of a pull Secret in the watched namespace, and of a ClusterTrustBundle, to copy.
  pullSecret: ""
  trustBundle: ""

# Further flags of trellis-operator, such as --gardener-ratelimiter-qps=20.
extraArgs: []
extraEnv: []

# Each file comes from `content`, or from an existing ConfigMap with the key named below. A change
# takes effect without a restart.
files:
  # Key converter_config.json. Without it, Trellis serves a plain Gardener project.
  converter:
    existingConfigMap: ""
    content: null
  # Key config. The converter's tenantConfigPath must be /gardener/tenant/config.
  auditTenants:
    existingConfigMap: ""
    content: null
  # Key config. The converter's windowMapPath must be /maintenance-window-config/config.
  maintenanceWindows:
    existingConfigMap: ""
    content: null
  # Each key that ends in .yaml is a file of diagnosis rules. `content` maps file names to their text.
  rules:
    existingConfigMap: ""
    content: null

crds:
  # They are upgraded with the release, and stay when it is uninstalled.
  install: true
  # Refuses to delete them or the watched namespace, and so the fleet, without a confirming annotation.
  protect: true

rbac:
  # The operator's Role and RoleBinding.
  create: true
  # The ClusterRoles <release>-viewer and <release>-editor.
  userRoles: true

admissionPolicy:
  # Warns at `kubectl apply` about faults that the manifest alone shows, and refuses to delete a
  # protected Runtime.
  enabled: true
  # Also refuses to create a Runtime with such a fault. An update is never refused for one.
  denyOnCreate: false
  # Namespaces that other releases watch.
  otherNamespaces: []

networkPolicy:
  enabled: true
  # Who may read the metrics: any pod of the cluster, unless you narrow it. Empty admits nobody.
  metricsFrom:
    - namespaceSelector: {}
  # Who may send notices about registry caches. Trellis believes the certificate that they forward,
  # so name only the proxy that verifies it. Empty admits nobody.
  noticesFrom: []
  # Empty leaves egress open. Rules must cover DNS, this API server, Gardener and every cluster.
  egress: []

podDisruptionBudget:
  enabled: true

# The first two need the Prometheus Operator. `labels` are what it, or Grafana, selects by.
serviceMonitor:
  enabled: false
  interval: 30s
  labels: {}
prometheusRule:
  enabled: false
  labels: {}
  # By alert: how long its condition must hold, such as {TrellisRuntimeStalled: 15m}.
  for: {}
  # Alerts to leave out, such as [TrellisRuntimeNearBrokerDeadline].
  disabled: []
  thresholds:
    # A region fails when this many clusters share a cause,
    regionClusters: 10
    # or this share of its clusters, if those are at least regionMinClusters.
    regionShare: 0.5
    regionMinClusters: 3
    # How long a create or an update may last, and how long a deletion.
    workMinutes: 60
    deletionMinutes: 60
    # When the broker deletes a new Runtime that is not Ready.
    brokerDeadlineMinutes: 60
    # With less than this share of its lifetime left, a kubeconfig is overdue.
    kubeconfigLifetimeLeft: 0.2
    watchSilenceSeconds: 300
    # The share of creates, updates and deletions that should succeed.
    successObjective: 0.99
    # The share of creates that should take no longer than createMinutes.
    createObjective: 0.95
    createMinutes: 30
    # Fewer failures, or fewer creates, raise no alert about an objective.
    minOperations: 3
dashboard:
  enabled: false
  labels:
    grafana_dashboard: "1"

resources:
  requests:
    cpu: 100m
    memory: 256Mi
  limits:
    memory: 512Mi

podSecurityContext:
  runAsNonRoot: true
  runAsUser: 65532
  runAsGroup: 65532
  fsGroup: 65532
  seccompProfile:
    type: RuntimeDefault

podAnnotations: {}
podLabels: {}
priorityClassName: ""
nodeSelector: {}
tolerations: []
affinity: {}
