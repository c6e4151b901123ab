package interp

import (
	"go/types"

	"golang.org/x/tools/go/ssa"

	"github.com/namesake/namesake/internal/schema"
)

// Library stands in for the functions whose bodies are not run. Each of its functions returns nil to decline.
type Library struct {
	// Replace is asked before every call, even of a function whose body is loaded.
	Replace func(m *Machine, in Invocation) Value
	// Call is asked about a function of another module.
	Call func(m *Machine, in Invocation) Value
}

// A Request is a client's method, and the condition under which a library function calls it.
type Request struct {
	Guard  Guard
	Method string
}

// Heuristics are the decisions that do not follow from the meaning of Go, but from how people write operators.
type Heuristics struct {
	// JoinDefault may make one text of the options "this field if it is set, else that".
	JoinDefault func(m *Machine, options Value) Value
	// BeforeStore is told of each place that is about to be written to.
	BeforeStore func(m *Machine, p Pointer)
	// IsTooLong may decide a test of whether a string is longer than limit. limitKnown is unset if the limit is no
	// constant, and longIfTrue says which outcome of op means "too long".
	IsTooLong func(m *Machine, op *ssa.BinOp, l Length, limit int64, limitKnown, longIfTrue bool) (long, decided bool)
	// MarkRepaired may mark the options of a function's result that it leaves alone while it repairs others.
	MarkRepaired func(m *Machine, fn *ssa.Function, args []Value, result Value) Value
	// Restarts reports whether a block has the controller called again for the same resource.
	Restarts func(m *Machine, b *ssa.BasicBlock) bool
	// Waits reports whether a block asks for the work to be tried again later.
	Waits func(b *ssa.BasicBlock) bool
	// ToleranceOf returns which errors of a call its function carries on after.
	ToleranceOf func(m *Machine, call *ssa.Call) Tolerance
	// IsByproduct reports whether the cluster itself makes the objects of a type, as it does Pods.
	IsByproduct func(typ types.Type) bool
	// SwitchOf reports whether a builder's boolean method says if its object is made, and if so, with which result it is.
	SwitchOf func(method string) (on, isSwitch bool)
	// IsTestDouble reports whether a type is no real implementation of an interface.
	IsTestDouble func(typeName string) bool
	// RequestsOf returns the client methods, such as "Create", that a library function amounts to for the object that it is
	// given. There are none if it only reads or edits the object in memory.
	RequestsOf func(in Invocation) []Request
	// IsConverter reports whether a function fills in one of its arguments from another.
	IsConverter func(function string) bool

	// The rest say what decides the values that the code does not fix.
	DependenceOfField     func(path schema.Path) Dependence
	DependenceOfMember    func(owner *Symbol, field string) (d Dependence, differsFromOwner bool)
	DependenceOfCall      func(m *Machine, in Invocation) Dependence
	DependenceOfParameter func(fn *ssa.Function, index int) Dependence
	DependenceOfEntry     func(m *Machine, t *Table, key *Text) Dependence
	DependenceOfType      func(m *Machine, s *Symbol, implementations []types.Type) Dependence
}
