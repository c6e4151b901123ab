package derive

import (
	"go/types"
	"slices"

	"golang.org/x/tools/go/ssa"
)

// A pass is one run of a loop's body. Under a guard that repeats, it stands for any number of runs.
type pass struct {
	guard guard
	// step is the index, or the result of Next.
	step value
}

// maxUnrolled is the longest count that is run number by number. Longer ones become an ordinal.
const maxUnrolled = 4

// runLoop runs a loop once for each item that is known, and once for all those that are not.
func (m *machine) runLoop(l *loop, in edge) {
	f := m.frame
	if f.pinned == nil {
		f.pinned = map[ssa.Value]value{}
	}
	state := in.values
	passes := m.plan(l, in)
	for n, p := range passes {
		m.path = in.guard
		if m.conflict(in.guard, p.guard) {
			continue
		}
		start := edge{in.guard.and(p.guard...), state}
		if p.guard.repeats() {
			state = m.loseAccumulated(l, state)
			start.values = m.widen(l, state)
		}
		if l.cell != nil {
			start.values = slices.Clone(start.values)
			start.values[slices.Index(phisOf(l.header), l.cell)] = only(m.newCell(pointee(l.cell.Type()), p.step))
		}
		if l.test != nil {
			m.pin(l, p.step, only(boolean(true)))
			if l.testsAtEnd() && n == len(passes)-1 {
				f.pinned[l.test.Cond] = only(m.fresh())
			}
		}
		m.runBlock(l.header, start)
		m.runBlocks(l.body)

		back := f.pending[l.header.Index]
		f.pending[l.header.Index] = nil
		m.path = in.guard
		optional := p.guard.minus(in.guard)
		if len(back) == 0 {
			if len(optional) == 0 {
				return
			}
			continue
		}
		next := slices.Clone(m.merge(back).values)
		for i := range next {
			next[i] = m.overlay(state[i], optional, next[i])
		}
		state = next
	}
	if l.testsAtEnd() {
		return
	}
	// The header runs once more, to leave the loop with what the passes made.
	if l.test != nil {
		m.pin(l, nil, only(boolean(false)))
	}
	m.runBody(l.header, edge{in.guard, state})
	if _, branches := terminator(l.header).(*ssa.If); branches {
		for _, next := range l.header.Succs {
			if !slices.Contains(l.body, next) {
				m.follow(l.header, next, in.guard)
			}
		}
	}
	f.pending[l.header.Index] = nil
}

func (m *machine) pin(l *loop, step, more value) {
	f := m.frame
	f.pinned[l.test.Cond] = more
	if l.next != nil {
		f.pinned[l.next] = step
	} else {
		f.pinned[l.index] = step
	}
}

// loseAccumulated gives up on the strings that grow from pass to pass. What they are when the loop does
// not run at all is true, but taken for the name it would mislead.
func (m *machine) loseAccumulated(l *loop, state []value) []value {
	state = slices.Clone(state)
	for i, phi := range phisOf(l.header) {
		if isString(phi.Type()) && feedsItself(phi) {
			state[i] = only(m.lost(phi.Type(), m.inLoop()))
		}
	}
	return state
}

func (m *machine) inLoop() Reason { return BuiltInLoop.About(displayName(m.frame.fn)) }

// widen makes the variables of a loop stand for any pass, and not just the first.
func (m *machine) widen(l *loop, state []value) []value {
	state = slices.Clone(state)
	for i, phi := range phisOf(l.header) {
		typ := phi.Type()
		switch {
		case isInteger(typ):
			state[i] = only(m.counter())
		case isBasic(typ, types.IsBoolean):
			state[i] = only(m.fresh())
		case pointee(typ) != nil && isInteger(pointee(typ)):
			// A counter that a closure captures lives in a variable.
			state[i] = only(m.newCell(pointee(typ), only(m.counter())))
		}
	}
	return state
}

// feedsItself reports whether a pass computes the variable's next value from its last one.
func feedsItself(phi *ssa.Phi) bool {
	seen := map[ssa.Value]bool{}
	var reaches func(v ssa.Value, changed bool) bool
	reaches = func(v ssa.Value, changed bool) bool {
		if v == phi {
			return changed
		}
		instr, ok := v.(ssa.Instruction)
		if !ok || seen[v] || !phi.Block().Dominates(instr.Block()) {
			return false
		}
		seen[v] = true
		if _, isAlloc := v.(*ssa.Alloc); isAlloc {
			// The arguments of a variadic call pass through an array.
			return true
		}
		_, isPhi := v.(*ssa.Phi)
		return slices.ContainsFunc(instr.Operands(nil), func(op *ssa.Value) bool { return *op != nil && reaches(*op, changed || !isPhi) })
	}
	used := slices.ContainsFunc(*phi.Referrers(), func(r ssa.Instruction) bool { _, isPhi := r.(*ssa.Phi); return !isPhi })
	return used && slices.ContainsFunc(phi.Edges, func(e ssa.Value) bool { return reaches(e, false) })
}

func (m *machine) plan(l *loop, in edge) []pass {
	m.path = in.guard
	switch {
	case l.test == nil:
		return []pass{{guard: guard{m.repetition()}}}
	case l.next != nil:
		return m.planRange(l.next)
	}
	if instr, ok := l.bound.(ssa.Instruction); ok && instr.Block() == l.header {
		m.pin(l, only(m.counter()), nil)
		m.runBody(l.header, in)
	}
	bound := m.get(l.bound)
	var lists value
	var field *symbol
	largest, constant := number(0), true
	for _, o := range bound {
		switch t := o.term.(type) {
		case number:
			largest = max(largest, t)
			continue
		case length:
			if _, ok := t.of.(*list); ok && t.offset == 0 {
				lists = append(lists, option{o.guard, t.of})
			}
		case *symbol:
			if t.kind != nil {
				field = t
			}
		}
		constant = false
	}
	var passes []pass
	index := m.counter()
	switch {
	case len(lists) == len(bound) && l.start == 0:
		items := m.listOf(lists)
		for i, item := range items.items {
			step := term(number(i))
			if !items.exact() {
				step = cursor{item.at}
			}
			passes = append(passes, pass{item.guard, only(step)})
		}
		return passes
	case constant && len(bound) == 1 && (int64(largest)-l.start <= maxUnrolled && !printsIndex(l) || largest <= maxItems && indexesOnly(l)):
		for i := l.start; i < int64(largest); i++ {
			passes = append(passes, pass{step: only(number(i))})
		}
		return passes
	case l.start != 0:
	case constant:
		index.printed = &part{kind: ordinalPart, size: int(largest)}
	case field != nil:
		index.printed = &part{kind: ordinalPart, symbol: field}
	}
	return []pass{{guard{m.repetition()}, only(index)}}
}

// indexesOnly reports whether the loop is a range over an array.
func indexesOnly(l *loop) bool { return l.header.Comment == "rangeindex.loop" }

// printsIndex reports whether the loop counts from zero for the sake of the number, as an ordinal does.
func printsIndex(l *loop) bool {
	return l.cell != nil || l.start == 0 && slices.ContainsFunc(*l.index.Referrers(), func(r ssa.Instruction) bool {
		switch r.(type) {
		case *ssa.Call, *ssa.MakeInterface, *ssa.Convert, *ssa.Store:
			return true
		}
		return false
	})
}

func (m *machine) planRange(next *ssa.Next) []pass {
	over := m.get(next.Iter)
	step := func(key, v value) value { return only(&tuple{[]value{only(boolean(true)), key, v}}) }
	if next.IsString {
		char := m.outside(intType, unnamed)
		if derived(over) {
			char = m.lost(intType, m.inLoop())
		}
		return []pass{{guard{m.repetition()}, step(only(m.counter()), only(char))}}
	}
	var passes []pass
	for _, p := range m.pairs(over) {
		passes = append(passes, pass{p.guard, step(p.key, p.value)})
	}
	return passes
}
