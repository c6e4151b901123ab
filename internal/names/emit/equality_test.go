package emit_test

import (
	"fmt"
	"strings"
	"testing"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/yaml"

	"github.com/namesake/namesake/internal/kube/kubetest"
	"github.com/namesake/namesake/internal/names/emit"
	"github.com/namesake/namesake/internal/names/namestest"
	"github.com/namesake/namesake/internal/names/solve"
	"github.com/namesake/namesake/internal/schema"
)

func schemaOf(t *testing.T, text string) *schema.Props {
	t.Helper()
	var props schema.Props
	if err := yaml.UnmarshalStrict([]byte(text), &props); err != nil {
		t.Fatal(err)
	}
	return &props
}

// Some values are unequal to themselves on a server, or make "==" fail. No write may depend on comparing items that hold one.
func TestItemsThatCannotBeComparedStayWritable(t *testing.T) {
	const set = `type: array, maxItems: 2, x-kubernetes-list-type: set`
	for kind, extra := range map[string]struct {
		schema string
		value  any
	}{
		"NullField":    {`{type: string, nullable: true}`, nil},
		"Bytes":        {`{type: string, format: byte}`, "+/8="},
		"SetOfObjects": {`{` + set + `, items: {type: object, x-kubernetes-map-type: atomic, properties: {a: {type: string}}}}`, []any{object{"a": "b"}}},
		"SetOfLists":   {`{` + set + `, items: {type: array, items: {type: string}}}`, []any{[]any{"a"}}},
		"SetOfBytes":   {`{` + set + `, items: {type: string, format: byte}}`, []any{"YQ=="}},
		"SetOfNumbers": {`{` + set + `, items: {type: number}}`, []any{1}},
		"SetOfTimes":   {`{` + set + `, items: {type: string, format: date-time}}`, []any{"2020-01-01T00:00:00Z"}},
	} {
		t.Run(kind, func(t *testing.T) {
			item := `{type: object, required: [name], properties: {name: {type: string, maxLength: 70}, extra: ` + extra.schema + `}}`
			crd := namestest.NewCRD(kind, schemaOf(t, `{type: object, properties: {spec: {type: object, properties: {
				list: {type: array, maxItems: 4, items: `+item+`},
				keyed: {type: array, maxItems: 4, x-kubernetes-list-type: map, x-kubernetes-list-map-keys: [name], items: `+item+`},
				map: {type: object, maxProperties: 4, additionalProperties: `+item+`}}}}}`))
			in, _ := namestest.Declare(t, crd, `
				Service  {.metadata.name}-{.spec.list[*].name}
				Service  {.metadata.name}-{.spec.keyed[*].name}
				Service  {.metadata.name}-{.spec.map[*].name}  unique=all
				Service  {.metadata.name}-any  when=self.spec.list.exists(item, item.name != '')`)
			resource := func(name, itemName string) object {
				item := object{"name": itemName, "extra": extra.value}
				return object{"metadata": object{"name": name}, "spec": object{"list": []any{item}, "keyed": []any{item}, "map": object{"a": item}}}
			}
			long, server := strings.Repeat("a", 40), kubetest.Get(t)
			objects, good, bad := server.Install(t, crd), resource(long, "a"), resource(long+long, long)
			bad["spec"].(object)["map"].(object)["b"] = object{"name": long}
			for _, stored := range []object{good, bad} {
				if _, err := objects.Create(stored); err != nil {
					t.Fatal(err)
				}
			}
			isRefused := func(result kubetest.Result, err error) bool {
				if kind == "Bytes" {
					// CEL cannot decode this value, so the refusal of a bad write is an error in the rule.
					return apierrors.IsInvalid(err)
				}
				return namestest.Refusal(t)(result, err) != nil
			}
			for _, skipped := range []int{0, 2, 3, 9} {
				server.Update(t, emit.CRDsInCoarserForm([]solve.Input{in}, solve.Options{}, skipped).Outputs[0].CRD)
				for _, stored := range []object{good, bad} {
					if _, err := objects.Patch(stored, fmt.Sprintf(`{"metadata":{"labels":{"form":"%d"}}}`, skipped)); err != nil {
						t.Errorf("form %d: %v", skipped, err)
					}
				}
				if !isRefused(objects.Update(resource(long, long))) {
					t.Errorf("form %d lets a good object become bad", skipped)
				}
				if !isRefused(objects.Patch(bad, fmt.Sprintf(`{"spec":{"list":[{"name":%q},{"name":"other"}]}}`, long))) {
					t.Errorf("form %d lets a bad object gain a bad item", skipped)
				}
			}
		})
	}
}
