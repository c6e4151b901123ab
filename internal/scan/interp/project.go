package interp

import (
	"cmp"
	"go/ast"
	"go/token"
	"go/types"
	"maps"
	"slices"
	"strings"

	"golang.org/x/tools/go/ssa"

	"github.com/namesake/namesake/internal/finding"
	"github.com/namesake/namesake/internal/scan/flow"
	"github.com/namesake/namesake/internal/scan/gotypes"
	"github.com/namesake/namesake/internal/scan/load"
	"github.com/namesake/namesake/internal/scan/resource"
)

// A project is what is known of the program without running it.
type project struct {
	Program *load.Program
	Own     map[*types.Package]*load.Package
	Kinds   []*resource.Kind
	Homes   map[*types.Named]resource.Home
	// Functions are those of the project's source, callers before callees.
	Functions []*ssa.Function
	Callees   map[*ssa.Function][]*ssa.Function
	Effects   map[*ssa.Function]effects
	// methods holds the project's methods by name: the callees that a call through an interface may have.
	methods map[string][]*ssa.Function
	// writers counts the places that store to each field, and reassigned holds the package-level
	// variables that change after they are initialized.
	writers    map[*types.Var]int
	reassigned map[*ssa.Global]bool
	// statusFields holds the fields of the structs that a status is made of.
	statusFields map[*types.Var]bool

	generated    map[*token.File]bool
	starts       map[token.Pos]finding.Position
	flows        map[*ssa.Function]*flow.Graph
	names        map[*ssa.Function]string
	roles        map[*ssa.FieldAddr]Role
	metaHolders  map[*types.Struct]bool
	implementers map[*types.Named][]types.Type
}

func newProject(program *load.Program) *project {
	p := &project{
		Program: program, Own: map[*types.Package]*load.Package{},
		Effects: map[*ssa.Function]effects{}, methods: map[string][]*ssa.Function{},
		writers: map[*types.Var]int{}, reassigned: map[*ssa.Global]bool{},
		starts: map[token.Pos]finding.Position{}, flows: map[*ssa.Function]*flow.Graph{}, names: map[*ssa.Function]string{}, roles: map[*ssa.FieldAddr]Role{},
		generated: map[*token.File]bool{}, metaHolders: map[*types.Struct]bool{}, implementers: map[*types.Named][]types.Type{},
	}
	p.Kinds, p.Homes = resource.FindKinds(program)
	var all []*ssa.Function
	for _, pkg := range program.Packages {
		p.Own[pkg.SSA.Pkg] = pkg
		for _, file := range pkg.Files {
			p.generated[program.SSA.Fset.File(file.FileStart)] = ast.IsGenerated(file)
		}
		all = append(all, p.functionsOf(pkg)...)
	}
	p.statusFields = p.findStatusFields()
	callees := map[*ssa.Function][]*ssa.Function{}
	p.Callees = callees
	for _, fn := range all {
		p.Effects[fn] = 0
		callees[fn] = p.survey(fn)
	}
	seen := map[*ssa.Function]bool{}
	var walk func(fn *ssa.Function)
	walk = func(fn *ssa.Function) {
		if _, own := callees[fn]; own && !seen[fn] {
			seen[fn] = true
			for _, callee := range callees[fn] {
				walk(callee)
			}
			p.Functions = append(p.Functions, fn)
		}
	}
	// A cycle, which calls through interfaces often seem to form, should be entered at its controller.
	for _, fn := range slices.Concat(p.methods["Reconcile"], all) {
		walk(fn)
	}
	for changed := true; changed; {
		changed = false
		for _, fn := range p.Functions {
			before := p.Effects[fn]
			for _, callee := range callees[fn] {
				p.Effects[fn] |= p.Effects[callee]
			}
			changed = changed || p.Effects[fn] != before
		}
	}
	slices.Reverse(p.Functions)
	return p
}

func (p *project) functionsOf(pkg *load.Package) []*ssa.Function {
	var all []*ssa.Function
	var add func(fn *ssa.Function)
	add = func(fn *ssa.Function) {
		if fn != nil && len(fn.Blocks) > 0 {
			all = append(all, fn)
			for _, inner := range fn.AnonFuncs {
				add(inner)
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(pkg.SSA.Members)) {
		switch member := pkg.SSA.Members[name].(type) {
		case *ssa.Function:
			add(member)
		case *ssa.Type:
			named, ok := member.Type().(*types.Named)
			if !ok {
				continue
			}
			for method := range named.Methods() {
				fn := p.Program.SSA.FuncValue(method)
				if fn == nil || strings.HasPrefix(method.Name(), "DeepCopy") || isGeneratedBuilder(fn) {
					continue
				}
				p.methods[method.Name()] = append(p.methods[method.Name()], fn)
				add(fn)
			}
		}
	}
	return all
}

// isGeneratedBuilder tells an apply configuration's own functions from the code that uses them.
func isGeneratedBuilder(fn *ssa.Function) bool {
	pkg, _ := gotypes.NameOf(gotypes.ResultType(fn.Signature))
	return fn.Pkg != nil && fn.Pkg.Pkg.Path() == pkg && ApplyConfigurationOf(gotypes.ResultType(fn.Signature)) != ""
}

// survey notes what fn itself does, and returns the functions that it may call.
func (p *project) survey(fn *ssa.Function) []*ssa.Function {
	var callees []*ssa.Function
	for _, b := range fn.Blocks {
		for _, instr := range b.Instrs {
			p.Effects[fn] |= p.effectsOfInstruction(instr)
			callees = append(callees, p.calleesOf(instr)...)
			if store, ok := instr.(*ssa.Store); ok {
				if field := fieldAt(store.Addr); field != nil {
					p.writers[field]++
				}
			}
			if onlyReads(instr) || gotypes.IsInitializer(fn) && !isCall(instr) {
				continue
			}
			operands := instr.Operands(nil)
			if store, ok := instr.(*ssa.Store); ok {
				// An address that is only kept is a way to point at a constant.
				operands = []*ssa.Value{&store.Addr}
			}
			if update, ok := instr.(*ssa.MapUpdate); ok && gotypes.IsBasic(update.Value.Type(), types.IsBoolean) {
				// A map of switches, such as feature gates, only starts out with the values in its literal.
				if load, ok := update.Map.(*ssa.UnOp); ok {
					operands = load.Operands(nil)
				}
			}
			for _, operand := range operands {
				if g, ok := (*operand).(*ssa.Global); ok {
					p.reassigned[g] = true
				}
			}
		}
	}
	return callees
}

// onlyReads reports whether an instruction that takes an address only loads from it.
func onlyReads(instr ssa.Instruction) bool {
	switch instr.(type) {
	case *ssa.FieldAddr, *ssa.IndexAddr:
		return !slices.ContainsFunc(*instr.(ssa.Value).Referrers(), func(r ssa.Instruction) bool { return !onlyReads(r) })
	case *ssa.UnOp, *ssa.Slice:
		return true
	}
	return false
}

func isCall(instr ssa.Instruction) bool {
	_, ok := instr.(ssa.CallInstruction)
	return ok
}

func fieldAt(address ssa.Value) *types.Var {
	if f, ok := address.(*ssa.FieldAddr); ok && gotypes.Pointee(f.X.Type()) != nil {
		if st, ok := gotypes.Pointee(f.X.Type()).Underlying().(*types.Struct); ok {
			return st.Field(f.Field)
		}
	}
	return nil
}

// calleesOf returns the functions that an instruction calls, or makes a value of.
func (p *project) calleesOf(instr ssa.Instruction) []*ssa.Function {
	var callees []*ssa.Function
	viaInterface := func(method *types.Func) {
		if iface, ok := method.Signature().Recv().Type().Underlying().(*types.Interface); ok {
			for _, fn := range p.methods[method.Name()] {
				if fn.Signature.Params().Len() == method.Signature().Params().Len() && (p.Own[method.Pkg()] != nil || implements(fn, iface)) {
					callees = append(callees, fn)
				}
			}
		}
	}
	if call, ok := instr.(ssa.CallInstruction); ok && call.Common().IsInvoke() {
		viaInterface(call.Common().Method)
	}
	if boxing, ok := instr.(*ssa.MakeInterface); ok {
		if iface, ok := boxing.Type().Underlying().(*types.Interface); ok {
			callees = append(callees, p.methodsFor(boxing.X.Type(), iface)...)
		}
	}
	for _, operand := range instr.Operands(nil) {
		fn, ok := (*operand).(*ssa.Function)
		if !ok || gotypes.IsInitializer(fn) {
			continue
		}
		if method, ok := fn.Object().(*types.Func); ok && fn.Syntax() == nil && method.Signature().Recv() != nil {
			// A method value is a wrapper around the method.
			viaInterface(method)
			fn = cmp.Or(p.Program.SSA.FuncValue(method.Origin()), fn)
		}
		callees = append(callees, gotypes.Declared(fn))
	}
	return callees
}

// methodsFor returns the methods, in the project's source, by which a type implements an interface.
func (p *project) methodsFor(typ types.Type, iface *types.Interface) []*ssa.Function {
	var methods []*ssa.Function
	for want := range iface.Methods() {
		if len(p.methods[want.Name()]) == 0 {
			continue
		}
		found, _, _ := types.LookupFieldOrMethod(typ, true, want.Pkg(), want.Name())
		if method, ok := found.(*types.Func); ok {
			if fn := p.Program.SSA.FuncValue(method.Origin()); slices.Contains(p.methods[want.Name()], fn) {
				methods = append(methods, fn)
			}
		}
	}
	return methods
}

func implements(method *ssa.Function, iface *types.Interface) bool {
	recv := method.Signature.Recv().Type()
	return types.Implements(recv, iface) || gotypes.Pointee(recv) == nil && types.Implements(types.NewPointer(recv), iface)
}

func (p *project) NameOfFunction(fn *ssa.Function) string {
	name, ok := p.names[fn]
	if !ok {
		name = gotypes.FullName(fn)
		p.names[fn] = name
	}
	return name
}

func (m *Machine) flowOf(fn *ssa.Function) *flow.Graph {
	if m.flows[fn] == nil {
		m.flows[fn] = flow.Analyze(fn, m.actionsOf)
	}
	return m.flows[fn]
}
