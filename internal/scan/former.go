package scan

import (
	"fmt"

	"github.com/namesake/namesake/internal/finding"
	"github.com/namesake/namesake/internal/names/template"
	"github.com/namesake/namesake/internal/scan/derive"
	"github.com/namesake/namesake/internal/scan/loss"
)

// formerReasons holds the sentences that earlier releases hashed into the fingerprint of unknown-name. They are
// frozen, and nobody reads them.
var formerReasons = map[loss.Cause]string{
	loss.ResultOfCall:        "it is the result of %s",
	loss.EncodedHash:         "it encodes the result of %s",
	loss.BuiltInLoop:         "it is built in a loop in %s",
	loss.ArgumentsFromLoop:   "its arguments are collected in a loop in %s",
	loss.JoinedList:          "it joins a list of unknown length in %s",
	loss.PickedCharacters:    "it picks single characters in %s",
	loss.FromCharacters:      "it is rebuilt from characters in %s",
	loss.OutOfBudget:         "names below %s may be missing: it reaches too much code to follow every call",
	loss.OneItem:             "a template cannot name one item of %s",
	loss.OneEntry:            "a template cannot name one entry of %s",
	loss.InsideInterface:     "a template cannot look inside %s",
	loss.UnprintableField:    "it prints %s, which is not a string or an integer",
	loss.MissingKey:          "it reads the key %q, which may not have been set",
	loss.ReplacedText:        "a template cannot replace %q",
	loss.TrimmedCharacters:   "a template cannot trim %q",
	loss.TrimmedAffix:        "a template cannot trim %q from a field",
	loss.RegularExpression:   "a template cannot show the regular expression %q",
	loss.FormatVerb:          "a template cannot show the verb %s",
	loss.BadTemplate:         "it does not fit a template: %s",
	loss.TooManyAlternatives: "it has too many alternatives",
	loss.TooManyForms:        "it takes too many forms",
	loss.TooLong:             "it is too long to be a name",
	loss.UnsafeConversion:    "it reads a value through an unsafe conversion",
	loss.UnprintableValue:    "it prints a value that is not a string or a number",
	loss.DroppedStart:        "a template cannot drop the start of a string",
	loss.VariableCut:         "it cuts a string at a length that is not constant",
	loss.VariableAffix:       "it trims a prefix or suffix that is not constant",
	loss.VariableFormat:      "its format is not constant",
	loss.VariablePattern:     "it fills in a pattern that is not constant",
	loss.MissingArguments:    "its format has more verbs than arguments",
	loss.FromBuffer:          "it is read from a buffer",
	loss.PartWithoutOrigin:   "it has a part whose origin was not found",
	loss.UnknownChildKind:    "the child's kind cannot be told",
	loss.NotFromResource:     "nothing ties it to a resource",
}

// formerFingerprints returns what earlier releases may have printed for an unknown name. Of several reasons at
// one place, they took the first in the alphabet.
func formerFingerprints(u derive.Unknown) []string {
	var all []string
	for _, r := range u.Reasons {
		sentence := sentenceOf(formerReasons[r.Cause], r.Subject)
		if r.Cause == loss.Crashed {
			sentence = fmt.Sprintf("names below %s may be missing: scan failed on it (%s)", r.Subject, u.Panic)
		}
		all = append(all, finding.Fingerprint(UnknownName.ID, u.Target, sentence))
	}
	return all
}

// formerSpellings returns how earlier releases may have written a name, where that differs. They took more
// counters for parameters, and more indexed Jobs for plain ones.
func formerSpellings(n derive.Name) []derive.Name {
	var all []derive.Name
	add := func(t template.Template, as string) {
		if t.String() != n.Template.String() || as != n.Target {
			all = append(all, derive.Name{Template: t, Target: as})
		}
	}
	for _, plainToo := range []bool{false, true} {
		add(replaceParts(n.Template, func(part template.Part) template.Part {
			if o, ok := part.(template.Ordinal); ok && (plainToo || o.Offset != 0 || o.From != 0) {
				return template.Param{Name: "index", Max: 10}
			}
			return part
		}), n.Target)
	}
	if n.PodSuffix != nil {
		add(n.Template, "Job")
	}
	return all
}
