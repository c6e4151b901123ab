package logic

import (
	"cmp"
	"math/rand/v2"
	"slices"
)

// Outcome is the answer of a search.
type Outcome int

// The outcomes.
const (
	// Unknown means that the search ran into one of its bounds.
	Unknown Outcome = iota
	// Impossible means that no value satisfies the formula.
	Impossible
	// Possible comes with a model.
	Possible
)

const (
	// maxSteps bounds one search to some tens of milliseconds.
	maxSteps = 150_000
	// maxElements bounds the elements of one list that a search tells apart.
	maxElements = 6
	// patternElements is how many elements of a long list are searched for. The rest vary the last of those.
	patternElements = 2
	// lookAhead is how deep a formula is read to see whether the branch already decides it.
	lookAhead = 4
)

// Solve looks for values that satisfy goal. Attempt 0 aims at the smallest model. Later attempts vary
// their choices, for callers that found an earlier model wanting.
func Solve(goal Formula, attempt int) (Outcome, *Model) {
	s := &search{state: state{
		facts: map[uint64]reasons{}, values: map[*Value]*valueState{}, vars: map[*Var]*varState{},
		steps: maxSteps, charged: map[*language]bool{},
	}}
	if attempt > 0 {
		s.random = rand.New(rand.NewPCG(uint64(attempt), 0))
	}
	switch {
	case s.assume(goal, reasons{}) && s.run(1):
		return Possible, s.model
	case s.steps < 0 || s.clash.has(gaveUp):
		return Unknown, nil
	}
	return Impossible, nil
}

type search struct {
	state
	// random is nil on the first attempt.
	random *rand.Rand
	model  *Model
}

// option is one way to settle a choice.
type option struct {
	// formula is assumed. If it is unset, take is called instead.
	formula Formula
	take    func(why reasons) bool
	why     reasons
}

// run extends the branch to a model.
func (s *search) run(depth int) bool {
	for {
		c, options, why := s.nextChoice()
		if c != nil {
			set(&s.state, &c.settled, true)
		} else if options = s.nextLength(); options == nil {
			return s.findScalars()
		}
		if len(options) != 1 {
			return s.branch(depth, options, why)
		}
		if !s.take(options[0], why) {
			return false
		}
	}
}

func (s *search) take(o option, why reasons) bool {
	if o.take != nil {
		return o.take(why.plus(o.why))
	}
	return s.assume(o.formula, why.plus(o.why))
}

// branch tries each option. A dead end that owes nothing to this decision ends the others too.
func (s *search) branch(depth int, options []option, why reasons) bool {
	if depth > maxDepth {
		return s.fail(gaveUp)
	}
	this, all := decision(depth), why
	for _, o := range options {
		mark := len(s.trail)
		if s.take(o, why.plus(this)) && s.run(depth+1) {
			return true
		}
		s.undoTo(mark)
		if !s.clash.has(this) {
			return false
		}
		rest := s.clash.minus(this)
		all = all.plus(rest)
		if o.take == nil && o.formula.node.atom != nil && !rest.has(gaveUp) && !s.assume(Not(o.formula), rest) {
			return false
		}
	}
	return s.fail(all)
}

// nextChoice returns the open choice with the fewest options, and the reasons why it has no others.
func (s *search) nextChoice() (best *choice, options []option, why reasons) {
	for _, c := range s.choices {
		if c.settled {
			continue
		}
		s.steps--
		live, excluded, satisfied := s.optionsOf(c)
		if satisfied {
			set(&s.state, &c.settled, true)
			continue
		}
		if best == nil || len(live) < len(options) && (c.node.body == nil || len(live) == 0) {
			best, options, why = c, live, c.why.plus(excluded)
		}
		if len(options) == 0 || len(options) == 1 && best.node.body == nil {
			break
		}
	}
	if best != nil && len(options) > 1 {
		s.rank(options, best.node.body != nil)
	}
	return best, options, why
}

func (s *search) optionsOf(c *choice) (live []option, excluded reasons, satisfied bool) {
	consider := func(f Formula, exists reasons) {
		switch truth, why := s.peek(f, lookAhead); truth {
		case yes:
			satisfied = true
		case no:
			excluded = excluded.plus(why).plus(exists)
		default:
			live = append(live, option{formula: f, why: exists})
		}
	}
	n := c.node
	for _, part := range n.parts {
		consider(Not(part), reasons{})
	}
	if n.body == nil {
		return live, excluded, satisfied
	}
	elements := s.value(n.list).elements
	for i, exists := range elements {
		consider(Not(n.instance(n.list.element(i))), exists)
	}
	return append(live, option{take: func(why reasons) bool {
		if len(elements) >= maxElements {
			for _, exists := range elements {
				why = why.plus(exists)
			}
			return s.fail(why.plus(gaveUp))
		}
		element, ok := s.grow(n.list, why)
		return ok && s.assume(Not(n.instance(element)), why)
	}}), excluded, satisfied
}

// nextLength returns the options for a list that may have more elements than the branch has given it.
func (s *search) nextLength() []option {
	for _, x := range s.active {
		list := x.owner
		if list == nil || !x.natural || x != list.Count() || !s.value(list).present || s.value(list).kinds&(List|Object) == 0 {
			continue
		}
		elements := s.value(list).elements
		full := AtMost(x.Sum(), Num(float64(len(elements))))
		if _, known := s.facts[full.ID()]; known || len(elements) >= patternElements {
			continue
		}
		return []option{{formula: full}, {take: func(why reasons) bool {
			_, ok := s.grow(list, why)
			return ok
		}}}
	}
	return nil
}

type truth int8

const (
	no truth = iota - 1
	maybe
	yes
)

// peek reports whether the branch decides f already.
func (s *state) peek(f Formula, depth int) (truth, reasons) {
	if f.negated {
		t, why := s.peek(Not(f), depth)
		return -t, why
	}
	if why, known := s.facts[f.ID()]; known {
		return yes, why
	}
	if why, known := s.facts[^f.ID()]; known {
		return no, why
	}
	if a, ok := f.node.atom.(kindAtom); ok {
		switch vs := s.value(a.value); vs.kinds & a.kinds {
		case 0:
			return no, vs.why
		case vs.kinds:
			return yes, vs.why
		}
	}
	if !f.node.isConjunction() || depth == 0 {
		return maybe, reasons{}
	}
	result, all := yes, reasons{}
	for _, part := range f.node.parts {
		t, why := s.peek(part, depth-1)
		if t == no {
			return no, why
		}
		result, all = min(result, t), all.plus(why)
	}
	return result, all
}

// rank puts first the options that add least to the document. A new element stays last.
func (s *search) rank(options []option, existential bool) {
	if existential {
		options = options[:len(options)-1]
	}
	costs := make(map[Formula]int, len(options))
	for _, o := range options {
		costs[o.formula] = s.cost(o.formula, lookAhead)
		if s.random != nil && costs[o.formula] > 0 {
			costs[o.formula] += s.random.IntN(6)
		}
	}
	slices.SortStableFunc(options, func(a, b option) int { return cmp.Compare(costs[a.formula], costs[b.formula]) })
}

func (s *search) cost(f Formula, depth int) int {
	n := f.node
	if a, ok := n.atom.(kindAtom); ok {
		vs, kinds := s.value(a.value), a.kinds
		if f.negated {
			kinds = ^kinds
		}
		switch kinds &= vs.kinds; {
		case kinds == 0:
			return 100
		case kinds == Null:
			return 8
		case kinds&Absent != 0 || vs.present:
			return 0
		}
		return 3
	}
	switch {
	case n.atom == unevaluated{}:
		// No model can make a flag come true.
		return 20
	case n.body != nil && f.negated:
		return 4
	case !n.isConjunction() || depth == 0:
		return 1
	}
	sum, least := 0, 1<<20
	for _, part := range n.parts {
		c := s.cost(Formula{part.node, part.negated != f.negated}, depth-1)
		sum, least = sum+c, min(least, c)
	}
	if f.negated {
		return least
	}
	return sum
}
