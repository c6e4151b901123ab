package derive

import (
	"fmt"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/ssa"

	"github.com/namesake/namesake/internal/names/template"
	"github.com/namesake/namesake/internal/suggest"
)

// Helper describes a function that builds a name in a way that cannot be followed, such as in a loop.
// With neither Template nor Sprintf, it joins its string arguments.
type Helper struct {
	// Func is path.Function or path.Type.Method.
	Func string
	// Template is the result, in which {param NAME} stands for the Go parameter of that name.
	Template template.Template
	// Sprintf says that the first string parameter is a format for the variadic one.
	Sprintf   bool
	Separator string
	// Shortens says that the function cuts down a result that would be too long.
	Shortens bool
}

// libraryHelpers are the naming functions of the frameworks that operators build on.
var libraryHelpers = []Helper{
	{Func: "github.com/rancher/wrangler/pkg/name.SafeConcatName", Separator: "-", Shortens: true},
	{Func: "github.com/rancher/wrangler/v2/pkg/name.SafeConcatName", Separator: "-", Shortens: true},
	{Func: "github.com/rancher/wrangler/v3/pkg/name.SafeConcatName", Separator: "-", Shortens: true},
	{Func: "knative.dev/pkg/kmeta.ChildName", Shortens: true},
}

// HelperError says that a Helper does not fit the code.
type HelperError struct {
	// Index is the helper's place in the list that Find was given.
	Index   int
	Message string
}

func (e *HelperError) Error() string { return e.Message }

// checkHelper returns what is wrong with h, or "". A description that silently matched nothing would leave names unknown for no visible reason.
func (p *project) checkHelper(h Helper) string {
	fn := p.lookupFunction(h.Func)
	if fn == nil {
		var names []string
		for _, fn := range p.functions {
			if fn.Parent() == nil {
				names = append(names, p.nameOfFunction(fn))
			}
		}
		return strings.TrimSpace(fmt.Sprintf("the scanned code has no function %s. %s", h.Func, suggest.Hint(h.Func, names)))
	}
	signature := fn.Signature()
	if !returnsString(signature) {
		return h.Func + " does not return a string"
	}
	if h.Sprintf && (!signature.Variadic() || formatIndex(signature) < 0) {
		return h.Func + " does not take a format and variadic arguments"
	}
	for part := range h.Template.All() {
		switch part := part.(type) {
		case template.Param:
			if paramIndex(signature, part.Name) < 0 {
				return fmt.Sprintf("%s has no parameter %q", h.Func, part.Name)
			}
		case template.Field, template.Ordinal, template.OneOf:
			return fmt.Sprintf("the template of %s may hold only text, parameters, filters, and random, hash or digits parts", h.Func)
		}
	}
	return ""
}

// describable returns the innermost function being run that makes a string of strings, or "".
func (m *machine) describable() string {
	for f := m.frame; f != nil; f = f.caller {
		switch {
		case f.fn.Parent() != nil || f.fn.Syntax() == nil:
		case isDescribable(f.fn.Signature):
			return m.nameOfFunction(f.fn)
		case m.effectsOf(f.fn)&namesChild != 0:
			return ""
		}
	}
	return ""
}

func isDescribable(signature *types.Signature) bool {
	return returnsString(signature) && (formatIndex(signature) >= 0 || signature.Variadic())
}

func returnsString(signature *types.Signature) bool {
	return signature.Results().Len() > 0 && isString(signature.Results().At(0).Type())
}

func (p *project) lookupFunction(name string) *types.Func {
	for _, pkg := range p.program.SSA.AllPackages() {
		rest, ok := strings.CutPrefix(name, pkg.Pkg.Path()+".")
		first, method, isMethod := strings.Cut(rest, ".")
		obj := pkg.Pkg.Scope().Lookup(first)
		if !ok || obj == nil {
			continue
		}
		if isMethod {
			obj, _, _ = types.LookupFieldOrMethod(obj.Type(), true, pkg.Pkg, method)
		}
		if fn, ok := obj.(*types.Func); ok {
			return fn
		}
	}
	return nil
}

func paramIndex(signature *types.Signature, name string) int {
	return slices.IndexFunc(slices.Collect(signature.Params().Variables()), func(v *types.Var) bool { return v.Name() == name })
}

func formatIndex(signature *types.Signature) int {
	return slices.IndexFunc(slices.Collect(signature.Params().Variables()), func(v *types.Var) bool { return isString(v.Type()) })
}

func (m *machine) callHelper(h *Helper, in invocation) value {
	params := in.signature.Params()
	args := in.args[len(in.args)-params.Len():]
	var v value
	switch {
	case h.Template != nil:
		v = helperCall{m, in.signature, args}.result(h.Template)
	case h.Sprintf:
		v = m.sprintf(args[formatIndex(in.signature)], args[len(args)-1])
	default:
		words := &list{}
		for i, arg := range args {
			if typ := params.At(i).Type(); isString(typ) {
				words.items = append(words.items, item{at: m.newCell(typ, arg)})
			} else if _, isSlice := typ.Underlying().(*types.Slice); isSlice && isString(elemType(typ)) {
				words.items = append(words.items, m.listOf(arg).items...)
			}
		}
		v = m.joinStrings(only(words), only(constText(h.Separator)))
	}
	if h.Shortens {
		v = m.eachText(v, (*text).asShortened)
	}
	if results, ok := sole[*tuple](m.nothing(in)); ok {
		results.values[0] = v
		return only(results)
	}
	return v
}

// helperCall is the template.Visitor that evaluates a Helper's template for the arguments of one call.
type helperCall struct {
	machine   *machine
	signature *types.Signature
	args      []value
}

func (c helperCall) result(t template.Template) value {
	return c.machine.concat(template.VisitAll(t, c)...)
}

func (helperCall) Literal(p template.Literal) value { return only(constText(p.Text)) }
func (c helperCall) Param(p template.Param) value   { return c.args[paramIndex(c.signature, p.Name)] }

// checkHelper refuses these four kinds of part.
func (helperCall) Field(template.Field) value     { return nil }
func (helperCall) Or(template.Or) value           { return nil }
func (helperCall) Ordinal(template.Ordinal) value { return nil }
func (helperCall) OneOf(template.OneOf) value     { return nil }

func (helperCall) Generated(p template.Generated) value {
	kind := map[template.Source]partKind{template.Random: randomPart, template.Hash: hashPart, template.Digits: digitsPart}[p.Source]
	return only(newText(part{kind: kind, size: p.Length}))
}

func (c helperCall) Filtered(p template.Filtered) value {
	return c.machine.eachText(c.result(p.Inner), func(t *text) *text {
		for _, f := range p.Filters {
			t = c.machine.filtered(t, f)
		}
		return t
	})
}

func (m *machine) filtered(t *text, f template.Filter) *text {
	switch f.Kind {
	case template.Lower:
		return t.lower()
	case template.Replace:
		return m.replace(t, f.Old, f.New)
	case template.Cut:
		return t.cut(f.Length)
	}
	return m.trim(t, f.Chars, left|right)
}

// noteRepair recognizes a function that returns its argument if that is valid, and otherwise mends it.
// The argument is a true template, but what is invalid as it stands does not break the child.
func (m *machine) noteRepair(fn *ssa.Function, args []value, result value) value {
	name := m.nameOfFunction(fn)
	mended := slices.DeleteFunc(slices.Clone(result), func(o option) bool {
		s := m.asText(o.term).firstLost()
		return s == nil || s.lostIn != name
	})
	if len(mended) == 0 {
		return result
	}
	result = slices.Clone(result)
	for i, o := range result {
		if slices.ContainsFunc(slices.Concat(args...), func(arg option) bool {
			// What became of another option of the argument says nothing about this one.
			return arg.term == o.term && slices.ContainsFunc(mended, func(lost option) bool { return !m.conflict(arg.guard, lost.guard) })
		}) {
			t := *m.asText(o.term)
			t.repairer = name
			result[i].term = &t
		}
	}
	return result
}
