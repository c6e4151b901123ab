package scan

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/validate/content"

	"github.com/namesake/namesake/internal/finding"
	"github.com/namesake/namesake/internal/gosource/gomarkers"
	"github.com/namesake/namesake/internal/kube"
	"github.com/namesake/namesake/internal/names/target"
	"github.com/namesake/namesake/internal/scan/derive"
)

// InvalidKey is the rule for a constant that the API server refuses.
var InvalidKey = finding.Rule{
	ID: "invalid-key", Severity: finding.Warning,
	Summary: "The code writes a finalizer, label or annotation that the API server refuses.",
	Doc: "Every create or update that carries the constant fails with 422, so the code path has either never run or never worked.\n\n" +
		"Rename the constant. No object can hold the old name, so nothing has to be migrated.",
}

// FinalizerLacksDomain is the rule for a finalizer without a domain and a path.
var FinalizerLacksDomain = finding.Rule{
	ID: "finalizer-lacks-domain", Severity: finding.Warning,
	Summary: "The code adds a finalizer that lacks a domain and a slash.",
	Doc: "Without a slash, the API server warns each time that the name is added to a custom resource, and refuses it on most " +
		"built-in kinds. Without a domain, another controller may use the same name.\n\n" +
		"Do not just rename it: objects that hold the old name could then never be deleted. Declare it with " +
		"+namesake:finalizer and the old name as legacy, and the generated Add and Remove handle both.",
}

// standardFinalizers are Kubernetes' own, and need no domain.
var standardFinalizers = []string{"kubernetes", "orphan", "foregroundDeletion"}

var keyKinds = map[string]gomarkers.KeyKind{"Finalizer": gomarkers.Finalizer, "LabelKey": gomarkers.Label, "AnnotationKey": gomarkers.Annotation}

// checkConstants reports each faulty constant once, with the other places that write it.
func checkConstants(constants []derive.Constant, declared []gomarkers.Key, domain string) []finding.Finding {
	var findings []finding.Finding
	first := map[derive.Constant]int{}
	for _, c := range constants {
		id := derive.Constant{Value: c.Value, Target: c.Target}
		if i, seen := first[id]; seen {
			findings[i].Related = append(findings[i].Related, finding.Place{Message: "also written here", Position: c.Position})
			continue
		}
		migrated := slices.ContainsFunc(declared, func(k gomarkers.Key) bool { return k.Kind == keyKinds[c.Target] && slices.Contains(k.Legacy, c.Value) })
		if f, faulty := checkConstant(c, domain); faulty && !migrated {
			f.Fingerprint = finding.Fingerprint(f.Rule, c.Target, c.Value)
			first[id] = len(findings)
			findings = append(findings, f)
		}
	}
	return findings
}

func checkConstant(c derive.Constant, domain string) (finding.Finding, bool) {
	kind := keyKinds[c.Target]
	row := c.Target
	if kind == gomarkers.Finalizer {
		// On a custom resource, a finalizer is checked as a label key is.
		row = "LabelKey"
	}
	t, _ := target.Lookup(row, kube.Baseline)
	prefix, _, hasSlash := strings.Cut(c.Value, "/")
	switch valid := t.Accepts(c.Value); {
	case !valid && kind == "":
		return InvalidKey.At(c.Position, fmt.Sprintf("the label value %q is invalid", c.Value),
			fmt.Sprintf("The API server refuses every write that has it. It must be at most %d characters: %s.", t.Max, t.Syntax.Description)), true
	case !valid:
		return InvalidKey.At(c.Position, fmt.Sprintf("the %s %q is invalid", kind, c.Value),
			fmt.Sprintf("The API server refuses every write that has it. It must be %s.\nDeclare a valid name on the API package, and use the generated variable:\n%s",
				t.Syntax.Description, keyMarker(kind, c.Value, domain, false))), true
	case kind == gomarkers.Finalizer && !slices.Contains(standardFinalizers, c.Value) && (!hasSlash || !strings.Contains(prefix, ".")):
		lacks, effect := "no domain", "Another controller may use the same name."
		if !hasSlash {
			lacks, effect = `no domain and "/"`, "The API server warns whenever it is added to a custom resource, and refuses it on most built-in kinds."
		}
		return FinalizerLacksDomain.At(c.Position, fmt.Sprintf("the finalizer %q has %s", c.Value, lacks),
			effect+"\nStored objects hold this name, so migrate: put this marker on the API package, and use the generated variable.\n"+
				keyMarker(kind, c.Value, domain, true)), true
	}
	return finding.Finding{}, false
}

var notInWord = regexp.MustCompile(`[^A-Za-z0-9]+`)

// keyMarker proposes a valid name in the project's domain, from what is particular to the old one.
func keyMarker(kind gomarkers.KeyKind, old, domain string, legacy bool) string {
	rest := strings.Replace(old, domain, "", 1)
	if prefix, after, ok := strings.Cut(rest, "/"); ok && strings.Contains(prefix, ".") && len(content.IsDNS1123Subdomain(prefix)) == 0 {
		domain, rest = prefix, after
	}
	word := notInWord.ReplaceAllString(rest, "-")
	if word = strings.Trim(word[:min(len(word), content.LabelValueMaxLength)], "-"); word == "" {
		word = string(kind)
	}
	variable := ""
	for piece := range strings.SplitSeq(word, "-") {
		if piece = strings.TrimLeft(piece, "0123456789"); piece != "" && !strings.EqualFold(piece, string(kind)) {
			variable += capitalized(piece)
		}
	}
	marker := fmt.Sprintf("// +namesake:%s:name=%q", kind, domain+"/"+word)
	if legacy {
		marker += fmt.Sprintf(",legacy=%q", old)
	}
	return marker + ",var=" + variable + capitalized(string(kind))
}

func capitalized(s string) string { return strings.ToUpper(s[:1]) + s[1:] }
