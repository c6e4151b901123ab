package solve

import (
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/namesake/namesake/internal/finding"
	"github.com/namesake/namesake/internal/names"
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
	// KubeMinor is the NN of the oldest cluster, 1.NN, that the output must work on. Zero means 30.
	KubeMinor int
	// NameSchema puts the limits of metadata.name in the schema, where they are otherwise CEL rules.
	NameSchema bool
	// Enforce is the project's default, for the declarations that have no enforce of their own.
	Enforce names.Enforce
	// Mildest is the mildest mode whose declarations count. Empty means schema, which gives the limits of the CRD.
	Mildest names.Enforce
}

// Result is the outcome of a run. If Findings holds an error, Outputs must not be written.
type Result struct {
	// Outputs has one entry for each Input, in the same order.
	Outputs  []Output
	Findings []finding.Finding
}

// Output is one CRD with its constraints.
type Output struct {
	// CRD is an amended copy if Changed, and otherwise the input's own.
	CRD     *apiextensionsv1.CustomResourceDefinition
	Changed bool
	// Versions lists the versions that have declarations, in the CRD's order.
	Versions []VersionLimits
}

// VersionLimits explains the constraints of one version.
type VersionLimits struct {
	Version string  `json:"version"`
	Limits  []Limit `json:"limits"`
}

// Limit is all that the declarations ask of one field, or of several fields together.
type Limit struct {
	// Field is "metadata.name", or a sum such as "metadata.name + spec.pools[*].name". It is empty
	// for names that no field of the resource goes into.
	Field string `json:"field"`
	// Summary gives the limits that always hold: "at most 54 characters, a letter first, no dots".
	Summary string `json:"summary"`
	// MaxLength is the length limit that always holds, or 0.
	MaxLength int      `json:"maxLength,omitempty"`
	Reasons   []Reason `json:"reasons"`
}

// Reason is one declaration's share in a Limit.
type Reason struct {
	// Targets is the declaration's "as".
	Targets []string `json:"targets"`
	// Template is in full, and Short is for people: "{name}-headless".
	Template string `json:"template"`
	Short    string `json:"-"`
	// Arithmetic is "63 - 9 = 54", or says why there is none: "fit=hash".
	Arithmetic string `json:"arithmetic"`
	// MaxLength is the result of the arithmetic, or 0.
	MaxLength int `json:"maxLength,omitempty"`
	// Characters is what the declaration asks of the field's characters: "a letter first, no dots".
	Characters string `json:"characters,omitempty"`
	// When is the condition under which the name is derived, or empty: "has(self.spec.backup)".
	When string `json:"when,omitempty"`
	finding.Position
}
