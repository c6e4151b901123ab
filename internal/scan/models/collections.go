package models

import (
	"go/types"
	"slices"

	"github.com/namesake/namesake/internal/scan/gotypes"
	"github.com/namesake/namesake/internal/scan/interp"
)

func firstArgument(_ *interp.Machine, in interp.Invocation) interp.Value { return in.Args[0] }

func (models registry) addCollections() {
	models.add(firstArgument,
		"strings.Clone", "strings.TrimSpace", "slices.Clone", "slices.Clip", "slices.Grow", "slices.Compact", "slices.CompactFunc",
		"slices.Values", "slices.Collect", "slices.Sorted", "slices.SortedFunc", "github.com/samber/lo.Uniq")
	models.add((*interp.Machine).Nothing,
		"sort.Slice", "sort.SliceStable", "sort.Strings", "slices.Sort", "slices.SortFunc", "slices.SortStableFunc",
		"slices.ContainsFunc", "slices.IndexFunc", "reflect.DeepEqual")
	models.add(func(m *interp.Machine, in interp.Invocation) interp.Value {
		if lists, ok := m.Arguments(in.Args[0]); ok {
			return m.AppendLists(lists...)
		}
		return nil
	}, "slices.Concat")
	for name, keeps := range map[string]bool{"slices.DeleteFunc": false, "github.com/samber/lo.Reject": false, "github.com/samber/lo.Filter": true} {
		models.add(func(m *interp.Machine, in interp.Invocation) interp.Value {
			return m.Filter(in.Args[0], in.Args[1], keeps)
		}, name)
	}
	models.add(firstArgument, "reflect.ValueOf")
	models.add(func(m *interp.Machine, in interp.Invocation) interp.Value {
		return m.Each(in.Args[0], func(t interp.Term) interp.Value {
			if b, ok := t.(interp.Boxed); ok {
				return interp.Only(m.Equal(b.Inner, interp.Zero(b.Typ)))
			}
			return interp.Only(m.OpaqueTest(t))
		})
	}, "reflect.Value.IsZero")
	models.add(func(m *interp.Machine, in interp.Invocation) interp.Value {
		return m.AppendLists(in.Args[0], in.Args[2])
	}, "slices.Insert")
	models.add(func(m *interp.Machine, in interp.Invocation) interp.Value {
		m.EachMap(in.Args[0], func(t *interp.Table) { m.CopyMap(t, in.Args[1]) })
		return m.Nothing(in)
	}, "maps.Copy", "golang.org/x/exp/maps.Copy")
	models.add(func(m *interp.Machine, in interp.Invocation) interp.Value {
		t := m.NewMap(in.Result)
		m.CopyMap(t, in.Args[0])
		return interp.Only(t)
	}, "maps.Clone", "golang.org/x/exp/maps.Clone")
	models.add(mapItems, "maps.Keys", "maps.Values", "golang.org/x/exp/maps.Keys", "golang.org/x/exp/maps.Values",
		"github.com/samber/lo.Keys", "github.com/samber/lo.Values")
	models.add(func(m *interp.Machine, in interp.Invocation) interp.Value {
		m.Visit(in.Args[0], func(dst interp.Term) {
			if p, ok := m.AsPointer(dst); ok && gotypes.IsStringMap(p.ElemType()) {
				t := m.NewMap(p.ElemType())
				m.CopyMap(t, m.Read(p))
				m.CopyMap(t, in.Args[1])
				m.EachMap(m.Read(p), func(old *interp.Table) { m.UseMap(interp.Only(t), old.Use) })
				m.Write(p, interp.Only(t))
			}
		})
		return nil
	}, "dario.cat/mergo.Merge", "github.com/imdario/mergo.Merge")
	models.add(func(m *interp.Machine, in interp.Invocation) interp.Value {
		values, ok := m.Arguments(in.Args[0])
		if !ok || len(values) == 0 || !gotypes.IsString(in.Result) {
			return nil
		}
		result := values[len(values)-1]
		for _, v := range slices.Backward(values[:len(values)-1]) {
			fallback := result
			result = m.Each(v, func(t interp.Term) interp.Value { return choose(m, m.NonEmpty(t), interp.Only(t), fallback) })
		}
		return result
	}, "cmp.Or", "github.com/samber/lo.CoalesceOrEmpty")
	models.add(func(m *interp.Machine, in interp.Invocation) interp.Value {
		return m.Each(in.Args[0], func(t interp.Term) interp.Value { return choose(m, t, in.Args[1], in.Args[2]) })
	}, "github.com/samber/lo.Ternary")
}

// choose returns yes while the condition holds, and no otherwise.
func choose(m *interp.Machine, condition interp.Term, yes, no interp.Value) interp.Value {
	l, holds := m.Truth(condition)
	switch {
	case l == 0 && holds, m.Path.Has(l):
		return yes
	case l == 0, m.Path.Has(-l):
		return no
	}
	return m.Join(slices.Concat(yes.Under(m.Assume(nil, l)), no.Under(m.Assume(nil, -l))))
}

func mapItems(m *interp.Machine, in interp.Invocation) interp.Value {
	container := in.Signature.Params().At(0).Type()
	if _, variadic := container.Underlying().(*types.Slice); variadic {
		in.Args[0], container = m.Load(m.ItemAt(m.ListOf(in.Args[0]), nil)), gotypes.ElemType(container)
	}
	mapType, ok := container.Underlying().(*types.Map)
	if !ok {
		return nil
	}
	l := &interp.List{}
	for _, p := range m.Pairs(in.Args[0]) {
		// The order of a map is not known, so no position in the list is.
		cell := m.NewCell(mapType.Key(), p.Key)
		if in.Method == "Values" {
			cell = m.NewCell(mapType.Elem(), p.Value)
		}
		l.Items = append(l.Items, interp.Item{Guard: p.Guard.And(m.Repetition()), At: cell})
	}
	return interp.Only(l)
}
