package policy

import (
	"fmt"
	"slices"

	"github.com/namesake/namesake/internal/finding"
	"github.com/namesake/namesake/internal/names"
	"github.com/namesake/namesake/internal/names/emit"
	"github.com/namesake/namesake/internal/names/limit"
	"github.com/namesake/namesake/internal/names/template"
	"github.com/namesake/namesake/internal/names/wording"
)

// Rules lists the findings of this package.
var Rules = []finding.Rule{NotWritten, UncheckedNamespace, MissesScale, SizeLimit}

var (
	// NotWritten is for a run that has declarations for a policy, and writes none.
	NotWritten = finding.Rule{
		ID: "policy-not-written", Severity: finding.Warning,
		Summary: "Names are declared with enforce=warn or enforce=policy, and this run writes no policy.",
		Doc: "Their limits are not in the CRD, so nothing checks them until the policy is generated and installed.\n\n" +
			"Add the policy generator to the command line of namesake-gen. If another command writes the policies, accept the finding. " +
			"patch never writes them, so there it is a note.",
	}
	// UncheckedNamespace is for a limit that rests on a length which the CRD cannot check.
	UncheckedNamespace = finding.Rule{
		ID: "unchecked-namespace", Severity: finding.Warning,
		Summary: "A limit in the CRD rests on a length of the namespace that the CRD cannot check.",
		Doc: "A CRD's rules do not see metadata.namespace, so {.metadata.namespace max=20} is an assumption. In a longer namespace " +
			"the CRD admits objects whose name is invalid, and in a shorter one it refuses some whose name is fine.\n\n" +
			"With enforce=policy or enforce=warn, an admission policy reads the real namespace. If you control the namespaces, accept the finding.",
	}
	// MissesScale is for a limit that a write to /scale gets past.
	MissesScale = finding.Rule{
		ID: "policy-misses-scale", Severity: finding.Warning,
		Summary: "A policy cannot check a name during a write to /scale.",
		Doc: "During such a write a policy sees the name, the namespace and the number of replicas, and no other field. " +
			"This name depends on the replicas and on another field, so kubectl scale and autoscalers can make it invalid.\n\n" +
			"With enforce=schema, the CRD checks those writes too.",
	}
	// SizeLimit is for a check whose cost grows with the square of a list's length.
	SizeLimit = finding.Rule{
		ID: "policy-size-limit", Severity: finding.Note,
		Summary: "A policy compares items with each other, which the server can do for a few hundred at most.",
		Doc: "The server stops a policy's expression at a fixed cost. Beyond that it refuses a new object with an error about the cost, " +
			"and lets an update pass unchecked, so that no stored object is stuck.\n\n" +
			"If the lists are never that long, there is nothing to do. A maxItems on them ends the note.",
	}
)

// Unwritten returns the one finding for a run that writes no policy, or none if it needs none. Advice says how to get them.
func Unwritten(declared []names.Declaration, advice string) []finding.Finding {
	if len(declared) == 0 {
		return nil
	}
	first := slices.MinFunc(declared, func(a, b names.Declaration) int { return a.Position.Compare(b.Position) })
	f := NotWritten.At(first.Position, "names with enforce=warn or enforce=policy are left out of the CRD, and this run writes no policy for them", advice)
	f.Fingerprint = finding.Fingerprint(f.Rule)
	return []finding.Finding{f}
}

// UncheckedNamespaces warns of each name whose limits in the CRD assume a short namespace.
func UncheckedNamespaces(version *limit.Version) []finding.Finding {
	var findings []finding.Finding
	for _, n := range version.Names {
		if n.Failed || n.Enforce != names.EnforceSchema || n.Fit != "" {
			continue
		}
		if assumed := assumedNamespaceLength(n.Template); assumed < maxNamespaceLength && n.Accepted.MaxLength < limit.Unbounded {
			findings = append(findings, version.Finding(UncheckedNamespace, n, nil,
				fmt.Sprintf("the CRD cannot check that the namespace has at most %d characters", assumed),
				fmt.Sprintf("In a longer namespace %s can be too long, and in a shorter one some good names are refused.\n"+
					"Write enforce=policy, and an admission policy reads the real namespace.", wording.TightestChild(n))))
		}
	}
	return findings
}

const maxNamespaceLength = 63

func assumedNamespaceLength(t template.Template) int {
	assumed := maxNamespaceLength
	for part := range t.All() {
		if field, ok := part.(template.Field); ok && field.Path.IsNamespace() && field.Max > 0 {
			assumed = min(assumed, field.Max)
		}
	}
	return assumed
}

// noteSizeLimits tells of the rules that loop over pairs of items, where the schema does not bound their number.
func (w *writer) noteSizeLimits(version *limit.Version, rules []emit.PolicyRule) {
	for _, rule := range rules {
		unbounded := slices.DeleteFunc(loopsOf(rule), func(loop *limit.Field) bool { return loop.MaxItems != nil || loop.MaxProperties != nil })
		test, isDistinct := rule.Test.(limit.Distinct)
		if isDistinct && len(test.First.Loops()) > 0 && len(test.Second.Loops()) > 0 && len(unbounded) > 0 {
			w.findings = append(w.findings, version.Finding(SizeLimit, rule.Name, unbounded[0],
				fmt.Sprintf("unique compares each item of %s with the others, which a policy can do for a few hundred items", unbounded[0]),
				"With more, the server refuses a new object, and lets an update pass unchecked."))
		}
	}
}
