package scan

import (
	"fmt"

	"github.com/namesake/namesake/internal/finding"
	"github.com/namesake/namesake/internal/scan/derive"
)

// formerReasons holds the sentences that earlier releases hashed into the fingerprint of unknown-name. They are
// frozen, and nobody reads them.
var formerReasons = map[derive.Cause]string{
	derive.ResultOfCall:        "it is the result of %s",
	derive.EncodedHash:         "it encodes the result of %s",
	derive.BuiltInLoop:         "it is built in a loop in %s",
	derive.ArgumentsFromLoop:   "its arguments are collected in a loop in %s",
	derive.JoinedList:          "it joins a list of unknown length in %s",
	derive.PickedCharacters:    "it picks single characters in %s",
	derive.FromCharacters:      "it is rebuilt from characters in %s",
	derive.OutOfBudget:         "names below %s may be missing: it reaches too much code to follow every call",
	derive.OneItem:             "a template cannot name one item of %s",
	derive.OneEntry:            "a template cannot name one entry of %s",
	derive.InsideInterface:     "a template cannot look inside %s",
	derive.UnprintableField:    "it prints %s, which is not a string or an integer",
	derive.MissingKey:          "it reads the key %q, which may not have been set",
	derive.ReplacedText:        "a template cannot replace %q",
	derive.TrimmedCharacters:   "a template cannot trim %q",
	derive.TrimmedAffix:        "a template cannot trim %q from a field",
	derive.RegularExpression:   "a template cannot show the regular expression %q",
	derive.FormatVerb:          "a template cannot show the verb %s",
	derive.BadTemplate:         "it does not fit a template: %s",
	derive.TooManyAlternatives: "it has too many alternatives",
	derive.TooManyForms:        "it takes too many forms",
	derive.TooLong:             "it is too long to be a name",
	derive.UnsafeConversion:    "it reads a value through an unsafe conversion",
	derive.UnprintableValue:    "it prints a value that is not a string or a number",
	derive.DroppedStart:        "a template cannot drop the start of a string",
	derive.VariableCut:         "it cuts a string at a length that is not constant",
	derive.VariableAffix:       "it trims a prefix or suffix that is not constant",
	derive.VariableFormat:      "its format is not constant",
	derive.VariablePattern:     "it fills in a pattern that is not constant",
	derive.MissingArguments:    "its format has more verbs than arguments",
	derive.FromBuffer:          "it is read from a buffer",
	derive.PartWithoutOrigin:   "it has a part whose origin was not found",
	derive.UnknownChildKind:    "the child's kind cannot be told",
	derive.NotFromResource:     "nothing ties it to a resource",
}

// formerFingerprints returns what earlier releases may have printed for an unknown name. Of several reasons at
// one place, they took the first in the alphabet.
func formerFingerprints(u derive.Unknown) []string {
	var all []string
	for _, r := range u.Reasons {
		sentence := sentenceOf(formerReasons[r.Cause], r.Subject)
		if r.Cause == derive.Crashed {
			sentence = fmt.Sprintf("names below %s may be missing: scan failed on it (%s)", r.Subject, u.Panic)
		}
		all = append(all, finding.Fingerprint(UnknownName.ID, u.Target, sentence))
	}
	return all
}
