package interp

import (
	"go/token"

	"golang.org/x/tools/go/ssa"
)

// A callChain is the stack of calls at one moment, innermost first.
type callChain struct {
	Fn *ssa.Function
	// Pos is where the caller calls fn.
	Pos    token.Pos
	Caller *callChain
}

// An Origin is a step that put a string together.
type Origin struct {
	Pos    token.Pos
	Parts  []Part
	Inputs [2]*Origin
}

func (o *Origin) Position() token.Pos {
	if o == nil {
		return token.NoPos
	}
	return o.Pos
}

func (m *Machine) callChain() *callChain {
	if m.Frame == nil {
		return nil
	}
	return m.Frame.calls
}
