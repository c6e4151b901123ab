package emit_test

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/runtime"

	"github.com/namesake/namesake/internal/kube"
	"github.com/namesake/namesake/internal/kube/admission"
	"github.com/namesake/namesake/internal/names/emit"
	"github.com/namesake/namesake/internal/names/namestest"
	"github.com/namesake/namesake/internal/names/solve"
	"github.com/namesake/namesake/internal/names/template"
	"github.com/namesake/namesake/internal/schema"
)

const poolsOf = "\non:\npools: {type: array, %s items: {type: object, required: [name], properties: {name: {type: string}}}}"

func admitterFor(t *testing.T, in solve.Input, options solve.Options) *admission.Admitter {
	t.Helper()
	result := emit.CRDs([]solve.Input{in}, options)
	if len(result.Findings) > 0 {
		t.Fatal(result.Findings)
	}
	admitter, err := admission.New(result.Outputs[0].CRD, "v1", kube.Baseline)
	if err != nil {
		t.Fatal(err)
	}
	return admitter
}

func cacheWith(name string, spec object) object {
	return object{"apiVersion": "example.com/v1", "kind": "Cache", "metadata": object{"name": name, "namespace": "a"}, "spec": spec}
}

// namedItems returns items with distinct names of one length.
func namedItems(count, length int) []any {
	items := make([]any, count)
	for i := range items {
		items[i] = object{"name": fmt.Sprintf("p%0*d", length-1, i)}
	}
	return items
}

// Up to its bound, a list of bad items can be edited in whatever form the rule has.
func TestNoFormIsStoppedWithinTheBounds(t *testing.T) {
	for _, maxItems := range []int{100, 200, 250, 500} {
		in, options := parseCase(t, "StatefulSet  {.metadata.name}-{.spec.pools[*].name}"+fmt.Sprintf(poolsOf, fmt.Sprintf("maxItems: %d,", maxItems)))
		bad := namedItems(maxItems-1, 50)
		stored, edited := cacheWith("too-long", object{"pools": bad}), cacheWith("too-long", object{"pools": append(bad, object{"name": "good"})})
		if errs := admitterFor(t, in, options).Update(stored, edited).Errors; len(errs) > 0 {
			t.Errorf("maxItems %d: %v", maxItems, errs[0])
		}
	}
}

// A stored list may be longer than any bound, or have none.
func TestUnchangedListSkipsTheLoops(t *testing.T) {
	for _, c := range []struct {
		declaration, bound string
		items, length      int
	}{
		{"StatefulSet  {.metadata.name}-{.spec.pools[*].name}", "maxItems: 10,", 1000, 50},
		{"Label  {.spec.pools[*].name}  unique=pools", "maxItems: 10,", 1000, 9},
		{"Role  {.metadata.name}  max=3  when=self.spec.pools.all(a, self.spec.pools.all(b, size(a.name) == size(b.name)))", "maxItems: 10,", 1000, 9},
	} {
		in, options := parseCase(t, c.declaration+fmt.Sprintf(poolsOf, c.bound))
		stored := cacheWith("too-long", object{"pools": namedItems(c.items, c.length)})
		withStatus := runtime.DeepCopyJSON(stored)
		withStatus["status"] = object{"latestHash": "a"}
		if errs := admitterFor(t, in, options).UpdateStatus(stored, withStatus).Errors; len(errs) > 0 {
			t.Errorf("%s: %v", c.declaration, errs[0])
		}
	}
}

var advisedBound = regexp.MustCompile(`(spec\S+) a (max\w+) of at most (\d+)`)

// Following the advice once must end every finding, and a list that is filled to the new bounds must be admitted.
func TestAdviceWorksInOneRound(t *testing.T) {
	in, options := parseCase(t, `Service  {.spec.tiers[*].services[*].name or demo-{.metadata.name}-{.spec.tiers[key]}}  unique=services
Label  {.spec.pools[*].name}  unique=pools`+fmt.Sprintf(poolsOf, "")+`
tiers:
  type: object
  additionalProperties:
    type: object
    properties:
      services: {type: array, items: {type: object, properties: {name: {type: string}}}}`)
	findings := emit.CRDs([]solve.Input{in}, options).Findings
	if len(findings) != 2 || !strings.Contains(findings[0].Help, "--name-schema") || !strings.Contains(findings[0].Help, "enforce=policy") {
		t.Fatal(findings)
	}
	options.NameSchema = true
	advised := map[string]int{}
	for _, match := range advisedBound.FindAllStringSubmatch(findings[0].Help, -1) {
		advised[match[1]], _ = strconv.Atoi(match[3])
		if advised[match[1]] < 8 {
			t.Errorf("nobody would give %s", match[0])
		}
		parsed, err := template.Parse("{." + match[1] + "}")
		if err != nil {
			t.Fatal(err)
		}
		schema.Edit(namestest.RootOf(in.CRD), parsed[0].(template.Field).Path, func(s *schema.Props) {
			if err := json.Unmarshal(fmt.Appendf(nil, "{%q: %s}", match[2], match[3]), s); err != nil {
				t.Fatal(err)
			}
		})
	}

	perTier, tiers := advised["spec.tiers[*].services"], object{}
	for services := range slices.Chunk(namedItems(advised["spec.tiers"]*perTier, 63), perTier) {
		tiers[fmt.Sprint("t", len(tiers))] = object{"services": services}
	}
	full := cacheWith("a", object{"tiers": tiers, "pools": namedItems(advised["spec.pools"], 63)})
	if errs := admitterFor(t, in, options).Create(full).Errors; len(errs) > 0 {
		t.Error(errs[0])
	}
}
