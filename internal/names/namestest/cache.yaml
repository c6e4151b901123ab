# The schema that the cases of TestGolden declare their names on.
type: object
properties:
  apiVersion: {type: string}
  kind: {type: string}
  metadata: {type: object}
  spec:
    type: object
    required: [tenant]
    properties:
      tenant: {type: string}
      suffix: {type: string}
      serviceName: {type: string, description: The Service to use.}
      zone: {type: string, pattern: '^[A-Za-z]+$', maxLength: 100}
      tier: {type: string, enum: [gold, Silver]}
      class: {type: string, default: Fast}
      shard: {type: integer, format: int32}
      replicas: {type: integer, format: int32}
      backup:
        type: object
        properties:
          enabled: {type: boolean}
          bucket: {type: string}
      pools:
        type: array
        x-kubernetes-list-type: map
        x-kubernetes-list-map-keys: [name]
        items:
          type: object
          required: [name]
          properties:
            name: {type: string}
            replicas: {type: integer, format: int32}
      jobs:
        type: array
        maxItems: 100
        items:
          type: object
          required: [name]
          properties:
            name: {type: string, maxLength: 255}
            replicas: {type: integer, format: int32, default: 1}
      templates:
        type: object
        additionalProperties: {type: string}
  status:
    type: object
    properties:
      latestHash: {type: string}
