# An Alertmanager configuration that turns one outage into one page. Merge the routes and the
# inhibitions into your own, and give each receiver its integration.
route:
  receiver: platform-tickets
  group_by: [alertname, cause, provider, region]
  group_wait: 30s
  group_interval: 5m
  repeat_interval: 4h
  routes:
    # With --metrics-labels=team, a team can get the alerts about its own clusters:
    # - matchers: ['label_team="search"']
    #   receiver: search-team
    - matchers: ['owner="User"']
      receiver: users
    - matchers: ['owner="Account"']
      receiver: account-holders
    - matchers: ['owner="Gardener"']
      receiver: gardener-operators
    - matchers: ['severity="critical"']
      receiver: platform-pager

receivers:
  - name: users
  - name: account-holders
  - name: gardener-operators
  - name: platform-pager
  - name: platform-tickets

inhibit_rules:
  # A region's outage stands for each cluster in it that has the same cause.
  - source_matchers: ['alertname="TrellisRegionFailing"']
    target_matchers: ['alertname=~"TrellisRuntime.+"']
    equal: [cause, provider, region]
  # Without Gardener nothing moves, and what is known of the clusters is stale.
  - source_matchers: ['alertname="TrellisGardenerUnreachable"']
    target_matchers: ['alertname=~"TrellisRuntime(NoProgress|DeletionStuck|NearBrokerDeadline)"']
  - source_matchers: ['alertname="TrellisGardenerUnreachable"']
    target_matchers: ['alertname=~"TrellisRuntime.+"']
    equal: [cause]
  - source_matchers: ['alertname="TrellisGardenerUnreachable"']
    target_matchers: ['alertname="TrellisWatchStale"', 'watch="shoots"']
  # An outage that is named needs no second page for the failures that it causes.
  - source_matchers: ['alertname=~"TrellisRegionFailing|TrellisGardenerUnreachable"']
    target_matchers: ['alertname=~"TrellisErrorBudget.+"']
    equal: [owner]
  - source_matchers: ['alertname="TrellisErrorBudgetBurningFast"']
    target_matchers: ['alertname="TrellisErrorBudgetBurningSlowly"']
    equal: [operation, owner]
