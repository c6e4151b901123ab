package derive

import (
	"fmt"
	"go/types"
	"math"

	"golang.org/x/tools/go/ssa"
)

// A machine runs the project's code on resources whose fields are symbols.
type machine struct {
	*project
	logic
	run

	helpers map[string]*Helper
	// visited holds the functions that some run has entered.
	visited  map[*ssa.Function]bool
	overruns map[*ssa.Function]int
	heavy    map[*ssa.Function]bool
	// total is the work of the runs so far.
	total int

	globals      map[*ssa.Global]*object
	initialized  map[*ssa.Package]bool
	initializing bool
	// carried holds what was stored in fields that only one place stores to.
	carried map[*types.Var]value
	// writtenFromResource holds the other fields to which some place has stored a part of a resource.
	writtenFromResource map[*types.Var]bool
	// defaulted holds the fields that the code fills in while they are unset.
	defaulted map[resourceField]bool
}

// A run is the state of the machine from one entry point to its return.
type run struct {
	frame *frame
	// path holds on the way to the instruction being run.
	path guard
	// steps counts work. Past allowance, helpers are no longer entered.
	steps, allowance, budget int
	calls                    map[repetition]guard
	cutShort                 bool

	resources map[*Kind]*symbol
	objects   []*object
	maps      []usedMap
	mapSeen   map[usedMap]bool
	claims    map[*site]bool
	uses      []nameUse
	// builderNames holds the name that each apply configuration was given.
	builderNames map[term]value
	// missed holds the fields that were read before any run had stored to them.
	missed []*types.Var
}

func newMachine(p *project) *machine {
	return &machine{
		project: p, logic: newLogic(), helpers: map[string]*Helper{},
		visited: map[*ssa.Function]bool{}, heavy: map[*ssa.Function]bool{}, overruns: map[*ssa.Function]int{},
		globals: map[*ssa.Global]*object{}, initialized: map[*ssa.Package]bool{}, carried: map[*types.Var]value{},
		writtenFromResource: map[*types.Var]bool{}, defaulted: map[resourceField]bool{},
	}
}

func newRun() run {
	return run{
		allowance: math.MaxInt, budget: minRunSteps, calls: map[repetition]guard{}, resources: map[*Kind]*symbol{},
		mapSeen: map[usedMap]bool{}, claims: map[*site]bool{}, builderNames: map[term]value{},
	}
}

// runFrom runs fn with unknown arguments. It returns the message of a panic, or "".
func (m *machine) runFrom(fn *ssa.Function) (panicked string) {
	m.total += m.spent()
	m.run, m.work = newRun(), 0
	m.budget = max(minRunSteps, (maxSteps-m.total)/2)
	defer func() {
		// Go is a large language. A construct that trips the machine costs one entry point, not the scan.
		if r := recover(); r != nil {
			panicked, m.initializing = fmt.Sprint(r), false
		}
	}()
	var args, bindings []value
	for _, p := range fn.Params {
		args = append(args, only(m.outside(p.Type(), p.Name())))
	}
	for _, v := range fn.FreeVars {
		bindings = append(bindings, only(m.outside(v.Type(), v.Name())))
	}
	m.execute(fn, args, bindings)
	m.collectNames()
	return ""
}

// global returns the address of a package-level variable, after running its package's initializers.
func (m *machine) global(g *ssa.Global) pointer {
	if m.own[g.Pkg.Pkg] != nil && !m.initialized[g.Pkg] {
		m.initialized[g.Pkg] = true
		saved, was := m.run, m.initializing
		m.run, m.initializing = newRun(), true
		m.write(m.global(g.Pkg.Var("init$guard")), only(boolean(false)))
		m.execute(g.Pkg.Func("init"), nil, nil)
		for _, member := range g.Pkg.Members {
			// What a variable points to may be filled in later, as settings are.
			if v, ok := member.(*ssa.Global); ok && m.globals[v] != nil {
				if p, ok := sole[pointer](m.globals[v].value); ok {
					m.havoc(p, func(t types.Type) *symbol { return m.outside(t, v.Name()) })
				}
			}
		}
		m.run, m.initializing = saved, was
	}
	typ := pointee(g.Type())
	if m.reassigned[g] {
		return m.newCell(typ, only(m.outside(typ, g.Name())))
	}
	o := m.globals[g]
	if o == nil {
		o = &object{typ: typ, value: only(m.outside(typ, g.Name())), frozen: true}
		m.globals[g] = o
	}
	return pointer{object: o}
}
