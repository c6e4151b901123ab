package encode

import (
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/namesake/namesake/internal/kube"
	"github.com/namesake/namesake/internal/prove/logic"
)

// source is CEL text with a gap for each operand.
type source struct {
	text     string
	operands []operand
}

// gap cannot occur in the text otherwise, because strings are quoted.
const gap = "\x00"

// operand is an unknown that a calculation reads. With no Input it is something that a search cannot supply.
type operand struct {
	logic.Input
	id uint64
	// prefix is that of its name in a kube.Calculation.
	prefix byte
}

func operandOf(x *logic.Var, prefix byte) source {
	return source{gap, []operand{{Input: logic.Input{Var: x}, id: x.ID(), prefix: prefix}}}
}

func unknowable(id uint64) source { return source{gap, []operand{{id: id, prefix: 'x'}}} }

// fragment is a piece of CEL: a string, a term or a source.
type fragment interface{}

func compose(fragments ...fragment) source {
	var out source
	for _, f := range fragments {
		if t, ok := f.(term); ok {
			f = t.source
		}
		switch f := f.(type) {
		case string:
			out.text += f
		case source:
			out.text += f.text
			out.operands = append(out.operands, f.operands...)
		}
	}
	return out
}

func (s source) id() uint64 {
	id := logic.Hash(s.text)
	for _, o := range s.operands {
		id = logic.Hash("", id, o.id, uint64(o.prefix))
	}
	return id
}

// spelled returns the text with a name in each gap, and the operand of each name.
func (s source) spelled() (text string, operands []operand) {
	pieces := strings.Split(s.text, gap)
	var b strings.Builder
	for i, o := range s.operands {
		n := slices.Index(operands, o)
		if n < 0 {
			n, operands = len(operands), append(operands, o)
		}
		b.WriteString(pieces[i] + string(o.prefix) + strconv.Itoa(n))
	}
	return b.String() + pieces[len(pieces)-1], operands
}

var calculations sync.Map

// compileCalculation returns nil for a text that does not compile.
func compileCalculation(text string) *kube.Calculation {
	compile, _ := calculations.LoadOrStore(text, sync.OnceValue(func() *kube.Calculation {
		if c, err := kube.NewCalculation(text); err == nil {
			return c
		}
		return nil
	}))
	return compile.(func() *kube.Calculation)()
}

// calculate continues with the result of an expression that logic has no meaning for.
// Unless the expression is total, it may fail.
func (e *encoder) calculate(s source, total bool, k then) logic.Formula {
	id := s.id()
	text, operands := s.spelled()
	var c *kube.Calculation
	if !e.spend(len(text)/8) && len(operands) <= kube.MaxOperands {
		c = compileCalculation(text)
	}
	if c == nil {
		return logic.And(logic.Flag(logic.Hash("succeeds", id)), k(term{source: unknowable(id)}))
	}
	if len(operands) == 0 {
		result, err := c.Run(nil)
		if err != nil {
			return logic.Flag(logic.Hash("succeeds", id))
		}
		return k(e.constant(result, c.Type, s))
	}
	variable := func(name string, typ logic.Type, result func(any, error) any) *logic.Var {
		x := e.world.Var(logic.Hash(name, id), typ)
		if f := function(c, text, operands, result); f != nil {
			f.Spell = spellerOf(c.Type, typ, text)
			x.Computed(f)
		}
		return x
	}
	value := func(typ logic.Type) *logic.Var {
		return variable("result", typ, func(result any, _ error) any { return result })
	}
	succeeds := logic.True
	if !total {
		succeeds = variable("succeeds", logic.Bool, func(_ any, err error) any { return err == nil }).IsTrue()
	}
	t := term{source: s}
	switch c.Type {
	case "bool":
		t.kind, t.truth = boolTerm, value(logic.Bool).IsTrue()
	case "string":
		t.kind, t.text = textTerm, value(logic.Text)
	case intType, "uint":
		t.kind, t.unit, t.number = numberTerm, c.Type, value(logic.Int).Sum()
	case doubleType, durationType, timestampType, quantityType:
		t.kind, t.unit, t.number = numberTerm, c.Type, value(logic.Real).Sum()
	}
	return logic.And(succeeds, k(t))
}

func (e *encoder) constant(value any, celType string, s source) term {
	switch v := value.(type) {
	case bool:
		return e.boolean(logic.Const(v))
	case string:
		return constantText(v)
	case float64:
		if !math.IsInf(v, 0) && !math.IsNaN(v) {
			return term{kind: numberTerm, number: logic.Num(v), unit: celType, source: s}
		}
	}
	return term{source: s}
}

var quoted = regexp.MustCompile(`"(?:[^"\\]|\\.)*"`)

// function returns nil if a search cannot supply the operands.
func function(c *kube.Calculation, text string, operands []operand, result func(any, error) any) *logic.Function {
	f := &logic.Function{Eval: func(inputs []any) any {
		named := make(map[string]any, len(inputs))
		for i, o := range operands {
			named[string(o.prefix)+strconv.Itoa(i)] = o.typed(inputs[i])
		}
		return result(c.Run(named))
	}}
	for _, o := range operands {
		if o.Input == (logic.Input{}) {
			return nil
		}
		f.Inputs = append(f.Inputs, o.Input)
	}
	for _, s := range literalsIn(text) {
		f.Hints = append(f.Hints, s, "a"+s+"a", strings.Repeat("a"+s, 3)+"a")
	}
	for name, samples := range functionSamples {
		if strings.Contains(text, name) {
			f.Hints = append(f.Hints, samples...)
		}
	}
	slices.Sort(f.Hints)
	return f
}

// functionSamples holds inputs for the functions whose name, or part of it, is the key.
var functionSamples = map[string][]string{
	"url(": formats["uri"].samples, "isURL(": formats["uri"].samples,
	"ip(":   {"192.0.2.1", "2001:db8::1", "2001:DB8::1", "127.0.0.1", "0.0.0.0"},
	"cidr(": formats["cidr"].samples, "isCIDR(": formats["cidr"].samples,
	"emver(": {"1.0.0", "0.0.1", "100.0.0", "1.0.0-a"},
}

func (o operand) typed(value any) any {
	switch v := value.(type) {
	case float64:
		if o.prefix == 'i' || o.prefix == listPrefix('i') {
			return int64(v)
		}
	case []any:
		items := make([]any, len(v))
		for i := range v {
			items[i] = o.typed(v[i])
		}
		return items
	}
	return value
}

// spellerOf returns the inverse of the usual ways from a string to this type: converting, measuring and splitting.
func spellerOf(celType string, typ logic.Type, text string) func(float64) []string {
	if typ != logic.Int && typ != logic.Real {
		return nil
	}
	return func(x float64) []string {
		decimal := strconv.FormatFloat(x, 'f', -1, 64)
		switch {
		case celType == durationType:
			return []string{decimal + "s"}
		case celType == timestampType:
			return []string{time.Unix(int64(x), 0).UTC().Format(time.RFC3339)}
		case typ == logic.Real || x < 1 || x > 1<<13:
			return []string{decimal}
		}
		texts := []string{decimal, strings.Repeat("a", int(x)), decimal + "%"}
		for _, literal := range literalsIn(text) {
			texts = append(texts, strings.Repeat("a"+literal, int(x)-1)+"a", strings.Repeat("a", int(x))+literal+"a")
		}
		return texts
	}
}

func literalsIn(text string) []string {
	var literals []string
	for _, literal := range quoted.FindAllString(text, 8) {
		if s, err := strconv.Unquote(literal); err == nil {
			literals = append(literals, s)
		}
	}
	return literals
}
