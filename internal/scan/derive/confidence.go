package derive

import (
	"cmp"
	"slices"

	"github.com/namesake/namesake/internal/names/template"
	"github.com/namesake/namesake/internal/scan/bdd"
	"github.com/namesake/namesake/internal/scan/interp"
	"github.com/namesake/namesake/internal/scan/resource"
	"github.com/namesake/namesake/internal/schema"
)

// This file decides under which condition a name is derived, and whether that is certain.
//
// The path conditions of all the occurrences of a name are joined into one formula. Its variables are of three sorts.
// Those that depend on progress take both values in time, so they are quantified away. Tests of the resource that a
// marker can state stay. All others are hidden from admission: the name is possible where it is derived for some of
// their values, and sure where it is derived for all. It is certain if the two conditions are the same.

const (
	// maxTests is the size of the longest condition that is written into a marker.
	maxTests = 6
	// maxBestCaseTests is the same for the part of a guessed name's condition that is sure.
	maxBestCaseTests = 3
	// maxLiteralSteps bounds the work on one literal of a guard, and maxFormulaSteps that on the condition of a name.
	maxLiteralSteps = 3_000
	maxFormulaSteps = 50_000
	// maxWays is how many occurrences have their conditions worked out, of a name that is a guess whatever they are.
	maxWays = 500
)

// A verdict is what is known of when a name is derived.
type verdict struct {
	possible, sure resource.Condition
	assumptions    []Assumption
}

// judge returns the conditions of a name that is derived just where one of the ways holds. handled holds for the resources
// that get any child at all. Whatever else keeps the controller from a resource is no condition for one of its names.
func (f *formulas) judge(name Name, ways []bdd.Formula, handled bdd.Formula) (v verdict) {
	tooComplex := []Assumption{{Doubt: ComplexCondition, Position: name.Position}}
	finished := f.Within(maxFormulaSteps, func() {
		derived := bdd.False
		for _, way := range ways {
			derived = f.Or(derived, way)
		}
		v = f.verdictOn(name, f.withDefaults(derived), f.withDefaults(handled))
	})
	if !finished || len(v.possible) == 0 {
		return verdict{possible: resource.Always, assumptions: tooComplex}
	}
	if v.possible.Size() > maxTests {
		v.possible, v.assumptions = v.possible.SharedTests(maxTests), append(v.assumptions, tooComplex...)
	}
	if len(v.assumptions) > 0 {
		v.sure = v.sure.FirstCases(maxBestCaseTests)
	}
	return v
}

func (f *formulas) verdictOn(name Name, derived, handled bdd.Formula) verdict {
	isHidden := func(x bdd.Variable) bool { return !canState(name, f.atoms[x]) }
	possible := f.Exists(derived, isHidden)
	gate := f.Exists(handled, func(x bdd.Variable) bool { return !isHidden(x) })
	sure := f.And(possible, f.ForAll(f.Implies(gate, derived), isHidden))
	// Where the template's own fields are empty, there is no name to speak of.
	filled := bdd.True
	for _, x := range f.Variables(derived) {
		test := f.atoms[x].test
		if !isHidden(x) && test.Kind == resource.IsNonEmpty && slices.ContainsFunc(neededFields(name.Template), test.IsAbout) {
			filled = f.And(filled, f.Var(x))
		}
	}
	given := f.givens(name, slices.Concat(f.Variables(possible), f.Variables(sure), f.Variables(filled)))
	// missed holds for the resources that are handled and may get the name, and then do not.
	missed := f.And(f.And(given, handled), f.And(possible, f.Not(derived)))
	certain := func(formula bdd.Formula) verdict {
		condition := f.conditionOf(formula, given)
		return verdict{possible: condition, sure: condition}
	}
	switch {
	case isNameInLabel(name) && handled != bdd.True && f.Implies(handled, derived) == bdd.True:
		return certain(bdd.True)
	case f.Implies(f.And(given, possible), f.Or(sure, f.Exists(handled, isHidden))) != bdd.True:
		// Some resources get this name and no child, so handled says nothing about it.
		missed = f.And(given, f.And(possible, f.Not(derived)))
	}
	switch {
	case missed == bdd.False:
		return certain(possible)
	case f.And(missed, filled) == bdd.False && f.And(possible, filled) != bdd.False:
		return certain(f.And(possible, filled))
	}
	doubtful := f.And(derived, f.Exists(missed, isHidden))
	return verdict{f.conditionOf(possible, given), f.conditionOf(sure, given), f.assumptionsIn(name, doubtful, handled)}
}

// withDefaults adds the resources that meet the formula once the controller has filled in its defaults. One that saves its defaults and starts over only
// derives names once they are set, but a marker that waited for that would admit the resource, and then refuse the controller's update.
func (f *formulas) withDefaults(formula bdd.Formula) bdd.Formula {
	return f.Or(formula, f.Assume(formula, func(v bdd.Variable) bool {
		a := f.atoms[v]
		return a.kind != nil && a.test.Kind <= resource.IsNonEmpty && f.m.Defaulted[interp.ResourceField{Kind: a.kind, Path: a.test.Path.String()}]
	}))
}

// canState reports whether the when of the name's marker can make the test. An item must be one that the template uses.
func canState(name Name, a atom) bool {
	path := a.test.Path
	if a.kind != name.Kind || len(path) == 0 || path[0].Name == "metadata" && !path.IsName() {
		return false
	}
	items := resource.ItemsOf(path)
	return items == nil || slices.ContainsFunc(neededFields(slices.Concat(name.Template, name.PodSuffix)), func(field schema.Path) bool { return field.HasPrefix(items) })
}

// givens returns what goes without saying among the tests: how they imply and exclude each other, and those
// without which the template makes no name.
func (f *formulas) givens(name Name, variables []bdd.Variable) bdd.Formula {
	given := bdd.True
	for _, x := range variables {
		test := f.atoms[x].test
		if isNeededBy(name.Template, test) {
			given = f.And(given, f.Var(x))
		}
		for _, y := range variables {
			switch other := f.atoms[y].test; {
			case test.Implies(other):
				given = f.And(given, f.Implies(f.Var(x), f.Var(y)))
			case test.Excludes(other):
				given = f.And(given, f.Not(f.And(f.Var(x), f.Var(y))))
			}
		}
	}
	return given
}

// isNeededBy reports whether the template makes no name unless the test holds.
func isNeededBy(t template.Template, test resource.Test) bool {
	for part := range t.All() {
		if o, ok := part.(template.Ordinal); ok && (resource.Test{Path: o.Path, Kind: resource.ExceedsNumber, Number: int64(-o.Offset)}).Implies(test) {
			return true
		}
	}
	return test.Kind <= resource.IsNonEmpty && slices.ContainsFunc(neededFields(t), func(field schema.Path) bool {
		return len(field) > len(test.Path) && field.HasPrefix(test.Path)
	})
}

// conditionOf returns a short condition that agrees with the formula wherever given holds.
func (f *formulas) conditionOf(formula, given bdd.Formula) resource.Condition {
	var c resource.Condition
	for _, cube := range f.Cover(f.And(given, formula), f.Implies(given, formula)) {
		var tests []resource.Test
		for _, l := range cube {
			test := f.atoms[l.Variable].test
			test.Negated = l.Negated
			tests = append(tests, test)
		}
		slices.SortFunc(tests, resource.Test.Compare)
		c = append(c, tests)
	}
	slices.SortFunc(c, func(a, b []resource.Test) int {
		return cmp.Or(len(a)-len(b), slices.CompareFunc(a, b, resource.Test.Compare))
	})
	return c
}

// assumptionsIn returns the hidden variables that decide whether the name is derived. Those that tell the most come
// first: a variable that this name needs and other children do not, and then the nearest before the name.
func (f *formulas) assumptionsIn(name Name, derived, handled bdd.Formula) []Assumption {
	var needed, others, shared []Assumption
	gates := f.Variables(handled)
	for _, v := range slices.Backward(f.Variables(derived)) {
		doubt := f.atoms[v].doubt
		doubt.Position = cmp.Or(doubt.Position, name.Position)
		switch {
		case canState(name, f.atoms[v]):
		case slices.Contains(gates, v):
			shared = append(shared, doubt)
		case f.And(derived, f.Var(v)) == bdd.False || f.And(derived, f.Not(f.Var(v))) == bdd.False:
			needed = append(needed, doubt)
		default:
			others = append(others, doubt)
		}
	}
	slices.SortStableFunc(needed, func(a, b Assumption) int { return cmp.Compare(a.Doubt, b.Doubt) })
	slices.SortStableFunc(others, func(a, b Assumption) int { return cmp.Compare(a.Doubt, b.Doubt) })
	all := slices.Concat(needed, others)
	if len(all) == 0 {
		all = shared
	}
	if len(all) == 0 {
		return []Assumption{{Doubt: ComplexCondition, Position: name.Position}}
	}
	seen := map[Assumption]bool{}
	return slices.DeleteFunc(all, func(a Assumption) bool {
		repeats := seen[a]
		seen[a] = true
		return repeats
	})
}

// maxFeatureChildren is how many children one optional feature is taken to have. A setting that more of them depend
// on, and all that there are, chooses the resources that this instance of the operator serves.
const maxFeatureChildren = 3

// handledBy returns the condition under which the controllers make any child for a kind, if they make several.
func (f *formulas) handledBy(kind *resource.Kind, occurrences []occurrence) bdd.Formula {
	children := map[identity]bool{}
	handled := bdd.False
	finished := f.Within(maxFormulaSteps, func() {
		for _, o := range occurrences {
			if o.Kind == kind && o.inController && len(o.doubts) == 0 && IsObject(o.Target) {
				children[o.identity()] = true
				handled = f.Or(handled, o.formula)
			}
		}
		if len(children) <= maxFeatureChildren {
			handled = f.Exists(handled, func(v bdd.Variable) bool { return f.atoms[v].dependence == interp.OnSetting })
		}
	})
	if !finished || len(children) < 2 {
		return bdd.True
	}
	return handled
}

// isNameInLabel matches the label by which a controller finds its children. If each resource with a child has it, then a
// longer name is of no use to any resource: one without children cannot be renamed when it gets its first.
func isNameInLabel(n Name) bool {
	field, ok := n.Template[0].(template.Field)
	return ok && len(n.Template) == 1 && field.Path.IsName() && n.Target == interp.Labels.Value
}
