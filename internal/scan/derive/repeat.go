package derive

import (
	"fmt"
	"go/types"
	"maps"
	"slices"
	"strings"

	"golang.org/x/tools/go/ssa"
)

// A large controller reaches the same step, such as "sync the StatefulSet", along hundreds of paths.
// This file spots the calls that would find nothing new.

const (
	// summaryDepth is how far through pointers and fields two calls must agree.
	summaryDepth = 3
)

type repetition struct {
	fn        *ssa.Function
	arguments string
}

// isRedundant reports whether this run has already made the same call, under a path condition that the present one implies.
func (m *machine) isRedundant(fn *ssa.Function, args []value) bool {
	if !m.heavy[fn] || slices.ContainsFunc(slices.Collect(fn.Signature.Results().Variables()), func(v *types.Var) bool {
		_, name := nameOf(v.Type())
		return !isError(v.Type()) && !isBasic(v.Type(), types.IsBoolean|types.IsNumeric) && name != "Result"
	}) {
		return false
	}
	var b strings.Builder
	for _, arg := range args {
		writeSummary(&b, arg, summaryDepth)
	}
	var required guard
	for _, l := range m.path {
		if f, ok := m.facts[l]; ok && f.field.kind != nil {
			required = append(required, l)
		}
	}
	key := repetition{fn, b.String()}
	if before, ok := m.calls[key]; ok {
		if required.implies(before) {
			return true
		}
		required = required.common(before)
	}
	m.calls[key] = required
	return false
}

// writeSummary writes what v could contribute to a name.
func writeSummary(b *strings.Builder, v value, depth int) {
	for _, o := range v {
		switch t := unbox(o.term).(type) {
		case number, boolean, null:
			fmt.Fprint(b, t)
		case *text:
			if derived(only(t)) || isConstant(t) {
				b.WriteString(t.key)
			}
		case *symbol:
			if t.kind != nil {
				b.WriteString(t.kind.Name + t.path.String())
			}
		case *closure:
			fmt.Fprintf(b, "%p", t)
		case pointer:
			if depth > 0 {
				b.WriteString(t.path)
				writeSummary(b, t.object.value, depth-1)
			}
		case *list:
			for _, i := range t.items {
				writeSummary(b, only(i.at), depth)
			}
		case *record:
			if t.base != nil && t.base.kind != nil {
				b.WriteString(t.base.kind.Name + t.base.path.String())
				break
			}
			for _, index := range slices.Sorted(maps.Keys(t.fields)) {
				if depth > 0 {
					writeSummary(b, t.fields[index], depth-1)
				}
			}
		}
		b.WriteByte(0)
	}
}
