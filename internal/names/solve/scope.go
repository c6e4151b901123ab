package solve

import (
	"fmt"
	"regexp"
	"strings"

	apiservercel "k8s.io/apiserver/pkg/cel"

	"github.com/namesake/namesake/internal/names/template"
	"github.com/namesake/namesake/internal/schema"
)

// scope says how a rule refers to the fields of one variant.
type scope struct {
	variant
	// anchor is the node that carries the rule, and self is what the rule calls it: "self" or "oldSelf".
	anchor *node
	self   string
	// loops are the lists and maps below the anchor, outermost first, and vars names the item or key of each.
	loops []*node
	vars  map[*node]string
}

// newScope names each loop's variable with the prefix and an initial, so that two scopes can stand in one rule.
func newScope(v variant, anchor *node, self, prefix string) scope {
	s := scope{variant: v, anchor: anchor, self: self, vars: map[*node]string{}}
	taken := map[string]bool{}
	for _, c := range v.conditions {
		if c.kind != each || !anchor.holds(c.node) {
			continue
		}
		initial := "k"
		if c.node.isList() {
			initial = strings.ToLower(c.node.step().Name + "x")[:1]
			if initial < "a" || initial > "z" {
				initial = "x"
			}
		}
		name := prefix + initial
		for i := 2; taken[name]; i++ {
			name = fmt.Sprint(prefix, initial, i)
		}
		s.loops, s.vars[c.node], taken[name] = append(s.loops, c.node), name, true
	}
	return s
}

func (s scope) ref(n *node) expr {
	switch {
	case n == s.anchor:
		return atom(s.self)
	case n.step().Kind == schema.Property:
		name, ok := apiservercel.Escape(n.step().Name)
		if !ok {
			// CEL cannot reach such a field. The server's compiler will say so, with the name.
			name = n.step().Name
		}
		return atom(s.ref(n.parent).text + "." + name)
	case n.step().Kind == schema.Each && n.parent.isMap():
		return atom(s.ref(n.parent).text + "[" + s.vars[n.parent] + "]")
	}
	return atom(s.vars[n.parent])
}

// has tests that the nodes exist. Those at and above the anchor do, or the rule would not run.
func (s scope) has(nodes ...*node) expr {
	var tests []expr
	for _, n := range nodes {
		if !n.holds(s.anchor) {
			tests = append(tests, call("has", s.ref(n)))
		}
	}
	return allOf(tests...)
}

// orZero is e while the field exists, and zero otherwise.
func (s scope) orZero(n *node, e, zero expr) expr {
	if !s.mayLack(n) {
		return e
	}
	return ternary(s.has(n), e, zero)
}

// value is the field as the controller reads it.
func (s scope) value(n *node) expr {
	if n.isInteger() {
		return s.orZero(n, s.ref(n), number(0))
	}
	return s.orZero(n, s.ref(n), quote(""))
}

func (s scope) text(n *node) expr {
	if n.isInteger() {
		return call("string", s.value(n))
	}
	return s.value(n)
}

func (s scope) size(n *node) expr {
	if n.isInteger() {
		return call("size", s.text(n))
	}
	return s.orZero(n, call("size", s.ref(n)), number(0))
}

// lastOrdinalSize is the number of digits of the largest ordinal below the field.
func (s scope) lastOrdinalSize(bound *node) expr {
	size := call("size", call("string", expr{text: s.ref(bound).text + " - 1", level: sumLevel}))
	if s.variant.has(positive, bound) {
		return size
	}
	return ternary(s.holds(condition{positive, bound}), size, number(1))
}

// render builds the name itself, with the given text for each open piece.
func (s scope) render(r row, open func(*piece) expr) expr {
	if len(r) == 0 {
		return quote("")
	}
	parts := make([]expr, len(r))
	for i, p := range r {
		switch p.kind {
		case textPiece:
			parts[i] = quote(p.text)
		case fieldPiece:
			parts[i] = s.text(p.field)
		case filterPiece:
			parts[i] = applyFilter(p.filter, s.render(p.inner, open))
		default:
			parts[i] = open(p)
		}
	}
	return plus(parts...)
}

// applyFilter uses find for cut and trim: unlike substring, it names its operand once and cannot fail.
func applyFilter(f template.Filter, e expr) expr {
	switch f.Kind {
	case template.Lower:
		return e.call("lowerAscii")
	case template.Replace:
		return e.call("replace", quote(f.Old), quote(f.New))
	case template.Cut:
		// A regular expression repeats at most 1000 times.
		return e.call("find", quote("(?s)^"+strings.Repeat(".{0,1000}", f.Length/1000)+fmt.Sprintf(".{0,%d}", f.Length%1000)))
	}
	kept := language("^[^" + strings.ReplaceAll(regexp.QuoteMeta(f.Chars), "-", `\-`) + "]$").Profile().Any.String()
	return e.call("find", quote("(?s)"+kept+"(.*"+kept+")?"))
}

// holds tests a condition other than each, which is a loop and not a test.
func (s scope) holds(c condition) expr {
	n := c.node
	switch c.kind {
	case present:
		return s.has(n)
	case positive:
		if alwaysPositive(n) {
			return always
		}
		if n.optional {
			return allOf(s.has(n), compare(s.ref(n), ">", number(0)))
		}
		return compare(s.ref(n), ">", number(0))
	case vacant:
		return anyOf(not(s.has(optionalTail(n)...)), not(isNotEmpty(s.ref(n))))
	}
	isSet := s.has(optionalTail(n)...)
	if n.authored.has("") {
		isSet = allOf(isSet, isNotEmpty(s.ref(n)))
	}
	if c.kind == unset {
		return not(isSet)
	}
	return isSet
}
