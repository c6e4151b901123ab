# Every step of admission, nested: defaults under defaults, list types, formats, unions, embedded resources,
# rules across fields and items, and transition rules.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: routes.example.com}
spec:
  group: example.com
  scope: Namespaced
  names: {kind: Route, plural: routes}
  versions:
  - name: v1
    served: true
    storage: true
    subresources: {status: {}}
    schema:
      openAPIV3Schema:
        type: object
        required: [spec]
        x-kubernetes-validations:
        - rule: "!has(self.spec.hosts) || !(self.metadata.name in self.spec.hosts)"
        properties:
          spec:
            type: object
            x-kubernetes-validations:
            - {rule: "has(self.class) == has(oldSelf.class)", message: class cannot be added or removed}
            properties:
              class:
                type: string
                enum: [internal, external]
                x-kubernetes-validations: [{rule: self == oldSelf, message: class is immutable}]
              hosts:
                type: array
                maxItems: 4
                x-kubernetes-list-type: set
                items: {type: string, maxLength: 20, pattern: '^[a-z0-9.-]+$'}
              labels:
                type: object
                maxProperties: 3
                additionalProperties: {type: string, maxLength: 8, nullable: true}
              expires: {type: string, format: date-time}
              template:
                type: object
                x-kubernetes-embedded-resource: true
                x-kubernetes-preserve-unknown-fields: true
              rules:
                type: array
                maxItems: 8
                default: [{name: all, matches: []}]
                x-kubernetes-list-type: map
                x-kubernetes-list-map-keys: [name]
                x-kubernetes-validations:
                - rule: "self.map(r, size(r.matches)).sum() <= 4"
                  messageExpression: "'too many matches in %d rules'.format([size(self)])"
                items:
                  type: object
                  required: [name]
                  properties:
                    name: {type: string, minLength: 1, maxLength: 12}
                    revision:
                      type: integer
                      minimum: 0
                      x-kubernetes-validations: [{rule: self >= oldSelf}]
                    matches:
                      type: array
                      maxItems: 4
                      default: [{type: Prefix}]
                      items:
                        type: object
                        x-kubernetes-validations:
                        - {rule: "self.type != 'Exact' || !self.path.contains('.')", fieldPath: .path, reason: FieldValueForbidden}
                        properties:
                          type: {type: string, enum: [Exact, Prefix], default: Prefix}
                          path: {type: string, maxLength: 16, default: /}
                    backends:
                      type: array
                      maxItems: 4
                      x-kubernetes-validations:
                      - rule: "self.all(a, self.exists_one(b, a.weight == b.weight && has(a.service) == has(b.service)))"
                      items:
                        type: object
                        required: [port]
                        not: {required: [service, address]}
                        properties:
                          service: {type: string, maxLength: 12}
                          address: {type: string, format: ipv4}
                          port: {x-kubernetes-int-or-string: true, maxLength: 15}
                          weight: {type: number, minimum: 0, maximum: 100, default: 1}
          status:
            type: object
            properties:
              phase: {type: string, enum: [Ready]}
