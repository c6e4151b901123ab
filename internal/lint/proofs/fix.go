package proofs

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/namesake/namesake/internal/finding"
	"github.com/namesake/namesake/internal/kube"
	"github.com/namesake/namesake/internal/prove"
	"github.com/namesake/namesake/internal/prove/canonical"
	"github.com/namesake/namesake/internal/prove/encode"
	"github.com/namesake/namesake/internal/schema"
)

// edit is a change to one node of a schema.
type edit struct {
	node *schema.Node
	// change must replace the node's lists, and not write into them.
	change func(*schema.Props)
	// instruction says what to do with the yaml, or with the kubebuilder marker, which may both be "".
	instruction, yaml, marker string
	// demands is the constraint that the edit brings in, if any.
	demands *canonical.Check
	// breaks is set for an edit that is a breaking change by its nature, and says why.
	breaks string
}

// fix is a set of edits that belong together.
type fix []edit

func replaceRule(r *rule, text string) edit {
	written := r.withText(text)
	return edit{
		node: r.node, demands: canonical.OfRule(written),
		change: func(p *schema.Props) {
			p.XValidations = slices.Clone(p.XValidations)
			p.XValidations[r.index] = written
		},
		instruction: "Replace the rule " + r.title() + " with:", yaml: "rule: " + canonical.JSON(text), marker: ruleMarker(written),
	}
}

func addRule(n *schema.Node, written apiextensionsv1.ValidationRule) edit {
	return edit{
		node: n, demands: canonical.OfRule(written),
		change:      func(p *schema.Props) { p.XValidations = append(slices.Clip(p.XValidations), written) },
		instruction: "Add this to the x-kubernetes-validations of " + nameOf(n.Path) + ":",
		yaml:        "- {rule: " + canonical.JSON(written.Rule) + ", message: " + canonical.JSON(written.Message) + "}", marker: ruleMarker(written),
	}
}

func replacePattern(n *schema.Node, pattern string) edit {
	quoted := "`" + pattern + "`"
	if !strconv.CanBackquote(pattern) || strings.Contains(pattern, "''") {
		quoted = goString(pattern)
	}
	scalar := "'" + strings.ReplaceAll(pattern, "'", "''") + "'"
	if strings.ContainsFunc(pattern, func(r rune) bool { return !unicode.IsPrint(r) }) {
		scalar = strconv.Quote(pattern)
	}
	return edit{
		node: n, demands: &canonical.Check{Keyword: canonical.Pattern, Text: pattern},
		change:      func(p *schema.Props) { p.Pattern = pattern },
		instruction: "Replace the pattern of " + nameOf(n.Path) + " with:", yaml: "pattern: " + scalar, marker: "Pattern=" + quoted,
	}
}

var emptyString = regexp.MustCompile(`([ (\[])''`)

// ruleMarker takes a rule that package celexpr has printed.
func ruleMarker(written apiextensionsv1.ValidationRule) string {
	marker := "XValidation:rule=" + goString(emptyString.ReplaceAllString(written.Rule, `$1""`))
	var reason string
	if written.Reason != nil {
		reason = string(*written.Reason)
	}
	for _, option := range [][2]string{{"message", written.Message}, {"messageExpression", written.MessageExpression}, {"reason", reason}, {"fieldPath", written.FieldPath}} {
		if option[1] != "" {
			marker += "," + option[0] + "=" + goString(option[1])
		}
	}
	if written.OptionalOldSelf != nil && *written.OptionalOldSelf {
		marker += ",optionalOldSelf=true"
	}
	return marker
}

// goString quotes text for a marker. In a comment, gofmt would turn two single quotes or backquotes into a curly quote.
func goString(text string) string {
	return strings.NewReplacer("''", `'\x27`, "``", "`\\x60").Replace(strconv.Quote(text))
}

func (e edit) String() string {
	lines := []string{e.instruction}
	if e.yaml != "" {
		lines = append(lines, "  "+e.yaml, "or, in Go:", "  // +kubebuilder:validation:"+e.marker)
	}
	if e.marker != "" && e.node.Parent != nil && e.node.Parent.IsList() && e.node.Type != "object" {
		lines = append(lines, `On the list's field, rather than on the type of its items, that is "validation:items:".`)
	}
	return finding.Lines(lines...)
}

func (f fix) appliedTo(props *schema.Props) *schema.Props {
	for _, e := range f {
		props = schema.Edited(props, e.node.Path, e.change)
	}
	return props
}

// withFix returns the prover of the schema with a fix.
func (a *analysis) withFix(f fix) *prove.Prover {
	return a.prover().WithSchema(f.appliedTo(a.root.Props))
}

// withFixAlone is withFix for a schema that has no CEL rules but those on the way to the edits. The server compiles all
// the rules of each schema that it is given, which would take most of the time.
func (a *analysis) withFixAlone(f fix) *prove.Prover {
	props := a.withoutRules()
	for _, e := range f {
		for n := e.node; n != nil; n = n.Parent {
			if len(n.XValidations) > 0 {
				props = schema.Edited(props, n.Path, func(p *schema.Props) { p.XValidations = n.XValidations })
			}
		}
	}
	return a.prover().WithSchema(f.appliedTo(props))
}

// trial is a fix that is being tested, with the prover that withFixAlone gives for it.
type trial struct {
	fix
	*prove.Prover
}

// firstThatWorks returns the first fix that passes the caller's test, and that a server accepts, the cost limit of a rule included.
func (a *analysis) firstThatWorks(candidates []fix, works func(trial) bool) (chosen trial, ok bool) {
	for _, candidate := range candidates {
		t := trial{candidate, a.withFixAlone(candidate)}
		if works(t) && !slices.ContainsFunc(kube.ValidateCRD(t.CRD, a.Server), isInSchema) {
			return t, true
		}
	}
	return trial{}, false
}

func isInSchema(p kube.Problem) bool { return strings.Contains(p.Path, ".openAPIV3Schema") }

// advise describes the first fix that works, and says whether it is a breaking change. If none works, it returns fallback.
func (a *analysis) advise(candidates []fix, works func(trial) bool, fallback string) string {
	chosen, ok := a.firstThatWorks(candidates, works)
	if !ok {
		return fallback
	}
	return chosen.describe(a.refusedOnlyBy(chosen, cause{}).Outcome)
}

// refusedOnlyBy asks for a write that is accepted today, and that the fixed schema refuses.
func (a *analysis) refusedOnlyBy(fixed trial, c cause) prove.Answer {
	answer := prove.Answer{Outcome: prove.Impossible}
	for _, e := range fixed.fix {
		if e.demands == nil {
			continue
		}
		found := a.ask(a.prover(), c, encode.At(e.node.Path, encode.Violates(e.demands)), func(example encode.Example) []finding.Step {
			errs, _ := fixed.NewHistory().Submit(example)
			if prove.ErrorOf(e.demands, e.node.Path, errs) == nil {
				return nil
			}
			return a.prover().Accepted(example)
		})
		if found.Outcome == prove.Confirmed {
			return found
		}
		if found.Outcome == prove.Unknown {
			answer = found
		}
	}
	return answer
}

// describe words a fix. refusesMore is the outcome of asking for a write that only the fixed schema refuses.
func (f fix) describe(refusesMore prove.Outcome) string {
	verdict := `The fix may refuse writes that are accepted today. Check it with "namesake diff".`
	switch refusesMore {
	case prove.Impossible:
		verdict = "The fix refuses nothing that is accepted today."
	case prove.Confirmed:
		verdict = "The fix is a breaking change: it refuses writes that are accepted today."
	default:
	}
	var lines []string
	for _, e := range f {
		lines = append(lines, e.String())
		if e.breaks != "" {
			verdict = "The fix is a breaking change: " + e.breaks
		}
	}
	return finding.Lines(append(lines, verdict)...)
}
