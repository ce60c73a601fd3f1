# Kyma's environment broker, which orders the Runtimes.

- id: kyma-plan-quota
  cause: QuotaExceeded
  patterns:
    - 'Kyma instances quota exceeded for plan (?<plan>[\w-]+)'
    - '(?<plan>trial) Kyma was created for the global account, but there is only one allowed'
    - 'already used the available (?<plan>free) service plan quota'
  summary: 'The global account may have no further runtime of the plan {plan}.'
  remedy: Delete a runtime of that plan, or have the account's entitlement raised.
  examples: ['Kyma instances quota exceeded for plan azure. assignedQuota: 1, remainingQuota: 0.']

- id: kyma-no-credentials-left
  cause: CredentialsMissing
  patterns: ['failed to find unassigned (?:credentials |secret )(?:binding )?(?:with|for) ', 'no (?:credentials|secret) bindings? found for (?:tenant|selector)']
  owner: Platform
  summary: The Gardener project has no free binding to a cloud account.
  remedy: Add accounts to the project's pool, with the labels that the evidence names.
  examples: ['failed to find unassigned credentials binding with selector "hyperscalerType=aws"']

- id: kyma-machine-type
  cause: MachineTypeUnavailable
  patterns: ['\bthe (?<type>[\w.-]+) machine type is not available', 'the following machine types are not available: ']
  explains: [InvalidSpec]
  summary: 'The machine type[ {type}] is not offered in the region, or in too few of its zones.'
  examples: ['In the region eu-west-1, the m9.large machine type is not available in 3 zones.']

- id: kyma-ranges-overlap
  cause: NetworkConflict
  patterns: ['\b(?<range>nodes|pods|services) CIDR must not overlap']
  explains: [InvalidSpec]
  summary: 'The range for {range} overlaps another.'
  examples: ['nodes CIDR must not overlap pods CIDR']
