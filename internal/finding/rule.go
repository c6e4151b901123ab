package finding

// Rule describes one kind of finding. Each package of checks lists its own in a Rules variable.
type Rule struct {
	// ID is stable: configuration files and scripts refer to it.
	ID       string
	Severity Severity
	// Summary is one line, for lists of rules.
	Summary string
	// Doc gives the consequence and the fix, as plain paragraphs.
	Doc string
}

// At returns a finding of this rule.
func (r Rule) At(pos Position, message, help string) Finding {
	return Finding{Rule: r.ID, Severity: r.Severity, Message: message, Help: help, Position: pos}
}
