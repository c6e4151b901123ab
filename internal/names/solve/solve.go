package solve

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/namesake/namesake/internal/finding"
	"github.com/namesake/namesake/internal/names"
	"github.com/namesake/namesake/internal/names/limit"
	"github.com/namesake/namesake/internal/suggest"
)

// Solve finds the limits that the declarations call for. It returns one Kind for each Input, in the same order.
func Solve(inputs []Input, options Options) []Kind {
	r := newRun(inputs, options)
	kinds := make([]Kind, len(inputs))
	for i := range inputs {
		kinds[i] = r.kind(i)
	}
	return kinds
}

// run solves kinds on demand, since one may inherit the limits of another.
type run struct {
	inputs  []Input
	options Options
	// indexes finds an input by Kind.group.
	indexes map[string]int
	// solved has each input that is done, and pending lists the kinds that are under way.
	solved  map[int]Kind
	pending []string
}

func newRun(inputs []Input, options Options) *run {
	r := &run{inputs: inputs, options: options, indexes: map[string]int{}, solved: map[int]Kind{}}
	for i, in := range inputs {
		r.indexes[in.kind()] = i
	}
	return r
}

func (in Input) kind() string { return in.CRD.Spec.Names.Kind + "." + in.CRD.Spec.Group }

func (r *run) kind(i int) Kind {
	if done, ok := r.solved[i]; ok {
		return done
	}
	in := r.inputs[i]
	kind := Kind{NameDomain: limit.AnyString(), Findings: in.undeclaredVersions()}
	r.pending = append(r.pending, in.kind())
	for index, version := range in.CRD.Spec.Versions {
		solved := r.solveVersion(in, index, nil)
		if len(solved.Names) > 0 {
			kind.Versions = append(kind.Versions, solved.Solution)
		}
		if version.Served || version.Storage {
			// A domain that is too intricate is left out, as limit.DomainOf leaves out such a keyword.
			_ = limit.Guard(func() error { kind.NameDomain = kind.NameDomain.And(solved.NameDomain); return nil })
		}
	}
	r.pending, r.solved[i] = r.pending[:len(r.pending)-1], kind
	return kind
}

// nameDomainOf returns what another kind, written Kind.group, accepts as its name.
func (r *run) nameDomainOf(kind string) (limit.Domain, error) {
	i, known := r.indexes[kind]
	if !known {
		help := suggest.Hint(kind, slices.Sorted(maps.Keys(r.indexes)))
		return limit.Domain{}, invalid(cmp.Or(help, "Add its package or CRD to the run, or name a built-in target such as Subdomain."), "the kind %s is not in this run", kind)
	}
	if start := slices.Index(r.pending, kind); start >= 0 {
		return limit.Domain{}, invalid("A name cannot inherit its limits from itself. State them directly on one of these kinds.",
			"the targets form a cycle: %s -> %s", strings.Join(r.pending[start:], " -> "), kind)
	}
	return r.kind(i).NameDomain, nil
}

func (in Input) declaredVersion() string {
	for _, v := range in.CRD.Spec.Versions {
		if len(in.Versions[v.Name].Declarations) > 0 {
			return v.Name
		}
	}
	return ""
}

func (in Input) undeclaredVersions() []finding.Finding {
	declared := in.declaredVersion()
	if declared == "" {
		return nil
	}
	var findings []finding.Finding
	for _, v := range in.CRD.Spec.Versions {
		if own := in.Versions[v.Name]; v.Served && len(own.Declarations) == 0 && !own.Skip {
			f := undeclaredVersion.At(cmp.Or(own.Position, in.Versions[declared].Declarations[0].Position),
				fmt.Sprintf("version %s of %s declares no names, and %s does", v.Name, in.CRD.Spec.Names.Kind, declared),
				"Users can get around the constraints through this version. Declare its names too, or mark it with +namesake:skipVersion.")
			f.CRD, f.Version = in.CRD.Name, v.Name
			findings = append(findings, f)
		}
	}
	return findings
}

// Covered reports whether one version of inputs[i], under its schema and its declarations, already
// admits only resources for which the candidate's name suits its targets.
func Covered(inputs []Input, i int, versionName string, candidate names.Declaration, options Options) bool {
	crd := inputs[i].CRD
	index := slices.IndexFunc(crd.Spec.Versions, func(v apiextensionsv1.CustomResourceDefinitionVersion) bool { return v.Name == versionName })
	if index < 0 {
		return false
	}
	// A limit that only warns covers a name too.
	options.Mildest, candidate.Enforce = names.EnforceWarn, names.EnforceSchema
	declarations := append(slices.Clip(inputs[i].Versions[versionName].Declarations), candidate)
	v := newRun(inputs, options).solveVersion(Input{CRD: crd, Versions: map[string]Version{versionName: {Declarations: declarations}}}, index, nil)

	// Of limits that say the same, the first is kept, so the candidate owns one only if it adds something.
	added := v.Names[len(v.Names)-1]
	ownsConstraint := slices.ContainsFunc(v.Constraints, func(c limit.Constraint) bool { return c.Name == added })
	ownsFieldLimit := slices.ContainsFunc(v.Fields, func(l limit.FieldLimit) bool { return slices.Contains(l.Names(), added) })
	return !added.Failed && !ownsConstraint && !ownsFieldLimit
}
