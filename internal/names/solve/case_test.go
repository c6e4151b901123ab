package solve_test

import (
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/namesake/namesake/internal/automata"
	"github.com/namesake/namesake/internal/finding"
	"github.com/namesake/namesake/internal/kube"
	"github.com/namesake/namesake/internal/kube/admission"
	"github.com/namesake/namesake/internal/kube/kubetest"
	"github.com/namesake/namesake/internal/names"
	"github.com/namesake/namesake/internal/names/namestest"
	"github.com/namesake/namesake/internal/names/solve"
	"github.com/namesake/namesake/internal/names/template"
	"github.com/namesake/namesake/internal/names/wording"
	"github.com/namesake/namesake/internal/schema"
)

var (
	seed   = flag.Uint64("seed", 1, "the seed of the property tests")
	rounds = flag.Int("rounds", 1, "how many times their usual number of cases the property tests draw")
)

func TestMain(m *testing.M) { kubetest.Main(m) }

// skipWithRealServer keeps a long test that asks no server from running again for each real one.
func skipWithRealServer(t *testing.T) {
	if os.Getenv(kubetest.AssetsVariable) != "" {
		t.Skipf("this test asks no server, and runs without %s", kubetest.AssetsVariable)
	}
}

// drawnCase is a random CRD with random declarations. Resources are written through its version v1.
type drawnCase struct {
	draw
	oracle
	lines string
	// before is the CRD without limits. It is that of the first input, and the other inputs are its targets.
	before  *apiextensionsv1.CustomResourceDefinition
	inputs  []solve.Input
	options solve.Options
	// inexact says that a resource with good names may be refused. One with a bad name must be refused all the same.
	inexact bool
	// plain judges by the author's schema alone, and storage supplies the defaults with which an object is read back.
	plain, storage *admission.Admitter
}

func drawCase(t *testing.T, stream uint64, i int, s style) drawnCase {
	c := drawnCase{draw: draw{rand.New(rand.NewPCG(*seed, stream<<32+uint64(i))), s}}
	root, drawn := c.schema(), c.draw.declarations()
	c.before, c.lines, c.inexact = namestest.NewCRD(fmt.Sprintf("Case%dx%d", stream, i), root), drawn.lines, drawn.inexact
	input, options := namestest.Declare(t, c.before, c.lines)
	c.inputs, c.options, c.oracle = []solve.Input{input}, options, oracle{input.Versions["v1"].Declarations, drawn.conditions}
	c.options.Enforce = s.enforce
	if strings.Contains(c.lines, ".example.com") {
		for _, kind := range slices.Sorted(maps.Keys(targetKinds)) {
			other, _ := namestest.Declare(t, namestest.NewCRD(kind, &schema.Props{Type: "object"}), targetKinds[kind])
			c.inputs = append(c.inputs, other)
		}
	}
	c.plain = admitterOf(t, c.before, "v1")
	c.storage = c.plain
	if c.oneIn(6) {
		addStorageVersion(input, c.withAnotherDefault(root))
		// A rule may ask for a field that the storage version would have filled in.
		c.storage, c.inexact = admitterOf(t, c.before, "v2"), true
	}
	return c
}

func admitterOf(t *testing.T, crd *apiextensionsv1.CustomResourceDefinition, version string) *admission.Admitter {
	t.Helper()
	admitter, err := admission.New(crd, version, kube.Newest)
	if err != nil {
		t.Fatal(err)
	}
	return admitter
}

// eachDrawnCase runs a test on n cases. The test generates the limits, and returns false if that rightly fails.
// Each test has a stream of random numbers to itself.
func eachDrawnCase(t *testing.T, stream uint64, n int, s style, test func(*testing.T, drawnCase) (solved bool)) {
	ran, solved := 0, 0
	for i := range n * *rounds {
		t.Run(fmt.Sprint(i), func(t *testing.T) {
			ran++
			c := drawCase(t, stream, i, s)
			t.Log(c.lines)
			if test(t, c) {
				solved++
			}
		})
	}
	t.Logf("%d of %d cases were solved", solved, ran)
	if ran >= 20 && solved < ran/2 {
		t.Error("that is too few to show much")
	}
}

// failsRightly reports whether generation failed, and looks for a reason why it should not have.
func (c drawnCase) failsRightly(t *testing.T, findings []finding.Finding) bool {
	if !finding.HasErrors(findings) {
		return false
	}
	for _, f := range findings {
		if f.Rule == names.InvalidDeclaration.ID {
			t.Errorf("a drawn declaration is invalid: %s", f.Message)
		}
	}
	if !slices.ContainsFunc(findings, func(f finding.Finding) bool { return f.Rule == solve.ImpossibleName.ID }) {
		return true
	}
	options := c.options
	options.Mildest = c.enforce
	for name, err := range solve.Solve(c.inputs, options)[0].Versions[0].Errors {
		var hasFilter, hasFallback bool
		for part := range name.Template.All() {
			_, isFiltered := part.(template.Filtered)
			_, isOr := part.(template.Or)
			hasFilter, hasFallback = hasFilter || isFiltered, hasFallback || isOr
		}
		switch {
		case errors.Is(err, automata.ErrTooComplex) && !hasFilter && !slices.Contains(name.As, "LabelKey"):
			t.Errorf("%s has no filter, and is too intricate", name.Template)
		case errors.Is(err, solve.ErrNoValidName) && !hasFallback && !c.inexact:
			// One bad way through an "or" would be enough to refuse it.
			c.checkNoValidName(t, name.Declaration)
		}
	}
	return true
}

func (c drawnCase) checkNoValidName(t *testing.T, d names.Declaration) {
	for range 100 {
		stored := c.plain.Create(c.resource())
		all := c.namesOf(d, stored.Object)
		if stored.Accepted() && len(all) > 0 && !slices.ContainsFunc(all, func(name derived) bool { return !suits(d, name.text) }) {
			t.Fatalf("%s is refused, but it is valid in %s", d.Template, asJSON(stored.Object))
		}
	}
}

// next draws an object that the author's schema admits, and says whether its names are good. If like is not nil,
// the object has the same name and namespace.
func (c drawnCase) next(like object) (obj object, good bool) {
	for {
		obj = c.resource()
		if like != nil {
			obj["metadata"] = maps.Clone(like["metadata"].(object))
		}
		if stored := c.plain.Create(obj); stored.Accepted() {
			_, bad := c.badName(stored.Object)
			return stored.Object, !bad
		}
	}
}

// badName is the oracle's verdict on an object as the controller will read it.
func (c drawnCase) badName(obj object) (string, bool) {
	if c.storage != c.plain {
		obj = maps.Clone(obj)
		obj["apiVersion"] = "example.com/v2"
		obj = c.storage.Create(obj).Object
	}
	return c.offence(obj)
}

// expect holds a refusal, or its absence, to the oracle's verdict.
func (c drawnCase) expect(t *testing.T, what string, obj object, good bool, refusal error) {
	t.Helper()
	if good != (refusal == nil) && (!good || !c.inexact) {
		name, _ := c.badName(obj)
		t.Fatalf("%s %.3000s\nthe oracle's bad name: %q\nthe refusal: %.2000v", what, asJSON(obj), name, refusal)
	}
}

// celOrTemplate matches what no user should have to read. A quoted "{" would come from a "when", and none is drawn.
var celOrTemplate = regexp.MustCompile(`[{}\\^$]|&&|\|\||[=!<>]=|\w\(|\b(self|oldSelf|object)\.`)

// checkMessage holds a generated message to the promise that it is legible.
func checkMessage(t *testing.T, message string) {
	t.Helper()
	if utf8.RuneCountInString(message) > wording.MaxMessage || strings.HasSuffix(message, "...") || celOrTemplate.MatchString(message) {
		t.Errorf("the message is too long, or holds syntax: %s", message)
	}
}

func asJSON(obj object) string {
	text, _ := json.Marshal(obj)
	return string(text)
}

func nameOf(obj object) string { return obj["metadata"].(object)["name"].(string) }
