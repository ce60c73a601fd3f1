# What a manifest alone can show, said at `kubectl apply`. The operator checks much more, and stays
# the judge: nothing that it would accept may fail here. Messages name fields and repeat no free
# text, since the API server drops a warning that holds a control character.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: trellis
  labels:
    app.kubernetes.io/name: trellis
spec:
  # A rule that cannot be evaluated must not keep anyone from ordering a cluster.
  failurePolicy: Ignore
  matchConstraints:
    resourceRules:
      - apiGroups: [infrastructuremanager.kyma-project.io]
        apiVersions: [v1]
        resources: [runtimes]
        operations: [CREATE, UPDATE]
  matchConditions:
    - name: spec-is-new
      expression: oldObject == null || object.metadata.generation != oldObject.metadata.generation

  variables:
    # The chart sets these two from its values.
    - name: watchedNamespaces
      expression: '["kcp-system"]'
    - name: inSomeShard
      expression: "true"

    - name: pools
      expression: |-
        object.?spec.shoot.provider.workers.orValue([]).transformList(i, pool,
          {'path': dyn('spec.shoot.provider.workers[%d]'.format([i])), 'spec': dyn(pool)}) +
        object.?spec.shoot.provider.additionalWorkers.orValue([]).transformList(i, pool,
          {'path': dyn('spec.shoot.provider.additionalWorkers[%d]'.format([i])), 'spec': dyn(pool)})
    - name: networks
      expression: |-
        ['nodes', 'pods', 'services']
          .map(name, {'path': 'spec.shoot.networking.' + name,
                      'range': string(dyn(object).?spec.shoot.networking[?name].orValue(''))})
          .filter(network, network.range != '')

    # Each of the rest lists the places that break one rule.
    - name: sizesWithoutUnit
      expression: |-
        variables.pools
          .filter(pool, pool.spec.?volume.size.orValue('').matches('^[0-9]{1,5}$'))
          .map(pool, '%s.volume.size has no unit: set it to "%sGi".'.format([pool.path, pool.spec.volume.size]))
    - name: sizesNotInGi
      expression: |-
        variables.pools
          .filter(pool, !pool.spec.?volume.size.orValue('').matches('^([0-9]{0,5}|[0-9]+Gi)$'))
          .map(pool, pool.path + '.volume.size')
    - name: negativeBounds
      expression: |-
        variables.pools.filter(pool, pool.spec.minimum < 0).map(pool, pool.path + '.minimum') +
        variables.pools.filter(pool, pool.spec.maximum < 0).map(pool, pool.path + '.maximum')
    - name: minimumsAboveMaximum
      expression: |-
        variables.pools
          .filter(pool, pool.spec.minimum > pool.spec.maximum)
          .map(pool, '%s.minimum is %d, above the maximum of %d.'.format([pool.path, pool.spec.minimum, pool.spec.maximum]))
    - name: badPoolNames
      expression: |-
        variables.pools
          .filter(pool, !pool.spec.?name.orValue('').matches('^([a-z0-9]([-a-z0-9]{0,13}[a-z0-9])?)?$'))
          .map(pool, pool.path + '.name')
    - name: repeatedPoolNames
      expression: |-
        variables.pools
          .filter(pool, pool.spec.?name.orValue('') != '' &&
            variables.pools.filter(other, other.spec.?name.orValue('') == pool.spec.name).size() > 1)
          .map(pool, pool.path + '.name')
    - name: repeatedZones
      expression: |-
        variables.pools
          .filter(pool, pool.spec.?zones.orValue([]).exists(i, zone, pool.spec.zones.indexOf(zone) != i))
          .map(pool, pool.path + '.zones')
    - name: badNetworks
      expression: |-
        variables.networks
          .filter(network, !isCIDR(network.range) || cidr(network.range) != cidr(network.range).masked())
          .map(network, network.path)
    - name: overlappingNetworks
      expression: |-
        variables.networks
          .filter(one, isCIDR(one.range) && variables.networks.exists(other,
            other.path != one.path && isCIDR(other.range) &&
            (cidr(one.range).containsCIDR(other.range) || cidr(other.range).containsCIDR(one.range))))
          .map(network, network.path)

  validations:
    - expression: request.namespace in variables.watchedNamespaces
      messageExpression: |-
        'No operator watches the namespace %s, so nothing will happen. Use %s.'
          .format([request.namespace, variables.watchedNamespaces.join(' or ')])
    - expression: variables.inSomeShard
      message: metadata.labels match the selector of no shard, so nothing will happen.
    - expression: object.?spec.shoot.provider.workers.orValue([]).size() == 1
      message: spec.shoot.provider.workers must hold exactly one pool. Further pools go in additionalWorkers.
    - expression: variables.sizesWithoutUnit == []
      messageExpression: variables.sizesWithoutUnit.join(' ')
    - expression: variables.sizesNotInGi == []
      messageExpression: variables.sizesNotInGi.join(', ') + ' must be a whole number of Gi, such as "50Gi".'
    - expression: variables.negativeBounds == []
      messageExpression: variables.negativeBounds.join(', ') + ' must not be negative.'
    - expression: variables.minimumsAboveMaximum == []
      messageExpression: variables.minimumsAboveMaximum.join(' ')
    - expression: variables.badPoolNames == []
      messageExpression: |-
        variables.badPoolNames.join(', ') +
        ' must be at most 15 lower-case letters, digits and inner hyphens.'
    - expression: variables.repeatedPoolNames == []
      messageExpression: variables.repeatedPoolNames.join(' and ') + ' must differ.'
    - expression: variables.repeatedZones == []
      messageExpression: variables.repeatedZones.join(', ') + ' must name each zone once.'
    - expression: variables.badNetworks == []
      messageExpression: |-
        variables.badNetworks.join(', ') + ' must be a CIDR without host bits, such as "10.250.0.0/16".'
    - expression: variables.overlappingNetworks == []
      messageExpression: variables.overlappingNetworks.join(' and ') + ' must not overlap.'
    - expression: object.?spec.shoot.name.orValue('').matches('^([a-z0-9]+(-[a-z0-9]+)*)?$')
      message: spec.shoot.name must be lower-case letters and digits, with single hyphens between them.
    - expression: |-
        object.?spec.shoot.purpose.orValue('') in
          ['', 'evaluation', 'testing', 'development', 'production']
      message: spec.shoot.purpose must be evaluation, testing, development or production.
    - expression: |-
        object.?spec.shoot.controlPlane.highAvailability.failureTolerance.type.orValue('node') in ['node', 'zone']
      message: spec.shoot.controlPlane.highAvailability.failureTolerance.type must be node or zone.
