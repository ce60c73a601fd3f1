# Generated from alerts.yaml by `TRELLIS_UPDATE=1 cargo test -p trellis-e2e monitoring`.
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: trellis
spec:
  groups:
    - name: trellis-clusters
      rules:
        # One series per Runtime, with where it is and, if something is wrong, what and whose.
        # `topk` picks one where an old leader's series and a new one's overlap.
        - record: runtime:trellis_context:info
          expr: |
            topk by (namespace, name) (1, group by (namespace, name, provider, region) (trellis_runtime_info))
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
            summary: '{{ $labels.name }} is stalled until someone acts{{ with $labels.cause }}: {{ . }}{{ end }}'
            description: 'Nothing retries. For the remedy, run: kubectl describe runtime -n {{ $labels.namespace }} {{ $labels.name }}'
            runbook_url: docs/{{ with $labels.cause }}causes.md#{{ toLower . }}{{ else }}alerts.md#trellisruntimestalled{{ end }}

        - alert: TrellisRuntimeNoProgress
          expr: |
            runtime:trellis_context:info
              and on (namespace, name)
            (
              trellis_runtime_diagnosis{cause="NoProgress"}
                or
              time() - trellis_runtime_condition_last_transition_timestamp_seconds{type="Reconciling"} > 3600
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
            summary: '{{ $labels.name }} is not getting ready{{ with $labels.cause }}: {{ . }}{{ end }}'
            description: 'A step is over its budget, or the work has lasted over an hour. To see the step, run: kubectl describe runtime -n {{ $labels.namespace }} {{ $labels.name }}'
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
            summary: '{{ $labels.name }} is unhealthy{{ with $labels.cause }}: {{ . }}{{ end }}'
            description: 'A health check has failed for 15 minutes. To see which, run: kubectl describe runtime -n {{ $labels.namespace }} {{ $labels.name }}'
            runbook_url: docs/{{ with $labels.cause }}causes.md#{{ toLower . }}{{ else }}alerts.md#trellisruntimeunhealthy{{ end }}

        - alert: TrellisRuntimeDeletionStuck
          expr: |
            runtime:trellis_context:info
              and on (namespace, name) time() - trellis_runtime_deletion_timestamp_seconds > 3600
              unless on (namespace, name) trellis_runtime_condition{type="Stalled", status="True"}
          for: 5m
          keep_firing_for: 1m
          labels:
            severity: '{{ if eq $labels.owner "User" }}info{{ else }}warning{{ end }}'
          annotations:
            summary: '{{ $labels.name }} has been deleting for over an hour{{ with $labels.cause }}: {{ . }}{{ end }}'
            description: 'Its cloud resources may still be billed. To see what blocks it, run: kubectl describe runtime -n {{ $labels.namespace }} {{ $labels.name }}'
            runbook_url: docs/{{ with $labels.cause }}causes.md#{{ toLower . }}{{ else }}alerts.md#trellisruntimedeletionstuck{{ end }}

        # The broker deletes a new Runtime that is not Ready after 60 minutes.
        - alert: TrellisRuntimeNearBrokerDeadline
          expr: |
            runtime:trellis_context:info
              and on (namespace, name) time() - trellis_runtime_provisioning_start_timestamp_seconds > 2400 < 3600
          for: 5m
          keep_firing_for: 1m
          labels:
            severity: '{{ if eq $labels.owner "User" }}info{{ else }}warning{{ end }}'
          annotations:
            summary: '{{ $labels.name }} is not Ready after 45 of the broker''s 60 minutes{{ with $labels.cause }}: {{ . }}{{ end }}'
            description: 'The broker will delete it. To see what holds it up, run: kubectl describe runtime -n {{ $labels.namespace }} {{ $labels.name }}'
            runbook_url: docs/{{ with $labels.cause }}causes.md#{{ toLower . }}{{ else }}alerts.md#trellisruntimenearbrokerdeadline{{ end }}

    # These wait less long than the alerts above, so that they are there in time to inhibit them.
    - name: trellis-fleet
      rules:
        - alert: TrellisRegionFailing
          expr: |
            sum by (cause, owner, provider, region) (
              trellis_runtimes_diagnosed{owner!="User", cause!="GardenerUnreachable"}
            ) >= 10
          for: 2m
          keep_firing_for: 1m
          labels:
            severity: critical
          annotations:
            summary: '{{ $value }} clusters in {{ $labels.provider }} {{ $labels.region }} share one cause: {{ $labels.cause }}'
            description: Their own alerts are inhibited while this one fires.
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
            summary: Gardener does not answer Trellis
            description: No cluster is created, changed or deleted, and no kubeconfig is rotated. Running clusters are not affected.
            runbook_url: docs/causes.md#gardenerunreachable

        - alert: TrellisKubeconfigNearExpiry
          expr: |
            count(
              trellis_kubeconfig_expiry_timestamp_seconds - time()
                < 0.2 * (trellis_kubeconfig_expiry_timestamp_seconds - trellis_kubeconfig_issue_timestamp_seconds)
            )
          for: 5m
          keep_firing_for: 1m
          labels:
            severity: critical
            owner: Platform
          annotations:
            summary: 'Kubeconfigs in the last fifth of their lifetime: {{ $value }}'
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
            description: No Runtime is served, no kubeconfig is rotated, and the alerts about clusters are blind.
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
            description: The last good one stays in force, but only until the next restart. The operator's log names the fault.
            runbook_url: docs/alerts.md#trellissettingsbroken

        # A healthy watch hears from its server at least once per --watch-timeout.
        - alert: TrellisWatchStale
          expr: |
            max by (watch) (
              trellis_watch_staleness_seconds > 300 unless ignoring (watch, shard) trellis_leader == 0
            )
          for: 2m
          keep_firing_for: 1m
          labels:
            severity: critical
            owner: Platform
          annotations:
            summary: 'Trellis has not heard of any {{ $labels.watch }} for over 5 minutes'
            description: Changes to them go unseen, and status may be out of date. The operator's log says why its watch fails.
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
            description: It is still billed, and Trellis never deletes it. Create its Runtime again, or delete the Shoot in Gardener.
            runbook_url: docs/alerts.md#trellisshootorphaned
