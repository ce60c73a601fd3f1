# What Gardener 1.155 fills into a Shoot's spec, whatever else the Shoot says.
always:
  kubernetes:
    kubeAPIServer:
      requests: {maxNonMutatingInflight: 400, maxMutatingInflight: 200}
      eventTTL: 1h0m0s
      logging: {verbosity: 2}
      defaultNotReadyTolerationSeconds: 300
      defaultUnreachableTolerationSeconds: 300
      encryptionConfig: {provider: {type: aescbc}}
    kubeControllerManager: {nodeMonitorGracePeriod: 40s}
    kubeScheduler: {profile: balanced}
    kubeProxy: {mode: IPTables, enabled: true}
    kubelet:
      kubeReserved: {cpu: 80m, memory: 1Gi, pid: 20k}
      imageGCHighThresholdPercent: 50
      imageGCLowThresholdPercent: 40
      imageMinimumGCAge: 2m0s
      imageMaximumGCAge: 0s
  maintenance:
    autoUpdate: {machineImageVersion: true}
  networking: {ipFamilies: [IPv4]}
  provider: {workersSettings: {sshAccess: {enabled: true}}}
  purpose: evaluation
  schedulerName: default-scheduler
  systemComponents: {coreDNS: {autoscaling: {mode: horizontal}}}
create:
  kubernetes:
    verticalPodAutoscaler:
      enabled: true
      evictAfterOOMThreshold: 10m0s
      evictionRateBurst: 1
      evictionRateLimit: -1
      evictionTolerance: 0.5
      recommendationMarginFraction: 0.15
      updaterInterval: 1m0s
      recommenderInterval: 1m0s
      targetCPUPercentile: 0.9
      recommendationLowerBoundCPUPercentile: 0.5
      recommendationUpperBoundCPUPercentile: 0.95
      targetMemoryPercentile: 0.9
      recommendationLowerBoundMemoryPercentile: 0.5
      recommendationUpperBoundMemoryPercentile: 0.95
      cpuHistogramDecayHalfLife: 24h0m0s
      memoryHistogramDecayHalfLife: 24h0m0s
      memoryAggregationInterval: 24h0m0s
      memoryAggregationIntervalCount: 8
      recommenderUpdateWorkerCount: 10
  maintenance:
    autoRotation: {credentials: {etcdEncryptionKey: {rotationPeriod: 672h0m0s}}}
