package logic

import (
	"cmp"
	"math"
	"slices"
)

// Sum is a constant plus multiples of numeric unknowns.
type Sum struct {
	// terms are sorted by their unknown's ID.
	terms    []term
	constant float64
}

type term struct {
	x      *Var
	factor float64
}

// Num returns a constant.
func Num(c float64) Sum { return Sum{constant: c} }

// Sum returns the number x as a sum.
func (x *Var) Sum() Sum { return Sum{terms: []term{{x, 1}}} }

// Constant returns the value of a sum without unknowns.
func (s Sum) Constant() (float64, bool) { return s.constant, len(s.terms) == 0 }

// IsWhole reports whether the constant and all factors are whole numbers, at most limit away from zero.
func (s Sum) IsWhole(limit float64) bool {
	isWhole := func(x float64) bool { return x == math.Trunc(x) && math.Abs(x) <= limit }
	return isWhole(s.constant) && !slices.ContainsFunc(s.terms, func(t term) bool { return !isWhole(t.factor) })
}

// Var returns the unknown that is the whole sum, or nil.
func (s Sum) Var() *Var {
	if len(s.terms) == 1 && s.terms[0].factor == 1 && s.constant == 0 {
		return s.terms[0].x
	}
	return nil
}

// Times multiplies by a constant.
func (s Sum) Times(k float64) Sum { return Sum{}.Plus(k, s) }

// Plus returns s + k*t.
func (s Sum) Plus(k float64, t Sum) Sum {
	terms := slices.Clone(s.terms)
	for _, add := range t.terms {
		i, found := slices.BinarySearchFunc(terms, add.x.id, func(t term, id uint64) int { return cmp.Compare(t.x.id, id) })
		if !found {
			terms = slices.Insert(terms, i, term{x: add.x})
		}
		terms[i].factor += k * add.factor
	}
	return Sum{slices.DeleteFunc(terms, func(t term) bool { return t.factor == 0 }), s.constant + k*t.constant}
}

func (s Sum) factorOf(x *Var) float64 {
	for _, t := range s.terms {
		if t.x == x {
			return t.factor
		}
	}
	return 0
}

func (s Sum) termsID() uint64 {
	var id uint64
	for _, t := range s.terms {
		id = mix(id+t.x.id) + math.Float64bits(t.factor)
	}
	return id
}

// AtMost holds if a <= b.
func AtMost(a, b Sum) Formula { return row{Sum: a.Plus(-1, b)}.formula() }

// Less holds if a < b.
func Less(a, b Sum) Formula { return Not(AtMost(b, a)) }

// Equal holds if a == b.
func Equal(a, b Sum) Formula { return And(AtMost(a, b), AtMost(b, a)) }

// row says that a sum is at most zero or, if strict, below it.
type row struct {
	Sum
	strict bool
}

func (r row) negation() row { return row{r.Times(-1), !r.strict}.tightened() }

// tightened scales a row to its simplest form and, over integers, rounds its bound.
func (r row) tightened() row {
	if len(r.terms) == 0 {
		return r
	}
	scale, whole := math.Abs(r.terms[0].factor), true
	for _, t := range r.terms {
		whole = whole && t.x.typ == Int && t.factor == math.Trunc(t.factor)
		for rest := math.Abs(t.factor); whole && rest != 0; {
			scale, rest = rest, math.Mod(scale, rest)
		}
	}
	if scale != 1 && (whole || len(r.terms) == 1) {
		r.terms = slices.Clone(r.terms)
		for i := range r.terms {
			r.terms[i].factor /= scale
		}
		r.constant /= scale
	}
	// From 2^53 on, a float64 cannot count in ones.
	if whole && math.Abs(r.constant) < 1<<53 {
		if r.strict {
			r.constant, r.strict = math.Floor(r.constant)+1, false
		}
		r.constant = math.Ceil(r.constant)
	}
	if r.constant == 0 {
		r.constant = 0 // Not -0, whose bits differ.
	}
	return r
}

func (r row) formula() Formula {
	r = r.tightened()
	switch {
	case len(r.terms) == 0:
		return Const(r.holds(nil))
	case r.terms[0].factor < 0:
		return Not(r.negation().formula())
	}
	name := "at most"
	if r.strict {
		name = "below"
	}
	return atomic(Hash(name, r.termsID(), math.Float64bits(r.constant)), r)
}

func (r row) vars() []*Var {
	vars := make([]*Var, len(r.terms))
	for i, t := range r.terms {
		vars[i] = t.x
	}
	return vars
}

func (r row) holds(values []any) bool {
	total := 0.0
	for i, t := range r.terms {
		total += t.factor * values[i].(float64)
	}
	return total < -r.constant || total == -r.constant && !r.strict
}

// interval is a range of numbers, whose ends are left out if they are open.
type interval struct {
	lo, hi         float64
	loOpen, hiOpen bool
}

func (x *Var) fullRange() interval {
	switch {
	case x.natural:
		return interval{lo: 0, hi: math.Inf(1)}
	case x.typ == Int:
		return interval{lo: math.MinInt64, hi: math.MaxInt64}
	}
	return interval{lo: math.Inf(-1), hi: math.Inf(1)}
}

func (i interval) empty() bool { return i.lo > i.hi || i.lo == i.hi && (i.loOpen || i.hiOpen) }

func (i interval) contains(x float64) bool {
	return (x > i.lo || x == i.lo && !i.loOpen) && (x < i.hi || x == i.hi && !i.hiOpen)
}

// within narrows the interval by a row about one unknown.
func (i interval) within(r row) interval {
	k := r.terms[0].factor
	bound := -r.constant / k
	if k > 0 && (bound < i.hi || bound == i.hi && r.strict) {
		i.hi, i.hiOpen = bound, r.strict
	}
	if k < 0 && (bound > i.lo || bound == i.lo && r.strict) {
		i.lo, i.loOpen = bound, r.strict
	}
	return i
}

// maxRows bounds elimination, which can square the number of rows at each step.
const maxRows = 400

// project returns a range outside which x satisfies the rows for no value of the other unknowns.
// It eliminates those by Fourier and Motzkin's method, and reports the rows that it made as work.
func project(rows []row, x *Var) (_ interval, work int) {
	var others []*Var
	for _, r := range rows {
		for _, t := range r.terms {
			if t.x != x && !slices.Contains(others, t.x) {
				others = append(others, t.x)
			}
		}
	}
	rows = slices.Clone(rows)
	for _, y := range others {
		if y.natural {
			rows = append(rows, row{Sum: y.Sum().Times(-1)})
		}
	}
	for _, y := range others {
		rows = eliminate(rows, y)
		work += len(rows)
	}
	result := x.fullRange()
	for _, r := range rows {
		if len(r.terms) > 0 {
			result = result.within(r)
		} else if !r.holds(nil) {
			return interval{lo: 1, hi: 0}, work
		}
	}
	return result, work
}

func eliminate(rows []row, y *Var) []row {
	var above, below, kept []row
	position := map[uint64]int{}
	keep := func(r row) {
		i, seen := position[r.termsID()]
		switch {
		case !seen:
			position[r.termsID()] = len(kept)
			kept = append(kept, r)
		case r.constant > kept[i].constant || r.constant == kept[i].constant && r.strict:
			kept[i] = r
		}
	}
	for _, r := range rows {
		switch k := r.factorOf(y); {
		case k > 0:
			above = append(above, r)
		case k < 0:
			below = append(below, r)
		default:
			keep(r)
		}
	}
	for _, a := range above {
		for _, b := range below {
			// Leaving a row out only widens the result.
			if len(kept) < maxRows {
				keep(row{a.Times(-b.factorOf(y)).Plus(a.factorOf(y), b.Sum), a.strict || b.strict}.tightened())
			}
		}
	}
	return kept
}
