package encode

import (
	"maps"
	"slices"
	"strconv"
	"strings"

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

// term is the value of a CEL expression.
type term struct {
	kind termKind
	// source computes the value from the unknowns.
	source source

	truth logic.Formula

	number logic.Sum
	// unit is a number's type.
	unit string
	// counts is the list whose size a number is.
	counts *list
	// remainder is set for a number that is dividend % divisor.
	remainder *remainder

	// text is nil for a constant. constant is also the name of a type.
	text     *logic.Var
	constant string
	// lowerOf is the text of which this one is lowerAscii().
	lowerOf *logic.Var
	// suffixOf is the text of which this one is all but the first skipped runes.
	suffixOf *logic.Var
	skipped  int
	// splitOf is the text that an opaque list holds the pieces of. constant is then the separator.
	splitOf *logic.Var
	// entry is the value of which a text is the key, in the map that place then holds.
	entry *place

	list  *list
	place place
	// inner is nil for an optional without a value.
	inner *term
}

type remainder struct {
	dividend *logic.Var
	divisor  float64
}

// then says what must hold of an expression's value.
type then func(term) logic.Formula

func isTrue(t term) logic.Formula {
	if t.kind == opaqueTerm {
		return logic.Flag(logic.Hash("is true", t.source.id()))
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
		t.source.text = strconv.FormatBool(f == logic.True)
		return t
	}
	x := e.world.Var(logic.Hash("truth", f.ID()), logic.Bool)
	t.source = operandOf(x.Given(func() logic.Formula { return logic.Iff(x.IsTrue(), f) }), 'b')
	return t
}

func integer(n int64) term {
	return term{kind: numberTerm, number: logic.Num(float64(n)), unit: intType, source: source{text: "(" + strconv.FormatInt(n, 10) + ")"}}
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
	return term{kind: numberTerm, number: n, unit: intType, source: operandOf(x, 'i')}
}

func constantText(s string) term {
	return term{kind: textTerm, constant: s, source: source{text: strconv.Quote(s)}}
}

func unknownText(x *logic.Var) term { return term{kind: textTerm, text: x, source: operandOf(x, 's')} }

func (t term) length() logic.Sum {
	if t.text == nil {
		return logic.Num(float64(len([]rune(t.constant))))
	}
	return t.text.Length().Sum()
}

func typeNamed(name string) term {
	return term{kind: typeTerm, constant: name, source: source{text: name}}
}

var (
	null = term{kind: nullTerm, source: source{text: "null"}}
	none = term{kind: optionalTerm, source: source{text: "optional.none()"}}
)

func some(t term) term {
	return term{kind: optionalTerm, inner: &t, source: compose("optional.of(", t, ")")}
}

// read continues with the value at p, in each type that CEL may find there.
func (e *encoder) read(p place, k then) logic.Formula {
	var cases []logic.Formula
	when := func(kind logic.Kinds, f func() logic.Formula) {
		if p.sort.Kinds()&kind != 0 && (kindsOf(p.view.Type)&kind != 0 || kind == logic.Null && p.view.Nullable) {
			cases = append(cases, logic.And(p.Is(kind|logic.Absent), f()))
		}
	}
	when(logic.String, func() logic.Formula { return e.readText(p, k) })
	when(logic.Number, func() logic.Formula {
		t := term{kind: numberTerm, number: p.Number().Sum(), unit: intType, source: operandOf(p.Number(), 'i')}
		if p.view.Type == "number" || p.view.Type == "" {
			t.unit, t.source = doubleType, operandOf(p.Number(), 'd')
		}
		return k(t)
	})
	when(logic.Boolean, func() logic.Formula {
		return k(term{kind: boolTerm, truth: p.Bool().IsTrue(), source: operandOf(p.Bool(), 'b')})
	})
	when(logic.Object, func() logic.Formula {
		return k(term{kind: objectTerm, place: p, source: unknowable(logic.Hash("object", p.ID(), p.view.Digest))})
	})
	when(logic.List, func() logic.Formula { return k(listOf(e.items(p))) })
	when(logic.Null, func() logic.Formula { return k(null) })
	return logic.Or(cases...)
}

func (e *encoder) readText(p place, k then) logic.Formula {
	t := unknownText(p.Text())
	if p.view.Type == canonical.IntOrString {
		return k(t)
	}
	switch p.view.Format {
	case "duration":
		return e.calculate(compose("duration(", t, ")"), true, k)
	case "date-time":
		return e.calculate(compose("timestamp(", t, ")"), true, k)
	case "date":
		return e.calculate(compose("timestamp(", t, ` + "T00:00:00Z")`), true, k)
	case "byte":
		return k(term{source: unknowable(logic.Hash("bytes", p.ID()))})
	}
	return k(t)
}

func sortedKeys(object map[string]any) []string { return slices.Sorted(maps.Keys(object)) }

func doubleText(x float64) string {
	text := strconv.FormatFloat(x, 'f', -1, 64)
	if !strings.Contains(text, ".") {
		text += ".0"
	}
	return "(" + text + ")"
}
