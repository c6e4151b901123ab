package solve

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/namesake/namesake/internal/finding"
	"github.com/namesake/namesake/internal/kube"
	"github.com/namesake/namesake/internal/names"
	"github.com/namesake/namesake/internal/suggest"
)

// run solves kinds on demand, since one may inherit the limits of another.
type run struct {
	inputs  []Input
	options Options
	// kinds finds an input by Kind.group.
	kinds map[string]int
	// solved has the versions of each input that is done, and pending lists the kinds that are under way.
	solved  map[int][]*version
	pending []string
}

func newRun(inputs []Input, options Options) *run {
	options.KubeMinor = cmp.Or(options.KubeMinor, int(kube.Baseline))
	r := &run{inputs: inputs, options: options, kinds: map[string]int{}, solved: map[int][]*version{}}
	for i, in := range inputs {
		r.kinds[kindOf(in.CRD)] = i
	}
	return r
}

func kindOf(crd *apiextensionsv1.CustomResourceDefinition) string {
	return crd.Spec.Names.Kind + "." + crd.Spec.Group
}

// Solve amends each CRD with the constraints that its declarations call for.
func Solve(inputs []Input, options Options) Result {
	r := newRun(inputs, options)
	var result Result
	for i, in := range inputs {
		out := Output{CRD: in.CRD}
		if declared := in.declaredVersion(); declared != "" {
			result.Findings = append(result.Findings, in.undeclaredVersions(declared)...)
			for _, v := range r.versions(i) {
				if len(v.names) > 0 {
					result.Findings = append(result.Findings, r.finish(i, v, &out)...)
				}
			}
		}
		result.Outputs = append(result.Outputs, out)
	}
	// A marker on a shared type is one cause, however many versions and kinds embed it.
	seen := map[string]bool{}
	result.Findings = slices.DeleteFunc(result.Findings, func(f finding.Finding) bool {
		key := f.String() + f.Message
		repeated := seen[key]
		seen[key] = true
		return repeated
	})
	finding.Sort(result.Findings)
	return result
}

func (in Input) declaredVersion() string {
	for _, v := range in.CRD.Spec.Versions {
		if len(in.Versions[v.Name].Declarations) > 0 {
			return v.Name
		}
	}
	return ""
}

func (in Input) undeclaredVersions(declared string) []finding.Finding {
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

func (r *run) versions(i int) []*version {
	if done, ok := r.solved[i]; ok {
		return done
	}
	in := r.inputs[i]
	r.pending = append(r.pending, kindOf(in.CRD))
	var versions []*version
	for index, v := range in.CRD.Spec.Versions {
		versions = append(versions, solveVersion(in.CRD, index, in.Versions[v.Name].Declarations, nil, r.options, r.limitsOf))
	}
	r.pending, r.solved[i] = r.pending[:len(r.pending)-1], versions
	return versions
}

// limitsOf returns what every served version of a kind accepts as its name.
func (r *run) limitsOf(kind string) (domain, error) {
	i, known := r.kinds[kind]
	if !known {
		help := suggest.Hint(kind, slices.Sorted(maps.Keys(r.kinds)))
		return domain{}, invalid(cmp.Or(help, "Add its package or CRD to the run, or name a built-in target such as Subdomain."), "the kind %s is not in this run", kind)
	}
	if start := slices.Index(r.pending, kind); start >= 0 {
		return domain{}, invalid("A name cannot inherit its limits from itself. State them directly on one of these kinds.",
			"the targets form a cycle: %s -> %s", strings.Join(r.pending[start:], " -> "), kind)
	}
	limits := anything()
	for _, v := range r.versions(i) {
		if v.crd.Spec.Versions[v.index].Served || v.crd.Spec.Versions[v.index].Storage {
			limits = limits.and(v.inherited)
		}
	}
	return limits, nil
}

// finish takes the third step for one version, and adds it to out.
func (r *run) finish(i int, v *version, out *Output) []finding.Finding {
	versionName := v.crd.Spec.Versions[v.index].Name
	if v.checkConditions(); !finding.HasErrors(v.findings) && v.changes() {
		root, stuck := v.install()
		// An item that is scaled to zero derives no name. Sparing it needs CEL where keywords would do, which
		// an unbounded list cannot afford. Checking it anyway is better than no constraint at all.
		if fromZero := v.scaledAmong(stuck); len(fromZero) > 0 {
			stricter := solveVersion(v.crd, v.index, r.inputs[i].Versions[versionName].Declarations, fromZero, r.options, r.limitsOf)
			if stricterRoot, stillStuck := stricter.install(); len(stillStuck) == 0 && !finding.HasErrors(stricter.findings) {
				v, root, stuck = stricter, stricterRoot, nil
				for index, advice := range fromZero {
					v.report(v.names[index], nil, inexactRule, "this name is checked even while its ordinal's bound is 0", "The exact rule is too dear. "+advice)
				}
			}
		}
		for _, n := range v.names {
			if advice, ok := stuck[n]; ok {
				v.fail(n, &fault{unaffordableRule, fmt.Sprintf("the rule for %s is too dear for Kubernetes %s", n.child(n.As...), v.server()), advice})
			}
		}
		if !out.Changed {
			out.CRD, out.Changed = out.CRD.DeepCopy(), true
		}
		out.CRD.Spec.Versions[v.index].Schema = &apiextensionsv1.CustomResourceValidation{OpenAPIV3Schema: root}
	}
	v.attempt(v.names[0], func() error {
		out.Versions = append(out.Versions, VersionLimits{Version: versionName, Limits: v.explain()})
		return nil
	})
	return v.findings
}

// scaledAmong returns the advice for the stuck names that have an ordinal, by index.
func (v *version) scaledAmong(stuck map[*name]string) map[int]string {
	scaled := map[int]string{}
	for i, n := range v.names {
		isScaled := slices.ContainsFunc(n.variants, func(v variant) bool {
			return slices.ContainsFunc(v.conditions, func(c condition) bool { return c.kind == positive })
		})
		if advice, ok := stuck[n]; ok && isScaled {
			scaled[i] = advice
		}
	}
	return scaled
}

// Covered reports whether one version of inputs[i], under its schema and its declarations, already
// admits only resources for which the candidate's name suits its targets.
func Covered(inputs []Input, i int, versionName string, candidate names.Declaration, options Options) bool {
	in := inputs[i]
	index := slices.IndexFunc(in.CRD.Spec.Versions, func(v apiextensionsv1.CustomResourceDefinitionVersion) bool { return v.Name == versionName })
	if index < 0 {
		return false
	}
	// A limit that only warns covers a name too.
	options.Mildest, candidate.Enforce = names.EnforceWarn, names.EnforceSchema
	r := newRun(inputs, options)
	declarations := append(slices.Clip(in.Versions[versionName].Declarations), candidate)
	v := solveVersion(in.CRD, index, declarations, nil, r.options, r.limitsOf)
	// Of constraints that say the same, the first is kept, so the candidate owns one only if it adds something.
	added := v.names[len(v.names)-1]
	needed := slices.ContainsFunc(v.rules, func(r *rule) bool { return r.name == added && !r.updateOnly })
	err := guarded(func() error {
		for _, field := range v.narrowed() {
			shortest, tighter := field.shortestShare()
			needed = needed || tighter && shortest.name == added ||
				slices.ContainsFunc(field.neededLanguages(), func(l neededLanguage) bool { return l.name == added })
		}
		return nil
	})
	return !needed && !added.failed && err == nil
}
