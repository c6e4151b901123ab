package solve

import (
	"cmp"
	"slices"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/namesake/namesake/internal/finding"
	"github.com/namesake/namesake/internal/kube"
	"github.com/namesake/namesake/internal/names"
	"github.com/namesake/namesake/internal/names/limit"
)

// Input is one CRD of the run. A CRD with no declarations belongs here too, since another may name its kind as a target.
type Input struct {
	// CRD is never changed.
	CRD *apiextensionsv1.CustomResourceDefinition
	// Versions is keyed by the version's name.
	Versions map[string]Version
}

// Version is what the author declared for one version of a kind.
type Version struct {
	Declarations []names.Declaration
	// Skip says that the version goes without declarations on purpose.
	Skip bool
	// Position is where the version is defined.
	Position finding.Position
}

// Options hold for a whole run.
type Options struct {
	// KubeVersion is the oldest cluster that the output must work on. Zero means kube.Baseline.
	KubeVersion kube.Version
	// NameSchema puts the limits of metadata.name in the schema, where they are otherwise CEL rules.
	NameSchema bool
	// Enforce is the project's default, for the declarations that have no enforce of their own.
	Enforce names.Enforce
	// Mildest is the mildest mode whose declarations count. Empty means schema, which gives the limits of the CRD.
	Mildest names.Enforce
}

// Server returns the oldest cluster that the output must work on.
func (o Options) Server() kube.Version { return cmp.Or(o.KubeVersion, kube.Baseline) }

// Kind is the outcome for one Input.
type Kind struct {
	// Versions lists the versions that have declarations, in the CRD's order.
	Versions []*Solution
	// NameDomain is what all served versions, and the storage version, accept as metadata.name.
	// A name that has this kind as its target inherits it.
	NameDomain limit.Domain
	// Findings are those about the kind as a whole.
	Findings []finding.Finding
}

// Solution is the outcome for one version. If Findings holds an error, the limits are incomplete.
type Solution struct {
	*limit.Version
	Findings []finding.Finding
	// Errors has the cause behind the finding of each name that failed.
	Errors map[*limit.Name]error

	run   *run
	input Input
}

// IgnoringZeroBounds solves the version again, and counts the given names as derived even while the
// bound of their ordinal is zero. That is stricter than needed, but it may let keywords do the work of a rule.
func (s *Solution) IgnoringZeroBounds(scaled []*limit.Name) *Solution {
	var indexes []int
	for _, n := range scaled {
		indexes = append(indexes, slices.Index(s.Names, n))
	}
	return s.run.solveVersion(s.input, s.Index, indexes).Solution
}

// WithoutRepeats sorts findings, and keeps one for a marker on a shared type, however many versions and kinds embed it.
func WithoutRepeats(findings []finding.Finding) []finding.Finding {
	seen := map[string]bool{}
	findings = slices.DeleteFunc(findings, func(f finding.Finding) bool {
		key := f.String() + f.Message
		repeated := seen[key]
		seen[key] = true
		return repeated
	})
	finding.Sort(findings)
	return findings
}
