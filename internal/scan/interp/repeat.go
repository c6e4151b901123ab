package interp

import (
	"fmt"
	"go/types"
	"maps"
	"slices"
	"strings"

	"golang.org/x/tools/go/ssa"

	"github.com/namesake/namesake/internal/scan/gotypes"
)

// A large controller reaches the same step, such as "sync the StatefulSet", along hundreds of paths.
// This file spots the calls that would find nothing new.

const (
	// summaryDepth is how far through pointers and fields two calls must agree.
	summaryDepth = 3
	// maxRepeats is how often one call is run under different conditions. A later one that is left out can only make
	// the condition of a name too narrow.
	maxRepeats = 8
)

type repetition struct {
	fn        *ssa.Function
	arguments string
}

// isRedundant reports whether this run has already made the same call, under a path condition that the present one implies.
func (m *Machine) isRedundant(fn *ssa.Function, args []Value) bool {
	if !m.heavy[fn] || slices.ContainsFunc(slices.Collect(fn.Signature.Results().Variables()), func(v *types.Var) bool {
		return !gotypes.IsError(v.Type()) && !gotypes.IsBasic(v.Type(), types.IsBoolean|types.IsNumeric) && !gotypes.IsReconcileResult(v.Type())
	}) {
		return false
	}
	var b strings.Builder
	for _, arg := range args {
		writeSummary(&b, arg, summaryDepth)
	}
	var required Guard
	for _, l := range m.Path {
		if !m.MeaningOf(l).IsProgressOnly {
			required = append(required, l)
		}
	}
	key := repetition{fn, b.String()}
	before := m.calls[key]
	if slices.ContainsFunc(before, required.Implies) || len(before) >= maxRepeats && required.Implies(commonTo(before)) {
		return true
	}
	m.calls[key] = append(before, required)
	return false
}

// writeSummary writes what v could contribute to a name.
func writeSummary(b *strings.Builder, v Value, depth int) {
	for _, o := range v {
		switch t := Unbox(o.Term).(type) {
		case Number, boolean, Null:
			fmt.Fprint(b, t)
		case *Text:
			if Derived(Only(t)) || IsConstant(t) {
				b.WriteString(t.Key)
			}
		case *Symbol:
			if t.Kind != nil {
				b.WriteString(t.Kind.Name + t.Path.String())
			}
		case *closure:
			fmt.Fprintf(b, "%p", t)
		case Pointer:
			if depth > 0 {
				b.WriteString(t.path)
				writeSummary(b, t.Object.value, depth-1)
			}
		case *List:
			for _, i := range t.Items {
				writeSummary(b, Only(i.At), depth)
			}
		case *Record:
			if t.Base != nil && t.Base.Kind != nil {
				b.WriteString(t.Base.Kind.Name + t.Base.Path.String())
				break
			}
			for _, index := range slices.Sorted(maps.Keys(t.Fields)) {
				if depth > 0 {
					writeSummary(b, t.Fields[index], depth-1)
				}
			}
		}
		b.WriteByte(0)
	}
}
