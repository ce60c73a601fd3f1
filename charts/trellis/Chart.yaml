apiVersion: v2
name: trellis
description: An operator that turns a Runtime into a Gardener cluster, and says why when that fails
type: application
version: 0.2.0
appVersion: 0.2.0
kubeVersion: ">=1.33.0-0"
keywords: [gardener, kyma, operator]
