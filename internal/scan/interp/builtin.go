package interp

func (m *Machine) Builtin(name string, args []Value) Value {
	switch name {
	case "len":
		return m.Each(args[0], func(t Term) Value { return Only(m.lengthOf(t)) })
	case "append":
		return m.AppendLists(args...)
	case "copy":
		for _, to := range m.ListOf(args[0]).Items {
			m.Write(to.At, m.Load(m.ItemAt(m.ListOf(args[1]), nil)))
		}
	case "delete":
		m.EachMap(args[0], func(t *Table) {
			_, isConstant := ConstString(args[1])
			if isConstant || len(args[1]) == 1 && t.find(m.AsText(args[1][0].Term)) != nil {
				m.Put(t, args[1], Only(Absent{}))
			}
		})
	case "min", "max":
		return m.extreme(name, args)
	case "ssa:wrapnilchk":
		return args[0]
	}
	return nil
}

// extreme serves two idioms: s[:min(len(s), 63)], which is a cut, and max(replicas, 1) as a loop's bound.
func (m *Machine) extreme(name string, args []Value) Value {
	if len(args) != 2 {
		return nil
	}
	a, b := args[0], args[1]
	if _, ok := Sole[Number](a); ok {
		a, b = b, a
	}
	limit, ok := Sole[Number](b)
	n, known := Sole[Number](a)
	_, isLength := Sole[Length](a)
	switch {
	case ok && known && name == "min":
		return Only(min(n, limit))
	case ok && known:
		return Only(max(n, limit))
	case ok && isLength && name == "min":
		return b
	case ok && limit <= 1 && name == "max":
		return a
	}
	return nil
}
