package models

import (
	"go/types"

	"github.com/namesake/namesake/internal/scan/gotypes"
	"github.com/namesake/namesake/internal/scan/interp"
)

// addSets models the sets of apimachinery, which are maps.
func (models registry) addSets() {
	const sets = "k8s.io/apimachinery/pkg/util/sets."
	models.add(func(m *interp.Machine, in interp.Invocation) interp.Value {
		set := interp.Only(m.NewMap(in.Result))
		insert(m, set, in.Args[0])
		return set
	}, sets+"New", sets+"NewString")
	models.add(func(m *interp.Machine, in interp.Invocation) interp.Value {
		insert(m, in.Args[0], in.Args[1])
		return in.Args[0]
	}, sets+"Set.Insert", sets+"String.Insert")
	models.add(func(m *interp.Machine, in interp.Invocation) interp.Value {
		members := &interp.List{}
		for _, p := range m.Pairs(in.Args[0]) {
			members.Items = append(members.Items, interp.Item{Guard: p.Guard.And(m.Repetition()), At: m.NewCell(gotypes.ElemType(in.Result), p.Key)})
		}
		return interp.Only(members)
	}, sets+"List", sets+"Set.UnsortedList", sets+"String.List", sets+"String.UnsortedList")
}

func insert(m *interp.Machine, set, members interp.Value) {
	m.EachMap(set, func(t *interp.Table) {
		// What the methods that are not modelled add or delete is not known.
		t.Open = true
		for _, i := range m.ListOf(members).Items {
			m.Within(i.Guard, func() { m.Put(t, m.Read(i.At), interp.Only(interp.Zero(types.NewStruct(nil, nil)))) })
		}
	})
}
