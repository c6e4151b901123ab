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
	// heavySteps is the cost from which a call is worth comparing with those before it.
	heavySteps = 10_000
	// fingerprintDepth is how far through pointers and fields two calls must agree.
	fingerprintDepth = 3
)

type repetition struct {
	fn        *ssa.Function
	arguments string
}

// repeats reports whether this run has already made the same call, for no fewer resources.
func (m *machine) repeats(fn *ssa.Function, args []value) bool {
	if !m.heavy[fn] || slices.ContainsFunc(slices.Collect(fn.Signature.Results().Variables()), func(v *types.Var) bool {
		_, name := nameOf(v.Type())
		return !isError(v.Type()) && !isBasic(v.Type(), types.IsBoolean|types.IsNumeric) && name != "Result"
	}) {
		return false
	}
	var b strings.Builder
	for _, arg := range args {
		fingerprint(&b, arg, fingerprintDepth)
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

// fingerprint writes what v could contribute to a name.
func fingerprint(b *strings.Builder, v value, depth int) {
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
				b.WriteString(t.kind.Name + t.path)
			}
		case *closure:
			fmt.Fprintf(b, "%p", t)
		case pointer:
			if depth > 0 {
				b.WriteString(t.path)
				fingerprint(b, t.object.value, depth-1)
			}
		case *list:
			for _, i := range t.items {
				fingerprint(b, only(i.at), depth)
			}
		case *record:
			if t.base != nil && t.base.kind != nil {
				b.WriteString(t.base.kind.Name + t.base.path)
				break
			}
			for _, index := range slices.Sorted(maps.Keys(t.fields)) {
				if depth > 0 {
					fingerprint(b, t.fields[index], depth-1)
				}
			}
		}
		b.WriteByte(0)
	}
}
