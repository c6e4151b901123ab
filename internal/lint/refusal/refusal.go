// Package refusal says in the user's terms why a server refuses a CRD, and what to do about it.
//
// Both lint and the generator use it, so it must not import object admission.
package refusal

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/google/cel-go/common/ast"

	"github.com/namesake/namesake/internal/celexpr"
	"github.com/namesake/namesake/internal/finding"
	"github.com/namesake/namesake/internal/kube"
)

// InvalidCRD is a CRD that the server refuses.
var InvalidCRD = finding.Rule{
	ID: "invalid-crd", Severity: finding.Error,
	Summary: "The API server would refuse the CRD.",
	Doc: "The verdict is that of the server's own code: strict decoding, structural schemas, defaults, and the compilation and cost " +
		"of CEL rules. For a rule that costs too much, the finding names the fields that cause it, and bounds that fit. " +
		"A CRD that is too large for etcd is reported here too.\n\n" +
		"With --kube-version, so are CEL functions and CRD fields which that server lacks or drops. With --installed, so are changes " +
		"to immutable fields and the removal of a version that objects are stored in.",
}

// Refused is the consequence of most faults.
const Refused = "The server refuses the CRD."

// Explainer words the problems of one CRD.
type Explainer struct {
	Server  kube.Version
	advised int
}

// maxAdvised bounds the cost problems of one CRD that get a search for bounds, which compiles a rule dozens of times.
const maxAdvised = 20

// Explain returns the place in the manifest to point at, and the texts of a finding.
func (e *Explainer) Explain(p kube.Problem) (path, message, help string) {
	path, message, help = p.Path, p.Message, Refused
	switch p.Kind {
	case kube.DoesNotCompile:
		message, help = compileWords(p.Expressions[0])
	case kube.OverBudget, kube.OverTotalBudget:
		e.advised++
		if e.advised <= maxAdvised {
			help = finding.Lines(Refused, costAdvice(p, e.Server))
		}
	case kube.Unsupported:
		help = ""
	case kube.StoredVersionMissing:
		path, message = ".spec.versions", fmt.Sprintf("version %s is missing, but the cluster may hold objects that are stored in it", p.StoredVersion)
		help = finding.Lines("The server refuses the update while the version is in the installed CRD's status.storedVersions.",
			"Keep it with served: false, until a storage migration has rewritten the objects and taken it off that list.")
	case kube.Immutable:
		message, help = ShortPath(path)+": "+message, "The server refuses the update. To change this, the CRD must be deleted, and its objects with it."
	case kube.Invalid:
		// The server's message does not name the field.
		message = ShortPath(path) + ": " + message
	}
	if p.Since != 0 {
		help = finding.Lines(help, fmt.Sprintf("This needs Kubernetes %s or later; the check is for %s.", p.Since, e.Server), Workaround(p))
	}
	return path, message, help
}

// Message returns only the message of Explain, which is quick.
func Message(p kube.Problem) string {
	_, message, _ := (&Explainer{advised: maxAdvised}).Explain(p)
	return message
}

// Workaround says how to write a rule that only newer servers compile so that older ones do too, or returns "".
func Workaround(p kube.Problem) string {
	if p.Kind != kube.DoesNotCompile {
		return ""
	}
	rule, err := celexpr.Parse(p.Expressions[0].Text)
	if err != nil {
		return ""
	}
	workaround := ""
	ast.PreOrderVisit(rule.AST.Expr(), ast.NewExprVisitor(func(x ast.Expr) {
		name := x.AsSelect().FieldName()
		if escaped, _ := celexpr.FieldName(name); escaped == "__"+name+"__" {
			workaround = fmt.Sprintf("%q is a reserved word of CEL. Write .%s instead of .%[1]s, which every version takes.", name, escaped)
		}
	}))
	return workaround
}

var schemaStep = regexp.MustCompile(`^\.(?:properties\[(.*?)\]|items|additionalProperties)(\.|$)`)

// ShortPath words a path into a schema as "default of spec.mode". Former fingerprints hold its result, so it must not change.
func ShortPath(path string) string {
	_, rest, inSchema := strings.Cut(path, ".schema.openAPIV3Schema")
	if !inSchema || rest == "" {
		return strings.TrimPrefix(path, ".")
	}
	var field string
	for m := schemaStep.FindStringSubmatch(rest); m != nil && (m[1] != "" || m[2] != ""); m = schemaStep.FindStringSubmatch(rest) {
		rest = rest[len(m[0])-len(m[2]):]
		if m[1] != "" {
			field += "." + m[1]
		} else {
			field += "[*]"
		}
	}
	field = strings.TrimPrefix(field, ".")
	switch {
	case rest == "":
		return "schema of " + field
	case field == "":
		return rest[1:] + " of the root"
	}
	return rest[1:] + " of " + field
}

// compileWords has the compiler's first error for the message, and points at its place in the help.
func compileWords(e kube.Expression) (message, help string) {
	what := "CEL rule"
	if e.IsMessage {
		what = "messageExpression"
	}
	picture, hint := "", ""
	if lines := strings.Split(e.Text, "\n"); e.Failure.Line > 0 && e.Failure.Line <= len(lines) && len(lines[e.Failure.Line-1]) <= maxRuleShown {
		picture = " | " + strings.ReplaceAll(lines[e.Failure.Line-1], "\t", " ") + "\n | " + strings.Repeat(".", max(e.Failure.Column-1, 0)) + "^"
	}
	if rule, err := celexpr.Parse(e.Text); err == nil && e.Field == "" && slices.ContainsFunc(rule.Reads, readsHiddenMetadata) {
		hint = "Of metadata, a rule sees only name and generateName."
	}
	return what + " does not compile: " + e.Failure.Reason, finding.Lines(picture, Refused, hint)
}

func readsHiddenMetadata(read celexpr.Read) bool {
	return len(read.Path) > 1 && read.Path[0].Name == "metadata" && read.Path[1].Name != "name" && read.Path[1].Name != "generateName"
}

// maxRuleShown is the length up to which a rule is repeated in a help text.
const maxRuleShown = 160

func costAdvice(p kube.Problem, server kube.Version) string {
	advice := p.Advise(server)
	if len(advice.Bounds) == 0 {
		if slices.ContainsFunc(p.Expressions, func(e kube.Expression) bool { return e.IsMessage && strings.Contains(e.Text, "string(") }) {
			return "The server prices the result of string() as unbounded, whatever the schema says. Write '%d'.format([x]) instead."
		}
		return "No bounds on its fields bring it within budget. Simplify it: the server prices strings that a rule builds as unbounded."
	}
	var unbounded, loose, bounds []string
	for _, b := range advice.Causes {
		if b.Current == nil {
			unbounded = append(unbounded, b.Field[min(1, len(b.Field)):])
		} else {
			loose = append(loose, b.Field[min(1, len(b.Field)):])
		}
	}
	var causes []string
	if len(unbounded) > 0 {
		causes = append(causes, "Nothing bounds "+finding.List(unbounded)+", so the server assumes the most that fits in a request.")
	}
	if len(loose) > 0 {
		causes = append(causes, "The limits on "+finding.List(loose)+" allow too much.")
	}
	note := ""
	for _, b := range advice.Bounds {
		bounds = append(bounds, fmt.Sprintf("  %s: %d on %s", b.Keyword, b.Max, strings.TrimPrefix(b.Field, ".")))
		if b.Field == ".metadata.name" {
			note = "The bound on metadata.name counts only if the schema also declares apiVersion, kind and metadata.generateName."
		}
	}
	return finding.Lines(strings.Join(causes, " "), "It fits with these bounds, or lower ones:", finding.Lines(bounds...), note)
}
