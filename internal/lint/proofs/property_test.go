package proofs_test

import (
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/yaml"

	"github.com/namesake/namesake/internal/finding"
	"github.com/namesake/namesake/internal/kube/kubetest"
	"github.com/namesake/namesake/internal/lint/proofs"
	"github.com/namesake/namesake/internal/names/namestest"
	"github.com/namesake/namesake/internal/schema"
)

// drawObject returns the schema of an object whose fields, defaults and rules are drawn independently, so that some combinations are faults.
func drawObject(t *testing.T, random *rand.Rand) *schema.Props {
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	fixed := func() string { return pick("", "", ", rules: [{rule: self == oldSelf}]") }
	rule := func() string {
		return strconv.Quote(pick(
			"self.mode != 'Fast' || has(self.size)", "!has(self.mode) || self.mode != 'fast' || has(self.name)", "!has(self.size) || self.size > 5",
			"has(self.size) != has(self.name)", "self.size == oldSelf.size", "!has(self.size) || self.size != 1 || self.size != 2",
			"!has(self.name) || !has(oldSelf.name) || self.name == oldSelf.name", "!has(self.surge) || self.surge >= 0",
			"self.?mode.orValue('Slow') == 'Slow' || !has(self.size)", "has(oldSelf.name) == has(self.name)",
			"self.?size.value() < 4", "!has(self.size) || self.size < 2 && self.size > 3", "!has(self.name) || self.name.matches('^a|b$')"))
	}
	return parseSchema(t, fmt.Sprintf(`
type: object
required: [%s]
properties:
  mode: {type: string, enum: [Fast, Slow]%s%s}
  size: {type: integer, minimum: 1%s%s}
  name: {type: string, maxLength: 8%s%s}
  surge: {x-kubernetes-int-or-string: true, maxLength: 4}
rules: [{rule: %s}, {rule: %s}]`,
		pick("", "mode", "name", "mode, size"), pick("", "", ", default: Slow"), fixed(), pick("", ", maximum: 5", ", nullable: true"), fixed(),
		pick("", ", pattern: '^a|b$'", ", pattern: '^[A-z]+$'", ", pattern: '^[a-z]+$'"), fixed(), rule(), rule()))
}

// drawSchema puts a drawn object in the spec, in an optional parent, in a list or in the status.
func drawSchema(t *testing.T, random *rand.Rand) *schema.Props {
	object := drawObject(t, random)
	switch random.IntN(4) {
	case 0:
		return withSpec(object)
	case 1:
		return withSpec(&schema.Props{Properties: map[string]schema.Props{"inner": *object}})
	case 2:
		object.Properties["id"], object.Required = schema.Props{Type: "integer"}, append(object.Required, "id")
		list := parseSchema(t, "{type: array, maxItems: 4, x-kubernetes-list-type: map, x-kubernetes-list-map-keys: [id]}")
		list.Items = &apiextensionsv1.JSONSchemaPropsOrArray{Schema: object}
		return withSpec(&schema.Props{Properties: map[string]schema.Props{"items": *list}})
	}
	return &schema.Props{Type: "object", Properties: map[string]schema.Props{"status": *object}}
}

func TestServerAgreesWithEveryStep(t *testing.T) {
	const schemas = 60
	server := kubetest.Get(t)
	replayed := map[string]int{}
	for seed := range uint64(schemas) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			root := drawSchema(t, rand.New(rand.NewPCG(seed, 0)))
			crd := namestest.NewCRD(fmt.Sprintf("Drawn%dx", seed), root)
			findings := check(t, crd)
			if len(findings) == 0 {
				return
			}
			resource := server.Install(t, crd)
			for i, f := range findings {
				if disagreement := replay(resource, fmt.Sprint("object-", i), f.Steps); disagreement != "" {
					text, _ := yaml.Marshal(root)
					t.Errorf("%s\n%s\n%s", f.Message, disagreement, text)
				}
				if len(f.Steps) > 0 {
					replayed[f.Rule]++
				}
			}
		})
	}
	for _, rule := range []finding.Rule{proofs.RuleError, proofs.ImmutabilityBypass, proofs.LoosePattern, proofs.DeadRule, proofs.Unsatisfiable} {
		if replayed[rule.ID] < 3 {
			t.Errorf("only %d findings of %s were replayed", replayed[rule.ID], rule.ID)
		}
	}
	t.Log(replayed)
}

// replay returns the first step that the server answers differently, or "".
func replay(resource *kubetest.Resource, name string, steps []finding.Step) string {
	write := resource.Create
	for i, step := range steps {
		object := runtime.DeepCopyJSON(step.Object)
		object["metadata"].(map[string]any)["name"] = name
		send := write
		if step.Subresource == "status" {
			send = resource.UpdateStatus
		}
		_, err := send(object)
		if (err == nil) != step.Accepted || err != nil && !strings.Contains(err.Error(), step.Message) {
			return fmt.Sprintf("step %d, %+v: the server says %v", i, step, err)
		}
		if err == nil {
			write = resource.Update
		}
	}
	return ""
}
