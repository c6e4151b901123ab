package derive

import "go/types"

// The sets of apimachinery are maps, and are held as such.
func init() {
	const sets = "k8s.io/apimachinery/pkg/util/sets."
	register(func(m *machine, in invocation) value {
		set := only(m.newMap(in.result))
		m.insert(set, in.args[0])
		return set
	}, sets+"New", sets+"NewString")
	register(func(m *machine, in invocation) value {
		m.insert(in.args[0], in.args[1])
		return in.args[0]
	}, sets+"Set.Insert", sets+"String.Insert")
	register(func(m *machine, in invocation) value {
		members := &list{}
		for _, p := range m.pairs(in.args[0]) {
			members.items = append(members.items, item{p.guard.and(m.repetition()), m.newCell(elemType(in.result), p.key)})
		}
		return only(members)
	}, sets+"List", sets+"Set.UnsortedList", sets+"String.List", sets+"String.UnsortedList")
}

func (m *machine) insert(set, members value) {
	m.eachMap(set, func(t *table) {
		// What the methods that are not modelled add or delete is not known.
		t.open = true
		for _, i := range m.listOf(members).items {
			m.within(i.guard, func() { m.put(t, m.read(i.at), only(zero(types.NewStruct(nil, nil)))) })
		}
	})
}
