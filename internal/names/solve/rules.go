package solve

import (
	"github.com/namesake/namesake/internal/finding"
	"github.com/namesake/namesake/internal/names"
)

// Rules lists the findings of this package.
var Rules = []finding.Rule{names.InvalidDeclaration, ImpossibleName, unsafeCut, undeclaredVersion, unusableEnumValue, tightenedLimit}

var (
	// ImpossibleName is the rule for a name that no limit can make valid.
	ImpossibleName = finding.Rule{
		ID: "impossible-name", Severity: finding.Error,
		Summary: "No constraint can make a declared name suit its targets.",
		Doc: "The fixed parts of the template leave no room, a part that is not in the resource, such as a param, may hold a character that the target refuses, " +
			"or the field's own constraints or default contradict what the name needs.\n\n" +
			"Shorten the template, bound its outside parts with max= and like=, or let the generated function repair the name with fit=hash.",
	}
	unsafeCut = finding.Rule{
		ID: "unsafe-cut", Severity: finding.Error,
		Summary: "A cut can end a name on a character that its target refuses there.",
		Doc: "Cutting a good name can leave '-' or '.' at its end, or before another separator. A constraint could refuse those resources, " +
			"but nobody could guess why the 20th character matters.\n\nAdd \"| trim -.\" after the cut, in the template and in the code, or use fit=hash.",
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
	tightenedLimit = finding.Rule{
		ID: "tightened-limit", Severity: finding.Note,
		Summary: "A field's own maxLength was looser than a name allows, and is lowered.",
		Doc:     "Longer values were admitted, and made an invalid name. Stored objects that hold one can still be edited and deleted.\n\nLower or remove the field's own limit to silence the note.",
	}
)
