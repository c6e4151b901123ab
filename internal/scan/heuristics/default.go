package heuristics

import (
	"cmp"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/ssa"

	"github.com/namesake/namesake/internal/scan/gotypes"
	"github.com/namesake/namesake/internal/scan/interp"
	"github.com/namesake/namesake/internal/scan/resource"
)

// findDefault recognizes "this field if it is set, else that", however the code spells it, and makes
// one text of the two.
func findDefault(m *interp.Machine, v interp.Value) interp.Value {
	if len(v) < 2 {
		return v
	}
	for i, o := range v {
		field := interp.SoleField(o.Term)
		if field == nil {
			continue
		}
		rest, chosen := slices.Delete(slices.Clone(v), i, i+1), saysSet(m, o.Guard, field)
		if slices.ContainsFunc(rest, func(p interp.Option) bool {
			return !isFallback(p.Term) || isInOtherList(field, interp.SoleField(p.Term)) || !saysUnset(m, p.Guard, field) && (!chosen || p.Guard.Implies(o.Guard))
		}) {
			continue
		}
		rest = findDefault(m, interp.WithoutCommon(rest))
		for j, p := range rest {
			rest[j].Term = orElse(m.AsText(o.Term), m.AsText(p.Term))
		}
		return rest
	}
	return v
}

func isFallback(t interp.Term) bool {
	switch t := t.(type) {
	case *interp.Text:
		return t.FirstLost() == nil
	case *interp.Symbol:
		return !t.IsLost() && gotypes.IsString(t.Typ)
	}
	return false
}

// saysSet reports whether g says that field or its parents are set, and nothing else.
func saysSet(m *interp.Machine, g interp.Guard, field *interp.Symbol) bool {
	return len(g) > 0 && !slices.ContainsFunc(g, func(l interp.Literal) bool {
		f := m.MeaningOf(l).Fact
		return l < 0 || f.Field == nil || f.Test != resource.IsPresent && f.Test != resource.IsNonEmpty || f.Field.Kind != field.Kind ||
			!field.Path.HasPrefix(f.Field.Path)
	})
}

// saysUnset reports whether g says, among other things, that field or one of its parents is not set.
func saysUnset(m *interp.Machine, g interp.Guard, field *interp.Symbol) bool {
	return slices.ContainsFunc(g, func(l interp.Literal) bool { return l < 0 && saysSet(m, m.Assume(nil, -l), field) })
}

// WithoutUnset leaves out the fields that g says are not set. Where one has a fallback, that takes its place.
func WithoutUnset(m *interp.Machine, t *interp.Text, g interp.Guard) *interp.Text {
	var parts []interp.Part
	for _, p := range t.Parts {
		if p.Inner != nil {
			p.Inner = WithoutUnset(m, p.Inner, g)
		}
		isField := p.Kind == interp.OrPart || p.Kind == interp.SymbolPart && p.Symbol.Kind != nil && gotypes.IsString(p.Symbol.Typ)
		if !isField || !saysUnset(m, g, p.Symbol) {
			parts = append(parts, p)
			continue
		}
		fallback := cmp.Or(p.Inner, interp.ConstText(""))
		for _, f := range p.Filters {
			fallback = m.Filtered(fallback, f)
		}
		parts = append(parts, fallback.Parts...)
	}
	return t.WithParts(parts...)
}

// noteDefault is called before a store. It remembers a field of a resource that the code fills in while it is unset.
func noteDefault(m *interp.Machine, p interp.Pointer) {
	named, _ := types.Unalias(p.Object.Typ).(*types.Named)
	if _, inResource := m.Homes[named]; !inResource {
		return
	}
	for _, o := range m.Read(p) {
		if s, ok := o.Term.(*interp.Symbol); ok && s.Kind != nil && saysUnset(m, m.Path, s) && asksOnlyAbout(m, s) {
			m.Defaulted[interp.ResourceField{Kind: s.Kind, Path: s.Path.String()}] = true
		}
	}
}

// savesResource reports whether a block writes one of the project's resources back, other than its status. A controller
// that does so and returns, as it does when it has filled in defaults, is called again and then gets further.
func savesResource(m *interp.Machine, b *ssa.BasicBlock) bool {
	return slices.ContainsFunc(b.Instrs, func(instr ssa.Instruction) bool {
		call, ok := instr.(*ssa.Call)
		if !ok || !call.Call.IsInvoke() || call.Call.Method.Name() != "Update" && call.Call.Method.Name() != "Patch" {
			return false
		}
		if _, client := gotypes.NameOf(call.Call.Value.Type()); strings.Contains(client, "Status") || strings.Contains(client, "SubResource") {
			return false
		}
		return slices.ContainsFunc(call.Call.Args, func(arg ssa.Value) bool {
			if boxed, ok := arg.(*ssa.MakeInterface); ok {
				arg = boxed.X
			}
			named, _ := types.Unalias(gotypes.Pointee(arg.Type())).(*types.Named)
			home := m.Homes[named]
			return home.Kind != nil && len(home.Steps) == 0
		})
	})
}

// asksOnlyAbout reports whether all that the path condition asks of the resource and the settings is about field and its parents.
func asksOnlyAbout(m *interp.Machine, field *interp.Symbol) bool {
	return !slices.ContainsFunc(m.Path, func(l interp.Literal) bool {
		return !m.MeaningOf(l).IsProgressOnly && !saysSet(m, m.Assume(nil, max(l, -l)), field)
	})
}

func orElse(field, fallback *interp.Text) *interp.Text {
	t := *field
	if len(fallback.Parts) > 0 && fallback.Key != field.Key {
		t = *fallback.WithParts(interp.Part{Kind: interp.OrPart, Symbol: field.Parts[0].Symbol, Inner: fallback})
	}
	t.Site = mergeSites(field.Site, fallback.Site)
	return &t
}

func mergeSites(a, b *interp.Site) *interp.Site {
	if a == nil || b == nil {
		return nil
	}
	merged := *b
	merged.Guard = a.Guard.Common(b.Guard)
	return &merged
}

// isInOtherList reports whether both fields are in items, and other's is not field's own or one around it.
// One whole list then stands in for another, which says nothing about one item. other may be nil.
func isInOtherList(field, other *interp.Symbol) bool {
	return other != nil && resource.ItemsOf(field.Path) != nil && !field.Path.HasPrefix(resource.ItemsOf(other.Path))
}
