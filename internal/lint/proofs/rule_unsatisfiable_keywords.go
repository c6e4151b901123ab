package proofs

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/namesake/namesake/internal/celexpr"
	"github.com/namesake/namesake/internal/finding"
	"github.com/namesake/namesake/internal/kube"
	"github.com/namesake/namesake/internal/prove"
	"github.com/namesake/namesake/internal/prove/canonical"
	"github.com/namesake/namesake/internal/prove/encode"
	"github.com/namesake/namesake/internal/schema"
)

// This file has the single keywords that make a field unusable.

// boundOutsideFormat returns "minimum" or "maximum" if that bound of an integer does not fit its format, and otherwise "".
func boundOutsideFormat(n *schema.Props) string {
	limit := float64(1 << 63)
	if n.Format == "int32" {
		limit = 1 << 31
	}
	switch {
	case n.Type != "integer":
		return ""
	case n.Maximum != nil && (*n.Maximum >= limit || *n.Maximum < -limit):
		return "maximum"
	case n.Minimum != nil && (*n.Minimum >= limit || *n.Minimum < -limit):
		return "minimum"
	}
	return ""
}

// checkFormatBounds asks the newest server, whichever is chosen: the field stops working when a cluster is upgraded.
func (a *analysis) checkFormatBounds(n *schema.Node) {
	keyword := boundOutsideFormat(n.Props)
	if keyword == "" {
		return
	}
	newest := a.prover()
	if a.Server != kube.Newest {
		newest = prove.New(a.crd, a.version, kube.Newest)
	}
	bound := n.Minimum
	if keyword == "maximum" {
		bound = n.Maximum
	}
	format, number := cmp.Or(n.Format, "int64"), strconv.FormatFloat(*bound, 'f', -1, 64)
	c := a.newCause(Unsatisfiable, keyword, number, format, lastField(n.Path))
	// Without the format, the solver also finds a value between bounds that both lie outside it.
	waived := newest.Schema.At(n.Path).Check(canonical.Format)
	answer := a.ask(newest, c, encode.At(n.Path).Waiving(waived), func(example encode.Example) []finding.Step {
		history := newest.NewHistory()
		errs, ok := history.Submit(example)
		isOther := func(err *field.Error) bool {
			return kube.KeywordOf(err) != string(canonical.Format) && !kube.RulesSkipped(err)
		}
		if !ok || len(errs) == 0 || len(n.Path.Values(example.Object)) == 0 || slices.ContainsFunc(errs, isOther) {
			return nil
		}
		return history.Steps()
	})
	if answer.Outcome != prove.Confirmed {
		return
	}
	f := fault{
		path: n.Path, source: n.Source() + "." + keyword,
		message:     fmt.Sprintf("%s can never be set, because its %s %s does not fit %s", nameOf(n.Path), keyword, number, format),
		consequence: "The server refuses every value of the field, however small.",
		advice:      func() string { return a.adviseWiderFormat(n, keyword, answer.Example) },
	}
	if format == "int32" {
		f.consequence = "Kubernetes 1.36 and later refuse every value of the field, however small."
	}
	if a.prover().Accepted(answer.Example) == nil {
		f.steps = answer.Steps
	}
	a.report(c, f)
}

func (a *analysis) adviseWiderFormat(n *schema.Node, keyword string, refused encode.Example) string {
	widen := edit{
		node: n, change: func(p *schema.Props) { p.Format = "int64" },
		instruction: "Replace the format of " + nameOf(n.Path) + " with:", yaml: "format: int64", marker: "Format=int64",
	}
	return a.advise([]fix{{widen}}, func(fixed trial) bool {
		errs, _ := fixed.NewHistory().Submit(refused)
		// Other fields may have the same fault.
		return n.Format == "int32" && prove.ErrorOf(&canonical.Check{Keyword: canonical.Format}, n.Path, errs) == nil
	}, "Remove the "+keyword+": the integer type sets that limit by itself.")
}

// checkEmptyPattern reports a pattern that matches nothing, because something comes before its ^ or after its $.
func (a *analysis) checkEmptyPattern(n *schema.Node) {
	repaired := a.repaired(n.Pattern)
	if repaired == nil || !repaired.matchesNothing {
		return
	}
	c := a.newCause(Unsatisfiable, string(canonical.Pattern), n.Pattern)
	checks := []*canonical.Check{a.prover().Schema.At(n.Path).Check(canonical.Pattern)}
	// The string to show is one that the author meant to allow.
	meant := replacePattern(n, cmp.Or(repaired.text, "."))
	goal := encode.At(n.Path, encode.Passes(meant.demands), holds(hasType(celexpr.Atom(celexpr.Self), "string"))).Waiving(checks...)
	answer := a.ask(a.prover(), c, goal, a.refusedFor(use{node: n}, n.Path, checks))
	if answer.Outcome != prove.Confirmed {
		return
	}
	a.report(c, fault{
		path: n.Path, source: checks[0].Source, steps: answer.Steps,
		message:     fmt.Sprintf("no string matches the pattern of %s: %s", nameOf(n.Path), repaired.flaw),
		consequence: "The server refuses every object that has a string there.",
		advice: func() string {
			works := func(fixed trial) bool { return repaired.text != "" && fixed.Accepted(answer.Example) != nil }
			return a.advise([]fix{{meant}}, works, `Move ^ to the start and $ to the end. To match those characters, write \^ and \$.`)
		},
	})
}
