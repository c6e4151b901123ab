type: object
required: [spec]
properties:
  spec:
    type: object
    minProperties: 1
    maxProperties: 9
    oneOf: [{required: [name]}, {required: [size], properties: {size: {minimum: 2}}}]
    not: {required: [name, ratio]}
    allOf: [{properties: {mode: {enum: [a]}, undeclared: {maxLength: 1}}}]
    x-kubernetes-validations:
    - {rule: " has(self.name) ", message: needs a name}
    - {rule: "!oldSelf.hasValue() || self == oldSelf.value()", optionalOldSelf: true}
    properties:
      name: {type: string, minLength: 1, maxLength: 63, pattern: "^[a-z<]+$", anyOf: [{format: ipv4}, {format: hostname}]}
      mode: {type: string, nullable: true, enum: [b, a], default: a, allOf: [{enum: [a, b, c]}]}
      size: {type: integer, format: int32, minimum: 0, maximum: 10, exclusiveMaximum: true, multipleOf: 2}
      ratio: {type: number, minimum: 0.5, exclusiveMinimum: true}
      port: {x-kubernetes-int-or-string: true, anyOf: [{type: integer}, {type: string}]}
      tags: {type: array, minItems: 1, maxItems: 4, x-kubernetes-list-type: set, items: {type: string}}
      pools:
        type: array
        x-kubernetes-list-type: map
        x-kubernetes-list-map-keys: [zone, id]
        default: [{id: 1}]
        items: {type: object, required: [id], properties: {id: {type: integer}, zone: {type: string, default: z}}}
      labels: {type: object, x-kubernetes-map-type: atomic, additionalProperties: {type: string}}
      template: {type: object, x-kubernetes-embedded-resource: true, x-kubernetes-preserve-unknown-fields: true}
