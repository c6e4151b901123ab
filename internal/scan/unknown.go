package scan

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/namesake/namesake/internal/finding"
	"github.com/namesake/namesake/internal/scan/derive"
)

// UnknownName is the rule for a name that scan cannot follow.
var UnknownName = finding.Rule{
	ID: "unknown-name", Severity: finding.Note,
	Summary: "The code uses a name that scan cannot turn into a template.",
	Doc: "Scan lists the place and does not guess. No limit follows from the name unless you declare it.\n\n" +
		"If it comes from a resource, write its marker by hand. If a function of yours builds many such names, " +
		"describe the function once under scan.helpers in .namesake.yaml.",
}

func checkUnknowns(unknowns []derive.Unknown) []finding.Finding {
	var findings []finding.Finding
	for _, u := range unknowns {
		reason := u.Reasons[0]
		help := "If it comes from a resource, write its marker by hand."
		if u.Func != "" {
			help = "Write its marker by hand, or describe the function under scan.helpers in .namesake.yaml, with template, join or sprintf:\n- func: " + u.Func
		}
		f := UnknownName.At(u.Position, fmt.Sprintf("unknown %s: %s", nounFor(cmp.Or(u.Target, "child")), sentenceOf(reasons[reason.Cause], reason.Subject)), help)
		f.Fingerprint = finding.Fingerprint(f.Rule, u.Target, string(reason.Cause), reason.Subject)
		f.FormerFingerprints = formerFingerprints(u)
		findings = append(findings, f)
	}
	return findings
}

var nouns = map[string]string{
	"LabelValue": "label value", "LabelKey": "label key", "AnnotationKey": "annotation key", "Finalizer": "finalizer",
	"ContainerName": "container name", "VolumeName": "volume name", "PortName": "port name", "ServicePortName": "Service port name",
	"Hostname": "hostname", "EnvVarName": "variable name", "ConfigMapKey": "data key", "Subdomain": "object name", "IndexedJob": "Job name",
}

// nounFor returns what to call a name for a target in a sentence.
func nounFor(as string) string {
	kind, _, _ := strings.Cut(as, ".")
	return cmp.Or(nouns[as], kind+" name")
}

var reasons = map[derive.Cause]string{
	derive.ResultOfCall:        "it is the result of %s",
	derive.EncodedHash:         "it encodes the result of %s",
	derive.BuiltInLoop:         "it is built in a loop in %s",
	derive.ArgumentsFromLoop:   "its arguments are collected in a loop in %s",
	derive.JoinedList:          "it joins a list of unknown length in %s",
	derive.PickedCharacters:    "it picks single characters in %s",
	derive.FromCharacters:      "it is rebuilt from characters in %s",
	derive.OutOfBudget:         "%s calls more code than scan can follow",
	derive.Crashed:             "scan failed while it followed %s",
	derive.OneItem:             "it uses one particular item of %s",
	derive.OneEntry:            "it uses one particular entry of %s",
	derive.InsideInterface:     "it looks inside %s, which has no fixed type",
	derive.UnprintableField:    "it prints %s, which is not a string or an integer",
	derive.MissingKey:          "it reads the key %q, which may not have been set",
	derive.ReplacedText:        "a template cannot replace %q",
	derive.TrimmedCharacters:   "a template cannot trim %q",
	derive.TrimmedAffix:        "a template cannot trim %q from a field",
	derive.RegularExpression:   "it passes through the regular expression %q",
	derive.FormatVerb:          "it is formatted with the verb %s",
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
	derive.PartWithoutOrigin:   "scan could not find where one of its parts comes from",
	derive.UnknownChildKind:    "scan could not find the kind of the object",
	derive.NotFromResource:     "scan could not trace it back to a custom resource",
}

// sentenceOf fills in the subject of a reason, for the causes that have one.
func sentenceOf(format, subject string) string {
	if !strings.Contains(format, "%") {
		return format
	}
	return fmt.Sprintf(format, subject)
}
