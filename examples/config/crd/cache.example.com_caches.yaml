---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
    namesake/ledger: |
      format 1
      v1 . x-kubernetes-validations+3ab99d77+a111db6e+34f7c887+b8e04ff1+5b39f22f+ee79ba61
      v1 .spec.pools[*].name description+4528fbe0/86 maxLength=50 pattern=6b262956
  name: caches.cache.example.com
spec:
  group: cache.example.com
  names:
    kind: Cache
    listKind: CacheList
    plural: caches
    singular: cache
  scope: Namespaced
  versions:
  - name: v1
    schema:
      openAPIV3Schema:
        description: Cache is a set of cache servers, in pools, behind one headless
          Service.
        properties:
          apiVersion:
            description: |-
              APIVersion defines the versioned schema of this representation of an object.
              Servers should convert recognized schemas to the latest internal value, and
              may reject unrecognized values.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#resources
            type: string
          kind:
            description: |-
              Kind is a string value representing the REST resource this object represents.
              Servers may infer this from the endpoint the client submits requests to.
              Cannot be updated.
              In CamelCase.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#types-kinds
            type: string
          metadata:
            type: object
          spec:
            description: CacheSpec is what the user asks for.
            properties:
              backup:
                description: Backup has the servers save their data on a schedule.
                properties:
                  schedule:
                    description: Schedule is in the format of cron.
                    type: string
                required:
                - schedule
                type: object
              image:
                default: valkey/valkey:8
                description: Image is the container image of the servers.
                type: string
              pools:
                description: Pools are the groups of servers.
                items:
                  description: Pool is a group of servers that is scaled as one.
                  properties:
                    name:
                      description: |-
                        Name tells the pool from the others.
                        The value is used in the StatefulSet name {name}-{pools[*].name} and as a LabelValue.
                      maxLength: 50
                      pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$
                      type: string
                    replicas:
                      default: 1
                      description: Replicas is the number of servers.
                      format: int32
                      minimum: 0
                      type: integer
                  required:
                  - name
                  type: object
                maxItems: 16
                minItems: 1
                type: array
                x-kubernetes-list-map-keys:
                - name
                x-kubernetes-list-type: map
            required:
            - pools
            type: object
          status:
            description: CacheStatus is what the operator has done.
            properties:
              service:
                description: Service is the name under which the servers are found.
                type: string
            type: object
        required:
        - spec
        type: object
        x-kubernetes-validations:
        - message: 'metadata.name must be at most 54 characters: the Service name
            {name}-headless is limited to 63'
          optionalOldSelf: true
          rule: oldSelf.hasValue() || size(self.metadata.name) <= 54
        - message: 'metadata.name must have a letter first and no dots: it is used
            in the Service name {name}-headless'
          optionalOldSelf: true
          rule: oldSelf.hasValue() || self.metadata.name.matches('^[a-z][^.]*$')
        - message: 'metadata.name and spec.pools[*].name together must be at most
            51 characters: the StatefulSet name {name}-{pools[*].name} is limited
            to 52'
          optionalOldSelf: true
          rule: oldSelf.hasValue() || self.spec.pools.all(p, size(self.metadata.name)
            + size(p.name) <= 51)
        - message: 'metadata.name and spec.pools[*].name together must be at most
            51 characters: the StatefulSet name {name}-{pools[*].name} is limited
            to 52'
          rule: self.spec.pools.all(p, size(self.metadata.name) + size(p.name) <=
            51 || oldSelf.spec.pools.exists(old_p, p.name == old_p.name))
        - message: 'metadata.name must be at most 45 characters while has(self.spec.backup):
            the CronJob name {name}-backup is limited to 52'
          optionalOldSelf: true
          rule: oldSelf.hasValue() || !has(self.spec.backup) || size(self.metadata.name)
            <= 45
        - message: 'metadata.name must be at most 45 characters while has(self.spec.backup):
            the CronJob name {name}-backup is limited to 52'
          rule: '!has(self.spec.backup) || size(self.metadata.name) <= 45 || has(oldSelf.spec.backup)'
    served: true
    storage: true
    subresources:
      status: {}
