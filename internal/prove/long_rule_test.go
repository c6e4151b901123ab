package prove_test

import (
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/namesake/namesake/internal/prove/canonical"
	"github.com/namesake/namesake/internal/prove/encode"
	"github.com/namesake/namesake/internal/schema"
)

// The longest rules that the generator writes are for a name that is made of an item's name and its ordinal.
// They must fit the work that one rule may take, or diff cannot prove an upgrade of them safe.
func TestLongGeneratedRuleIsRead(t *testing.T) {
	const pools, tooLong = ".spec.topology.pools", "has(m.replicas) && m.replicas > 0 && size(self.metadata.name) + size(m.name) + size(string(m.replicas - 1)) > 61"
	same := func(value string) string {
		offenders := "self" + pools + ".map(m, " + tooLong + ", " + value + ")"
		return offenders + " == " + strings.ReplaceAll(offenders, "self", "oldSelf")
	}
	withRule := func(unchanged string) *canonical.Node {
		var root schema.Props
		if err := yaml.UnmarshalStrict([]byte(`
type: object
properties:
  spec:
    type: object
    properties:
      topology:
        type: object
        properties:
          pools: {type: array, items: {type: object, required: [name], properties: {name: {type: string}, replicas: {type: integer}}}}
x-kubernetes-validations:
- rule: "!self.?spec.?topology.?pools.hasValue() || self`+pools+`.all(m, !(`+tooLong+`)) ||
    oldSelf.?spec.?topology.?pools.hasValue() && `+same("m.name")+` && (`+unchanged+`)"
`), &root); err != nil {
			t.Fatal(err)
		}
		return canonical.New(&root)
	}
	old, next := withRule(same("m.replicas")), withRule(same("m.replicas")+" || "+same("size(string(m.replicas - 1))"))
	schemas := &encode.Schemas{Old: old, New: next, APIVersion: "example.com/v1", Kind: "Widget"}
	if !schemas.Unreachable(encode.Fails(nil, next.Rules()[0])) {
		t.Error("there is no proof that a further alternative refuses nothing")
	}
}
