# promtool test rules alerts.test.yaml
#
# Each case lists every alert that fires, so it also shows the others staying quiet. A test's clock
# starts at Unix time 0.
rule_files: [alerts.yaml]
evaluation_interval: 1m

tests:
  - name: a healthy fleet is quiet
    interval: 1m
    input_series:
      - &leader {series: 'trellis_leader{instance="a"}', values: 1x120}
      - &one {series: 'trellis_runtime_info{instance="a", namespace="ns", name="one", provider="aws", region="eu-1"}', values: 1x120}
      - {series: 'trellis_leader{instance="b"}', values: 0x120}
      - {series: 'trellis_gardener_reachable{instance="a"}', values: 1x120}
      - {series: 'trellis_settings_valid{instance="a", part="rules"}', values: 1x120}
      - {series: 'trellis_watch_staleness_seconds{instance="a", watch="runtimes"}', values: 60x120}
      - {series: 'trellis_runtime_condition{namespace="ns", name="one", type="Healthy", status="True"}', values: 1x120}
      - {series: 'trellis_kubeconfig_issue_timestamp_seconds{namespace="ns", name="one"}', values: 0x120}
      - {series: 'trellis_kubeconfig_expiry_timestamp_seconds{namespace="ns", name="one"}', values: 86400x120}
    promql_expr_test:
      - {eval_time: 2h, expr: ALERTS, exp_samples: []}

  - name: a stalled Runtime names its cause, owner and runbook, until it is retried
    interval: 1m
    input_series:
      - *leader
      - *one
      - {series: 'trellis_runtime_condition{namespace="ns", name="one", type="Stalled", status="True"}', values: 1x30 stale}
      - &quota {series: 'trellis_runtime_diagnosis{namespace="ns", name="one", cause="QuotaExceeded", owner="Account"}', values: 1x120}
    alert_rule_test:
      - eval_time: 5m
        alertname: TrellisRuntimeStalled
        exp_alerts:
          - exp_labels: {namespace: ns, name: one, provider: aws, region: eu-1, cause: QuotaExceeded, owner: Account, severity: warning}
            exp_annotations:
              summary: 'one in aws eu-1 is stalled until someone acts: QuotaExceeded'
              description: 'Nothing retries. For the remedy, run: kubectl trellis explain -n ns one'
              runbook_url: docs/causes.md#quotaexceeded
    promql_expr_test:
      - {eval_time: 4m, expr: &firing 'sum by (alertname, name, owner, severity) (ALERTS{alertstate="firing"})', exp_samples: []}
      - {eval_time: 33m, expr: *firing, exp_samples: []}

  - name: users' typos page nobody, however many there are
    interval: 1m
    input_series:
      - *leader
      - *one
      - &stalled {series: 'trellis_runtime_condition{namespace="ns", name="one", type="Stalled", status="True"}', values: 1x120}
      - {series: 'trellis_runtime_diagnosis{namespace="ns", name="one", cause="InvalidSpec", owner="User"}', values: 1x120}
      - {series: 'trellis_runtimes_diagnosed{cause="InvalidSpec", owner="User", provider="aws", region="eu-1"}', values: 50x120}
    promql_expr_test:
      - eval_time: 30m
        expr: *firing
        exp_samples:
          - {value: 1, labels: '{alertname="TrellisRuntimeStalled", name="one", owner="User", severity="info"}'}

  - name: a change of leader neither interrupts nor doubles an alert
    interval: 1m
    input_series:
      - {series: 'trellis_leader{instance="a"}', values: 1x9 stale}
      - {series: 'trellis_leader{instance="b"}', values: 0x10 1x20}
      - {series: 'trellis_runtime_info{instance="a", namespace="ns", name="one", provider="aws", region="eu-1"}', values: 1x9 stale _x9 1x5}
      - {series: 'trellis_runtime_info{instance="b", namespace="ns", name="one", provider="aws", region="eu-1"}', values: _x11 1x20}
      - {series: 'trellis_runtime_diagnosis{instance="b", namespace="ns", name="one", cause="QuotaExceeded", owner="Account"}', values: _x11 1x20}
      - *stalled
      - *quota
    promql_expr_test:
      - &stalled-once
        eval_time: 10m
        expr: *firing
        exp_samples:
          - {value: 1, labels: '{alertname="TrellisRuntimeStalled", name="one", owner="Account", severity="warning"}'}
      - {<<: *stalled-once, eval_time: 11m}
      - {<<: *stalled-once, eval_time: 22m}

  - name: no progress is a step over its budget or an hour's work, but not a wait for the maintenance window
    interval: 1m
    input_series:
      - *leader
      - *one
      - &two {series: 'trellis_runtime_info{namespace="ns", name="two", provider="aws", region="eu-1"}', values: 1x120}
      - &three {series: 'trellis_runtime_info{namespace="ns", name="three", provider="aws", region="eu-1"}', values: 1x120}
      - {series: 'trellis_runtime_diagnosis{namespace="ns", name="one", cause="NoProgress", owner="Gardener"}', values: 1x20 stale}
      - {series: 'trellis_runtime_condition_last_transition_timestamp_seconds{namespace="ns", name="two", type="Reconciling"}', values: 0x120}
      - {series: 'trellis_runtime_condition_last_transition_timestamp_seconds{namespace="ns", name="three", type="Reconciling"}', values: 0x120}
      - {series: 'trellis_runtime_condition{namespace="ns", name="three", type="Reconciling", reason="AwaitingMaintenanceWindow"}', values: 1x120}
    promql_expr_test:
      - eval_time: 10m
        expr: *firing
        exp_samples:
          - {value: 1, labels: '{alertname="TrellisRuntimeNoProgress", name="one", owner="Gardener", severity="warning"}'}
      - {eval_time: 60m, expr: *firing, exp_samples: []}
    alert_rule_test:
      - eval_time: 75m
        alertname: TrellisRuntimeNoProgress
        exp_alerts:
          - exp_labels: {namespace: ns, name: two, provider: aws, region: eu-1, owner: Unknown, severity: warning}
            exp_annotations:
              summary: two in aws eu-1 is not getting ready
              description: 'A step is over its budget, or the work has lasted too long. To see the step, run: kubectl trellis explain -n ns two'
              runbook_url: docs/alerts.md#trellisruntimenoprogress

  - name: ill health counts once it lasts, and not while the cluster is built
    interval: 1m
    input_series:
      - *leader
      - *one
      - *two
      - *three
      - {series: 'trellis_runtime_condition{namespace="ns", name="one", type="Healthy", status="False"}', values: 1x120}
      - {series: 'trellis_runtime_diagnosis{namespace="ns", name="one", cause="EtcdUnhealthy", owner="Gardener"}', values: 1x120}
      - {series: 'trellis_runtime_condition{namespace="ns", name="two", type="Healthy", status="False"}', values: 1x10 stale}
      - {series: 'trellis_runtime_condition{namespace="ns", name="three", type="Healthy", status="False"}', values: 1x120}
      - {series: 'trellis_runtime_provisioning_start_timestamp_seconds{namespace="ns", name="three"}', values: 0x120}
    promql_expr_test:
      - {eval_time: 10m, expr: *firing, exp_samples: []}
      - eval_time: 20m
        expr: *firing
        exp_samples:
          - {value: 1, labels: '{alertname="TrellisRuntimeUnhealthy", name="one", owner="Gardener", severity="warning"}'}

  - name: a deletion is stuck after an hour, and is then neither slow nor unhealthy as well
    interval: 1m
    input_series:
      - *leader
      - *one
      - {series: 'trellis_runtime_deletion_timestamp_seconds{namespace="ns", name="one"}', values: 0x120}
      - {series: 'trellis_runtime_diagnosis{namespace="ns", name="one", cause="DependencyBlocking", owner="Account"}', values: 1x120}
      - {series: 'trellis_runtime_condition{namespace="ns", name="one", type="Healthy", status="False"}', values: 1x120}
      - {series: 'trellis_runtime_condition_last_transition_timestamp_seconds{namespace="ns", name="one", type="Reconciling"}', values: 0x120}
    promql_expr_test:
      - {eval_time: 60m, expr: *firing, exp_samples: []}
      - eval_time: 90m
        expr: *firing
        exp_samples:
          - {value: 1, labels: '{alertname="TrellisRuntimeDeletionStuck", name="one", owner="Account", severity="warning"}'}

  - name: the broker's deadline is near from 45 minutes, until it has passed
    interval: 1m
    input_series:
      - *leader
      - *one
      - *two
      - {series: 'trellis_runtime_provisioning_start_timestamp_seconds{namespace="ns", name="one"}', values: 0x120}
      - {series: 'trellis_runtime_provisioning_start_timestamp_seconds{namespace="ns", name="two"}', values: 0x42 stale}
    promql_expr_test:
      - {eval_time: 44m, expr: *firing, exp_samples: []}
      - eval_time: 46m
        expr: *firing
        exp_samples:
          - {value: 1, labels: '{alertname="TrellisRuntimeNearBrokerDeadline", name="one", owner="Unknown", severity="warning"}'}
      - {eval_time: 65m, expr: *firing, exp_samples: []}

  - name: a region fails from ten clusters with one cause, summed over the shards
    interval: 1m
    input_series:
      - *leader
      - {series: 'trellis_runtimes_diagnosed{instance="a", cause="CapacityUnavailable", owner="Cloud", provider="aws", region="eu-1"}', values: 6x120}
      - {series: 'trellis_runtimes_diagnosed{instance="b", cause="CapacityUnavailable", owner="Cloud", provider="aws", region="eu-1"}', values: 4x120}
      - {series: 'trellis_runtimes_diagnosed{instance="a", cause="CapacityUnavailable", owner="Cloud", provider="aws", region="us-1"}', values: 9x120}
      - {series: 'trellis_runtimes_diagnosed{instance="a", cause="RateLimited", owner="Cloud", provider="aws", region="us-1"}', values: 9x120}
    alert_rule_test:
      - {eval_time: 1m, alertname: TrellisRegionFailing, exp_alerts: []}
      - eval_time: 2m
        alertname: TrellisRegionFailing
        exp_alerts:
          - exp_labels: {provider: aws, region: eu-1, cause: CapacityUnavailable, owner: Cloud, severity: critical}
            exp_annotations:
              summary: '10 clusters in aws eu-1 share one cause: CapacityUnavailable'
              description: 'Their own alerts are inhibited. To list them, run: kubectl trellis fleet --cause CapacityUnavailable'
              runbook_url: docs/causes.md#capacityunavailable

  - name: Gardener's outage is one alert for all shards and regions, and a standby's trouble is none
    interval: 1m
    input_series:
      - {series: 'trellis_leader{instance="a", shard="blue"}', values: 1x120}
      - {series: 'trellis_leader{instance="b", shard="green"}', values: 1x120}
      - {series: 'trellis_leader{instance="c", shard="green"}', values: 0x120}
      - {series: 'trellis_gardener_reachable{instance="a"}', values: 1x10 0x20}
      - {series: 'trellis_gardener_reachable{instance="b"}', values: 1x10 0x20}
      - {series: 'trellis_gardener_reachable{instance="c"}', values: 0x30}
      - {series: 'trellis_runtimes_diagnosed{cause="GardenerUnreachable", owner="Gardener", provider="aws", region="eu-1"}', values: _x11 500x20}
    promql_expr_test:
      - {eval_time: 10m, expr: *firing, exp_samples: []}
      - eval_time: 20m
        expr: *firing
        exp_samples:
          - {value: 1, labels: '{alertname="TrellisGardenerUnreachable", owner="Gardener", severity="critical"}'}

  - name: kubeconfigs in the last fifth of their lifetime are one alert
    interval: 1m
    input_series:
      - *leader
      - {series: 'trellis_kubeconfig_issue_timestamp_seconds{namespace="ns", name="one"}', values: 0x120}
      - {series: 'trellis_kubeconfig_expiry_timestamp_seconds{namespace="ns", name="one"}', values: 6000x120}
      - {series: 'trellis_kubeconfig_issue_timestamp_seconds{namespace="ns", name="two"}', values: 0x120}
      - {series: 'trellis_kubeconfig_expiry_timestamp_seconds{namespace="ns", name="two"}', values: 6000x120}
    promql_expr_test:
      - {eval_time: 80m, expr: *firing, exp_samples: []}
      - eval_time: 90m
        expr: *firing
        exp_samples:
          - {value: 1, labels: '{alertname="TrellisKubeconfigNearExpiry", owner="Platform", severity="critical"}'}

  - name: a shard lacks a leader when it has only standbys or no replica at all
    interval: 1m
    input_series:
      - {series: 'trellis_leader{instance="a", shard="led"}', values: 1x120}
      - {series: 'trellis_leader{instance="b", shard="led"}', values: 0x120}
      - {series: 'trellis_leader{instance="c", shard="idle"}', values: 1x10 0x100}
      - {series: 'trellis_leader{instance="d", shard="gone"}', values: 1x10 stale}
    promql_expr_test:
      - {eval_time: 12m, expr: *firing, exp_samples: []}
      - eval_time: 15m
        expr: 'sum by (alertname, shard) (ALERTS{alertstate="firing"})'
        exp_samples:
          - {value: 1, labels: '{alertname="TrellisNoLeader", shard="idle"}'}
          - {value: 1, labels: '{alertname="TrellisNoLeader", shard="gone"}'}

  - name: an operator that stays away has no leader for good
    interval: 1m
    input_series:
      - {series: 'trellis_leader{instance="a"}', values: 1x10 stale}
    promql_expr_test:
      - &no-leader
        eval_time: 15m
        expr: *firing
        exp_samples:
          - {value: 1, labels: '{alertname="TrellisNoLeader", owner="Platform", severity="critical"}'}
      - {<<: *no-leader, eval_time: 3h}

  - name: a broken file counts unless it is mended at once
    interval: 1m
    input_series:
      - *leader
      - {series: 'trellis_settings_valid{instance="a", part="configuration"}', values: 1 0x30}
      - {series: 'trellis_settings_valid{instance="a", part="rules"}', values: 1 0x2 1x30}
    promql_expr_test:
      - {eval_time: 4m, expr: *firing, exp_samples: []}
      - eval_time: 10m
        expr: *firing
        exp_samples:
          - {value: 1, labels: '{alertname="TrellisSettingsBroken", owner="Platform", severity="warning"}'}

  - name: a stale watch pages if it is the leader's, until it recovers
    interval: 1m
    input_series:
      - *leader
      - {series: 'trellis_leader{instance="b"}', values: 0x30}
      - {series: 'trellis_watch_staleness_seconds{instance="a", watch="runtimes"}', values: 0+60x15 0x15}
      - {series: 'trellis_watch_staleness_seconds{instance="b", watch="secrets"}', values: 0+60x30}
    alert_rule_test:
      - {eval_time: 7m, alertname: TrellisWatchStale, exp_alerts: []}
      - eval_time: 9m
        alertname: TrellisWatchStale
        exp_alerts:
          - exp_labels: {watch: runtimes, owner: Platform, severity: critical}
            exp_annotations:
              summary: Trellis has not heard of any runtimes for 9m 0s
              description: 'Changes to them go unseen, and status may be out of date. For the error, in the namespace of the operator run: kubectl logs --prefix -l app.kubernetes.io/name=trellis'
              runbook_url: docs/alerts.md#trelliswatchstale
      - {eval_time: 20m, alertname: TrellisWatchStale, exp_alerts: []}

  - name: an orphan is named once, whichever shards report it, unless its Runtime soon returns
    interval: 1m
    input_series:
      - *leader
      - {series: 'trellis_orphaned_shoot_info{instance="a", shoot="c-1", runtime="one"}', values: 1x60}
      - {series: 'trellis_orphaned_shoot_info{instance="b", shoot="c-1", runtime="one"}', values: 1x60}
      - {series: 'trellis_orphaned_shoot_info{instance="a", shoot="c-2", runtime="two"}', values: 1x20 stale}
    alert_rule_test:
      - {eval_time: 29m, alertname: TrellisShootOrphaned, exp_alerts: []}
      - eval_time: 31m
        alertname: TrellisShootOrphaned
        exp_alerts:
          - exp_labels: {shoot: c-1, runtime: one, owner: Platform, severity: warning}
            exp_annotations:
              summary: The Shoot c-1 has lost its Runtime one
              description: 'It is still billed, and Trellis never deletes it. Create its Runtime again, or delete the Shoot in Gardener. To list all such Shoots, run: kubectl trellis fleet --gardener-kubeconfig FILE'
              runbook_url: docs/alerts.md#trellisshootorphaned

  - name: an empty pool is named by region, unless it is soon refilled
    interval: 1m
    input_series:
      - *leader
      - {series: 'trellis_audit_logs_free{region="drained"}', values: 0x9}
      - {series: 'trellis_audit_logs_free{region="refilled"}', values: 0x2 1x6}
      - {series: 'trellis_runtimes_diagnosed{cause="AuditLogPoolEmpty", owner="Platform", provider="aws", region="unserved"}', values: 1x9}
    alert_rule_test:
      - {eval_time: 4m, alertname: TrellisAuditLogPoolEmpty, exp_alerts: []}
      - eval_time: 6m
        alertname: TrellisAuditLogPoolEmpty
        exp_alerts:
          - exp_labels: {region: drained, owner: Platform, severity: warning}
            exp_annotations:
              summary: No AuditLog is free in drained
              description: 'A Runtime that asks for a dedicated audit log fails there. To see which ones wait, run: kubectl trellis fleet --cause AuditLogPoolEmpty'
              runbook_url: docs/alerts.md#trellisauditlogpoolempty
          - exp_labels: {region: unserved, owner: Platform, severity: warning}
            exp_annotations:
              summary: No AuditLog is free in unserved
              description: 'A Runtime that asks for a dedicated audit log fails there. To see which ones wait, run: kubectl trellis fleet --cause AuditLogPoolEmpty'
              runbook_url: docs/alerts.md#trellisauditlogpoolempty

  - name: a small region fails by its share, but not from two clusters, and a large one not from four
    interval: 1m
    input_series:
      - *leader
      - {series: 'trellis_runtimes{state="Ready", provider="aws", region="small"}', values: 3x9}
      - {series: 'trellis_runtimes{state="Pending", provider="aws", region="small"}', values: 2x9}
      - {series: 'trellis_runtimes{state="Ready", provider="aws", region="tiny"}', values: 2x9}
      - {series: 'trellis_runtimes{state="Ready", provider="aws", region="large"}', values: 90x9}
      - {series: 'trellis_runtimes_diagnosed{cause="RateLimited", owner="Cloud", provider="aws", region="small"}', values: 4x9}
      - {series: 'trellis_runtimes_diagnosed{cause="RateLimited", owner="Cloud", provider="aws", region="tiny"}', values: 2x9}
      - {series: 'trellis_runtimes_diagnosed{cause="RateLimited", owner="Cloud", provider="aws", region="large"}', values: 4x9}
    alert_rule_test:
      - eval_time: 5m
        alertname: TrellisRegionFailing
        exp_alerts:
          - exp_labels: {provider: aws, region: small, cause: RateLimited, owner: Cloud, severity: critical}
            exp_annotations:
              summary: '4 clusters in aws small share one cause: RateLimited'
              description: "That is 4 of the region's 5. Their own alerts are inhibited. To list them, run: kubectl trellis fleet --cause RateLimited"
              runbook_url: docs/causes.md#ratelimited

  - name: a chosen label is carried onto the alert, and those of the scrape are not
    interval: 1m
    input_series:
      - *leader
      - *one
      - *stalled
      - *quota
      - &team {series: 'trellis_runtime_labels{instance="a", job="trellis", pod="p", namespace="ns", name="one", label_team="search"}', values: 1x120}
    promql_expr_test:
      - eval_time: 6m
        expr: sum without (alertstate, cause, namespace, owner, provider, region, severity) (ALERTS)
        exp_samples:
          - {value: 1, labels: '{alertname="TrellisRuntimeStalled", name="one", label_team="search"}'}

  - name: a version near its expiry is one alert for each team, and one that is far from it none
    interval: 1m
    input_series:
      - *leader
      - *one
      - *two
      - *three
      - *team
      - {series: 'trellis_runtime_info{namespace="ns", name="four", provider="gcp", region="us-1"}', values: 1x30}
      - {series: 'trellis_version_expiry_warning_seconds{instance="a"}', values: 86400x30}
      - {series: 'trellis_runtime_version_expiry_timestamp_seconds{namespace="ns", name="one", component="Kubernetes", version="1.30.6"}', values: 80000x30}
      - {series: 'trellis_runtime_version_expiry_timestamp_seconds{namespace="ns", name="two", component="Kubernetes", version="1.30.6"}', values: 80000x30}
      - {series: 'trellis_runtime_version_expiry_timestamp_seconds{namespace="ns", name="four", component="Kubernetes", version="1.30.6"}', values: 80000x30}
      - {series: 'trellis_runtime_version_expiry_timestamp_seconds{namespace="ns", name="three", component="Kubernetes", version="1.31.2"}', values: 99000x30}
    alert_rule_test:
      - eval_time: 10m
        alertname: TrellisVersionExpiring
        exp_alerts:
          - exp_labels: &expiring {namespace: ns, component: Kubernetes, version: 1.30.6, cause: VersionExpiring, owner: User, severity: info}
            exp_annotations:
              summary: 'Kubernetes 1.30.6 is near or past its expiry, in 2 of the clusters in ns: VersionExpiring'
              description: 'Gardener then forces an update. To see which clusters and when, run: kubectl trellis fleet -n ns --cause VersionExpiring --by version'
              runbook_url: docs/causes.md#versionexpiring
          - exp_labels: {<<: *expiring, label_team: search}
            exp_annotations:
              summary: 'Kubernetes 1.30.6 is near or past its expiry, in 1 of the clusters in ns: VersionExpiring'
              description: 'Gardener then forces an update. To see which clusters and when, run: kubectl trellis fleet -n ns --cause VersionExpiring --by version'
              runbook_url: docs/causes.md#versionexpiring

  - name: a failed maintenance and a manual update that waits are notes to the user
    interval: 1m
    input_series:
      - *leader
      - *one
      - {series: 'trellis_runtime_upkeep{namespace="ns", name="one", cause="MaintenanceFailed"}', values: 1x30}
      - {series: 'trellis_runtime_upkeep{namespace="ns", name="one", cause="ManualUpdateRequired"}', values: 1x30}
    promql_expr_test:
      - {eval_time: 10m, expr: *firing, exp_samples: []}
      - eval_time: 20m
        expr: *firing
        exp_samples:
          - {value: 1, labels: '{alertname="TrellisRuntimeMaintenanceFailed", name="one", owner="User", severity="info"}'}
          - {value: 1, labels: '{alertname="TrellisRuntimeManualUpdatePending", name="one", owner="User", severity="info"}'}

  - name: users' failures and one failure of the platform burn no budget
    interval: 1m
    input_series:
      - *leader
      - &creates {series: 'trellis_operations_total{operation="create", result="succeeded", owner="None"}', values: 0+3x120}
      - {series: 'trellis_operations_total{operation="create", result="failed", owner="User"}', values: 0+6x120}
      - {series: 'trellis_operations_total{operation="create", result="failed", owner="Account"}', values: 0+3x120}
      - {series: 'trellis_operations_total{operation="delete", result="failed", owner="Cloud"}', values: 0x50 1x70}
    promql_expr_test:
      - {eval_time: 1h, expr: ALERTS, exp_samples: []}
      - eval_time: 1h
        expr: sum(operation:trellis_successes:ratio{operation="create", window="1h"})
        exp_samples: [{value: 1}]
      - eval_time: 1h
        expr: sum by (owner) (round(operation_owner:trellis_failures:ratio{operation="create", window="1h"} * 100))
        exp_samples: [{value: 50, labels: '{owner="User"}'}, {value: 25, labels: '{owner="Account"}'}]

  - name: a quarter of creates failing pages with the cause, until it stops, and a trickle is a ticket
    interval: 1m
    input_series:
      - *leader
      - *creates
      - {series: 'trellis_operations_total{operation="create", result="failed", owner="Gardener"}', values: 0+1x60 60x60}
      - {series: 'trellis_runtimes_diagnosed{cause="NodeJoinTimeout", owner="Gardener", provider="aws", region="eu-1"}', values: 2x60}
    alert_rule_test:
      - eval_time: 1h
        alertname: TrellisErrorBudgetBurningFast
        exp_alerts:
          - exp_labels: {operation: create, owner: Gardener, severity: critical}
            exp_annotations:
              summary: '60 attempts to create a cluster have failed in the last hour, with the owner Gardener. Most widespread: NodeJoinTimeout in aws eu-1'
              description: 'That is over 14 times what the objective allows. For the causes, run: kubectl trellis history --since 1h --by cause'
              runbook_url: docs/alerts.md#trelliserrorbudgetburningfast
    promql_expr_test:
      - eval_time: 2h
        expr: *firing
        exp_samples:
          - {value: 1, labels: '{alertname="TrellisErrorBudgetBurningSlowly", owner="Gardener", severity="warning"}'}

  - name: creates are slow once a third of them miss the objective
    interval: 1m
    input_series:
      - *leader
      - *creates
      - {series: 'trellis_operation_duration_seconds_bucket{operation="create", result="succeeded", owner="None", le="1800"}', values: 0+3x30 92+2x90}
      - {series: 'trellis_operation_duration_seconds_bucket{operation="create", result="succeeded", owner="None", le="3600"}', values: 0+3x120}
      - {series: 'trellis_operation_duration_seconds_bucket{operation="create", result="succeeded", owner="None", le="+Inf"}', values: 0+3x120}
    promql_expr_test:
      - {eval_time: 50m, expr: ALERTS, exp_samples: []}
      - eval_time: 2h
        expr: *firing
        exp_samples:
          - {value: 1, labels: '{alertname="TrellisCreatesSlow", owner="Platform", severity="warning"}'}

  - name: a halted rollout is named once with its cause, whichever shards report it
    interval: 1m
    input_series:
      - *leader
      - {series: 'trellis_rollout_phase{instance="a", namespace="ns", name="up", phase="Halted", reason="QuotaExceeded"}', values: 1x10 stale}
      - {series: 'trellis_rollout_phase{instance="b", namespace="ns", name="up", phase="Halted", reason="QuotaExceeded"}', values: 1x10 stale}
      - {series: 'trellis_rollout_phase{instance="a", namespace="ns", name="held", phase="Paused", reason="Paused"}', values: 1x20}
    alert_rule_test:
      - {eval_time: 4m, alertname: TrellisRolloutHalted, exp_alerts: []}
      - eval_time: 6m
        alertname: TrellisRolloutHalted
        exp_alerts:
          - exp_labels: {namespace: ns, name: up, reason: QuotaExceeded, owner: Platform, severity: warning}
            exp_annotations:
              summary: 'The rollout up is halted: QuotaExceeded'
              description: 'It starts nothing until it is resumed. To see what failed, run: kubectl trellis rollout status -n ns up'
              runbook_url: docs/alerts.md#trellisrollouthalted
      - {eval_time: 15m, alertname: TrellisRolloutHalted, exp_alerts: []}

  - name: a Cluster or a Shoot alerts only with a diagnosis, and sooner if someone must act
    interval: 1m
    input_series:
      - *leader
      - {series: 'trellis_cluster_info{kind="Cluster", namespace="ns", name="sound", provider="aws", region="eu-1"}', values: 1x60}
      - {series: 'trellis_cluster_info{kind="Cluster", namespace="ns", name="birch", provider="aws", region="eu-1"}', values: 1x60}
      - {series: 'trellis_cluster_info{kind="Shoot", namespace="ns", name="birch", provider="gcp", region="eu-2"}', values: 1x60}
      - {series: 'trellis_cluster_diagnosis{kind="Cluster", namespace="ns", name="birch", cause="QuotaExceeded", owner="Account", retry="NeedsAction"}', values: 1x9 stale}
      - {series: 'trellis_cluster_diagnosis{kind="Shoot", namespace="ns", name="birch", cause="DrainBlocked", owner="User", retry="Automatic"}', values: 1x60}
      - {series: 'trellis_source_readable{source="cluster-api", kind="Machine"}', values: 1x60}
      - {series: 'trellis_source_readable{source="cluster-api", kind="AWSMachine"}', values: 1x20 0x40}
    alert_rule_test:
      - eval_time: 5m
        alertname: TrellisClusterStalled
        exp_alerts:
          - exp_labels: {kind: Cluster, namespace: ns, name: birch, provider: aws, region: eu-1, cause: QuotaExceeded, owner: Account, severity: warning}
            exp_annotations:
              summary: 'Cluster birch in aws eu-1 is stalled until someone acts: QuotaExceeded'
              description: 'For the remedy, run: kubectl trellis explain -n ns cluster/birch'
              runbook_url: docs/causes.md#quotaexceeded
    promql_expr_test:
      - {eval_time: 4m, expr: *firing, exp_samples: []}
      - {eval_time: 14m, expr: *firing, exp_samples: []}
      - eval_time: 35m
        expr: *firing
        exp_samples:
          - {labels: '{alertname="TrellisClusterFailing", name="birch", owner="User", severity="info"}', value: 1}
          - {labels: '{alertname="TrellisSourceUnreadable", owner="Platform", severity="warning"}', value: 1}
