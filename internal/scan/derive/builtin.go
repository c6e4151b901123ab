package derive

func (m *machine) builtin(name string, args []value) value {
	switch name {
	case "len":
		return m.each(args[0], func(t term) value { return only(m.lengthOf(t)) })
	case "append":
		return m.appendLists(args...)
	case "copy":
		for _, to := range m.listOf(args[0]).items {
			m.write(to.at, m.load(m.itemAt(m.listOf(args[1]), nil)))
		}
	case "delete":
		m.eachMap(args[0], func(t *table) {
			if _, ok := constString(args[1]); ok {
				m.put(t, args[1], only(absent{}))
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
func (m *machine) extreme(name string, args []value) value {
	if len(args) != 2 {
		return nil
	}
	a, b := args[0], args[1]
	if _, ok := sole[number](a); ok {
		a, b = b, a
	}
	limit, ok := sole[number](b)
	n, known := sole[number](a)
	_, isLength := sole[length](a)
	switch {
	case ok && known && name == "min":
		return only(min(n, limit))
	case ok && known:
		return only(max(n, limit))
	case ok && isLength && name == "min":
		return b
	case ok && limit <= 1 && name == "max":
		return a
	}
	return nil
}
