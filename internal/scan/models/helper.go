package models

import (
	"fmt"
	"go/types"
	"slices"
	"strings"

	"github.com/namesake/namesake/internal/names/template"
	"github.com/namesake/namesake/internal/scan/gotypes"
	"github.com/namesake/namesake/internal/scan/interp"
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

// CheckHelper returns what is wrong with h, or "". A description that silently matched nothing would leave names unknown for no visible reason.
func CheckHelper(m *interp.Machine, h Helper) string {
	fn := lookupFunction(m, h.Func)
	if fn == nil {
		var names []string
		for _, fn := range m.Functions {
			if fn.Parent() == nil {
				names = append(names, m.NameOfFunction(fn))
			}
		}
		return strings.TrimSpace(fmt.Sprintf("the scanned code has no function %s. %s", h.Func, suggest.Hint(h.Func, names)))
	}
	signature := fn.Signature()
	if !interp.ReturnsString(signature) {
		return h.Func + " does not return a string"
	}
	if h.Sprintf && (!signature.Variadic() || interp.FormatIndex(signature) < 0) {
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

func lookupFunction(m *interp.Machine, name string) *types.Func {
	for _, pkg := range m.Program.SSA.AllPackages() {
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

func callHelper(m *interp.Machine, h *Helper, in interp.Invocation) interp.Value {
	params := in.Signature.Params()
	args := in.Args[len(in.Args)-params.Len():]
	var v interp.Value
	switch {
	case h.Template != nil:
		v = helperCall{m, in.Signature, args}.result(h.Template)
	case h.Sprintf:
		v = sprintf(m, args[interp.FormatIndex(in.Signature)], args[len(args)-1])
	default:
		words := &interp.List{}
		for i, arg := range args {
			if typ := params.At(i).Type(); gotypes.IsString(typ) {
				words.Items = append(words.Items, interp.Item{At: m.NewCell(typ, arg)})
			} else if _, isSlice := typ.Underlying().(*types.Slice); isSlice && gotypes.IsString(gotypes.ElemType(typ)) {
				words.Items = append(words.Items, m.ListOf(arg).Items...)
			}
		}
		v = joinStrings(m, interp.Only(words), interp.Only(interp.ConstText(h.Separator)))
	}
	if h.Shortens {
		v = m.EachText(v, (*interp.Text).AsShortened)
	}
	if results, ok := interp.Sole[*interp.Tuple](m.Nothing(in)); ok {
		results.Values[0] = v
		return interp.Only(results)
	}
	return v
}

// helperCall is the template.Visitor that evaluates a Helper's template for the arguments of one call.
type helperCall struct {
	machine   *interp.Machine
	signature *types.Signature
	args      []interp.Value
}

func (c helperCall) result(t template.Template) interp.Value {
	return c.machine.Concat(template.VisitAll(t, c)...)
}

func (helperCall) Literal(p template.Literal) interp.Value {
	return interp.Only(interp.ConstText(p.Text))
}
func (c helperCall) Param(p template.Param) interp.Value {
	return c.args[paramIndex(c.signature, p.Name)]
}

// checkHelper refuses these four kinds of part.
func (helperCall) Field(template.Field) interp.Value     { return nil }
func (helperCall) Or(template.Or) interp.Value           { return nil }
func (helperCall) Ordinal(template.Ordinal) interp.Value { return nil }
func (helperCall) OneOf(template.OneOf) interp.Value     { return nil }

func (helperCall) Generated(p template.Generated) interp.Value {
	kind := map[template.Source]interp.PartKind{template.Random: interp.RandomPart, template.Hash: interp.HashPart, template.Digits: interp.DigitsPart}[p.Source]
	return interp.Only(interp.NewText(interp.Part{Kind: kind, Size: p.Length}))
}

func (c helperCall) Filtered(p template.Filtered) interp.Value {
	return c.machine.EachText(c.result(p.Inner), func(t *interp.Text) *interp.Text {
		for _, f := range p.Filters {
			t = c.machine.Filtered(t, f)
		}
		return t
	})
}
