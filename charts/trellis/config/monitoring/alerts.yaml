# Trellis's alerts, as a Prometheus rule file. docs/alerts.md explains them.
#
# No alert keeps the `instance` or `pod` label, and those about clusters keep firing for a minute,
# so that a change of leader neither resolves nor repeats a notification. Each `threshold:trellis:…`
# is a chart value.
groups:
  - name: trellis-clusters
    rules:
      - {record: 'threshold:trellis:work_minutes', expr: vector(60)}
      - {record: 'threshold:trellis:deletion_minutes', expr: vector(60)}
      - {record: 'threshold:trellis:broker_deadline_minutes', expr: vector(60)}

      # One series per Runtime, with where it is and its labels from --metrics-labels. `topk` picks
      # one where an old leader's series and a new one's overlap.
      - record: runtime:trellis_place:info
        expr: |
          (
            topk by (namespace, name) (1, group without (container, endpoint, instance, job, node, pod, service) (trellis_runtime_labels))
              or on (namespace, name)
            group by (namespace, name) (trellis_runtime_info)
          )
            * on (namespace, name) group_left (provider, region)
          topk by (namespace, name) (1, trellis_runtime_info)

      # The same and, if something is wrong, what and whose.
      - record: runtime:trellis_context:info
        expr: |
          runtime:trellis_place:info
            * on (namespace, name) group_left (cause, owner)
          (
            topk by (namespace, name) (1, trellis_runtime_diagnosis)
              or on (namespace, name)
            label_replace(group by (namespace, name) (trellis_runtime_info), "owner", "Unknown", "", "")
          )

      - alert: TrellisRuntimeStalled
        expr: |
          runtime:trellis_context:info
            and on (namespace, name) trellis_runtime_condition{type="Stalled", status="True"}
        for: 5m
        keep_firing_for: 1m
        labels:
          severity: '{{ if eq $labels.owner "User" }}info{{ else }}warning{{ end }}'
        annotations:
          summary: '{{ $labels.name }} in {{ $labels.provider }} {{ $labels.region }} is stalled until someone acts{{ with $labels.cause }}: {{ . }}{{ end }}'
          description: 'Nothing retries. For the remedy, run: kubectl trellis explain -n {{ $labels.namespace }} {{ $labels.name }}'
          runbook_url: docs/{{ with $labels.cause }}causes.md#{{ toLower . }}{{ else }}alerts.md#trellisruntimestalled{{ end }}

      - alert: TrellisRuntimeNoProgress
        expr: |
          runtime:trellis_context:info
            and on (namespace, name)
          (
            trellis_runtime_diagnosis{cause="NoProgress"}
              or
            time() - trellis_runtime_condition_last_transition_timestamp_seconds{type="Reconciling"}
              > 60 * scalar(threshold:trellis:work_minutes)
          )
            unless on (namespace, name)
          (
            trellis_runtime_deletion_timestamp_seconds
              or
            trellis_runtime_condition{type="Stalled", status="True"}
              or
            trellis_runtime_condition{type="Reconciling", reason=~"AwaitingMaintenanceWindow|Hibernated|RolloutQueued|UpdatesSuspended"}
          )
        for: 10m
        keep_firing_for: 1m
        labels:
          severity: '{{ if eq $labels.owner "User" }}info{{ else }}warning{{ end }}'
        annotations:
          summary: '{{ $labels.name }} in {{ $labels.provider }} {{ $labels.region }} is not getting ready{{ with $labels.cause }}: {{ . }}{{ end }}'
          description: 'A step is over its budget, or the work has lasted too long. To see the step, run: kubectl trellis explain -n {{ $labels.namespace }} {{ $labels.name }}'
          runbook_url: docs/{{ with $labels.cause }}causes.md#{{ toLower . }}{{ else }}alerts.md#trellisruntimenoprogress{{ end }}

      - alert: TrellisRuntimeUnhealthy
        expr: |
          runtime:trellis_context:info
            and on (namespace, name) trellis_runtime_condition{type="Healthy", status="False"}
            unless on (namespace, name)
          (
            trellis_runtime_provisioning_start_timestamp_seconds
              or
            trellis_runtime_deletion_timestamp_seconds
              or
            trellis_runtime_condition{type="Stalled", status="True"}
          )
        for: 15m
        keep_firing_for: 1m
        labels:
          severity: '{{ if eq $labels.owner "User" }}info{{ else }}warning{{ end }}'
        annotations:
          summary: '{{ $labels.name }} in {{ $labels.provider }} {{ $labels.region }} is unhealthy{{ with $labels.cause }}: {{ . }}{{ end }}'
          description: 'A health check keeps failing. To see which, run: kubectl trellis explain -n {{ $labels.namespace }} {{ $labels.name }}'
          runbook_url: docs/{{ with $labels.cause }}causes.md#{{ toLower . }}{{ else }}alerts.md#trellisruntimeunhealthy{{ end }}

      - alert: TrellisRuntimeDeletionStuck
        expr: |
          runtime:trellis_context:info
            and on (namespace, name) time() - trellis_runtime_deletion_timestamp_seconds > 60 * scalar(threshold:trellis:deletion_minutes)
            unless on (namespace, name) trellis_runtime_condition{type="Stalled", status="True"}
        for: 5m
        keep_firing_for: 1m
        labels:
          severity: '{{ if eq $labels.owner "User" }}info{{ else }}warning{{ end }}'
        annotations:
          summary: '{{ $labels.name }} in {{ $labels.provider }} {{ $labels.region }} takes too long to delete{{ with $labels.cause }}: {{ . }}{{ end }}'
          description: 'Its cloud resources may still be billed. To see what blocks it, run: kubectl trellis explain -n {{ $labels.namespace }} {{ $labels.name }}'
          runbook_url: docs/{{ with $labels.cause }}causes.md#{{ toLower . }}{{ else }}alerts.md#trellisruntimedeletionstuck{{ end }}

      # The broker deletes a new Runtime that is not Ready in time. This fires 15 minutes earlier.
      - alert: TrellisRuntimeNearBrokerDeadline
        expr: |
          runtime:trellis_context:info
            and on (namespace, name) (time() - trellis_runtime_provisioning_start_timestamp_seconds) / 60
              > scalar(threshold:trellis:broker_deadline_minutes) - 20 < scalar(threshold:trellis:broker_deadline_minutes)
        for: 5m
        keep_firing_for: 1m
        labels:
          severity: '{{ if eq $labels.owner "User" }}info{{ else }}warning{{ end }}'
        annotations:
          summary: '{{ $labels.name }} in {{ $labels.provider }} {{ $labels.region }} is not Ready, and the broker''s deadline is near{{ with $labels.cause }}: {{ . }}{{ end }}'
          description: 'The broker will delete it. To see what holds it up, run: kubectl trellis explain -n {{ $labels.namespace }} {{ $labels.name }}'
          runbook_url: docs/{{ with $labels.cause }}causes.md#{{ toLower . }}{{ else }}alerts.md#trellisruntimenearbrokerdeadline{{ end }}

      - alert: TrellisRuntimeMaintenanceFailed
        expr: |
          runtime:trellis_place:info and on (namespace, name) trellis_runtime_upkeep{cause="MaintenanceFailed"}
        for: 15m
        keep_firing_for: 1m
        labels:
          severity: info
          cause: MaintenanceFailed
          owner: User
        annotations:
          summary: '{{ $labels.name }} in {{ $labels.provider }} {{ $labels.region }} was not updated in its maintenance window: MaintenanceFailed'
          description: 'Gardener tries again in the next one. To see the obstacle, run: kubectl trellis explain -n {{ $labels.namespace }} {{ $labels.name }}'
          runbook_url: docs/causes.md#maintenancefailed

      - alert: TrellisRuntimeManualUpdatePending
        expr: |
          runtime:trellis_place:info and on (namespace, name) trellis_runtime_upkeep{cause="ManualUpdateRequired"}
        for: 15m
        keep_firing_for: 1m
        labels:
          severity: info
          cause: ManualUpdateRequired
          owner: User
        annotations:
          summary: '{{ $labels.name }} in {{ $labels.provider }} {{ $labels.region }} has nodes that wait for an in-place update: ManualUpdateRequired'
          description: 'Nothing starts it but a person. To see the pools, run: kubectl trellis explain -n {{ $labels.namespace }} {{ $labels.name }}'
          runbook_url: docs/causes.md#manualupdaterequired

      # A version expires for all its clusters at once, so there is one alert for each version.
      - alert: TrellisVersionExpiring
        expr: |
          count without (name, provider, region) (
            runtime:trellis_place:info
              * on (namespace, name) group_left (component, version)
            topk by (namespace, name) (1,
              trellis_runtime_version_expiry_timestamp_seconds - time() <= scalar(max(trellis_version_expiry_warning_seconds))
            )
              unless on (namespace, name) trellis_runtime_deletion_timestamp_seconds
          )
        for: 5m
        keep_firing_for: 1m
        labels:
          severity: info
          cause: VersionExpiring
          owner: User
        annotations:
          summary: '{{ $labels.component }} {{ $labels.version }} is near or past its expiry, in {{ $value }} of the clusters in {{ $labels.namespace }}: VersionExpiring'
          description: 'Gardener then forces an update. To see which clusters and when, run: kubectl trellis fleet -n {{ $labels.namespace }} --cause VersionExpiring --by version'
          runbook_url: docs/causes.md#versionexpiring

  # These wait less long than the alerts above, so that they are there in time to inhibit them.
  - name: trellis-fleet
    rules:
      - {record: 'threshold:trellis:region_clusters', expr: vector(10)}
      - {record: 'threshold:trellis:region_share', expr: vector(0.5)}
      - {record: 'threshold:trellis:region_min_clusters', expr: vector(3)}
      - {record: 'threshold:trellis:kubeconfig_lifetime_left', expr: vector(0.2)}
      - {record: 'threshold:trellis:watch_silence_seconds', expr: vector(300)}

      - record: region_cause:trellis_runtimes_diagnosed:sum
        expr: |
          sum by (cause, owner, provider, region) (trellis_runtimes_diagnosed)

      # Many clusters, or much of a small region.
      - alert: TrellisRegionFailing
        expr: |
          region_cause:trellis_runtimes_diagnosed:sum{owner!="User", cause!="GardenerUnreachable"}
            >= scalar(threshold:trellis:region_clusters)
            or
          region_cause:trellis_runtimes_diagnosed:sum{owner!="User", cause!="GardenerUnreachable"}
            >= scalar(threshold:trellis:region_min_clusters)
            >= on (provider, region) group_left ()
          sum by (provider, region) (trellis_runtimes) * scalar(threshold:trellis:region_share)
        for: 2m
        keep_firing_for: 1m
        labels:
          severity: critical
        annotations:
          summary: '{{ $value }} clusters in {{ $labels.provider }} {{ $labels.region }} share one cause: {{ $labels.cause }}'
          description: >-
            {{ with printf "sum(trellis_runtimes{provider=%q, region=%q})" $labels.provider $labels.region | query -}}
            That is {{ $value }} of the region's {{ first . | value }}. {{ end -}}
            Their own alerts are inhibited. To list them, run: kubectl trellis fleet --cause {{ $labels.cause }}
          runbook_url: docs/causes.md#{{ toLower $labels.cause }}

      - alert: TrellisGardenerUnreachable
        expr: |
          count(trellis_gardener_reachable == 0 and ignoring (shard) trellis_leader == 1)
        for: 2m
        keep_firing_for: 1m
        labels:
          severity: critical
          cause: GardenerUnreachable
          owner: Gardener
        annotations:
          summary: 'Gardener does not answer Trellis{{ with query "sum(trellis_runtimes)" }}, for {{ first . | value }} clusters{{ end }}: GardenerUnreachable'
          description: 'No cluster is created, changed or deleted, and no kubeconfig is rotated. Running clusters are not affected. For the error, run: kubectl trellis fleet --cause GardenerUnreachable'
          runbook_url: docs/causes.md#gardenerunreachable

      - alert: TrellisKubeconfigNearExpiry
        expr: |
          count(
            trellis_kubeconfig_expiry_timestamp_seconds - time()
              < scalar(threshold:trellis:kubeconfig_lifetime_left)
                * (trellis_kubeconfig_expiry_timestamp_seconds - trellis_kubeconfig_issue_timestamp_seconds)
          )
        for: 5m
        keep_firing_for: 1m
        labels:
          severity: critical
          owner: Platform
        annotations:
          summary: 'Kubeconfigs near the end of their lifetime: {{ $value }}'
          description: 'Their rotation is overdue. To see which and why, run: kubectl get gardenerclusters --all-namespaces'
          runbook_url: docs/alerts.md#trelliskubeconfignearexpiry

      # A shard whose every replica is gone exports nothing, so it is remembered for an hour.
      - alert: TrellisNoLeader
        expr: |
          (group by (shard) (last_over_time(trellis_leader[1h])) unless on (shard) trellis_leader == 1)
            or
          absent_over_time(trellis_leader[1h])
        for: 2m
        labels:
          severity: critical
          owner: Platform
        annotations:
          summary: 'No replica of Trellis leads{{ with $labels.shard }} shard {{ . }}{{ end }}'
          description: 'No Runtime is served, no kubeconfig is rotated, and the alerts about clusters are blind. Run: kubectl get pods -A -l app.kubernetes.io/name=trellis'
          runbook_url: docs/alerts.md#trellisnoleader

      - alert: TrellisSettingsBroken
        expr: |
          min by (part) (trellis_settings_valid) == 0
        for: 5m
        labels:
          severity: warning
          owner: Platform
        annotations:
          summary: 'Trellis found a broken file: {{ $labels.part }}'
          description: 'The last good one stays in force, but only until the next restart. For the fault, in the namespace of the operator run: kubectl logs --prefix -l app.kubernetes.io/name=trellis'
          runbook_url: docs/alerts.md#trellissettingsbroken

      # A healthy watch hears from its server at least once per --watch-timeout.
      - alert: TrellisWatchStale
        expr: |
          max by (watch) (
            trellis_watch_staleness_seconds > scalar(threshold:trellis:watch_silence_seconds)
              unless ignoring (watch, shard) trellis_leader == 0
          )
        for: 2m
        keep_firing_for: 1m
        labels:
          severity: critical
          owner: Platform
        annotations:
          summary: 'Trellis has not heard of any {{ $labels.watch }} for {{ humanizeDuration $value }}'
          description: 'Changes to them go unseen, and status may be out of date. For the error, in the namespace of the operator run: kubectl logs --prefix -l app.kubernetes.io/name=trellis'
          runbook_url: docs/alerts.md#trelliswatchstale

      # The wait outlasts a restore, in which Runtimes return one by one.
      - alert: TrellisShootOrphaned
        expr: |
          group by (shoot, runtime) (trellis_orphaned_shoot_info)
        for: 30m
        keep_firing_for: 1m
        labels:
          severity: warning
          owner: Platform
        annotations:
          summary: 'The Shoot {{ $labels.shoot }} has lost its Runtime {{ $labels.runtime }}'
          description: 'It is still billed, and Trellis never deletes it. Create its Runtime again, or delete the Shoot in Gardener. To list all such Shoots, run: kubectl trellis fleet --gardener-kubeconfig FILE'
          runbook_url: docs/alerts.md#trellisshootorphaned

      # A region that no AuditLog names shows only in the diagnoses.
      - alert: TrellisAuditLogPoolEmpty
        expr: |
          group by (region) (
            trellis_audit_logs_free == 0
            or trellis_runtimes_diagnosed{cause="AuditLogPoolEmpty"} > 0
          )
        for: 5m
        keep_firing_for: 1m
        labels:
          severity: warning
          owner: Platform
        annotations:
          summary: 'No AuditLog is free in {{ $labels.region }}'
          description: 'A Runtime that asks for a dedicated audit log fails there. To see which ones wait, run: kubectl trellis fleet --cause AuditLogPoolEmpty'
          runbook_url: docs/alerts.md#trellisauditlogpoolempty

      - alert: TrellisRolloutHalted
        expr: |
          group by (namespace, name, reason) (trellis_rollout_phase{phase="Halted"})
        for: 5m
        keep_firing_for: 1m
        labels:
          severity: warning
          owner: Platform
        annotations:
          summary: 'The rollout {{ $labels.name }} is halted: {{ $labels.reason }}'
          description: 'It starts nothing until it is resumed. To see what failed, run: kubectl trellis rollout status -n {{ $labels.namespace }} {{ $labels.name }}'
          runbook_url: docs/alerts.md#trellisrollouthalted

  # The failures of the owners User and Account count neither for nor against the platform.
  - name: trellis-service-levels
    rules:
      - {record: 'threshold:trellis:success_objective', expr: vector(0.99)}
      - {record: 'threshold:trellis:min_operations', expr: vector(3)}
      - {record: 'threshold:trellis:create_minutes', expr: vector(30)}
      - {record: 'threshold:trellis:create_objective', expr: vector(0.95)}

      - record: operation_owner:trellis_operations:increase
        expr: sum by (operation, result, owner) (increase(trellis_operations_total[15m]))
        labels: {window: 15m}
      - record: operation_owner:trellis_operations:increase
        expr: sum by (operation, result, owner) (increase(trellis_operations_total[1h]))
        labels: {window: 1h}
      - record: operation_owner:trellis_operations:increase
        expr: sum by (operation, result, owner) (increase(trellis_operations_total[6h]))
        labels: {window: 6h}
      - record: operation_owner:trellis_operations:increase
        expr: sum by (operation, result, owner) (increase(trellis_operations_total[1d]))
        labels: {window: 1d}

      - record: operation_owner_le:trellis_operation_duration_seconds:increase
        expr: sum by (operation, result, owner, le) (increase(trellis_operation_duration_seconds_bucket[1h]))
        labels: {window: 1h}
      - record: operation_owner_le:trellis_operation_duration_seconds:increase
        expr: sum by (operation, result, owner, le) (increase(trellis_operation_duration_seconds_bucket[6h]))
        labels: {window: 6h}

      - record: operation:trellis_counted_operations:increase
        expr: |
          sum by (operation, window) (operation_owner:trellis_operations:increase{owner!~"User|Account"})

      - record: operation:trellis_successes:ratio
        expr: |
          sum by (operation, window) (operation_owner:trellis_operations:increase{result="succeeded"})
            / (operation:trellis_counted_operations:increase > 0)

      # Of all attempts, so with every owner.
      - record: operation_owner:trellis_failures:ratio
        expr: |
          sum by (operation, owner, window) (operation_owner:trellis_operations:increase{result="failed"})
            / on (operation, window) group_left ()
          (sum by (operation, window) (operation_owner:trellis_operations:increase) > 0)

      # At 1, an owner's failures use up exactly what the objective allows.
      - record: operation_owner:trellis_error_budget:burn_rate
        expr: |
          sum by (operation, owner, window) (operation_owner:trellis_operations:increase{result="failed", owner!~"User|Account"})
            / on (operation, window) group_left ()
          (operation:trellis_counted_operations:increase > 0)
            / (1 - scalar(threshold:trellis:success_objective))

      - record: operation_owner:trellis_operation_duration_seconds:p95
        expr: histogram_quantile(0.95, operation_owner_le:trellis_operation_duration_seconds:increase) >= 0

      # 2% of 30 days' budget in an hour. The short window ends the alert once the failures do.
      - alert: TrellisErrorBudgetBurningFast
        expr: |
          round(sum by (operation, owner) (operation_owner:trellis_operations:increase{result="failed", window="1h"}))
            >= scalar(threshold:trellis:min_operations)
            and on (operation, owner) operation_owner:trellis_error_budget:burn_rate{window="1h"} > 14
            and on (operation, owner) operation_owner:trellis_error_budget:burn_rate{window="15m"} > 14
        for: 5m
        keep_firing_for: 15m
        labels:
          severity: critical
        annotations:
          summary: >-
            {{ $value }} attempts to {{ $labels.operation }} a cluster have failed in the last hour, with the owner {{ $labels.owner }}
            {{- with printf "topk(1, max_over_time(region_cause:trellis_runtimes_diagnosed:sum{owner=%q}[1h]))" $labels.owner | query }}
            {{- with (first .).Labels }}. Most widespread: {{ .cause }} in {{ .provider }} {{ .region }}{{ end }}{{ end }}
          description: 'That is over 14 times what the objective allows. For the causes, run: kubectl trellis history --since 1h --by cause'
          runbook_url: docs/alerts.md#trelliserrorbudgetburningfast

      # 10% of it in a day.
      - alert: TrellisErrorBudgetBurningSlowly
        expr: |
          round(sum by (operation, owner) (operation_owner:trellis_operations:increase{result="failed", window="1d"}))
            >= scalar(threshold:trellis:min_operations)
            and on (operation, owner) operation_owner:trellis_error_budget:burn_rate{window="1d"} > 3
            and on (operation, owner) operation_owner:trellis_error_budget:burn_rate{window="6h"} > 3
        for: 30m
        keep_firing_for: 15m
        labels:
          severity: warning
        annotations:
          summary: >-
            {{ $value }} attempts to {{ $labels.operation }} a cluster have failed in the last day, with the owner {{ $labels.owner }}
            {{- with printf "topk(1, max_over_time(region_cause:trellis_runtimes_diagnosed:sum{owner=%q}[1d]))" $labels.owner | query }}
            {{- with (first .).Labels }}. Most widespread: {{ .cause }} in {{ .provider }} {{ .region }}{{ end }}{{ end }}
          description: 'That is over 3 times what the objective allows. For the causes, run: kubectl trellis history --since 1d --by cause'
          runbook_url: docs/alerts.md#trelliserrorbudgetburningslowly

      # Three times as many are slow as the objective allows if this quantile is over the limit.
      - alert: TrellisCreatesSlow
        expr: |
          round(sum(operation_owner:trellis_operations:increase{operation="create", result="succeeded", window="6h"}))
            >= scalar(threshold:trellis:min_operations)
            and
          histogram_quantile(
            1 - 3 * (1 - scalar(threshold:trellis:create_objective)),
            sum by (le) (operation_owner_le:trellis_operation_duration_seconds:increase{operation="create", result="succeeded", window="6h"})
          ) > 60 * scalar(threshold:trellis:create_minutes)
            and
          histogram_quantile(
            1 - 3 * (1 - scalar(threshold:trellis:create_objective)),
            sum by (le) (operation_owner_le:trellis_operation_duration_seconds:increase{operation="create", result="succeeded", window="1h"})
          ) > 60 * scalar(threshold:trellis:create_minutes)
        for: 15m
        keep_firing_for: 15m
        labels:
          severity: warning
          owner: Platform
        annotations:
          summary: 'Too many of the {{ $value }} clusters created in the last 6 hours took longer than the objective'
          description: 'To see what held them up and where, run: kubectl trellis history --since 6h --by region'
          runbook_url: docs/alerts.md#trelliscreatesslow

  # Cluster API's Clusters, and Shoots without a Runtime. A diagnosis has had its grace period already.
  - name: trellis-sources
    rules:
      - record: cluster:trellis_trouble:info
        expr: |
          group by (kind, namespace, name, cause, owner, retry) (trellis_cluster_diagnosis)
            * on (kind, namespace, name) group_left (provider, region)
          topk by (kind, namespace, name) (1, trellis_cluster_info)

      - alert: TrellisClusterStalled
        expr: |
          group by (kind, namespace, name, provider, region, cause, owner) (cluster:trellis_trouble:info{retry="NeedsAction"})
        for: 5m
        keep_firing_for: 1m
        labels:
          severity: '{{ if eq $labels.owner "User" }}info{{ else }}warning{{ end }}'
        annotations:
          summary: '{{ $labels.kind }} {{ $labels.name }} in {{ $labels.provider }} {{ $labels.region }} is stalled until someone acts: {{ $labels.cause }}'
          description: 'For the remedy, run: kubectl trellis explain -n {{ $labels.namespace }} {{ toLower $labels.kind }}/{{ $labels.name }}'
          runbook_url: docs/causes.md#{{ toLower $labels.cause }}

      - alert: TrellisClusterFailing
        expr: |
          group by (kind, namespace, name, provider, region, cause, owner) (cluster:trellis_trouble:info{retry!="NeedsAction"})
        for: 15m
        keep_firing_for: 1m
        labels:
          severity: '{{ if eq $labels.owner "User" }}info{{ else }}warning{{ end }}'
        annotations:
          summary: '{{ $labels.kind }} {{ $labels.name }} in {{ $labels.provider }} {{ $labels.region }} keeps failing: {{ $labels.cause }}'
          description: 'It is retried, and has not recovered. For the cause, run: kubectl trellis explain -n {{ $labels.namespace }} {{ toLower $labels.kind }}/{{ $labels.name }}'
          runbook_url: docs/causes.md#{{ toLower $labels.cause }}

      - alert: TrellisSourceUnreadable
        expr: |
          max by (source, kind) (trellis_source_readable) == 0
        for: 10m
        keep_firing_for: 1m
        labels:
          severity: warning
          owner: Platform
        annotations:
          summary: 'Trellis cannot watch any {{ $labels.kind }}'
          description: 'Diagnoses that rest on them are shallow or stale. For the reason, run: kubectl logs -l app.kubernetes.io/name=trellis --tail=-1'
          runbook_url: docs/alerts.md#trellissourceunreadable
