package emit

import "github.com/namesake/namesake/internal/finding"

// Rules lists the findings of this package, beyond those that it shares with package solve.
var Rules = []finding.Rule{unaffordableRule, inexactRule, needsNewerCluster}

var (
	unaffordableRule = finding.Rule{
		ID: "unaffordable-rule", Severity: finding.Error,
		Summary: "The CEL rule for a name exceeds the API server's cost budget.",
		Doc: "The server prices a rule by the largest object that the schema admits, and refuses the CRD if that exceeds its budget. " +
			"Namesake adds no bound of its own, because that would refuse resources whose names are fine.\n\n" +
			"The message names the field that needs a bound, and the largest bound that fits.",
	}
	inexactRule = finding.Rule{
		ID: "inexact-rule", Severity: finding.Warning,
		Summary: "To fit the cost budget, a rule is stricter than the name needs.",
		Doc: "The exact rule exceeds the cost budget on an unbounded list. The one in its place also checks items that are scaled to zero, " +
			"or lets a stored violator change less of that list.\n\nBound the list as the message says to get the exact rule.",
	}
	needsNewerCluster = finding.Rule{
		ID: "needs-newer-cluster", Severity: finding.Warning,
		Summary: "The oldest supported cluster refuses a CRD for a reason that is not in its name constraints.",
		Doc: "The CRD would be refused without Namesake too, most often for a CEL function that this cluster lacks.\n\n" +
			"Fix the cause, or name the oldest cluster that you support with kubeVersion.",
	}
)
