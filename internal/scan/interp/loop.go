package interp

import (
	"go/types"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/namesake/namesake/internal/scan/flow"
	"github.com/namesake/namesake/internal/scan/gotypes"
	"github.com/namesake/namesake/internal/scan/loss"
)

// A pass is one run of a loop's body. Under a guard that repeats, it stands for any number of runs.
type pass struct {
	guard Guard
	// step is the index, or the result of Next.
	step Value
}

// maxUnrolled is the longest count that is run number by number. Longer ones become an ordinal.
const maxUnrolled = 4

// runLoop runs a loop's body once for each item that is known, and once for all those that are not.
//
// The loop's own test is not evaluated. Each pass pins its result and the index instead, so that a range over a list
// of two constants and a field runs three times, with the third pass under the literal "this loop runs".
func (m *Machine) runLoop(l *flow.Loop, in edge) {
	if m.Frame.pinned == nil {
		m.Frame.pinned = map[ssa.Value]Value{}
	}
	// state holds the values of the header's phis, which are the variables that the loop changes.
	state := in.values
	passes := m.plan(l, in)
	// unbroken holds while no earlier pass has left the loop.
	unbroken := in.guard
	for n, p := range passes {
		m.Path = unbroken
		if m.Conflict(unbroken, p.guard) {
			continue
		}
		if p.guard.Repeats() {
			state = m.loseAccumulated(l, state)
		}
		next, continues := m.runPass(l, p, state, n == len(passes)-1)
		if continues && l.Next == nil && !p.guard.Repeats() {
			unbroken = m.afterPass(unbroken, p, next.guard)
		}
		m.Path = in.guard
		passGuard := p.guard.Minus(in.guard)
		if !continues && len(passGuard) == 0 {
			// A pass that always happens has left the loop.
			return
		}
		if continues {
			state = m.overlayAll(state, passGuard, next.values)
		}
	}
	if !l.TestsAtEnd() {
		m.leaveLoop(l, edge{in.guard, state})
	}
}

// afterPass returns what holds at the start of the next pass, if p began under before and got to its end under end.
// In a list of steps, one that stops the work is a condition for those after it.
func (m *Machine) afterPass(before Guard, p pass, end Guard) Guard {
	goesOn := slices.DeleteFunc(m.WithoutPreconditions(end).Minus(before.And(p.guard...)), func(l Literal) bool { return m.MeaningOf(l).IsProgressOnly })
	happens := p.guard.Minus(before)
	if len(goesOn) == 0 || len(happens) == 0 {
		return before.And(goesOn...)
	}
	return m.Assume(before, m.not(m.Assume(happens, m.not(goesOn))))
}

// runPass runs the loop's body once. It returns the edge to the next pass, if any path gets there.
func (m *Machine) runPass(l *flow.Loop, p pass, state []Value, isLast bool) (next edge, continues bool) {
	f := m.Frame
	start := edge{m.Path.And(p.guard...), slices.Clone(state)}
	if p.guard.Repeats() {
		start.values = m.widen(l, state, m.dependenceOfGuard(p.guard))
	}
	if l.Cell != nil {
		start.values[slices.Index(flow.PhisOf(l.Header), l.Cell)] = Only(m.NewCell(gotypes.Pointee(l.Cell.Type()), p.step))
	}
	switch {
	case l.Test == nil:
	case l.TestsAtEnd() && isLast:
		// Such a loop is left through its test, so both sides must be run.
		m.pin(l, p.step, Only(m.opaqueCondition(OnProgress)))
	default:
		m.pin(l, p.step, Only(boolean(true)))
	}
	m.runBlock(l.Header, start)
	m.runBlocks(l.Body)
	back := f.pending[l.Header.Index]
	f.pending[l.Header.Index] = nil
	m.Path = start.guard
	return m.merge(back), len(back) > 0
}

func (m *Machine) overlayAll(old []Value, g Guard, values []Value) []Value {
	all := make([]Value, len(values))
	for i := range values {
		all[i] = m.Overlay(old[i], g, values[i])
	}
	return all
}

// leaveLoop runs the header once more, with its test false, to leave the loop with what the passes made.
func (m *Machine) leaveLoop(l *flow.Loop, last edge) {
	if l.Test != nil {
		m.pin(l, nil, Only(boolean(false)))
	}
	m.runBody(l.Header, last)
	if _, branches := flow.Terminator(l.Header).(*ssa.If); branches {
		for _, next := range l.Header.Succs {
			if !slices.Contains(l.Body, next) {
				m.follow(l.Header, next, last.guard)
			}
		}
	}
	m.Frame.pending[l.Header.Index] = nil
}

func (m *Machine) pin(l *flow.Loop, step, more Value) {
	f := m.Frame
	f.pinned[l.Test.Cond] = more
	if l.Next != nil {
		f.pinned[l.Next] = step
	} else {
		f.pinned[l.Index] = step
	}
}

// loseAccumulated gives up on the strings that grow from pass to pass. What they are when the loop does
// not run at all is true, but taken for the name it would mislead.
func (m *Machine) loseAccumulated(l *flow.Loop, state []Value) []Value {
	state = slices.Clone(state)
	for i, phi := range flow.PhisOf(l.Header) {
		if gotypes.IsString(phi.Type()) && flow.FeedsItself(phi) {
			state[i] = Only(m.lost(phi.Type(), m.InLoop()))
		}
	}
	return state
}

func (m *Machine) InLoop() loss.Reason {
	return loss.BuiltInLoop.About(gotypes.DisplayName(m.Frame.Fn))
}

// widen makes the variables of a loop stand for any pass, and not just the first. What the passes before have made of a
// flag or a count has the dependence of what the loop goes through.
func (m *Machine) widen(l *flow.Loop, state []Value, d Dependence) []Value {
	state = slices.Clone(state)
	for i, phi := range flow.PhisOf(l.Header) {
		typ := phi.Type()
		switch {
		case gotypes.IsInteger(typ) && flow.CountsDown(phi):
			state[i] = Only(m.indexBelow(m.Each(state[i], func(start Term) Value { return Only(m.add(start, 1)) })))
		case gotypes.IsInteger(typ):
			state[i] = Only(m.Counter().DependingOn(d))
		case gotypes.IsBasic(typ, types.IsBoolean):
			state[i] = Only(m.opaqueCondition(d))
		case gotypes.Pointee(typ) != nil && gotypes.IsInteger(gotypes.Pointee(typ)):
			// A counter that a closure captures lives in a variable.
			state[i] = Only(m.NewCell(gotypes.Pointee(typ), Only(m.Counter())))
		}
	}
	return state
}

func (m *Machine) plan(l *flow.Loop, in edge) []pass {
	m.Path = in.guard
	switch {
	case l.Test == nil:
		return []pass{{guard: Guard{m.Repetition()}}}
	case l.Next != nil:
		return m.planRange(l.Next)
	}
	if instr, ok := l.Bound.(ssa.Instruction); ok && instr.Block() == l.Header {
		m.pin(l, Only(m.Counter()), nil)
		m.runBody(l.Header, in)
	}
	bound := m.get(l.Bound)
	if l.Inclusive {
		bound = m.Each(bound, func(t Term) Value { return Only(m.add(t, 1)) })
	}
	if lists, ok := listsMeasuredBy(bound); ok && l.Start == 0 {
		return planItems(m.ListOf(lists))
	}
	if end, ok := Sole[Number](bound); ok && (int64(end)-l.Start <= maxUnrolled && !flow.PrintsIndex(l) || end <= MaxItems && flow.IndexesOnly(l)) {
		var passes []pass
		for i := l.Start; i < int64(end); i++ {
			passes = append(passes, pass{step: Only(Number(i))})
		}
		return passes
	}
	if _, isOneField := soleOffsetField(bound); !isOneField && len(bound) <= maxUnrolled && !slices.ContainsFunc(bound, isNoField) {
		// One field overrides another, and each has its own ordinal.
		var passes []pass
		for _, o := range bound {
			p := m.planCount(l.Start, Only(o.Term))
			passes = append(passes, pass{p.guard.And(o.Guard...), p.step})
		}
		return passes
	}
	return []pass{m.planCount(l.Start, bound)}
}

func isNoField(o Option) bool {
	_, ok := asOffsetField(o.Term)
	return !ok
}

// listsMeasuredBy returns the lists, if each option of a bound is the length of one.
func listsMeasuredBy(bound Value) (lists Value, ok bool) {
	for _, o := range bound {
		size, _ := o.Term.(Length)
		if _, isList := size.Of.(*List); !isList || size.offset != 0 {
			return nil, false
		}
		lists = append(lists, Option{o.Guard, size.Of})
	}
	return lists, true
}

func planItems(items *List) []pass {
	var passes []pass
	for i, item := range items.Items {
		step := Term(Number(i))
		if !items.exact() {
			step = cursor{item.At}
		}
		passes = append(passes, pass{item.Guard, Only(step)})
	}
	return passes
}

// planCount returns the one pass that stands for a count from start to below bound.
func (m *Machine) planCount(start int64, bound Value) pass {
	index := m.Counter()
	largest, isConstant := Number(0), true
	for _, o := range bound {
		n, ok := o.Term.(Number)
		largest, isConstant = max(largest, n), isConstant && ok
	}
	if end, ok := soleOffsetField(bound); ok {
		index = m.ordinal(start, end)
	} else if isConstant {
		index = m.ordinal(start, offsetField{offset: int64(largest)})
	}
	if size, ok := Sole[Length](bound); ok && m.DependenceOfTerm(0, size) == OnResource {
		// A test of the index picks among the items that the user wrote.
		index.dependence = OnResource
	}
	return pass{Guard{m.repetitionBelow(start, bound)}, Only(index)}
}

// repetitionBelow returns the literal "this loop runs" for a count from start to below bound.
func (m *Machine) repetitionBelow(start int64, bound Value) Literal {
	if len(bound) == 1 {
		if l, ok := m.less(nil, Number(start), bound[0].Term, false).(Literal); ok {
			return m.Repetition(l)
		}
		return m.Repetition()
	}
	var ways []Guard
	for _, o := range bound {
		if n, isConstant := o.Term.(Number); !isConstant || int64(n) > start {
			ways = append(ways, o.Guard)
		}
	}
	if len(ways) == 0 || len(ways) == len(bound) {
		return m.Repetition()
	}
	return m.Repetition(m.anyOf(ways)...)
}

func (m *Machine) planRange(next *ssa.Next) []pass {
	over := m.get(next.Iter)
	step := func(key, v Value) Value { return Only(&Tuple{[]Value{Only(boolean(true)), key, v}}) }
	if next.IsString {
		char := m.Outside(gotypes.IntType, Unnamed)
		if Derived(over) {
			char = m.lost(gotypes.IntType, m.InLoop())
		}
		return []pass{{Guard{m.Repetition()}, step(Only(m.Counter()), Only(char))}}
	}
	var passes []pass
	for _, p := range m.Pairs(over) {
		passes = append(passes, pass{p.Guard, step(p.Key, p.Value)})
	}
	return passes
}
