package config

import (
	"slices"
	"strings"
	"testing"

	"github.com/namesake/namesake/internal/finding"
)

func TestRuleSettings(t *testing.T) {
	const inSchema = ".spec.versions[1].schema.openAPIV3Schema.properties[spec].properties[pools].items"
	base := finding.Finding{
		Rule: "default-changed", Severity: finding.Error, CRD: "widgets.example.com", Version: "v1alpha1", Path: ".spec.pools[*].size",
		Position: finding.Position{File: "charts/a/crd.yaml"},
	}
	repeat := func(version string) func(*finding.Finding) {
		return func(f *finding.Finding) { f.Related = []finding.Place{{CRD: f.CRD, Version: version, Path: f.Path}} }
	}
	at := func(path string) func(*finding.Finding) { return func(f *finding.Finding) { f.Path = path } }
	for _, c := range []struct {
		settings string
		change   func(*finding.Finding)
		want     finding.Severity
	}{
		{`{rule: default-changed, severity: ignore}`, nil, ignore},
		{`{rule: missing-crd, severity: ignore}`, nil, finding.Error},
		{`{rule: "*-changed", severity: note}`, nil, finding.Note},
		{`{rule: "*", severity: ignore}, {rule: default-changed, severity: warning}`, nil, finding.Warning},
		{`{rule: "*", crds: [x, "*.example.com"], versions: ["*alpha*"], files: ["charts/**"], severity: note}`, nil, finding.Note},
		{`{rule: "*", crds: ["*.example.com"], versions: [v1], severity: note}`, nil, finding.Error},
		{`{rule: "*", files: [charts], severity: note}`, nil, finding.Note},
		{`{rule: "*", files: ["config/**"], severity: note}`, nil, finding.Error},
		{`{rule: "*", versions: ["*"], severity: note}`, func(f *finding.Finding) { f.Version = "" }, finding.Error},

		{`{rule: "*", fields: [".spec.pools.**"], severity: note}`, nil, finding.Note},
		{`{rule: "*", fields: [".spec.pools.**"], severity: note}`, at(".spec.pools"), finding.Note},
		{`{rule: "*", fields: [".spec.pools.**"], severity: note}`, at(".spec.poolsize"), finding.Error},
		{`{rule: "*", fields: [".spec.pools"], severity: note}`, nil, finding.Error},
		{`{rule: "*", fields: ["**.size"], severity: note}`, nil, finding.Note},
		{`{rule: "*", fields: [".spec.pools[*].s*"], severity: note}`, at(".spec.pools[3].size"), finding.Note},
		{`{rule: "*", fields: [".spec.*"], severity: note}`, at(`.spec["example.com/a"]`), finding.Note},
		{`{rule: "*", fields: [".spec.pools[*].size"], severity: note}`, at(inSchema + ".anyOf[0].properties[size].x-kubernetes-validations[0].rule"), finding.Note},
		{`{rule: "*", fields: [".spec.versions.**"], severity: note}`, at(inSchema), finding.Error},

		{`{rule: "*", versions: ["*alpha*"], severity: ignore}`, repeat("v1"), finding.Error},
		{`{rule: "*", versions: ["*alpha*"], severity: ignore}`, repeat("v1alpha2"), ignore},
		{`{rule: "*", severity: ignore}`, func(f *finding.Finding) { f.Rule = "impossible-name" }, finding.Error},
		{`{rule: "*", severity: error}`, func(f *finding.Finding) { f.Verdict, f.Severity = finding.Safe, finding.Note }, finding.Note},
	} {
		config, err := Parse("f", []byte("version: 1\nrules: ["+c.settings+"]"))
		if err != nil {
			t.Fatal(err)
		}
		f, got := base, ignore
		if c.change != nil {
			c.change(&f)
		}
		if left := config.Filter([]finding.Finding{f}, nil); len(left) > 0 {
			got = left[0].Severity
		}
		if got != c.want {
			t.Errorf("%s makes %s at %s a %s, want %s", c.settings, f.Rule, f.Path, got, c.want)
		}
	}
}

func TestBadRuleSettings(t *testing.T) {
	for setting, want := range map[string]string{
		`{rule: missing-cdr, severity: note}`:          `f:3:10: unknown rule "missing-cdr": did you mean "missing-crd"?`,
		`{rule: "nothing-*", severity: note}`:          `f:3:10: unknown rule "nothing-*"`,
		`{severity: note}`:                             "f:3:3: a setting needs a rule",
		`{rule: "*"}`:                                  "f:3:3: a setting needs a severity",
		`{rule: "*", severity: off}`:                   "f:3:25: a setting needs a severity",
		`{rule: invalid-marker, severity: ignore}`:     "f:3:10: invalid-marker is a fault in a marker",
		`{rule: "*", crds: [a, "["], severity: note}`:  `f:3:25: "[" is not a valid glob`,
		`{rule: "*", files: ["a/["], severity: note}`:  `f:3:23: "a/[" is not a valid glob`,
		`{rule: "*", fields: [spec], severity: note}`:  `f:3:24: "spec" is not a valid glob of fields`,
		`{rule: "*", fields: [".a["], severity: note}`: `f:3:24: ".a[" is not a valid glob of fields`,
		`{rule: "*", versions: [], severity: note}`:    "f:3:15: the list is empty",
		`{rule: "*", versions: , severity: note}`:      "f:3:15: the list is empty",
	} {
		if _, err := Parse("f", []byte("version: 1\nrules:\n- "+setting)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", setting, err, want)
		}
	}
}

func TestMarkerFaultsAreRules(t *testing.T) {
	for _, id := range markerFaults {
		if !slices.Contains(strings.Fields(ruleIDs), id) {
			t.Errorf("there is no rule %s", id)
		}
	}
}
