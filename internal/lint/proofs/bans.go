package proofs

import (
	"slices"

	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/operators"

	"github.com/namesake/namesake/internal/prove"
	"github.com/namesake/namesake/internal/prove/encode"
)

// This file tells a constraint that excludes a field or a value on purpose, a ban, from one that does so by mistake.

// findBans adds the constraints that exclude one of the uses without any help from the rest of the schema.
func (u *usability) findBans(impossible []use) {
	bare, _ := bareValue(u.node, u.reads(), true)
	for _, c := range u.constraints() {
		i := slices.IndexFunc(u.rules, func(r *rule) bool { return checkOf(u.prover(), r) == c })
		excludes := func(wanted use) bool {
			if wanted.node == u.node && wanted.enumValue == nil {
				// Any other rule that nothing passes is a mistake.
				return c.Text == "false"
			}
			if i >= 0 && u.bansAllThatIsOffered(u.rules[i], wanted) {
				return true
			}
			return (i < 0 || u.couldBan(u.rules[i], wanted, bare)) && u.admits(bare, "", nil, encode.Passes(c), u.condition(wanted)) == prove.Impossible
		}
		if slices.ContainsFunc(impossible, excludes) {
			u.bans = append(u.bans, c)
		}
	}
}

// couldBan is false for a rule that, if it excludes a use, shows signs of doing so by mistake.
func (u *usability) couldBan(r *rule, wanted use, bare prove.Value) bool {
	if text, isText := wanted.enumValue.(string); isText {
		literals := r.stringLiterals()
		misspells := func(literal string) bool {
			meant, ok := r.meantValue(literal, enumStrings(wanted.node))
			return ok && meant == text
		}
		// If the value does not convert, rule-error has the better explanation.
		namesNothing := len(literals) == 0 && text != "" && r.node == wanted.node && len(r.conversionHazards()) == 0
		if wanted.isState || namesNothing || slices.ContainsFunc(literals, misspells) {
			return false
		}
	}
	return !slices.ContainsFunc(r.exprs, func(x ast.Expr) bool {
		isContradiction := functionOf(x) == operators.LogicalAnd && u.admits(bare, "", nil, holds(printed(x))) == prove.Impossible
		return isContradiction || comparesItemsWithEachOther(x)
	})
}

// comparesItemsWithEachOther reports whether x is a loop whose body is another loop over the same list.
func comparesItemsWithEachOther(x ast.Expr) bool {
	outer, ok := asMacro(x)
	if !ok || len(outer.Body) != 1 {
		return false
	}
	inner, ok := asMacro(outer.Body[0])
	return ok && textOf(inner.Target) == textOf(outer.Target)
}

// bansAllThatIsOffered reports whether a rule names, and so bans on purpose, the few items that a rule further down offers.
func (u *usability) bansAllThatIsOffered(r *rule, wanted use) bool {
	list := wanted.node.Parent
	if wanted.enumValue != nil || list == nil || !list.IsList() {
		return false
	}
	return slices.ContainsFunc(u.analysis.rules, func(own *rule) bool {
		offered := own.stringLiterals()
		isUnnamed := func(text string) bool { return !slices.Contains(r.stringLiterals(), text) }
		isBetween := len(own.node.Path) > len(r.node.Path) && list.Path.HasPrefix(own.node.Path)
		return isBetween && len(offered) > 0 && !slices.ContainsFunc(offered, isUnnamed)
	})
}
