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
	"github.com/namesake/namesake/internal/kube/kubetest"
	"github.com/namesake/namesake/internal/prove/canonical"
)

var (
	mutations = flag.Int("mutations", 120, "how many random changes to judge")
	firstSeed = flag.Uint64("first-seed", 0, "the seed of the first of them")
	onServer  = flag.Bool("on-server", true, "send their witnesses to a running server")
)

// randomChange is a pair of CRDs whose schemas differ below one field of the root.
type randomChange struct {
	generator
	server kube.Version
	// story describes the change and its findings, for a failure.
	story, old, next, field string
	// before is the old schema of the field.
	before   schema
	findings []finding.Finding
}

func rootWith(field string, s schema) string {
	return canonical.JSON(schema{"type": "object", "properties": schema{field: s}})
}

// drawChanges judges random changes, which crds puts into an old and a new CRD. It checks that each verdict has its share.
func drawChanges(t *testing.T, server kube.Version, count int, mutate func(generator, schema) schema, crds func(before, after string) (old, next string)) []randomChange {
	t.Helper()
	var changes []randomChange
	counts := map[finding.Verdict]int{}
	for seed := *firstSeed; len(changes) < count; seed++ {
		g := generator{rand.New(rand.NewPCG(seed, 0))}
		c := randomChange{generator: g, server: server, field: pick(g, "spec", "spec", "status"), before: g.schemaOf("object", 2)}
		before, after := rootWith(c.field, c.before), rootWith(c.field, mutate(g, c.before))
		c.old, c.next = crds(before, after)
		if before == after || len(kube.ValidateCRD(definition(t, c.old), server)) > 0 || len(kube.ValidateCRD(definition(t, c.next), server)) > 0 {
			continue
		}
		c.findings = compareOn(t, server, c.old, c.next)
		c.story = fmt.Sprintf("seed %d on %s\nold: %s\nnew: %s%s", seed, server, before, after, describe(c.findings))
		if verdictOf(c.findings) == finding.Unproven {
			t.Log(c.story)
		}
		counts[verdictOf(c.findings)]++
		changes = append(changes, c)
	}
	t.Logf("verdicts: %v", counts)
	if counts[finding.Unproven]*16 > count || counts[finding.Safe]*5 < count || counts[finding.Breaking]*8 < count {
		t.Errorf("verdicts: %v; want few unproven, and many of the others", counts)
	}
	return changes
}

func (c randomChange) object() map[string]any {
	return map[string]any{"apiVersion": "example.com/v1", "kind": "Widget", "metadata": map[string]any{"name": "a"}, c.field: c.value(c.before, 12)}
}

// TestRandomChanges holds each verdict on a random change against the server: a safe one against generated
// objects, and a breaking one against the steps of its witness.
func TestRandomChanges(t *testing.T) {
	changes := checkRandomChanges(t, runningVersion(t), *mutations)
	if *onServer {
		replayAsVersions(t, changes)
	}
}

// Kubernetes 1.30 differs from the libraries in its formats, in the results of functions, and in what it forgives.
func TestRandomChangesOnAnOldServer(t *testing.T) { checkRandomChanges(t, kube.Baseline, *mutations/2) }

func runningVersion(t *testing.T) kube.Version {
	if !*onServer {
		return kube.Newest
	}
	return kube.Version(kubetest.Get(t).Minor)
}

func checkRandomChanges(t *testing.T, server kube.Version, count int) []randomChange {
	changes := drawChanges(t, server, count, generator.mutated, func(before, after string) (string, string) { return widgets(before), widgets(after) })
	for _, c := range changes {
		if verdictOf(c.findings) == finding.Safe {
			checkSafeChange(t, c)
		}
		replayInProcess(t, c.server, c.story, c.old, c.next, c.findings)
	}
	return changes
}

// checkSafeChange looks for a create or an update that fares worse under the new CRD.
func checkSafeChange(t *testing.T, c randomChange) {
	t.Helper()
	old, next := newOffline(t, c.server, c.old), newOffline(t, c.server, c.next)
	var stored []map[string]any
	for range 150 {
		object := c.object()
		if was, refusal := old.put(nil, object); refusal == "" {
			stored = append(stored, was)
			if is, refusal := next.put(nil, object); refusal != "" || !keeps(was[c.field], is[c.field], c.before) && was[c.field] != nil {
				t.Errorf("%s\nbut %s becomes %s: %s", c.story, canonical.JSON(object[c.field]), canonical.JSON(is[c.field]), refusal)
				return
			}
		}
		if len(stored) == 0 {
			continue
		}
		// Sending the same manifest again is the commonest update.
		from := pick(c.generator, stored[len(stored)-1], pick(c.generator, stored...))
		_, oldRefusal := old.put(from, object)
		if _, refusal := next.put(from, object); oldRefusal == "" && refusal != "" {
			t.Errorf("%s\nbut the update from %s to %s gets %s", c.story, canonical.JSON(from[c.field]), canonical.JSON(object[c.field]), refusal)
			return
		}
	}
}

// TestRandomStorageMoves keeps v1 as it is, and moves storage to a v2 with a random difference.
func TestRandomStorageMoves(t *testing.T) {
	changes := drawChanges(t, runningVersion(t), *mutations/2, generator.reshaped, func(before, after string) (string, string) { return widgets(before), storedAsV2(before, after) })
	const onServerOfEachVerdict = 3
	sent := map[finding.Verdict]int{}
	for _, c := range changes {
		verdict := verdictOf(c.findings)
		var accepted []map[string]any
		old, next := newOffline(t, c.server, c.old), newOffline(t, c.server, c.next)
		for i := 0; i < 80 && verdict == finding.Safe; i++ {
			object := c.object()
			was, refusal := old.put(nil, object)
			if refusal != "" {
				continue
			}
			accepted = append(accepted, object)
			if is, _ := next.put(nil, object); !reflect.DeepEqual(was, is) {
				t.Errorf("%s\nbut %s reads back as %s", c.story, canonical.JSON(was[c.field]), canonical.JSON(is[c.field]))
				break
			}
		}
		replayInProcess(t, c.server, c.story, c.old, c.next, c.findings)
		sent[verdict]++
		if *onServer && sent[verdict] <= onServerOfEachVerdict {
			t.Run("server", func(t *testing.T) {
				replayOnServer(t, c.story, c.old, c.next, c.findings, accepted[:min(len(accepted), 10)])
			})
		}
	}
}

// storedAsV2 returns a CRD that serves the first schema as v1, and stores the second as v2.
func storedAsV2(v1, v2 string) string {
	return strings.Replace(widgets(v1), "storage: true", "storage: false", 1) +
		"  - {name: v2, served: true, storage: true, subresources: {status: {}}, schema: {openAPIV3Schema: " + v2 + "}}\n"
}

// keeps reports whether two stored values agree, but for kept nulls and the defaults of new fields.
func keeps(was, is any, s schema) bool {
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
	return same(was, is, s)
}
