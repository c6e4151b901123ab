# Declarations on a small spec, with the resources that must be accepted and refused, or the error that generation must give.
# A resource is its spec, with "name" for metadata.name. In a string, "a*50" stands for fifty times "a".

- name: an ordinal that starts at 1
  spec: {replicas: {type: integer}}
  declare: 'StatefulSet  {.metadata.name}-{ordinal .spec.replicas from=1}'
  accepted: [{name: a*50, replicas: 9}, {name: a*49, replicas: 10}, {name: a*60, replicas: 0}, {name: a*60}]
  refused: [{name: a*50, replicas: 10}, {name: a*51, replicas: 1}]
  updates:
  - {stored: {name: a*51, replicas: 8}, accepted: {name: a*51, replicas: 7}, refused: {name: a*51, replicas: 10}}

- name: an ordinal up to and including a field
  spec: {spares: {type: integer}}
  declare: 'StatefulSet  {.metadata.name}-{ordinal .spec.spares+1}'
  accepted: [{name: a*50, spares: 9}, {name: a*50}, {name: a*60, spares: -1}]
  refused: [{name: a*50, spares: 10}, {name: a*51, spares: 0}, {name: a*51}]
  updates:
  - {stored: {name: a*51}, accepted: {name: a*51, spares: 0}, refused: {name: a*51, spares: 10}}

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
  updates:
  - stored: {stores: [{name: A, schedule: a}, {name: B}]}
    accepted: {stores: [{name: A, schedule: b}, {name: C}]}
    refused: {stores: [{name: A, schedule: a}, {name: B, schedule: a}]}
  - stored: {stores: [{name: A, schedule: a}, {name: B}]}
    accepted: {stores: [{name: A}, {name: B}]}
    refused: {stores: [{name: A}, {name: B, schedule: a}]}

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
  spec: {m: {type: object, maxProperties: 4, additionalProperties: {type: string, nullable: true}}}
  declare: 'Service  db-{.spec.m[*]}'
  accepted: [{m: {k: a}}]
  refused: [{m: {k: null}}, {m: {k: ""}}]
  updates:
  - {stored: {m: {k: null}}, accepted: {m: {k: null, j: a}}, refused: {m: {k: null, j: null}}}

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
  updates:
  - {stored: {m: {k: null}}, accepted: {m: {k: null, j: {tls: {secret: a}}}}, refused: {m: {k: null, j: null}}}

- name: a null list in a map has no items
  spec: {m: {type: object, maxProperties: 4, additionalProperties: {type: array, nullable: true, maxItems: 4, items: {type: string}}}}
  declare: 'Service  {.metadata.name}-{.spec.m[*][*]}'
  accepted: [{name: my.app, m: {k: null}}]
  refused: [{name: my.app, m: {k: null, j: [a]}}]

- name: a default that only the storage version has
  spec: {tier: {type: string}}
  stored: {tier: {type: string, default: standard}}
  declare: 'Service  {.metadata.name}-{.spec.tier}-db'
  error: only the storage version v2 gives spec.tier a default

- name: a default of the storage version turns a name on
  spec: {l: {type: array, maxItems: 4, items: {type: object, properties: {tls: {type: boolean}}}}}
  stored: {l: {type: array, maxItems: 4, items: {type: object, properties: {tls: {type: boolean, default: true}}}}}
  declare: 'Service  {.metadata.name}-tls  when=self.spec.l.exists(x, x.tls)'
  error: gives spec.l[*].tls a default

- name: a default of the storage version adds a parent
  spec: {backup: {type: object, properties: {bucket: {type: string}}}}
  stored: {backup: {type: object, default: {bucket: a}, properties: {bucket: {type: string}}}}
  declare: 'Job  {.metadata.name}-{.spec.backup.bucket}'
  error: gives spec.backup a default

- name: a default of the storage version replaces a null
  spec: {tier: {type: string, nullable: true, default: standard}}
  stored: {tier: {type: string, default: standard}}
  declare: 'Service  {.metadata.name}-{.spec.tier}-db'
  error: gives spec.tier a default

- name: a default of the storage version that the other version would refuse
  spec: {tier: {type: string, enum: [a]}}
  stored: {tier: {type: string, default: standard}}
  declare: 'Service  db-{.spec.tier}-x'
  error: gives spec.tier a default

- name: a default of the storage version that suits the name by itself
  spec: {tier: {type: string}}
  stored: {tier: {type: string, default: standard}}
  declare: 'Service  db-{.spec.tier}-x'
  accepted: [{}]
  refused: [{tier: Gold}]

- name: a contradiction with anyOf
  spec: {pool: {type: string, anyOf: [{pattern: '^[A-Z]+$'}, {minLength: 100}]}}
  also: {required: [pool]}
  declare: 'Service  db-{.spec.pool}'
  error: at least 100 for {.spec.pool}

- name: a contradiction with a rule
  spec: {pool: {type: string, x-kubernetes-validations: [{rule: size(self) > 100}]}}
  declare: 'Service  db-{.spec.pool}'
  error: at least 101 for {.spec.pool}

- name: a contradiction with not
  spec: {pool: {type: string, not: {pattern: '[a-z0-9]$'}}}
  declare: 'Service  db-{.spec.pool}'
  error: can never be valid

- name: a contradiction with oneOf on the parent
  spec: {pool: {type: string}}
  also: {oneOf: [{properties: {pool: {enum: [A]}}}, {properties: {pool: {pattern: _}}}]}
  declare: 'Service  db-{.spec.pool}'
  error: can never be valid

- name: a contradiction with a rule on the parent
  spec: {stores: *stores}
  also: {x-kubernetes-validations: [{rule: "!has(self.stores) || self.stores.all(s, s.name.startsWith('_') || s.name in ['A', 'B'])"}]}
  declare: 'Service  db-{.spec.stores[*].name}'
  error: can never be valid

- name: a contradiction with a format
  spec: {at: {type: string, format: date-time}}
  declare: 'Job  db-{.spec.at}'
  error: spec.at has the format date-time

- name: a contradiction with a format that needs a dot
  spec: {address: {type: string, format: ipv4}}
  declare: 'Service  db-{.spec.address}'
  error: spec.address has the format ipv4

- name: a contradiction with a rule that tests a format
  spec: {link: {type: string, x-kubernetes-validations: [{rule: isURL(self)}]}}
  declare: 'Service  db-{.spec.link}'
  error: can never be valid

- name: a contradiction with a length under not
  spec: {pool: {type: string, not: {anyOf: [{maxLength: 80}, {pattern: _}]}}}
  declare: 'Service  db-{.spec.pool}'
  error: at least 81 for {.spec.pool}

- name: a not that leaves some values
  spec: {pool: {type: string, not: {allOf: [{minLength: 3}, {not: {pattern: '^a'}}]}}}
  declare: 'Service  db-{.spec.pool}'
  accepted: [{pool: b}, {pool: a*60}]
  refused: [{pool: B}, {pool: a*61}, {pool: bbb}]

- name: rules that leave some values
  spec: {pool: {type: string, maxLength: 200}, other: {type: array, maxItems: 2, items: {type: string, maxLength: 9}}}
  also:
    x-kubernetes-validations:
    - rule: "!has(self.pool) || size(self.pool) > 100 || self.pool.endsWith('a')"
    - rule: "!has(self.other) || self.other.all(o, self.pool == 'A')"
    - rule: "self.pool == oldSelf.pool && size(self.pool) > 100"
  declare: 'Service  db-{.spec.pool}'
  accepted: [{pool: a*60, other: []}]
  refused: [{pool: a*61}, {pool: a*101}, {pool: Aa}]

- name: a date has ten characters
  spec: {day: {type: string, format: date}}
  also: {required: [day]}
  declare: 'Job  {.metadata.name}-{.spec.day}'
  accepted: [{name: a*52, day: "2024-01-31"}]
  refused: [{name: a*53, day: "2024-01-31"}]

- name: keywords work on a duration
  spec: {every: {type: string, format: duration}}
  declare: 'Service  run-{.spec.every or once}'
  accepted: [{every: 1h}, {}]
  refused: [{every: 1.5h}]

- name: a rule cannot read a duration as text
  spec: {every: {type: string, format: duration}}
  declare: 'Job  {.metadata.name}-{.spec.every}'
  error: because it has the format duration

- name: a rule cannot read bytes as text
  spec: {id: {type: string, format: byte}}
  declare: 'LabelValue  {.metadata.name}-{.spec.id}'
  error: because it has the format byte

- name: a function that the oldest server lacks
  spec: {m: {type: object, maxProperties: 4, additionalProperties: {type: boolean}}}
  declare: 'Service  {.metadata.name}-lb  when=self.spec.m.exists(k, v, v)'
  error: does not compile on Kubernetes 1.30

- name: a method that the oldest server lacks
  spec: {hosts: {type: array, maxItems: 4, items: {type: string}}}
  declare: 'Service  {.metadata.name}-lb  when=self.spec.hosts.first().hasValue()'
  error: kubeVersion=1.33

- name: a condition on each item, with a name of any length
  spec: {stores: {type: array, maxItems: 4, items: {type: object, required: [name], properties: {name: {type: string}, schedule: {type: string}}}}}
  declare: 'CronJob  {.metadata.name}-backup-{.spec.stores[*].name}  when=has(self.spec.stores[*].schedule)'
  accepted: [{name: orders-database-staging, stores: [{name: daily, schedule: "@daily"}, {name: archive-that-has-no-schedule}]}]
  refused: [{name: orders-database-staging, stores: [{name: archive-that-has-no-schedule, schedule: "@daily"}]}]

- name: a name for each item of a required list in a list
  spec:
    pools: {type: array, maxItems: 4, items: {type: object, required: [disks], properties: {disks: &disks {type: array, maxItems: 4, items: {type: string, maxLength: 9}}}}}
  declare: 'Service  x{.metadata.name}-{.spec.pools[*].disks[*]}'
  accepted: [{name: a.b, pools: [{disks: []}]}, {name: a, pools: [{disks: [a]}]}]
  refused: [{name: a.b, pools: [{disks: [a]}]}]
  updates:
  - {stored: {name: a.b, pools: [{disks: [a]}]}, accepted: {name: a.b, pools: [{disks: [b]}]}, refused: {name: a.b, pools: [{disks: [A]}]}}

- name: a name for each item of a list of lists
  spec:
    rows: {type: array, maxItems: 4, items: *disks}
  declare: 'Service  x{.metadata.name}-{.spec.rows[*][*]}'
  accepted: [{name: a.b, rows: [[]]}, {name: a, rows: [[a]]}]
  refused: [{name: a.b, rows: [[a]]}]
