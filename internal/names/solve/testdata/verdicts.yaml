# Declarations on a small spec, with the resources that must be accepted and refused, or the error that generation must give.
# A resource is its spec, with "name" for metadata.name. In a string, "a*50" stands for fifty times "a".

- name: an ordinal that starts at 1
  spec: {replicas: {type: integer}}
  declare: 'StatefulSet  {.metadata.name}-{ordinal .spec.replicas from=1}'
  accepted: [{name: a*50, replicas: 9}, {name: a*49, replicas: 10}, {name: a*60, replicas: 0}, {name: a*60}]
  refused: [{name: a*50, replicas: 10}, {name: a*51, replicas: 1}]

- name: an ordinal up to and including a field
  spec: {spares: {type: integer}}
  declare: 'StatefulSet  {.metadata.name}-{ordinal .spec.spares+1}'
  accepted: [{name: a*50, spares: 9}, {name: a*50}, {name: a*60, spares: -1}]
  refused: [{name: a*50, spares: 10}, {name: a*51, spares: 0}, {name: a*51}]

- name: an ordinal that leaves some out
  spec: {count: {type: integer}}
  declare: 'PortName  replica-port-{ordinal .spec.count - 2}'
  accepted: [{count: 102}, {count: -9223372036854775808}]
  refused: [{count: 103}]

- name: an offset does not overflow
  spec: {count: {type: integer}}
  declare: 'Job  {.metadata.name}-{ordinal .spec.count+5 from=1}'
  accepted: [{name: a*43, count: 9223372036854775807}, {name: a*61, count: 4}]
  refused: [{name: a*44, count: 9223372036854775807}, {name: a*61, count: 5}]

- name: a fixed count from 1
  declare: 'Job  {.metadata.name}-{ordinal 10 from=1}'
  accepted: [{name: a*60}]
  refused: [{name: a*61}]

- name: a unique ordinal from 1
  spec: {count: {type: integer}, extra: {type: string, maxLength: 9}}
  declare: |
    Job  db-{ordinal .spec.count from=1}  unique=jobs
    Job  db-{.spec.extra}  unique=jobs
  accepted: [{count: 2, extra: "0"}, {count: 2, extra: "3"}]
  refused: [{count: 2, extra: "1"}, {count: 2, extra: "2"}]

- name: a minus without spaces
  spec: {count: {type: integer}}
  declare: 'Job  db-{ordinal .spec.count-1}'
  error: '{ordinal .spec.count - 1}'

- name: a condition on each item
  spec:
    stores: &stores
      type: array
      maxItems: 4
      items: {type: object, required: [name], properties: {name: {type: string, maxLength: 99}, schedule: {type: string}}}
  declare: 'CronJob  {.metadata.name}-backup-{.spec.stores[*].name}  when=has(self.spec.stores[*].schedule)'
  accepted: [{stores: [{name: daily, schedule: "@daily"}, {name: a*60}, {name: Archive}]}, {name: a*60, stores: [{name: a}]}]
  refused: [{stores: [{name: daily}, {name: a*44, schedule: "@daily"}]}, {stores: [{name: Daily, schedule: "@daily"}]}]

- name: a condition on items that the template does not read
  spec: {stores: *stores}
  declare: 'CronJob  {.metadata.name}-backup  when=has(self.spec.stores[*].schedule)'
  accepted: [{name: a*60}, {name: a*60, stores: [{name: a}]}]
  refused: [{name: a*46, stores: [{name: a}, {name: b, schedule: "@daily"}]}]

- name: unique among the items where the condition holds
  spec: {stores: *stores}
  declare: 'Role  {.spec.stores[*].name}  unique=roles  when=has(self.spec.stores[*].schedule)'
  accepted: [{stores: [{name: a}, {name: a, schedule: b}]}]
  refused: [{stores: [{name: a, schedule: a}, {name: a, schedule: b}]}]

- name: an absent field with a format
  spec: {host: {type: string, format: hostname}}
  declare: "Service  {.metadata.name}-ing  when=self.spec.host != ''"
  accepted: [{name: my.app}]
  refused: [{name: my.app, host: example.com}]

- name: an absent field after an index or a macro
  spec: {l: {type: array, maxItems: 4, items: {type: object, properties: {t: {type: string, maxLength: 9}, tls: {type: boolean}}}}}
  declare: |
    Service  {.metadata.name}-ing  when=size(self.spec.l) > 0 && self.spec.l[0].tls
    Service  {.metadata.name}-web  when=self.spec.l.filter(x, x.t == 'a').exists(x, x.tls)
  accepted: [{name: my.app, l: [{t: a}]}, {name: my.app}]
  refused: [{name: my.app, l: [{tls: true}]}, {name: my.app, l: [{}, {t: a, tls: true}]}]

- name: a null item is an empty string
  spec: {l: {type: array, maxItems: 5, items: {type: string, nullable: true}}}
  declare: 'Service  {.metadata.name}-{.spec.l[*]}-x'
  accepted: [{l: [null]}, {l: [""]}]
  refused: [{name: a*61, l: [null]}]

- name: a null map value is an empty string
  spec: {m: {type: object, additionalProperties: {type: string, nullable: true}}}
  declare: 'Service  db-{.spec.m[*]}'
  accepted: [{m: {k: a}}]
  refused: [{m: {k: null}}, {m: {k: ""}}]

- name: a null object has no fields, not even required ones
  spec:
    m:
      type: object
      maxProperties: 4
      additionalProperties:
        type: object
        nullable: true
        required: [tls]
        properties:
          tls: {type: object, required: [secret], properties: {secret: {type: string}}}
          backup: {type: object, properties: {bucket: {type: string}}}
  declare: |
    Service  db-{.spec.m[*].tls.secret}
    Service  db-{.spec.m[*].backup.bucket}
  accepted: [{m: {k: {tls: {secret: a}}}}]
  refused: [{m: {k: null}}, {m: {k: {tls: {secret: a}, backup: {}}}}]

- name: a null list in a map has no items
  spec: {m: {type: object, maxProperties: 4, additionalProperties: {type: array, nullable: true, maxItems: 4, items: {type: string}}}}
  declare: 'Service  {.metadata.name}-{.spec.m[*][*]}'
  accepted: [{name: my.app, m: {k: null}}]
  refused: [{name: my.app, m: {k: null, j: [a]}}]
