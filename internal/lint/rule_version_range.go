package lint

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/namesake/namesake/internal/finding"
	"github.com/namesake/namesake/internal/kube"
	"github.com/namesake/namesake/internal/lint/refusal"
)

// OldestKubernetes is a CRD that needs a recent server.
var OldestKubernetes = finding.Rule{
	ID: "oldest-kubernetes", Severity: finding.Note,
	Summary: "The CRD needs a Kubernetes newer than 1.30.",
	Doc: "A CEL function, a field or a pattern of the CRD is one that older servers lack, or they put a higher cost on one of its rules. " +
		"Users of those clusters cannot install the CRD, and your own tests on a recent cluster will not show it.\n\n" +
		"State that version in your requirements, or write the rule another way. " +
		"To have this fail the check, give --kube-version the oldest cluster that you support.",
}

// RefusedByNewer is a CRD that the chosen server accepts, and a later one does not.
var RefusedByNewer = finding.Rule{
	ID: "refused-by-newer-kubernetes", Severity: finding.Note,
	Summary: "A Kubernetes newer than the one checked refuses the CRD.",
	Doc: "Servers sometimes get stricter. From 1.36 on a default must fit its int32 format, bounds included, and from 1.37 on " +
		"matches(text, pattern) costs as much as text.matches(pattern). The CRD will not install on such a cluster.\n\n" +
		"Run lint without --kube-version to see all that the newest server refuses, and how to mend it.",
}

// checkVersionRange says which other servers refuse a CRD that the chosen one accepts.
func checkVersionRange(s *subject) {
	if needs := kube.Needs(s.crd); len(needs) > 0 {
		reportOldest(s, needs)
	}
	if s.server < kube.Newest {
		if problems := kube.ValidateCRD(s.crd, kube.Newest); len(problems) > 0 {
			reportNewer(s, problems)
		}
	}
}

func reportOldest(s *subject, needs []kube.Problem) {
	p := slices.MaxFunc(needs, func(a, b kube.Problem) int { return cmp.Compare(a.Since, b.Since) })
	older := p.Since - 1
	consequence := fmt.Sprintf("On %s: %s.", kube.Baseline, refusal.Message(p))
	more := ""
	if len(needs) > 1 {
		more = fmt.Sprintf("%d parts of the CRD need more than %s.", len(needs), kube.Baseline)
	}
	s.report(OldestKubernetes, p.Path, fmt.Sprintf("this needs Kubernetes %s or later", p.Since), finding.Lines(consequence, refusal.Workaround(p), more,
		fmt.Sprintf("If you support %s or older, check with --kube-version.", older)), p.Since.String())
}

func reportNewer(s *subject, problems []kube.Problem) {
	first := s.server + 1
	for first < kube.Newest && len(kube.ValidateCRD(s.crd, first)) == 0 {
		first++
	}
	s.report(RefusedByNewer, problems[0].Path, fmt.Sprintf("Kubernetes %s and later refuse this CRD", first), finding.Lines(
		fmt.Sprintf("On %s: %s.", kube.Newest, refusal.Message(problems[0])),
		fmt.Sprintf("Check with --kube-version %s to see what to change.", kube.Newest)), first.String())
}
