package diff_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/namesake/namesake/internal/finding"
	"github.com/namesake/namesake/internal/kube"
	"github.com/namesake/namesake/internal/kube/admission"
	"github.com/namesake/namesake/internal/kube/kubetest"
	"github.com/namesake/namesake/internal/prove/canonical"
)

var (
	mutations = flag.Int("mutations", 120, "how many random changes TestRandomChanges judges")
	firstSeed = flag.Uint64("first-seed", 0, "the seed of the first of them")
	onServer  = flag.Bool("on-server", true, "send their witnesses to a running server")
)

// TestRandomChanges holds each verdict on a random change against the server: a safe one against generated
// objects, and a breaking one against its witness.
func TestRandomChanges(t *testing.T) {
	counts := map[finding.Verdict]int{}
	var breaks []confirmation
	for seed, done := *firstSeed, 0; done < *mutations; seed++ {
		g := generator{rand.New(rand.NewPCG(seed, 0))}
		before := g.schemaOf("object", 2)
		after := g.mutated(before)
		crd := func(spec schema) string {
			return widgets(canonical.JSON(schema{"type": "object", "properties": schema{"spec": spec}}))
		}
		old, next := crd(before), crd(after)
		if old == next || len(kube.ValidateCRD(definition(t, old), kube.Newest)) > 0 || len(kube.ValidateCRD(definition(t, next), kube.Newest)) > 0 {
			continue
		}
		done++
		findings := compare(t, old, next)
		verdict := verdictOf(findings)
		counts[verdict]++
		story := fmt.Sprintf("seed %d\nold: %s\nnew: %s%s", seed, canonical.JSON(before), canonical.JSON(after), describe(findings))
		switch verdict {
		case finding.Safe:
			if contradiction := contradict(t, g, before, old, next); contradiction != "" {
				t.Errorf("%s\nbut %s", story, contradiction)
			}
		case finding.Unproven:
			t.Log(story)
		}
		if findings = slices.DeleteFunc(findings, func(f finding.Finding) bool { return f.Witness == nil }); len(findings) > 0 {
			breaks = append(breaks, confirmation{story, old, next, findings})
		}
	}
	t.Logf("verdicts: %v", counts)
	if counts[finding.Unproven]*16 > *mutations || counts[finding.Safe]*5 < *mutations || counts[finding.Breaking]*5 < *mutations {
		t.Errorf("verdicts: %v; want few unproven, and many of the others", counts)
	}
	if *onServer {
		confirm(t, breaks)
	}
}

// contradict returns a create or an update that fares worse under the new CRD, or "".
func contradict(t *testing.T, g generator, spec schema, old, next string) string {
	t.Helper()
	admitter := func(text string) *admission.Admitter {
		a, err := admission.New(definition(t, text), "v1", kube.Newest)
		if err != nil {
			t.Fatal(err)
		}
		return a
	}
	before, after := admitter(old), admitter(next)
	var stored []map[string]any
	for range 150 {
		object := map[string]any{"apiVersion": "example.com/v1", "kind": "Widget", "metadata": map[string]any{"name": "a"}, "spec": g.value(spec, 15)}
		if was := before.Create(object); was.Accepted() {
			stored = append(stored, was.Object)
			if is := after.Create(object); len(is.Errors) > 0 || !keeps(was.Object, is.Object, spec) {
				return fmt.Sprintf("%s becomes %s: %v", canonical.JSON(object["spec"]), canonical.JSON(is.Object["spec"]), is.Errors)
			}
		}
		// A null that is now kept makes a value differ from the stored one, which no verdict covers.
		if len(stored) > 0 && !strings.Contains(canonical.JSON(object), "null") {
			from := pick(g, stored...)
			if is := after.Update(from, object); before.Update(from, object).Accepted() && !is.Accepted() {
				return fmt.Sprintf("the update from %s to %s gets %v", canonical.JSON(from["spec"]), canonical.JSON(object["spec"]), is.Errors)
			}
		}
	}
	return ""
}

// keeps reports whether two stored objects agree, but for kept nulls and the defaults of new fields.
func keeps(was, is map[string]any, spec schema) bool {
	var same func(was, is any, s schema) bool
	same = func(was, is any, s schema) bool {
		switch was := was.(type) {
		case map[string]any:
			is, _ := is.(map[string]any)
			properties, _ := s["properties"].(schema)
			for name := range was {
				if _, ok := is[name]; !ok {
					return false
				}
			}
			for name, value := range is {
				member, known := properties[name].(schema)
				if !known {
					member, known = s["additionalProperties"].(schema)
				}
				if (known || was[name] != nil) && !same(was[name], value, member) {
					return false
				}
			}
			return is != nil
		case []any:
			is, _ := is.([]any)
			items, _ := s["items"].(schema)
			return slices.EqualFunc(was, is, func(a, b any) bool { return same(a, b, items) })
		}
		return was == is
	}
	return same(was["spec"], is["spec"], spec)
}

// confirmation is the findings with a witness for one pair of CRDs.
type confirmation struct {
	story, old, next string
	findings         []finding.Finding
}

// confirm sends each witness to a running server under both CRDs. Installing is the slow part, so each
// pair is one version of a CRD that holds many.
func confirm(t *testing.T, all []confirmation) {
	t.Helper()
	const versionsPerCRD = 25
	server := kubetest.Get(t)
	number := 0
	for batch := range slices.Chunk(all, versionsPerCRD) {
		number++
		group := fmt.Sprintf("batch%d.example.com", number)
		install := func(side func(confirmation) string, update bool) *kubetest.Resource {
			crd := definition(t, strings.ReplaceAll(widgets("{type: object, x-kubernetes-preserve-unknown-fields: true}"), "example.com", group))
			for i, c := range batch {
				version := definition(t, side(c)).Spec.Versions[0]
				version.Name, version.Storage = fmt.Sprint("v", i+2), false
				crd.Spec.Versions = append(crd.Spec.Versions, version)
			}
			if update {
				return server.Update(t, crd)
			}
			return server.Install(t, crd)
		}
		type answer struct {
			result kubetest.Result
			err    error
		}
		send := func(resource *kubetest.Resource, side string, each func(confirmation, finding.Finding, int, answer)) {
			n := 0
			for i, c := range batch {
				for _, f := range c.findings {
					at := resource.At(fmt.Sprint("v", i+2))
					placed := func(object map[string]any, suffix string) map[string]any {
						return map[string]any{"metadata": map[string]any{"name": fmt.Sprint("w", n, suffix)}, "spec": object["spec"]}
					}
					var a answer
					if f.OldWitness == nil {
						a.result, a.err = at.DryRun(placed(f.Witness, ""))
					} else {
						// Both copies are stored under the old CRD.
						for _, suffix := range map[string][]string{"old": {"old", "new"}}[side] {
							if _, err := at.Create(placed(f.OldWitness, suffix)); err != nil {
								t.Errorf("%s\nthe old CRD refuses the object before the update: %v", c.story, err)
							}
						}
						a.result, a.err = at.Update(placed(f.Witness, side))
					}
					each(c, f, n, a)
					n++
				}
			}
		}
		before := map[int]answer{}
		send(install(func(c confirmation) string { return c.old }, false), "old", func(c confirmation, f finding.Finding, n int, a answer) {
			if before[n] = a; a.err != nil || len(a.result.Warnings) > 0 {
				t.Errorf("%s\nthe old CRD does not accept the witness of %q: %v %v", c.story, f.Message, a.err, a.result.Warnings)
			}
		})
		send(install(func(c confirmation) string { return c.next }, true), "new", func(c confirmation, f finding.Finding, n int, a answer) {
			mustRefuse := strings.Contains(f.Help, "The new one refuses it")
			delete(a.result.Object, "metadata")
			delete(before[n].result.Object, "metadata")
			if a.err == nil && (mustRefuse || reflect.DeepEqual(a.result.Object, before[n].result.Object)) {
				t.Errorf("%s\nthe new CRD does not treat the witness of %q as claimed", c.story, f.Message)
			}
		})
	}
}
