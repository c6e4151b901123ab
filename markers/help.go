package markers

import ctmarkers "sigs.k8s.io/controller-tools/pkg/markers"

type fieldHelp = map[string]ctmarkers.DetailedHelp

func help(summary, details string, fields fieldHelp) *ctmarkers.DefinitionHelp {
	return &ctmarkers.DefinitionHelp{
		Category:     "Namesake",
		DetailedHelp: ctmarkers.DetailedHelp{Summary: summary, Details: details},
		FieldHelp:    fields,
	}
}

// Help describes the marker for -w.
func (Name) Help() *ctmarkers.DefinitionHelp {
	return help("declares a name that the controller derives from this resource.",
		"The CRD then refuses a resource for which the name would be invalid. Repeat the marker for each name:\n\n"+
			"\t// +namesake:name:template=\"{.metadata.name}-headless\",as=Service",
		fieldHelp{
			"Template": {
				Summary: "says how the controller builds the name.",
				Details: "Text stands for itself. In braces go a field ({.spec.pools[*].name}, {.spec.cells[key]}), a fallback " +
					"({.spec.serviceName or {.metadata.name}-svc}), {ordinal .spec.replicas}, {oneof a b}, {random 5}, {hash 10}, " +
					"{digits 14} or {param node like=Label max=20}. The filters lower, replace, cut and trim follow a |.",
			},
			"As": {
				Summary: "lists what the name is used as, separated by semicolons.",
				Details: "A target is an object (StatefulSet, Service), a place inside one (LabelValue, ContainerName), " +
					"a plain format (Subdomain, Label), or another kind of this run as Kind.group. The name must suit all of them.",
			},
			"Max":    {Summary: "is a further limit on the length, such as a cloud provider's."},
			"When":   {Summary: "is a CEL condition on the resource. The name is constrained only while it holds."},
			"Unique": {Summary: "names a scope in which no two names of one resource may be equal."},
			"Fit": {
				Summary: "is hash or external, for a name that is shortened instead of refused.",
				Details: "With hash, the generated function repairs a name that does not suit, and nothing is refused. " +
					"With external, the controller shortens long names itself, and only the characters are constrained.",
			},
			"Enforce": {
				Summary: "is schema, policy, warn or none, and says what happens to a resource whose name would be invalid.",
				Details: "With schema the CRD refuses it. With policy or warn, an admission policy from the policy generator refuses it " +
					"or warns of it. With none it is not checked. The default is defaults.enforce of .namesake.yaml, or else schema.",
			},
			"Message": {Summary: "replaces the generated message that a user reads."},
			"Func":    {Summary: "is the name of a method, written by the object generator, that returns the name."},
		})
}

// Help describes the marker for -w.
func (As) Help() *ctmarkers.DefinitionHelp {
	return help("declares that a string is used unchanged as a name.",
		"It goes on a string field, a string type, or a list or map of strings, and follows the type wherever it is used, "+
			"except under status. An optional field may still be absent or empty. The targets may be followed by enforce and message:\n\n"+
			"\t// +namesake:as=Subdomain;LabelValue,enforce=warn", nil)
}

// Help describes the marker for -w.
func (KeysAs) Help() *ctmarkers.DefinitionHelp {
	return help("declares that a map's keys are used unchanged as names.",
		"It goes on a map field or a map type, and follows the type wherever it is used, except under status. "+
			"The targets may be followed by enforce and message:\n\n"+
			"\t// +namesake:keysAs=ContainerName", nil)
}

// Help describes the marker for -w.
func (SkipVersion) Help() *ctmarkers.DefinitionHelp {
	return help("lets this version go without declarations while another version of the kind has some.",
		"Without it that is an error, because a resource written through this version escapes the constraints.", nil)
}

// Help describes the marker for -w.
func (Helper) Help() *ctmarkers.DefinitionHelp {
	return help("asks for a Go function for a name that is made from a kind that is not yours.",
		"The object generator writes the function. Nothing is constrained, so the function returns an error for an invalid name, "+
			"or repairs it with fit=hash:\n\n"+
			"\t// +namesake:helper:template=\"{.metadata.name}-lb\",as=Service,fit=hash,func=LoadBalancerName",
		fieldHelp{
			"Template": {Summary: "says how the name is built, as in +namesake:name."},
			"As":       {Summary: "lists what the name is used as, separated by semicolons."},
			"Func":     {Summary: "is the name of the function."},
			"For": {
				Summary: "is the Go type that the template reads, such as corev1.Service.",
				Details: "This package must import it. Without for, the function takes any metav1.Object, and the template reads only metadata.",
			},
			"Max": {Summary: "is a further limit on the length."},
			"Fit": {Summary: "is hash or external, for a name that is shortened instead of being an error."},
		})
}

// Help describes the marker for -w.
func (Finalizer) Help() *ctmarkers.DefinitionHelp {
	return keyHelp("finalizer", "Name, Has, Add, Remove and Migrate")
}

// Help describes the marker for -w.
func (Annotation) Help() *ctmarkers.DefinitionHelp {
	return keyHelp("annotation", "Name, Get, Set, Remove and Migrate")
}

// Help describes the marker for -w.
func (Label) Help() *ctmarkers.DefinitionHelp {
	return keyHelp("label", "Name, Get, Set, Remove and Migrate")
}

func keyHelp(what, methods string) *ctmarkers.DefinitionHelp {
	return help("declares one "+what+" that the controller writes, and its former names.",
		"The object generator writes a variable with the methods "+methods+".",
		fieldHelp{
			"Name":       {Summary: "is the current name, with a domain and a slash."},
			"Legacy":     {Summary: "lists former names, which are still read, and replaced on a write."},
			"Var":        {Summary: "is the name of the Go variable."},
			"KeepLegacy": {Summary: "writes the former names beside the current one, so that a rollback finds them."},
		})
}
