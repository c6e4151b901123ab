package patch

import "github.com/namesake/namesake/internal/finding"

// Stale is the rule of --check.
var Stale = finding.Rule{
	ID:       "stale-constraints",
	Severity: finding.Error,
	Summary:  "A CRD's name constraints are not those that its declarations call for.",
	Doc: "A declaration was added, changed or removed, or the CRD was generated again, and patch has not run since.\n\n" +
		"Run the same command with --write instead of --check, and commit the result.",
}

// Unmatched is the rule for declarations that have no CRD to go into, and the other way round.
var Unmatched = finding.Rule{
	ID:       "unmatched-declaration",
	Severity: finding.Warning,
	Summary:  "Names are declared for a kind or version that is not among the CRDs.",
	Doc: "These names are not constrained by this run. That is fine if their CRD is patched by another. It is an error if a CRD " +
		"of nearly that name is there, if a names file gives a version that the CRD lacks, or if no declared kind is there at all.\n\n" +
		"The rule also reports a patched CRD whose kind is not in the Go packages, since patch cannot tell whether its constraints are still wanted.",
}

// Edited is the rule for a constraint of ours that someone has changed.
var Edited = finding.Rule{
	ID:       "edited-constraint",
	Severity: finding.Warning,
	Summary:  "A constraint that Namesake added has since been edited or moved by hand.",
	Doc: "patch removes what it added before it adds what is declared now. What was edited, it cannot tell from the author's own " +
		"work, so that stays, and counts as the author's from then on.\n\n" +
		"Remove it by hand if it is not wanted. To tighten a limit, give the declaration a max instead.",
}

// Rules lists the rules of this package.
var Rules = []finding.Rule{Stale, Unmatched, Edited}
