package solve_test

import (
	"strings"
	"testing"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/namesake/namesake/internal/finding"
	"github.com/namesake/namesake/internal/names/emit"
	"github.com/namesake/namesake/internal/names/namestest"
	"github.com/namesake/namesake/internal/names/solve"
	"github.com/namesake/namesake/internal/names/wording"
)

func TestLimitsAreInheritedTransitively(t *testing.T) {
	result := emit.CRDs([]solve.Input{
		namestest.Cache(t, "Fleet", "Cluster.example.com  {.metadata.name}-eu"),
		namestest.Cache(t, "Cluster", "Pool.example.com  {.metadata.name}-main"),
		namestest.Cache(t, "Pool", "Service  {.metadata.name}-rw\nCronJob  {.metadata.name}  when=has(self.spec.backup)"),
		namestest.Cache(t, "Bystander", ""),
	}, solve.Options{})
	if len(result.Findings) > 0 {
		t.Fatal(result.Findings)
	}
	// 63 less "-rw", "-main" and "-eu". The CronJob is under a condition, and does not count.
	fleet := result.Outputs[0].Versions[0]
	if got := wording.Summary(fleet.ObjectName, fleet.NameDomain); got != "at most 52 characters, a letter first, no dots" {
		t.Error(got)
	}
	if result.Outputs[3].Changed {
		t.Error("a CRD without declarations changed")
	}
}

func TestCycleOfKinds(t *testing.T) {
	result := emit.CRDs([]solve.Input{namestest.Cache(t, "A", "B.example.com  {.metadata.name}"), namestest.Cache(t, "B", "A.example.com  {.metadata.name}")}, solve.Options{})
	if len(result.Findings) != 1 || !strings.HasSuffix(result.Findings[0].Message, "A.example.com -> B.example.com -> A.example.com") {
		t.Error(result.Findings)
	}
}

func TestUndeclaredVersion(t *testing.T) {
	in := namestest.Cache(t, "Cache", "Service  {.metadata.name}")
	second := *in.CRD.Spec.Versions[0].DeepCopy()
	second.Name, second.Storage = "v2", false
	in.CRD.Spec.Versions = append(in.CRD.Spec.Versions, second)
	fails := func() bool { return finding.HasErrors(emit.CRDs([]solve.Input{in}, solve.Options{}).Findings) }
	if !fails() {
		t.Error("a served version without declarations passes")
	}
	if in.Versions["v2"] = (solve.Version{Skip: true}); fails() {
		t.Error("skipVersion does not help")
	}
	if in.Versions["v2"], in.CRD.Spec.Versions[1].Served = (solve.Version{}), false; fails() {
		t.Error("a version that is not served fails")
	}
}

func TestCovered(t *testing.T) {
	const handWritten = "oldSelf.hasValue() || size(self.metadata.name) <= 40 && !self.metadata.name.contains('.')"
	for _, c := range []struct {
		declared, rule, candidate string
		want                      bool
	}{
		{"", "", "Secret  {.metadata.name}", true},
		{"", "", "Secret  {.metadata.name}-x", false},
		{"Service  {.metadata.name}-headless", "", "Service  {.metadata.name}-rw", true},
		{"Service  {.metadata.name}-headless", "", "Service  {.metadata.name}-nine-long", false},
		{"Service  {.metadata.name}-headless", "", "Job  {.metadata.name}-x  when=has(self.spec.backup)", true},
		{"Job  {.metadata.name}", "", "Service  {.metadata.name}", false},
		{"Job  {.metadata.name}-{.spec.tenant}", "", "Job  {.metadata.name}-{.spec.tenant}", true},
		{"Job  {.metadata.name}-{.spec.tenant}", "", "Job  {.metadata.name}-{.spec.tenant}-x", false},
		{"", handWritten, "StatefulSet  {.metadata.name}-x", true},
		{"", handWritten, "Service  {.metadata.name}-x", false},
		{"", "self == oldSelf && size(self.metadata.name) <= 40", "Job  {.metadata.name}", false},
	} {
		in := namestest.Cache(t, "Cache", c.declared)
		if c.rule != "" {
			namestest.RootOf(in.CRD).XValidations = apiextensionsv1.ValidationRules{{Rule: c.rule, OptionalOldSelf: new(c.rule == handWritten)}}
		}
		candidate := namestest.Cache(t, "Cache", c.candidate).Versions["v1"].Declarations[0]
		if got := solve.Covered([]solve.Input{in}, 0, "v1", candidate, solve.Options{}); got != c.want {
			t.Errorf("%q%s covers %q: got %v", c.declared, c.rule, c.candidate, got)
		}
	}
}
