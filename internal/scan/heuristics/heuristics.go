// Package heuristics holds the decisions that do not follow from the meaning of Go or of a library, but from how people
// write operators: which tests are about progress and which about settings, which code the manager runs, and the idioms
// for a default and for shortening a name. Each can be wrong, so this is where to look first when a result is.
package heuristics

import (
	"regexp"
	"slices"
	"strings"

	"github.com/namesake/namesake/internal/scan/interp"
)

// All returns the heuristics for an interpreter.
func All() interp.Heuristics {
	return interp.Heuristics{
		JoinDefault:           findDefault,
		BeforeStore:           noteDefault,
		IsTooLong:             isLong,
		MarkRepaired:          noteRepair,
		Restarts:              savesResource,
		Waits:                 waits,
		ToleranceOf:           toleranceOf,
		IsByproduct:           isByproduct,
		SwitchOf:              switchOf,
		IsTestDouble:          isTestDouble,
		RequestsOf:            requestsOf,
		IsConverter:           isConverter,
		DependenceOfField:     dependenceOfField,
		DependenceOfMember:    dependenceOfMember,
		DependenceOfCall:      dependenceOfCall,
		DependenceOfParameter: dependenceOfParameter,
		DependenceOfEntry:     dependenceOfEntry,
		DependenceOfType:      dependenceOfType,
	}
}

func isTestDouble(typeName string) bool {
	name := strings.ToLower(typeName)
	return strings.HasPrefix(name, "mock") || strings.HasPrefix(name, "fake")
}

// converters are the words for functions that fill in one argument from another.
var converters = []string{"Unmarshal", "Decode", "Convert", "Copy", "Merge", "scan"}

func isConverter(function string) bool {
	return slices.ContainsFunc(converters, func(word string) bool { return strings.Contains(function, word) })
}

var (
	onSwitch  = regexp.MustCompile(`^(Is)?(Enabled?|Required|Needed|Wanted)$|^Should(Create|Build|Exist|Deploy|Apply|Reconcile|Run)`)
	offSwitch = regexp.MustCompile(`^(Is)?Disabled$|^(Should)?(Skip|Delete)$`)
)

func switchOf(method string) (on, isSwitch bool) {
	on = onSwitch.MatchString(method)
	return on, on || offSwitch.MatchString(method)
}
