package emit

import (
	"fmt"
	"slices"
	"strings"

	"github.com/namesake/namesake/internal/celexpr"
	"github.com/namesake/namesake/internal/names/condition"
	"github.com/namesake/namesake/internal/names/limit"
	"github.com/namesake/namesake/internal/schema"
)

// optionalChain returns the optional value of a node, as in self.?spec.?backup, which takes the place of a row
// of has() tests. absences counts the fields on the way that can be absent. It is false where the chain could
// mean something else: in a policy, and on the way through an escaped name or a value that can be null.
func (s scope) optionalChain(node *schema.Node) (chain celexpr.Expr, absences int, ok bool) {
	if s.dialect != condition.CRD || node.Nullable {
		return chain, 0, false
	}
	if slices.Equal(node.Path, s.anchor.Path) && s.mayBeNew {
		return celexpr.Atom(celexpr.OldSelf), 0, true
	}
	for _, b := range s.bindings() {
		if slices.Equal(b.Path, node.Path) {
			return b.Expr, 0, true
		}
	}
	if node.Parent == nil || node.Step().Kind != schema.Property || node.Parent.XEmbeddedResource || node.Path[0].Name == "metadata" {
		return chain, 0, false
	}
	chain, absences, ok = s.optionalChain(node.Parent)
	name, reachable := celexpr.FieldName(node.Step().Name)
	// After the first "?", a chain also gets past a required field that an old object lacks.
	if node.CanBeAbsent() || absences > 0 && node.Default == nil {
		absences++
	}
	dot := "."
	// Every chain into an optional oldSelf is optional, also one that starts at an item.
	if node.CanBeAbsent() || s.mayBeNew && (chain.Text == celexpr.OldSelf || node.Parent.Parent != nil && node.Parent.Step().IsEach()) {
		dot = ".?"
	}
	return celexpr.Atom(chain.Text + dot + name), absences, ok && reachable && name == node.Step().Name
}

// shortChain is optionalChain where that is easier to read than has().
func (s scope) shortChain(node *schema.Node, leastAbsences int) (celexpr.Expr, bool) {
	chain, absences, ok := s.optionalChain(node)
	return chain, ok && (absences >= leastAbsences || s.mayBeNew && len(node.Path) > len(s.anchor.Path))
}

// chainedCondition writes a condition with an optional chain, if that is easier to read.
func (s scope) chainedCondition(c limit.Condition) (celexpr.Expr, bool) {
	chain, ok := s.shortChain(c.Field.Node, 3)
	switch {
	case !ok || c.AlwaysHolds():
	case c.Kind == limit.Present:
		return chain.Call("hasValue"), true
	case c.Kind == limit.Positive:
		return celexpr.Compare(chain.Call("orValue", celexpr.Int(0)), ">", celexpr.Int(-c.Offset)), true
	case c.Kind == limit.Set || c.Kind == limit.Unset:
		isSet := chain.Call("hasValue")
		if c.Field.Authored.Has("") {
			isSet = celexpr.IsNotEmpty(chain.Call("orValue", celexpr.String("")))
		}
		if c.Kind == limit.Unset {
			return celexpr.Not(isSet), true
		}
		return isSet, true
	}
	return celexpr.Expr{}, false
}

// readsPlainValues reports whether all that the rule reads of the stored object is the same with and without its schema.
// Kubernetes 1.30 hands over an optional oldSelf as plain JSON: names are not escaped, formats are not parsed, and a null is there.
func (h history) readsPlainValues() bool {
	var nodes []*schema.Node
	for _, field := range h.reads.Fields() {
		nodes = append(nodes, field.Node)
	}
	for _, c := range h.now.Conditions {
		nodes = append(nodes, c.Field.Node)
	}
	for _, term := range h.now.Name.Terms() {
		for _, alternative := range term.Alternatives() {
			test, ok := alternative.Simple()
			if !ok {
				return false
			}
			nodes = append(nodes, test.Node)
		}
	}
	return !slices.ContainsFunc(nodes, func(n *schema.Node) bool {
		_, _, chained := h.now.optionalChain(n)
		return len(n.Path) > len(h.now.anchor.Path) && !chained
	})
}

// chainsNeedValue reports whether one of the tests of isDerived is an optional chain that is false without a stored value.
func (s scope) chainsNeedValue() bool {
	for _, term := range s.Name.Terms() {
		if _, chained := s.chainedTerm(term); chained && term.Requires(s.anchor.Path) {
			return true
		}
	}
	return slices.ContainsFunc(s.Conditions, s.chainNeedsField)
}

// chainNeedsField reports whether a condition is written as an optional chain that is false if its field is absent.
func (s scope) chainNeedsField(c limit.Condition) bool {
	_, chained := s.chainedCondition(c)
	return chained && (c.Kind == limit.Present || c.Kind == limit.Set || c.Kind == limit.Positive && c.Offset <= 0)
}

// chainedTerm writes a simple term of "when" with an optional chain, if that is easier to read.
func (s scope) chainedTerm(term *condition.Condition) (celexpr.Expr, bool) {
	test, ok := term.Simple()
	if !ok {
		return celexpr.Expr{}, false
	}
	chain, ok := s.shortChain(test.Node, 2)
	zero, hasZero := map[string]string{"string": "''", "integer": "0", "boolean": "false", "array": "[]"}[test.Node.Type]
	if !ok || test.Kind != condition.IsSet && (!hasZero || test.Node.Type == "string" && !condition.IsText(test.Node.Props)) {
		return celexpr.Expr{}, false
	}
	e := chain.Call("orValue", celexpr.Atom(zero))
	switch test.Kind {
	case condition.IsSet:
		e = chain.Call("hasValue")
	case condition.IsTrue:
	case condition.IsEmpty:
		e = celexpr.Not(celexpr.IsNotEmpty(e))
	case condition.AtLeast:
		e = celexpr.Compare(e, ">=", celexpr.Atom(fmt.Sprint(test.Bound)))
	case condition.AtMost:
		e = celexpr.Compare(e, "<=", celexpr.Atom(fmt.Sprint(test.Bound)))
	case condition.IsOneOf:
		e = isOneOf(e, test.Values)
	}
	if test.Negated {
		e = celexpr.Not(e)
	}
	return e, true
}

func isOneOf(e celexpr.Expr, values []any) celexpr.Expr {
	texts := make([]string, len(values))
	for i, value := range values {
		texts[i] = fmt.Sprint(value)
		if text, ok := value.(string); ok {
			texts[i] = celexpr.String(text).Text
		}
	}
	if len(texts) == 1 {
		return celexpr.Compare(e, "==", celexpr.Atom(texts[0]))
	}
	return celexpr.Compare(e, "in", celexpr.Atom("["+strings.Join(texts, ", ")+"]"))
}
