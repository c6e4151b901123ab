package solve_test

import (
	"cmp"
	"encoding/json"
	"os"
	"regexp"
	"strconv"
	"strings"
	"testing"

	kjson "k8s.io/apimachinery/pkg/util/json"
	"sigs.k8s.io/yaml"

	"github.com/namesake/namesake/internal/finding"
	"github.com/namesake/namesake/internal/kube/kubetest"
	"github.com/namesake/namesake/internal/names/emit"
	"github.com/namesake/namesake/internal/names/namestest"
	"github.com/namesake/namesake/internal/names/solve"
	"github.com/namesake/namesake/internal/schema"
)

// verdictCase is one entry of testdata/verdicts.yaml.
type verdictCase struct {
	Name string
	// Spec has the properties of spec, and Also its other keywords.
	Spec map[string]schema.Props
	Also schema.Props
	// Stored has the properties of spec in a second version, which is the storage version.
	Stored            map[string]schema.Props
	Declare           string
	Accepted, Refused []json.RawMessage
	// Updates starts from resources that break a limit.
	Updates []struct{ Stored, Accepted, Refused json.RawMessage }
	// Error is part of the message or help of an error.
	Error string
}

func (c verdictCase) input(t *testing.T) (solve.Input, solve.Options) {
	rootWith := func(properties map[string]schema.Props) *schema.Props {
		spec := c.Also
		spec.Type, spec.Properties = "object", properties
		return &schema.Props{Type: "object", Required: []string{"spec"}, Properties: map[string]schema.Props{"spec": spec}}
	}
	in, options := namestest.Declare(t, namestest.NewCRD("Thing", rootWith(c.Spec)), c.Declare)
	if c.Stored != nil {
		addStorageVersion(in, rootWith(c.Stored))
	}
	return in, options
}

// addStorageVersion gives a kind a version v2, with the declarations of v1.
func addStorageVersion(in solve.Input, root *schema.Props) {
	stored := in.CRD.Spec.Versions[0].DeepCopy()
	stored.Name, stored.Schema.OpenAPIV3Schema = "v2", root
	in.CRD.Spec.Versions[0].Storage = false
	in.CRD.Spec.Versions = append(in.CRD.Spec.Versions, *stored)
	in.Versions["v2"] = in.Versions["v1"]
}

var repeated = regexp.MustCompile(`a\*[0-9]+`)

func resourceOf(t *testing.T, text json.RawMessage) object {
	text = repeated.ReplaceAllFunc(text, func(match []byte) []byte {
		count, _ := strconv.Atoi(string(match[2:]))
		return []byte(strings.Repeat("a", count))
	})
	spec := object{}
	if err := kjson.Unmarshal(text, &spec); err != nil {
		t.Fatal(err)
	}
	name, _ := spec["name"].(string)
	delete(spec, "name")
	return object{"apiVersion": "example.com/v1", "kind": "Thing", "metadata": object{"name": cmp.Or(name, "a")}, "spec": spec}
}

func readVerdicts(t *testing.T) []verdictCase {
	text, err := os.ReadFile("testdata/verdicts.yaml")
	if err != nil {
		t.Fatal(err)
	}
	var cases []verdictCase
	if err := yaml.UnmarshalStrict(text, &cases); err != nil {
		t.Fatal(err)
	}
	return cases
}

func TestVerdicts(t *testing.T) {
	for _, c := range readVerdicts(t) {
		t.Run(c.Name, func(t *testing.T) {
			in, options := c.input(t)
			result := emit.CRDs([]solve.Input{in}, options)
			shown := namestest.Show(t, in, result)
			t.Log(shown)
			if failed := finding.HasErrors(result.Findings); failed || c.Error != "" {
				if !failed || c.Error == "" || !strings.Contains(shown, c.Error) {
					t.Errorf("want the error %q", c.Error)
				}
				return
			}
			objects := kubetest.Get(t).Install(t, result.Outputs[0].CRD).At("v1")
			for _, spec := range c.Accepted {
				if err := namestest.Refusal(t)(objects.DryRun(resourceOf(t, spec))); err != nil {
					t.Errorf("%s: %v", spec, err)
				}
			}
			for _, spec := range c.Refused {
				if namestest.Refusal(t)(objects.DryRun(resourceOf(t, spec))) == nil {
					t.Errorf("%s is accepted", spec)
				}
			}
		})
	}
}
