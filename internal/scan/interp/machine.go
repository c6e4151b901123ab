package interp

import (
	"fmt"
	"go/types"
	"math"

	"golang.org/x/tools/go/ssa"

	"github.com/namesake/namesake/internal/scan/gotypes"
	"github.com/namesake/namesake/internal/scan/load"
	"github.com/namesake/namesake/internal/scan/resource"
)

// A Machine runs the project's code on resources whose fields are symbols.
type Machine struct {
	*project
	logic
	run

	library    Library
	heuristics Heuristics
	// Visited holds the functions that some run has entered.
	Visited map[*ssa.Function]bool

	globals      map[*ssa.Global]*object
	initialized  map[*ssa.Package]bool
	initializing bool
	// stored is what the runs so far have put into struct fields. Known is what a run may read: nothing in the
	// first round, and all of stored in the second.
	stored, Known fieldContents
	// Defaulted holds the fields that the code fills in while they are unset.
	Defaulted map[ResourceField]bool
	// StatusStores holds what all runs have put into the status.
	StatusStores map[StatusKey][]StatusStore
	tolerances   map[ssa.CallInstruction]Tolerance
}

// A run is the state of the machine from one entry point to its return.
type run struct {
	Frame *frame
	// Path holds on the way to the instruction being run.
	Path Guard
	// steps counts work. Past allowance, helpers are no longer entered.
	steps, allowance, budget int
	calls                    map[repetition][]Guard
	overruns                 map[*ssa.Function]int
	heavy                    map[*ssa.Function]bool
	CutShort                 bool

	// preconditions holds, for each literal without which the code fails, the path conditions on which it does.
	preconditions map[Literal][]Guard

	// Subject is the kind that the run was asked to reconcile, if it has fetched one by a name from outside.
	Subject   *resource.Kind
	resources map[*resource.Kind]*Symbol
	Objects   []*object
	maps      []usedMap
	// mapUses and attachments hold the conditions on which a map, and a part such as a volume, is put into an object.
	mapUses     map[usedMap][]Guard
	attachments map[attachment][]Guard
	lookups     []*Lookup
	Claims      map[*Site]bool
	Uses        []NameUse
	// BuilderNames holds the name that each apply configuration was given.
	BuilderNames map[Term]Value
	// Missed holds the fields that were read before any run had stored to them.
	Missed []*types.Var
}

// NewMachine returns an interpreter for a program.
func NewMachine(program *load.Program, library Library, heuristics Heuristics) *Machine {
	return &Machine{
		project: newProject(program), logic: newLogic(), library: library, heuristics: heuristics,
		Visited: map[*ssa.Function]bool{}, globals: map[*ssa.Global]*object{}, initialized: map[*ssa.Package]bool{}, stored: newFieldContents(),
		Defaulted: map[ResourceField]bool{}, StatusStores: map[StatusKey][]StatusStore{}, tolerances: map[ssa.CallInstruction]Tolerance{},
	}
}

func newRun() run {
	return run{
		allowance: math.MaxInt, budget: minRunSteps, calls: map[repetition][]Guard{}, resources: map[*resource.Kind]*Symbol{},
		preconditions: map[Literal][]Guard{}, heavy: map[*ssa.Function]bool{}, overruns: map[*ssa.Function]int{},
		mapUses: map[usedMap][]Guard{}, attachments: map[attachment][]Guard{}, Claims: map[*Site]bool{}, BuilderNames: map[Term]Value{},
	}
}

// RunFrom runs fn with unknown arguments. It returns the message of a panic, or "".
func (m *Machine) RunFrom(fn *ssa.Function, budget int) (panicked string) {
	m.run, m.work = newRun(), 0
	m.budget = max(minRunSteps, budget)
	defer func() {
		// Go is a large language. A construct that trips the machine costs one entry point, not the scan.
		if r := recover(); r != nil {
			panicked, m.initializing = fmt.Sprint(r), false
		}
	}()
	var args, bindings []Value
	for i, p := range fn.Params {
		args = append(args, Only(m.Outside(p.Type(), p.Name()).DependingOn(m.heuristics.DependenceOfParameter(fn, i))))
	}
	for _, v := range fn.FreeVars {
		bindings = append(bindings, Only(m.Outside(v.Type(), v.Name())))
	}
	m.execute(fn, args, bindings)
	m.collectNames()
	m.tieUsesToAttachments()
	m.tieUsesToObjects()
	m.settleLookups()
	return ""
}

// global returns the address of a package-level variable, after running its package's initializers.
func (m *Machine) global(g *ssa.Global) Pointer {
	if m.Own[g.Pkg.Pkg] != nil && !m.initialized[g.Pkg] {
		m.initialized[g.Pkg] = true
		saved, was := m.run, m.initializing
		m.run, m.initializing = newRun(), true
		m.Write(m.global(g.Pkg.Var("init$guard")), Only(boolean(false)))
		m.execute(g.Pkg.Func("init"), nil, nil)
		for _, member := range g.Pkg.Members {
			// What a variable points to may be filled in later, as settings are.
			if v, ok := member.(*ssa.Global); ok && m.globals[v] != nil {
				if p, ok := Sole[Pointer](m.globals[v].value); ok {
					m.Havoc(p, func(t types.Type) *Symbol { return m.Outside(t, v.Name()).DependingOn(OnSetting) })
				}
			}
		}
		m.run, m.initializing = saved, was
	}
	typ := gotypes.Pointee(g.Type())
	if m.reassigned[g] {
		return m.NewCell(typ, Only(m.Outside(typ, g.Name()).DependingOn(OnSetting)))
	}
	o := m.globals[g]
	if o == nil {
		o = &object{Typ: typ, value: Only(m.Outside(typ, g.Name()).DependingOn(OnSetting)), frozen: true}
		m.globals[g] = o
	}
	return Pointer{Object: o}
}

// A ResourceField is a path in a kind.
type ResourceField struct {
	Kind *resource.Kind
	Path string
}
