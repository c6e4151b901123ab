package interp

import (
	"go/types"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/namesake/namesake/internal/scan/flow"
	"github.com/namesake/namesake/internal/scan/gotypes"
)

// effects is what a function, or one that it calls, may do besides return a result.
type effects uint8

const (
	NamesChild effects = 1 << iota
	createsObject
	writesMemory
	callsValue
	usesSentinel
)

func (p *project) effectsOfInstruction(instr ssa.Instruction) effects {
	switch instr := instr.(type) {
	case *ssa.Store:
		if p.roleOf(instr.Addr) != (Role{}) {
			return NamesChild | writesMemory
		}
		if !isLocal(instr.Addr) {
			return writesMemory
		}
	case *ssa.MapUpdate:
		if gotypes.IsStringMap(instr.Map.Type()) {
			return NamesChild | writesMemory
		}
		return writesMemory
	case ssa.CallInstruction:
		return p.effectsOfCall(instr.Common())
	case ssa.Value:
		if p.IsSentinel(instr) {
			return usesSentinel
		}
	}
	return 0
}

var setters = []string{"SetName", "SetGenerateName", "SetLabels", "SetAnnotations", "SetFinalizers", "AddFinalizer", "SetMetaDataLabel", "SetMetaDataAnnotation"}

func (p *project) effectsOfCall(c *ssa.CallCommon) effects {
	var name string
	switch fn := c.StaticCallee(); {
	case c.IsInvoke():
		name = c.Method.Name()
	case fn != nil:
		if fn.Syntax() != nil && !isGeneratedBuilder(fn) {
			return 0
		}
		name = gotypes.Declared(fn).Name()
	default:
		if _, ok := c.Value.(*ssa.Builtin); ok {
			return 0
		}
		return callsValue
	}
	switch {
	case slices.Contains(setters, name), ApplyConfigurationOf(gotypes.ResultType(c.Signature())) != "":
		return NamesChild | writesMemory
	case slices.Contains(writeMethods, name):
		return createsObject | writesMemory
	case slices.ContainsFunc(c.Args, func(arg ssa.Value) bool {
		return !gotypes.IsBasic(arg.Type(), types.IsString|types.IsNumeric|types.IsBoolean)
	}):
		// The call may fill in an object, or call a function that it is given.
		return writesMemory
	}
	return 0
}

func isLocal(address ssa.Value) bool {
	switch a := address.(type) {
	case *ssa.FieldAddr:
		return isLocal(a.X)
	case *ssa.IndexAddr:
		return isLocal(a.X)
	}
	_, ok := address.(*ssa.Alloc)
	return ok
}

func (p *project) effectsOf(fn *ssa.Function) effects {
	if e, ok := p.Effects[gotypes.Declared(fn)]; ok {
		return e
	}
	if !gotypes.IsWrapper(fn) {
		// A closure within an instance of a generic function.
		return NamesChild | writesMemory | callsValue
	}
	var e effects
	for _, b := range fn.Blocks {
		e |= p.effectsOfBlock(b)
	}
	p.Effects[fn] = e
	return e
}

func (p *project) effectsOfBlock(b *ssa.BasicBlock) effects {
	var e effects
	for _, instr := range b.Instrs {
		e |= p.effectsOfInstruction(instr)
		for _, fn := range p.calleesOf(instr) {
			e |= p.Effects[fn]
		}
	}
	return e
}

func (m *Machine) actionsOf(b *ssa.BasicBlock) flow.Actions {
	e := m.effectsOfBlock(b)
	return flow.Actions{NamesChild: e&NamesChild != 0, CreatesChild: e&createsObject != 0, Restarts: m.heuristics.Restarts(m, b), Waits: m.heuristics.Waits(b)}
}
