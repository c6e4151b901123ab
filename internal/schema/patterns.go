package schema

// The two patterns that most of Kubernetes' names are built from. Neither is anchored, and neither limits the length.
const (
	// LabelPattern is a DNS label, as RFC 1123 has it.
	LabelPattern = `[a-z0-9]([-a-z0-9]*[a-z0-9])?`
	// SubdomainPattern is one or more labels with dots between them. It is what the name of a custom resource must match.
	SubdomainPattern = LabelPattern + `(\.` + LabelPattern + `)*`
)
