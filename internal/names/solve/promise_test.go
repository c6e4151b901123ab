package solve_test

import (
	"encoding/json"
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/namesake/namesake/internal/finding"
	"github.com/namesake/namesake/internal/kube"
	"github.com/namesake/namesake/internal/kube/admission"
	"github.com/namesake/namesake/internal/kube/kubetest"
	"github.com/namesake/namesake/internal/names"
	"github.com/namesake/namesake/internal/names/emit"
	"github.com/namesake/namesake/internal/names/namestest"
	"github.com/namesake/namesake/internal/names/solve"
)

var (
	seed   = flag.Uint64("seed", 1, "the seed of the property tests")
	rounds = flag.Int("rounds", 1, "how many times their usual number of cases the property tests draw")
)

func TestMain(m *testing.M) { kubetest.Main(m) }

// solvedCase is a random CRD before and after Solve.
type solvedCase struct {
	draw
	lines         string
	input         solve.Input
	options       solve.Options
	declarations  []names.Declaration
	before, after *apiextensionsv1.CustomResourceDefinition
	// plain judges by the author's schema alone, and supplies the defaults.
	plain *admission.Admitter
}

// eachCase draws cases, and runs the test on those that Solve can meet exactly.
func eachCase(t *testing.T, stream uint64, n int, test func(*testing.T, solvedCase)) {
	solved := 0
	for i := range n * *rounds {
		t.Run(fmt.Sprint(i), func(t *testing.T) {
			c := solvedCase{draw: draw{rand.New(rand.NewPCG(*seed, stream<<32+uint64(i)))}}
			c.before, c.lines = namestest.NewCRD(fmt.Sprintf("Case%dx%d", stream, i), c.schema()), c.draw.declarations()
			c.input, c.options = namestest.Declare(t, c.before, c.lines)
			c.declarations = c.input.Versions["v1"].Declarations
			var err error
			if c.plain, err = admission.New(c.before, "v1", kube.Newest); err != nil {
				t.Fatal(err)
			}
			result := emit.CRDs([]solve.Input{c.input}, c.options)
			t.Logf("%s\n%s", c.lines, namestest.Show(t, c.input, result))
			if finding.HasErrors(result.Findings) {
				c.checkRefusal(t, result.Findings)
			} else if !slices.ContainsFunc(result.Findings, func(f finding.Finding) bool { return strings.Contains(f.Message, "bound is 0") }) {
				solved++
				c.after = result.Outputs[0].CRD
				if text, _ := json.Marshal(c.after); strings.Contains(string(text), "{{") {
					t.Error("the CRD holds {{")
				}
				test(t, c)
			}
		})
	}
	if f := flag.Lookup("test.run"); !strings.Contains(f.Value.String(), "/") && solved < n**rounds/3 {
		t.Errorf("only %d of %d cases were solved", solved, n**rounds)
	}
	t.Logf("%d of %d cases were solved", solved, n**rounds)
}

// checkRefusal looks for an object that shows a name to be possible which Solve calls impossible.
func (c solvedCase) checkRefusal(t *testing.T, findings []finding.Finding) {
	for _, f := range findings {
		d := c.declarations[f.Line-1]
		if f.Rule == names.InvalidDeclaration.ID {
			t.Errorf("a drawn declaration is invalid: %s", f.Message)
		}
		// One bad way through an "or" is enough to refuse it.
		neverValid := strings.Contains(f.Message, "never be valid") || strings.Contains(f.Message, "whatever the resource holds")
		if !neverValid || strings.Contains(d.Template.String(), " or ") {
			continue
		}
		for range 100 {
			stored := c.plain.Create(c.resource(c.before, c.declarations))
			if !stored.Accepted() || len(declaredNames(d, stored.Object)) == 0 {
				continue
			}
			if _, bad := offence([]names.Declaration{d}, stored.Object); !bad {
				t.Fatalf("%s, but it is valid in %s", f.Message, asJSON(stored.Object))
			}
		}
	}
}

func asJSON(obj object) string {
	text, _ := json.Marshal(obj)
	return string(text)
}

// next draws an object that the author's schema admits, with its defaults, and says whether its names are good.
func (c solvedCase) next(name string) (obj object, good bool) {
	for {
		if obj = c.resource(c.before, c.declarations); name != "" {
			obj["metadata"] = object{"name": name}
		}
		if stored := c.plain.Create(obj); stored.Accepted() {
			_, bad := offence(c.declarations, stored.Object)
			return stored.Object, !bad
		}
	}
}

func (c solvedCase) expect(t *testing.T, what string, obj object, good bool, refusal error) {
	t.Helper()
	if good != (refusal == nil) {
		name, _ := offence(c.declarations, obj)
		t.Fatalf("%s %s\nthe oracle's bad name: %q\nthe refusal: %v", what, asJSON(obj), name, refusal)
	}
}

func nameOf(obj object) string { return obj["metadata"].(object)["name"].(string) }

// Promises 1, 2 and 5: the server installs the CRD, and admits exactly the objects whose names suit their targets.
func TestServerAdmitsExactlyTheGoodNames(t *testing.T) {
	server := kubetest.Get(t)
	eachCase(t, 1, 40, func(t *testing.T, c solvedCase) {
		objects := server.Install(t, c.after)
		var last object
		for range 40 {
			obj, good := c.next("")
			if c.expect(t, "create", obj, good, namestest.Refusal(t)(objects.DryRun(obj))); good {
				last = obj
			}
		}
		if last == nil {
			return
		}
		c.expect(t, "create", last, true, namestest.Refusal(t)(objects.Create(last)))
		for range 15 {
			obj, good := c.next(nameOf(last))
			c.expect(t, "update to", obj, good, namestest.Refusal(t)(objects.Update(obj)))
		}
	})
}

// The same on the server's libraries, which are quick enough for many more cases, and in every form of the update rules.
func TestLibraryAdmitsExactlyTheGoodNames(t *testing.T) {
	eachCase(t, 2, 60, func(t *testing.T, c solvedCase) {
		admitter, err := admission.New(c.inCoarserForm(), "v1", kube.Newest)
		if err != nil {
			t.Fatal(err)
		}
		var last object
		for range 60 {
			obj, good := c.next("")
			if c.expect(t, "create", obj, good, admitter.Create(obj).Errors.ToAggregate()); good {
				last = obj
			}
			if last != nil {
				obj, good = c.next(nameOf(last))
				c.expect(t, "update of "+asJSON(last)+" to", obj, good, admitter.Update(last, obj).Errors.ToAggregate())
			}
		}
	})
}

func (c solvedCase) inCoarserForm() *apiextensionsv1.CustomResourceDefinition {
	if skip := pick(c.draw, 0, 0, 1, 2, 3, 4); skip > 0 {
		return emit.CRDsInCoarserForm([]solve.Input{c.input}, c.options, skip).Outputs[0].CRD
	}
	return c.after
}

// Promise 4: an object that was stored before the constraints, and breaks them, can still be written and deleted.
func TestStoredViolatorsStayWritable(t *testing.T) {
	server, violators := kubetest.Get(t), 0
	eachCase(t, 3, 30, func(t *testing.T, c solvedCase) {
		objects := server.Install(t, c.before)
		var stored []object
		for i := 0; i < 60 && len(stored) < 4; i++ {
			obj, good := c.next("")
			if good || slices.ContainsFunc(stored, func(o object) bool { return nameOf(o) == nameOf(obj) }) {
				continue
			}
			obj["metadata"].(object)["finalizers"] = []any{"example.com/cleanup"}
			if _, err := objects.Create(obj); err != nil {
				t.Fatal(err)
			}
			stored = append(stored, obj)
		}
		server.Update(t, c.inCoarserForm())
		for _, obj := range stored {
			violators++
			allowed := func(what string, err error) { c.expect(t, what, obj, true, err) }
			twin := runtime.DeepCopyJSON(obj)
			c.expect(t, "a copy of", twin, false, namestest.Refusal(t)(objects.DryRun(twin)))
			allowed("status write to", namestest.Refusal(t)(objects.Patch(obj, `{"status":{"phase":"Ready"}}`, "status")))
			allowed("label on", namestest.Refusal(t)(objects.Patch(obj, `{"metadata":{"labels":{"a":"b"}}}`)))
			if obj["spec"] != nil {
				allowed("other field of", namestest.Refusal(t)(objects.Patch(obj, `{"spec":{"note":"edited"}}`)))
			}
			allowed("deletion of", objects.Delete(obj))
			allowed("finalizer removal from", namestest.Refusal(t)(objects.Patch(obj, `{"metadata":{"finalizers":null}}`)))
			if _, err := objects.Get(obj); !apierrors.IsNotFound(err) {
				t.Fatalf("%s is not gone: %v", asJSON(obj), err)
			}
		}
	})
	if violators == 0 {
		t.Error("no object broke a constraint")
	}
}
