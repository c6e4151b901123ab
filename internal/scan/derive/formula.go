package derive

import (
	"slices"

	"github.com/namesake/namesake/internal/scan/bdd"
	"github.com/namesake/namesake/internal/scan/interp"
	"github.com/namesake/namesake/internal/scan/resource"
)

// An atom is what a variable of a formula stands for.
type atom struct {
	// test is set, with kind, for a test of a field of a resource.
	kind *resource.Kind
	test resource.Test
	// dependence says what decides the atom, and doubt what to tell the user if a marker cannot state it.
	dependence interp.Dependence
	doubt      Assumption
}

// formulas turns guards into formulas, and those into conditions.
type formulas struct {
	*bdd.Table
	m     *finder
	atoms map[bdd.Variable]atom
	// variables gives a test the same variable in every run.
	variables    map[testKey]bdd.Variable
	doubts       map[Assumption]bdd.Variable
	expanded     map[interp.Literal]bdd.Formula
	conjunctions map[[2]bdd.Formula]conjunction
	// causes holds what it takes for each test of state to hold, and free the answers of isFree.
	causes map[interp.Literal]bdd.Formula
	free   map[*interp.Meaning]bool
	// earlier makes the formulas of those causes, one step further back. It is nil at the depth maxCauses.
	earlier *formulas
	depth   int
}

type conjunction struct {
	formula bdd.Formula
	ok      bool
}

type testKey struct {
	kind       *resource.Kind
	path, text string
	test       resource.TestKind
	number     int64
}

func newFormulas(m *finder) *formulas {
	f := &formulas{
		Table: bdd.NewTable(), m: m, atoms: map[bdd.Variable]atom{}, variables: map[testKey]bdd.Variable{},
		doubts: map[Assumption]bdd.Variable{}, expanded: map[interp.Literal]bdd.Formula{}, conjunctions: map[[2]bdd.Formula]conjunction{},
	}
	for level := f; level.depth < maxCauses; level = level.earlier {
		level.causes, level.free = map[interp.Literal]bdd.Formula{}, map[*interp.Meaning]bool{}
		earlier := *level
		earlier.expanded, earlier.depth = map[interp.Literal]bdd.Formula{}, level.depth+1
		level.earlier = &earlier
	}
	return f
}

// ofOccurrence returns the condition under which the controller sooner or later gets to an occurrence.
func (f *formulas) ofOccurrence(o occurrence) bdd.Formula {
	tooComplex := f.ofDoubt(Assumption{Doubt: ComplexCondition, Position: o.Position})
	result := bdd.True
	for _, l := range o.guard {
		if f.isFree(l) {
			continue
		}
		if both, ok := f.conjoin(result, f.ofLiteral(l)); ok {
			result = both
		} else {
			result = f.And(result, tooComplex)
		}
	}
	// The guard of a path that was run is false only if it mixes up the items of a list.
	if !f.Within(maxFormulaSteps, func() { result = f.eventually(result) }) || result == bdd.False {
		result = tooComplex
	}
	for _, doubt := range o.doubts {
		result = f.And(result, f.ofDoubt(doubt))
	}
	return result
}

// conjoin returns the conjunction of two formulas, unless that is too much work. The guards of most occurrences begin alike,
// so it remembers its answers.
func (f *formulas) conjoin(a, b bdd.Formula) (bdd.Formula, bool) {
	c, ok := f.conjunctions[[2]bdd.Formula{a, b}]
	if !ok {
		// Taking progress out of each side first is less exact, and far cheaper.
		c.ok = f.Within(maxLiteralSteps, func() { c.formula = f.And(a, b) }) ||
			f.Within(maxLiteralSteps, func() { c.formula = f.And(f.eventually(a), f.eventually(b)) })
		f.conjunctions[[2]bdd.Formula{a, b}] = c
	}
	return c.formula, c.ok
}

// eventually returns the condition under which the formula holds at some stage of the controller's work.
func (f *formulas) eventually(formula bdd.Formula) bdd.Formula {
	return f.Exists(formula, func(v bdd.Variable) bool { return f.atoms[v].dependence == interp.OnProgress })
}

// ofDoubt returns a hidden variable for something that an occurrence takes for granted.
func (f *formulas) ofDoubt(doubt Assumption) bdd.Formula {
	v, ok := f.doubts[doubt]
	if !ok {
		v = bdd.Variable(-1 - len(f.doubts))
		f.doubts[doubt], f.atoms[v] = v, atom{dependence: interp.OnUnknown, doubt: doubt}
	}
	return f.Var(v)
}

func (f *formulas) ofLiteral(l interp.Literal) bdd.Formula {
	result, ok := f.expanded[l]
	if ok {
		return result
	}
	switch meaning := f.m.MeaningOf(l); {
	case !meaning.ReadsState && f.earlier != nil:
		// Its formula is the same at every depth.
		result = f.earlier.ofLiteral(l)
	case l < 0:
		result = f.Not(f.ofLiteral(-l))
	case len(meaning.Ways) == 0 && meaning.IsProgressOnly && !f.isFree(l):
		result = f.ofState(l)
	case len(meaning.Ways) == 0 || f.isFree(l):
		result = f.Var(f.variableOf(l))
	default:
		result = f.ofWays(l, meaning.Ways)
	}
	f.expanded[l] = result
	return result
}

// ofWays returns the disjunction that l stands for or, if that is too large, a hidden variable.
func (f *formulas) ofWays(l interp.Literal, ways []interp.Guard) bdd.Formula {
	for _, member := range slices.Concat(ways...) {
		f.ofLiteral(member)
	}
	result := bdd.False
	finished := f.Within(maxLiteralSteps, func() {
		for _, way := range ways {
			all := bdd.True
			for _, member := range way {
				all = f.And(all, f.expanded[member])
			}
			result = f.Or(result, all)
		}
	})
	if !finished {
		v := bdd.Variable(l.Index())
		f.atoms[v] = atom{dependence: interp.OnUnknown, doubt: Assumption{Doubt: ComplexCondition}}
		return f.Var(v)
	}
	return result
}

func (f *formulas) variableOf(l interp.Literal) bdd.Variable {
	meaning := f.m.MeaningOf(l)
	v, a := bdd.Variable(l.Index()), atom{dependence: meaning.Dependence}
	if a.dependence != interp.OnProgress {
		a.doubt = Assumption{Doubt: doubtAbout(meaning), Position: f.m.Place(meaning.Pos)}
	}
	if field := meaning.Fact.Field; field != nil && field.Kind != nil {
		a.kind, a.test = field.Kind, meaning.Fact.AsTest()
		key := testKey{a.kind, a.test.Path.String(), a.test.Text, a.test.Kind, a.test.Number}
		if known, ok := f.variables[key]; ok {
			return known
		}
		f.variables[key] = v
	}
	f.atoms[v] = a
	return v
}
