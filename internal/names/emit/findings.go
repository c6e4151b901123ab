package emit

import "github.com/namesake/namesake/internal/finding"

// Rules lists the findings of this package, beyond those that it shares with package solve.
var Rules = []finding.Rule{unaffordableRule, inexactRule, messageNotShown, needsNewerCluster}

var (
	unaffordableRule = finding.Rule{
		ID: "unaffordable-rule", Severity: finding.Error,
		Summary: "The CEL rule for a name exceeds the API server's cost budget.",
		Doc: "The server prices a rule by the largest object that the schema admits, and refuses the CRD if that exceeds its budget. " +
			"Namesake adds no bound of its own, because that would refuse resources whose names are fine.\n\n" +
			"The message lists bounds with which all the rules of the version fit. Smaller ones work too. With enforce=policy none is needed.",
	}
	inexactRule = finding.Rule{
		ID: "inexact-rule", Severity: finding.Warning,
		Summary: "Because of its cost, a rule is stricter than the name needs.",
		Doc: "The exact rule exceeds the cost budget on a long list. The one in its place also checks items that are scaled to zero, " +
			"or lets a stored violator change less of that list. Or the server installs the rule, but may stop it on an object that is filled to its bounds.\n\n" +
			"Bound the list as the message says to get the exact rule.",
	}
	messageNotShown = finding.Rule{
		ID: "message-not-shown", Severity: finding.Warning,
		Summary: "A declaration's own message cannot be shown, because its limit must be stated with keywords.",
		Doc: "The server words the refusal by a keyword itself, so a declaration with a message gets CEL rules instead. " +
			"Where those exceed the cost budget, keywords hold the limit after all, and the message goes into the field's description.\n\n" +
			"Bound the fields as the finding says, use enforce=policy, or leave the message out.",
	}
	needsNewerCluster = finding.Rule{
		ID: "needs-newer-cluster", Severity: finding.Warning,
		Summary: "The oldest supported cluster refuses a CRD that a newer one accepts, for a reason that is not in its name constraints.",
		Doc: "The CRD would be refused without Namesake too, most often for a CEL function that this cluster lacks.\n\n" +
			"Fix the cause, or name the oldest cluster that you support with kubeVersion.",
	}
)
