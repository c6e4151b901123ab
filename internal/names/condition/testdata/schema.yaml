type: object
properties:
  status: {type: object, properties: {phase: {type: string}}}
  spec:
    type: object
    properties:
      s: {type: string, maxLength: 30}
      host: {type: string, format: hostname, maxLength: 30}
      x-y: {type: string, maxLength: 30, nullable: true}
      namespace: {type: string, maxLength: 30}
      in: {type: boolean}
      i: {type: integer}
      j: {type: integer}
      f: {type: number}
      port: {x-kubernetes-int-or-string: true, maxLength: 30}
      wait: {type: string, format: duration}
      day: {type: string, format: date}
      blob: {type: string, format: byte, maxLength: 30}
      backup:
        type: object
        nullable: true
        required: [bucket]
        properties: {bucket: {type: string, maxLength: 30}, enabled: {type: boolean}}
      words: {type: array, maxItems: 4, items: {type: string, maxLength: 30, nullable: true}}
      counts: {type: array, maxItems: 4, items: {type: integer}}
      tags: {type: array, maxItems: 4, x-kubernetes-list-type: set, items: {type: string, maxLength: 30}}
      labels: {type: object, maxProperties: 4, additionalProperties: {type: string, maxLength: 30, nullable: true}}
      cells:
        type: object
        maxProperties: 4
        additionalProperties: {type: object, nullable: true, properties: {size: {type: integer}}}
      l:
        type: array
        maxItems: 4
        items:
          type: object
          nullable: true
          properties:
            t: {type: string, maxLength: 30}
            tls: {type: boolean}
            ports: {type: array, maxItems: 4, items: {type: integer}}
