package logic

import (
	"math"
	"slices"
)

// linked returns the unknowns that literals of one kind tie to x, x first, with all the literals on them.
func (s *state) linked(x *Var, ties func(fact) bool) (vars []*Var, literals []fact, why reasons) {
	vars = []*Var{x}
	seen := map[uint64]bool{}
	for i := 0; i < len(vars); i++ {
		for _, l := range s.literalsOn(vars[i]) {
			if seen[l.ID()] {
				continue
			}
			seen[l.ID()] = true
			literals, why = append(literals, l), why.plus(l.why)
			if !ties(l) {
				continue
			}
			for _, y := range l.node.atom.vars() {
				if !slices.Contains(vars, y) {
					vars = append(vars, y)
				}
			}
		}
	}
	return vars, literals, why
}

// rangeOf returns the values left to the number x, given those that other unknowns have in known.
func (s *state) rangeOf(x *Var, known func(*Var) any) (interval, reasons) {
	_, literals, why := s.linked(x, func(fact) bool { return true })
	var rows []row
	for _, l := range literals {
		r, ok := l.node.atom.(row)
		if !ok {
			continue
		}
		if l.negated {
			r = r.negation()
		}
		if known != nil {
			for _, t := range r.terms {
				if value, ok := known(t.x).(float64); ok && t.x != x {
					r.Sum = r.Plus(t.factor, Num(value).Plus(-1, t.x.Sum()))
				}
			}
		}
		rows = append(rows, r.tightened())
	}
	result, work := project(rows, x)
	s.steps -= work / 4
	return result, why
}

// checkNumber reports whether the literals leave a value to the number x.
func (s *state) checkNumber(x *Var) bool {
	values, why := s.rangeOf(x, nil)
	if values.empty() {
		return s.fail(why)
	}
	step := s.stepOf(x)
	for _, l := range s.literalsOn(x) {
		if a, ok := l.node.atom.(multipleAtom); ok && l.negated && step != 0 && divides(a.factor, step) {
			return s.fail(why)
		}
	}
	return true
}

// stepOf returns a number that x is a multiple of, or 0.
func (s *state) stepOf(x *Var) float64 {
	step := 0.0
	if x.typ == Int {
		step = 1
	}
	for _, l := range s.literalsOn(x) {
		a, ok := l.node.atom.(multipleAtom)
		if !ok || l.negated {
			continue
		}
		if step == 0 {
			step = a.factor
		}
		for k := 1.0; k <= 1000; k++ {
			if common := tidy(k * a.factor); divides(step, common) {
				step = common
				break
			}
		}
	}
	return step
}

// numberCandidates returns about n values in the range, the plainest first, and whether there are no others.
func (s *state) numberCandidates(x *Var, within interval, n int) (candidates []any, complete bool) {
	if within.empty() {
		return nil, true
	}
	// An int64 has no room for 2^63, which is what the largest one rounds to.
	offer := func(v float64) {
		if within.contains(v) && !math.IsInf(v, 0) && (x.typ != Int || v < 1<<63) {
			candidates = append(candidates, tidy(v))
		}
	}
	step, start := s.stepOf(x), 1.0
	if x.natural {
		start = 0
	}
	start = min(max(start, within.lo), within.hi)
	unit := step
	if step == 0 {
		unit = 1
	}
	// Far from zero, neighbouring float64 values are more than one apart.
	stride := unit * max(1, math.Ceil(math.Abs(start)/(1<<51)))
	base := math.Ceil(start/unit) * unit
	for i := range n {
		offer(base + float64(i)*stride)
		offer(base - float64(i+1)*stride)
	}
	if step != 0 && stride == step && base+float64(n)*step > within.hi && base-float64(n+1)*step < within.lo {
		return candidates, true
	}
	if step == 0 {
		for _, v := range []float64{start, start + 0.5, start - 0.5, (within.lo + within.hi) / 2, start + 0.001, start - 0.001} {
			offer(v)
		}
	}
	if !x.natural {
		for _, v := range []float64{100, -100, 1000, 1e5, 1e7, 1e10, within.lo, within.hi} {
			offer(math.Floor(v/unit) * unit)
		}
	}
	return candidates, within.lo == within.hi
}
