package scan

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/namesake/namesake/internal/finding"
	"github.com/namesake/namesake/internal/scan/derive"
	"github.com/namesake/namesake/internal/scan/loss"
)

// UnknownName is the rule for a name that scan cannot follow.
var UnknownName = finding.Rule{
	ID: "unknown-name", Severity: finding.Note,
	Summary: "The code uses a name that scan cannot turn into a template.",
	Doc: "Scan lists the place and does not guess. No limit follows from the name unless you declare it. " +
		"It is a warning for a workload or a Service, and when scan had to give up on part of the code.\n\n" +
		"If it comes from a resource, write its marker by hand. If a function of yours builds many such names, " +
		"describe the function once under scan.helpers in .namesake.yaml.",
}

// tightTargets are the workloads and the Service, whose names are those that most often set a limit.
var tightTargets = []string{"Pod", "Deployment", "ReplicaSet", "StatefulSet", "DaemonSet", "Job", "IndexedJob", "CronJob", "Service"}

func isIncomplete(u derive.Unknown) bool {
	return u.Reasons[0].Cause == loss.OutOfBudget || u.Reasons[0].Cause == loss.Crashed
}

func checkUnknowns(unknowns []derive.Unknown) []finding.Finding {
	var findings []finding.Finding
	for _, u := range unknowns {
		reason := u.Reasons[0]
		help := "If it comes from a resource, write its marker by hand. Then accept this finding."
		if u.Func != "" {
			help = "Write its marker by hand, or describe the function under scan.helpers in .namesake.yaml, with template, join or sprintf:\n- func: " + u.Func
		}
		f := UnknownName.At(u.Position, fmt.Sprintf("unknown %s: %s", nounFor(cmp.Or(u.Target, "child")), sentenceOf(reasons[reason.Cause], reason.Subject)), help)
		if isIncomplete(u) {
			f.Message = "the scan is incomplete: " + sentenceOf(reasons[reason.Cause], reason.Subject)
			f.Help = finding.Lines("Names that it derives may be missing. Write their markers by hand, and then accept this finding.", u.Panic)
		}
		if isIncomplete(u) || slices.Contains(tightTargets, u.Target) && !u.OutsideManager {
			f.Severity = finding.Warning
		}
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

var reasons = map[loss.Cause]string{
	loss.ResultOfCall:        "it is the result of %s",
	loss.EncodedHash:         "it encodes the result of %s",
	loss.BuiltInLoop:         "it is built in a loop in %s",
	loss.ArgumentsFromLoop:   "its arguments are collected in a loop in %s",
	loss.JoinedList:          "it joins a list of unknown length in %s",
	loss.PickedCharacters:    "it picks single characters in %s",
	loss.FromCharacters:      "it is rebuilt from characters in %s",
	loss.OutOfBudget:         "%s calls more code than scan can follow",
	loss.Crashed:             "scan failed while it followed %s",
	loss.OneItem:             "it uses one particular item of %s",
	loss.OneEntry:            "it uses one particular entry of %s",
	loss.InsideInterface:     "it looks inside %s, which has no fixed type",
	loss.UnprintableField:    "it prints %s, which is not a string or an integer",
	loss.MissingKey:          "it reads the key %q, which may not have been set",
	loss.ReplacedText:        "a template cannot replace %q",
	loss.TrimmedCharacters:   "a template cannot trim %q",
	loss.TrimmedAffix:        "a template cannot trim %q from a field",
	loss.RegularExpression:   "it passes through the regular expression %q",
	loss.FormatVerb:          "it is formatted with the verb %s",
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
	loss.PartWithoutOrigin:   "scan could not find where one of its parts comes from",
	loss.UnknownChildKind:    "scan could not find the kind of the object",
	loss.NotFromResource:     "scan could not trace it back to a custom resource",
}

// sentenceOf fills in the subject of a reason, for the causes that have one.
func sentenceOf(format, subject string) string {
	if !strings.Contains(format, "%") {
		return format
	}
	return fmt.Sprintf(format, subject)
}
