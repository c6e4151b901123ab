---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
    namesake/ledger: |
      format 1
      v1 . x-kubernetes-validations+58f54d17+61e482e1+b8e05f2d+7d45c75e+2d9da65e
      v1 .spec.pools[*].name description+6bdcbef7/74 maxLength=50 pattern=6b262956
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
                        The value becomes the StatefulSet "<name>-<pools.name>" and a LabelValue.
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
        - fieldPath: .metadata
          message: 'metadata.name must be at most 54 characters: it becomes the Service
            "<name>-headless", which allows 63'
          optionalOldSelf: true
          rule: oldSelf.hasValue() || size(self.metadata.name) <= 54
        - fieldPath: .metadata
          message: 'metadata.name must have a letter first and no dots: it becomes
            the Service "<name>-headless"'
          optionalOldSelf: true
          rule: oldSelf.hasValue() || self.metadata.name.matches('^[a-z][^.]*$')
        - fieldPath: .spec.pools
          message: 'metadata.name and spec.pools[*].name together must be at most
            51 characters: they become the StatefulSet "<name>-<pools.name>", which
            allows 52'
          optionalOldSelf: true
          rule: oldSelf.hasValue() || self.spec.pools.all(p, size(self.metadata.name)
            + size(p.name) <= 51)
        - fieldPath: .spec.pools
          message: 'metadata.name and spec.pools[*].name together must be at most
            51 characters: they become the StatefulSet "<name>-<pools.name>", which
            allows 52'
          rule: '!has(self.spec.pools) || self.spec.pools == oldSelf.spec.pools ||
            self.spec.pools.all(p, size(self.metadata.name) + size(p.name) <= 51 ||
            oldSelf.spec.pools.exists(old_p, p.name == old_p.name))'
        - fieldPath: .metadata
          message: 'metadata.name must be at most 45 characters when spec.backup is
            set: it becomes the CronJob "<name>-backup", which allows 52'
          optionalOldSelf: true
          rule: '!has(self.spec.backup) || size(self.metadata.name) <= 45 || oldSelf.?spec.?backup.hasValue()'
    served: true
    storage: true
    subresources:
      status: {}
