package solve

import (
	"errors"
	"fmt"

	"github.com/namesake/namesake/internal/automata"
	"github.com/namesake/namesake/internal/finding"
	"github.com/namesake/namesake/internal/names"
	"github.com/namesake/namesake/internal/names/condition"
	"github.com/namesake/namesake/internal/names/limit"
)

// problem is why one declaration cannot be solved.
type problem struct {
	rule          finding.Rule
	message, help string
}

func (p *problem) Error() string { return p.message }

func invalid(help, format string, args ...any) error {
	return &problem{names.InvalidDeclaration, fmt.Sprintf(format, args...), help}
}

// ErrNoValidName marks the error for a variant that no resource can make valid for all values of its unknown parts.
var ErrNoValidName = errors.New("no resource makes the name valid")

func noValidName(p *problem) error { return errors.Join(ErrNoValidName, p) }

// ErrorFinding returns the finding for an error that a step for one name returned under limit.Guard.
func ErrorFinding(v *limit.Version, n *limit.Name, err error) finding.Finding {
	if errors.Is(err, automata.ErrTooComplex) {
		return v.Finding(ImpossibleName, n, nil, "the constraint for this name is too intricate to state exactly",
			"Put fewer parts under cut, trim and replace, constrain the fields themselves with +namesake:as, or use fit=hash.")
	}
	if p, ok := errors.AsType[*problem](err); ok {
		return v.Finding(p.rule, n, nil, p.message, p.help)
	}
	if e, ok := errors.AsType[*condition.Error](err); ok {
		return v.Finding(names.InvalidDeclaration, n, nil, e.Message, e.Help)
	}
	return v.Finding(names.InvalidDeclaration, n, nil, err.Error(), "")
}
