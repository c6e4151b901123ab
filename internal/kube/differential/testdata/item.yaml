# The schema that carries each rule of rules.txt.
schema:
  type: object
  required: [key]
  properties:
    key: {type: integer}
    s: {type: string, maxLength: 100}
    t: {type: string, maxLength: 60}
    free: {type: string}
    e: {type: string, enum: [Allow, Deny]}
    i: {type: integer}
    j: {type: integer}
    absent: {type: integer}
    nothing: {type: string, nullable: true, maxLength: 5}
    d: {type: number}
    b: {type: boolean}
    l: {type: array, maxItems: 20, items: {type: string, maxLength: 30}}
    k: {type: array, maxItems: 30, items: {type: string, maxLength: 10}}
    "n": {type: array, maxItems: 20, items: {type: integer}}
    set: {type: array, maxItems: 20, x-kubernetes-list-type: set, items: {type: string, maxLength: 30}}
    o:
      type: array
      maxItems: 10
      items: {type: object, properties: {name: {type: string, maxLength: 40}, v: {type: integer}}}
    m: {type: object, maxProperties: 15, additionalProperties: {type: string, maxLength: 25}}
    obj: {type: object, properties: {a: {type: string, maxLength: 70}}}
    blank: {type: object, properties: {a: {type: string, nullable: true, maxLength: 5}}}
    ios: {x-kubernetes-int-or-string: true, maxLength: 12}
    span: {type: string, format: duration, maxLength: 20}
    time: {type: string, format: date-time, maxLength: 40}
    bytes: {type: string, format: byte, maxLength: 40}
    namespace: {type: string, maxLength: 10}
    a-b: {type: string, maxLength: 10}
    day: {type: string, format: date}
    freeIos: {x-kubernetes-int-or-string: true}
    freeList: {type: array, items: {type: string, format: date-time}}
    freeMap: {type: object, additionalProperties: {type: object, required: [a], properties: {a: {type: string, maxLength: 5}}}}
    spans: {type: array, maxItems: 5, x-kubernetes-list-type: set, items: {type: string, format: duration, maxLength: 20}}
    doubles: {type: array, maxItems: 5, items: {type: number}}
    keyed:
      type: array
      maxItems: 10
      x-kubernetes-list-type: map
      x-kubernetes-list-map-keys: [name]
      items: {type: object, required: [name], properties: {name: {type: string, maxLength: 40}, v: {type: integer}}}
    open: {type: object, x-kubernetes-preserve-unknown-fields: true, properties: {a: {type: string, maxLength: 70}}}
    resource: {type: object, x-kubernetes-embedded-resource: true, x-kubernetes-preserve-unknown-fields: true}
    named:
      type: object
      x-kubernetes-embedded-resource: true
      properties: {metadata: {type: object, properties: {name: {type: string, maxLength: 63}}}}

# Every object has these fields, unless it says otherwise.
common:
  {key: 1, free: a, e: Allow, i: 1, j: 2, nothing: null, d: 1.5, b: true, l: [a, b], k: [b, a], "n": [1, 2, 3], set: [b, a],
   o: [{name: a, v: 1}], m: {a: b}, obj: {a: a}, ios: 1, span: 1h30m, time: "2024-01-02T03:04:05Z", bytes: YQ==, namespace: a, a-b: a,
   day: "2024-01-02", freeIos: 1, freeList: ["2024-01-02T03:04:05Z"], freeMap: {a: {a: a}}, spans: [1h], doubles: [1, 2.5],
   keyed: [{name: a, v: 1}, {name: b}], open: {a: a, b: b}, blank: {a: null},
   resource: {apiVersion: v1, kind: A, metadata: {name: a}}, named: {apiVersion: v1, kind: A, metadata: {name: a}}}

objects:
- {s: "", t: "", i: 0, j: 0, l: [], k: [], "n": [], set: [], o: [], m: {}, obj: {}, b: false}
- {s: "", t: a, i: 0, l: [""], ios: 50%}
- {s: a, t: abc, i: 5, l: [b, a, a], d: 1e30, span: 1ms}
- {s: abc, t: b, i: 3, m: {a-b: b, abc: abc}}
- {s: abc, t: c, i: -1, d: -0.5}
- {s: " héllo wörld", t: ö, i: 2, l: [é]}
- {s: 10.0.0.0/8, t: 10.1.0.0/16}
- {s: 10.0.0.0/8, t: 10.0.0.0/16}
- {s: 10.1.0.0/8, t: 10.0.0.1/8}
- {s: 10.1.2.3, t: "::1"}
- {s: "::ffff:1.2.3.4", t: "fe80::1%eth0"}
- {s: "https://example.com:80/a%20b?q=1", t: /a}
- {s: 1.5Gi, t: 1536Mi}
- {s: 1.2.3, t: v1.2}
- {s: 1h30m, t: "2024-01-01T00:00:00Z"}
- {s: "12", t: "1e3"}
- {s: "True", t: "%d"}
- {s: uri, t: "2024-01-01T0:00:00,5+24:00"}
- {s: "0x1F", t: "+25:00"}
- {s: "-1", t: "+01:99", l: [a, a]}
