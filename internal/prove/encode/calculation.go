package encode

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/namesake/namesake/internal/celexpr"
	"github.com/namesake/namesake/internal/kube"
	"github.com/namesake/namesake/internal/prove/logic"
)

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
func (e *encoder) calculate(s snippet, total bool, k continuation) logic.Formula {
	id := s.id()
	text, operands := s.withOperandNames()
	var c *kube.Calculation
	if !e.spend(len(text)/8) && len(operands) <= kube.MaxOperands {
		c = compileCalculation(text)
	}
	if c == nil {
		return logic.And(logic.Flag(logic.Hash("succeeds", id)), k(term{snippet: opaqueOperand(id)}))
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
			f.Spell = inverseOf(c.Type, typ, text)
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
	t := term{snippet: s}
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

func (e *encoder) constant(value any, celType string, s snippet) term {
	switch v := value.(type) {
	case bool:
		return e.boolean(logic.Const(v))
	case string:
		return constantText(v)
	case float64:
		if !math.IsInf(v, 0) && !math.IsNaN(v) {
			return term{kind: numberTerm, number: e.computedConstant(v, celType, s), unit: celType, snippet: s}
		}
	}
	return term{snippet: s}
}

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

// inverseOf returns the inverse of the usual ways from a string to this type: converting, measuring and splitting.
func inverseOf(celType string, typ logic.Type, text string) func(float64) []string {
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

var quoted = regexp.MustCompile(`'(?:[^'\\]|\\.)*'`)

// literalsIn returns the first few strings in the text of a calculation.
func literalsIn(text string) []string {
	var literals []string
	for _, literal := range quoted.FindAllString(text, 8) {
		if parsed, err := celexpr.Parse(literal); err == nil {
			literals = append(literals, fmt.Sprint(parsed.AST.Expr().AsLiteral().Value()))
		}
	}
	return literals
}
