package solve

import (
	"errors"
	"fmt"

	"github.com/namesake/namesake/internal/automata"
	"github.com/namesake/namesake/internal/finding"
	"github.com/namesake/namesake/internal/names"
)

// Rules lists the findings of this package.
var Rules = []finding.Rule{
	names.InvalidDeclaration, impossibleName, unsafeCut, unaffordableRule, undeclaredVersion,
	unusableEnumValue, inexactRule, needsNewerCluster, tightenedLimit,
}

var (
	impossibleName = finding.Rule{
		ID: "impossible-name", Severity: finding.Error,
		Summary: "No constraint can make a declared name suit its targets.",
		Doc: "The fixed parts of the template leave no room, a part that admission cannot see may hold a character that the target refuses, " +
			"or the field's own constraints or default contradict what the name needs.\n\n" +
			"Shorten the template, bound its outside parts with max= and like=, or let the generated function repair the name with fit=hash.",
	}
	unsafeCut = finding.Rule{
		ID: "unsafe-cut", Severity: finding.Error,
		Summary: "A cut can end a name on a character that its target refuses there.",
		Doc: "Cutting a good name can leave '-' or '.' at its end, or before another separator. A constraint could refuse those resources, " +
			"but nobody could guess why the 20th character matters.\n\nAdd \"| trim -.\" after the cut, in the template and in the code, or use fit=hash.",
	}
	unaffordableRule = finding.Rule{
		ID: "unaffordable-rule", Severity: finding.Error,
		Summary: "The CEL rule for a name exceeds the API server's cost budget.",
		Doc: "The server prices a rule by the largest object that the schema admits, and refuses the CRD if that is too dear. " +
			"Namesake adds no bound of its own, because that would refuse resources whose names are fine.\n\n" +
			"The message names the field that needs a bound, and the largest bound that fits.",
	}
	undeclaredVersion = finding.Rule{
		ID: "undeclared-version", Severity: finding.Error,
		Summary: "A served version has no name declarations, while another version of the kind has some.",
		Doc: "Users can create the resource through any served version, so this one is a way around the constraints.\n\n" +
			"Declare its names too, or mark it with +namesake:skipVersion.",
	}
	unusableEnumValue = finding.Rule{
		ID: "unusable-enum-value", Severity: finding.Warning,
		Summary: "An enum value makes an invalid name, and is refused from now on.",
		Doc:     "The schema offers a value that can never work.\n\nRemove the value, or filter it in the template and the code, as with \"| lower\".",
	}
	inexactRule = finding.Rule{
		ID: "inexact-rule", Severity: finding.Warning,
		Summary: "To fit the cost budget, a rule is stricter than the name needs.",
		Doc: "The exact rule is too dear on an unbounded list. The one in its place also checks items that are scaled to zero, " +
			"or lets a stored violator change less of that list.\n\nBound the list as the message says to get the exact rule.",
	}
	needsNewerCluster = finding.Rule{
		ID: "needs-newer-cluster", Severity: finding.Warning,
		Summary: "The oldest supported cluster refuses a CRD for a reason that is not in its name constraints.",
		Doc: "The CRD would be refused without Namesake too, most often for a CEL function that this cluster lacks.\n\n" +
			"Fix the cause, or name the oldest cluster that you support with kubeVersion.",
	}
	tightenedLimit = finding.Rule{
		ID: "tightened-limit", Severity: finding.Note,
		Summary: "A field's own maxLength was looser than a name allows, and is lowered.",
		Doc:     "Longer values were admitted, and made an invalid name. Stored objects that hold one can still be edited and deleted.\n\nLower or remove the field's own limit to silence the note.",
	}
)

// fault is why one declaration cannot be solved.
type fault struct {
	rule          finding.Rule
	message, help string
}

func (f *fault) Error() string { return f.message }

func invalid(help, format string, args ...any) error {
	return &fault{names.InvalidDeclaration, fmt.Sprintf(format, args...), help}
}

var errTooComplex = &fault{
	impossibleName, "the constraint for this name is too intricate to state exactly",
	"Put fewer parts under cut, trim and replace, constrain the fields themselves with +namesake:as, or use fit=hash.",
}

// must unwraps an operation on automata, whose one error is a size limit. Every line of the solver
// would otherwise pass that error on, so it unwinds to guarded instead.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func guarded(step func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			if e, ok := cause.(error); !ok || !errors.Is(e, automata.ErrTooComplex) {
				panic(cause)
			}
			err = errTooComplex
		}
	}()
	return step()
}
