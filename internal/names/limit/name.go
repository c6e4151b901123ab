package limit

import (
	"github.com/namesake/namesake/internal/names"
	"github.com/namesake/namesake/internal/names/condition"
	"github.com/namesake/namesake/internal/names/target"
)

// Name is a declaration, bound to one schema.
type Name struct {
	names.Declaration
	// Condition is the part of the declaration's "when" that the Conditions of its variants do not state, or nil.
	Condition *condition.Condition
	Variants  []Variant
	// Accepted is what all the targets accept.
	Accepted Domain
	// Tightest is the target that sets the length. Its Name is empty if none does.
	Tightest target.Target
	// Enforced says that the declaration's enforce mode counts in this run.
	Enforced bool
	// Failed says that an error was reported for the name. Its other fields may be unset.
	Failed bool
}

// Constrains reports whether the name's length and characters become limits.
func (n *Name) Constrains() bool { return n.Enforced && n.Fit != names.FitHash }

// Terms returns the operands of the outermost "&&" of Condition, or nothing if that is nil.
func (n *Name) Terms() []*condition.Condition {
	if n.Condition == nil {
		return nil
	}
	return n.Condition.Terms()
}
