package names

import (
	"fmt"
	"slices"
)

// Enforce says where a declaration's limits go, and so what happens to a write that breaks them.
// It is empty in a declaration that leaves the choice to the project's default.
type Enforce string

// The values of enforce.
const (
	// EnforceSchema has the CRD refuse the write.
	EnforceSchema Enforce = "schema"
	// EnforcePolicy has a ValidatingAdmissionPolicy refuse the write.
	EnforcePolicy Enforce = "policy"
	// EnforceWarn has a ValidatingAdmissionPolicy warn of the write, which is stored.
	EnforceWarn Enforce = "warn"
	// EnforceNone checks nothing.
	EnforceNone Enforce = "none"
)

// modes is in the order in which a write meets the checks, which is also the strictest first.
var modes = []Enforce{EnforceSchema, EnforcePolicy, EnforceWarn, EnforceNone}

// EnforceHelp lists the values, for the message about an unknown one.
const EnforceHelp = "Write schema (the CRD refuses), policy (an admission policy refuses), warn (an admission policy warns) or none."

// ParseEnforce checks a value of enforce. The empty string stays empty.
func ParseEnforce(text string) (Enforce, error) {
	if text != "" && !slices.Contains(modes, Enforce(text)) {
		return "", fmt.Errorf("unknown enforce %q", text)
	}
	return Enforce(text), nil
}

// Or returns the mode that applies: e if it is given, or else the project's default, or else EnforceSchema.
func (e Enforce) Or(projectDefault Enforce) Enforce {
	switch {
	case e != "":
		return e
	case projectDefault != "":
		return projectDefault
	}
	return EnforceSchema
}

// AtLeast reports whether e is as strict as other, or stricter. Empty counts as EnforceSchema.
func (e Enforce) AtLeast(other Enforce) bool {
	return slices.Index(modes, e.Or("")) <= slices.Index(modes, other.Or(""))
}

// InPolicy reports whether the limits go into a ValidatingAdmissionPolicy.
func (e Enforce) InPolicy() bool { return e == EnforcePolicy || e == EnforceWarn }
