package encode

import (
	"maps"
	"slices"
	"strconv"

	"github.com/namesake/namesake/internal/celexpr"
	"github.com/namesake/namesake/internal/prove/canonical"
	"github.com/namesake/namesake/internal/prove/logic"
)

type termKind int

const (
	// opaqueTerm is a value that only calculations can look into, such as a URL.
	opaqueTerm termKind = iota
	boolTerm
	numberTerm
	textTerm
	listTerm
	// objectTerm is an object or a map in the resource.
	objectTerm
	optionalTerm
	nullTerm
	typeTerm
)

// The CEL types that count as numbers. Durations and times are in seconds.
const (
	intType       = "int"
	doubleType    = "double"
	durationType  = "google.protobuf.Duration"
	timestampType = "google.protobuf.Timestamp"
	quantityType  = "kubernetes.Quantity"
)

// term is the value of a CEL expression. Its kind says which group of fields is set.
type term struct {
	kind termKind
	// snippet computes the value from the unknowns.
	snippet snippet

	// Of a boolTerm:
	truth logic.Formula
	// Of a numberTerm, with its CEL type:
	number logic.Sum
	unit   string
	// Of a textTerm: an unknown or, if that is nil, a constant. The constant is also the name in a typeTerm.
	text     *logic.Var
	constant string
	// Of a listTerm, an objectTerm, and an optionalTerm that has a value:
	list  *list
	place place
	inner *term

	// origin may be nil.
	origin origin
}

// origin says how a term was made. Some operations have an exact meaning in logic only for terms of one origin.
type origin interface{ isOrigin() }

type (
	// listSize is size(list).
	listSize struct{ list *list }
	// remainder is dividend % divisor.
	remainder struct {
		dividend *logic.Var
		divisor  float64
	}
	// lowerCase is text.lowerAscii().
	lowerCase struct{ text *logic.Var }
	// textSuffix is text.substring(skipped).
	textSuffix struct {
		text    *logic.Var
		skipped int
	}
	// splitText is text.split(separator).
	splitText struct {
		text      *logic.Var
		separator string
	}
	// mapKey is the key of an entry, in a loop over a map.
	mapKey struct {
		of    *logic.Value
		entry place
	}
)

func (listSize) isOrigin()   {}
func (remainder) isOrigin()  {}
func (lowerCase) isOrigin()  {}
func (textSuffix) isOrigin() {}
func (splitText) isOrigin()  {}
func (mapKey) isOrigin()     {}

// countedList returns the list whose size a number is, or nil.
func (t term) countedList() *list {
	size, _ := t.origin.(listSize)
	return size.list
}

// continuation says what must hold of an expression's value. An expression can have several cases, such as
// the two types of an int-or-string, so evaluating it calls a continuation once for each, and joins the formulas.
type continuation func(term) logic.Formula

func isTrue(t term) logic.Formula {
	if t.kind == opaqueTerm {
		return logic.Flag(logic.Hash("is true", t.snippet.id()))
	}
	if t.kind != boolTerm {
		return logic.False
	}
	return t.truth
}

func isFalse(t term) logic.Formula {
	if t.kind != boolTerm && t.kind != opaqueTerm {
		return logic.False
	}
	return logic.Not(isTrue(t))
}

func anyTerm(term) logic.Formula { return logic.True }

func (e *encoder) boolean(f logic.Formula) term {
	t := term{kind: boolTerm, truth: f}
	if f == logic.True || f == logic.False {
		t.snippet.text = strconv.FormatBool(f == logic.True)
		return t
	}
	x := e.world.Var(logic.Hash("truth", f.ID()), logic.Bool)
	t.snippet = operandOf(x.Given(func() logic.Formula { return logic.Iff(x.IsTrue(), f) }), 'b')
	return t
}

func integer(n int64) term {
	return term{kind: numberTerm, number: logic.Num(float64(n)), unit: intType, snippet: snippet{text: "(" + strconv.FormatInt(n, 10) + ")"}}
}

// integerOf returns an int that is not computed by any CEL function.
func (e *encoder) integerOf(n logic.Sum) term {
	if c, ok := n.Constant(); ok {
		return integer(int64(c))
	}
	x := n.Var()
	if x == nil {
		x = e.world.Var(logic.Hash("sum", logic.AtMost(n, logic.Num(0)).ID(), logic.AtMost(n.Plus(1, logic.Num(1)), logic.Num(0)).ID()), logic.Int)
		x.Given(func() logic.Formula { return logic.Equal(x.Sum(), n) })
	}
	return term{kind: numberTerm, number: n, unit: intType, snippet: operandOf(x, 'i')}
}

func constantText(s string) term {
	return term{kind: textTerm, constant: s, snippet: snippet{text: celexpr.String(s).Text}}
}

func unknownText(x *logic.Var) term { return term{kind: textTerm, text: x, snippet: operandOf(x, 's')} }

func (t term) length() logic.Sum {
	if t.text == nil {
		return logic.Num(float64(len([]rune(t.constant))))
	}
	return t.text.Length().Sum()
}

func typeNamed(name string) term {
	return term{kind: typeTerm, constant: name, snippet: snippet{text: name}}
}

var (
	null = term{kind: nullTerm, snippet: snippet{text: "null"}}
	none = term{kind: optionalTerm, snippet: snippet{text: "optional.none()"}}
)

func some(t term) term {
	return term{kind: optionalTerm, inner: &t, snippet: compose("optional.of(%s)", t.snippet)}
}

// read continues with the value at p, in each type that CEL may find there.
func (e *encoder) read(p place, k continuation) logic.Formula {
	var cases []logic.Formula
	when := func(kind logic.Kinds, f func() logic.Formula) {
		if p.sort.Kinds()&kind != 0 && (kindsOf(p.view.Type)&kind != 0 || kind == logic.Null && p.view.Nullable) {
			cases = append(cases, logic.And(p.Is(kind|logic.Absent), f()))
		}
	}
	when(logic.String, func() logic.Formula { return e.readText(p, k) })
	when(logic.Number, func() logic.Formula {
		t := term{kind: numberTerm, number: p.Number().Sum(), unit: intType, snippet: operandOf(p.Number(), 'i')}
		if p.view.Type == "number" || p.view.Type == "" {
			t.unit, t.snippet = doubleType, operandOf(p.Number(), 'd')
		}
		return k(t)
	})
	when(logic.Boolean, func() logic.Formula {
		return k(term{kind: boolTerm, truth: p.Bool().IsTrue(), snippet: operandOf(p.Bool(), 'b')})
	})
	when(logic.Object, func() logic.Formula {
		return k(term{kind: objectTerm, place: p, snippet: opaqueOperand(logic.Hash("object", p.ID(), p.view.Digest))})
	})
	when(logic.List, func() logic.Formula { return k(listOf(e.items(p))) })
	when(logic.Null, func() logic.Formula { return k(null) })
	return logic.Or(cases...)
}

func (e *encoder) readText(p place, k continuation) logic.Formula {
	t := unknownText(p.Text())
	if p.view.Type == canonical.IntOrString {
		return k(t)
	}
	switch p.view.Format {
	case "duration":
		return e.calculate(compose("duration(%s)", t.snippet), true, k)
	case "date-time":
		return e.calculate(compose("timestamp(%s)", t.snippet), true, k)
	case "date":
		return e.calculate(compose("timestamp(%s + 'T00:00:00Z')", t.snippet), true, k)
	case "byte":
		return k(term{snippet: opaqueOperand(logic.Hash("bytes", p.ID()))})
	}
	return k(t)
}

func sortedKeys(object map[string]any) []string { return slices.Sorted(maps.Keys(object)) }
