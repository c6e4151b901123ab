package models

import (
	"go/types"
	"slices"
	"strings"

	"github.com/namesake/namesake/internal/scan/gotypes"
	"github.com/namesake/namesake/internal/scan/interp"
)

var pointerPackages = []string{"k8s.io/utils/ptr.", "k8s.io/utils/pointer.", "knative.dev/pkg/ptr.", "github.com/samber/lo.ToPtr", "github.com/samber/lo.FromPtr", "github.com/aws/aws-sdk-go"}

// byShape models the families of small helpers whose signature says what they do.
func byShape(m *interp.Machine, in interp.Invocation) interp.Value {
	params := in.Signature.Params()
	if in.Receiver != nil || params.Len() == 0 {
		return nil
	}
	first := params.At(0).Type()
	if slices.ContainsFunc(pointerPackages, func(prefix string) bool { return strings.HasPrefix(in.Name, prefix) }) {
		switch elem := gotypes.Pointee(first); {
		case params.Len() == 1 && gotypes.Pointee(in.Result) != nil && types.Identical(gotypes.Pointee(in.Result), first):
			return interp.Only(m.NewCell(first, in.Args[0]))
		case elem != nil && types.Identical(elem, in.Result):
			fallback := interp.Only(interp.Zero(elem))
			if params.Len() == 2 {
				fallback = in.Args[1]
			}
			return deref(m, in.Args[0], fallback)
		}
	}
	if gotypes.IsStringMap(in.Result) && (gotypes.IsStringMap(first) || in.Signature.Variadic() && gotypes.IsStringMap(gotypes.ElemType(first))) {
		// Every library has its own function to merge labels.
		merged := m.NewMap(in.Result)
		merged.Open = true
		for i, arg := range in.Args {
			if gotypes.IsStringMap(params.At(i).Type()) {
				m.CopyMap(merged, arg)
			} else if gotypes.IsStringMap(gotypes.ElemType(params.At(i).Type())) {
				for _, item := range m.ListOf(arg).Items {
					m.CopyMap(merged, m.Read(item.At))
				}
			}
		}
		return interp.Only(merged)
	}
	return nil
}

func deref(m *interp.Machine, address, fallback interp.Value) interp.Value {
	return m.Each(address, func(t interp.Term) interp.Value {
		v := m.Load(interp.Only(t))
		if r, ok := interp.Sole[*interp.Record](fallback); ok && interp.IsConstant(r) && v != nil {
			// The fields of an empty struct are as unset as those of an absent one.
			return v
		}
		return choose(m, m.Negate(m.Equal(t, interp.Null{})), v, fallback)
	})
}

func deepCopy(m *interp.Machine, in interp.Invocation) interp.Value {
	if in.Receiver == nil || !strings.HasPrefix(in.Method, "DeepCopy") {
		return nil
	}
	if in.Method == "DeepCopyInto" && len(in.Args) == 2 {
		m.Visit(in.Args[1], func(t interp.Term) {
			if p, ok := m.AsPointer(t); ok && gotypes.Pointee(in.Receiver) != nil {
				m.Write(p, m.Load(in.Args[0]))
			}
		})
		return m.Nothing(in)
	}
	elem := gotypes.Pointee(in.Receiver)
	if elem == nil {
		return in.Args[0]
	}
	v := m.Each(in.Args[0], func(t interp.Term) interp.Value {
		if p, ok := m.AsPointer(t); ok {
			clone := m.NewCell(elem, m.Read(p))
			clone.Object.LookedUpOn = slices.Clone(p.Object.LookedUpOn)
			return interp.Only(clone)
		}
		return interp.Only(t)
	})
	if types.IsInterface(in.Result) {
		return interp.Box(v, in.Receiver)
	}
	return v
}
