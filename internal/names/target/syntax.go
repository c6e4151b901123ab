package target

import (
	"regexp"
	"strings"
	"sync"

	"github.com/namesake/namesake/internal/schema"
)

// The limits of a qualified name, such as a label's key, before and after its "/".
const (
	MaxPrefix    = 253
	MaxWord      = 63
	maxQualified = MaxPrefix + 1 + MaxWord
)

// Syntax is the characters that a target accepts, whatever the length.
type Syntax struct {
	// Name is an identifier for the syntax.
	Name string
	// Pattern is anchored at both ends, and never matches the empty string.
	Pattern string
	// Description completes "it must be ...".
	Description string
	// Qualified says that MaxPrefix and MaxWord hold too.
	Qualified bool

	compile sync.Once
	regexp  *regexp.Regexp
}

const (
	anyCaseLabel = `[A-Za-z0-9]([-A-Za-z0-9]*[A-Za-z0-9])?`
	word         = `[A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?`
)

// The syntaxes of Kubernetes' names.
var (
	Label = &Syntax{
		Name: "Label", Pattern: `^` + schema.LabelPattern + `$`,
		Description: "lower-case letters, digits and '-', with a letter or digit at each end",
	}
	LetterLabel = &Syntax{
		Name: "LetterLabel", Pattern: `^[a-z]([-a-z0-9]*[a-z0-9])?$`,
		Description: "lower-case letters, digits and '-', with a letter first and a letter or digit last",
	}
	Subdomain = &Syntax{
		Name: "Subdomain", Pattern: `^` + schema.SubdomainPattern + `$`,
		Description: "lower-case letters, digits, '-' and '.', with a letter or digit at each end and around each dot",
	}
	Segment = &Syntax{
		Name: "Segment", Pattern: `^(\.?[^./%]|\.\.[^/%])[^/%]*$`,
		Description: "free of '/' and '%', and neither '.' nor '..'",
	}
	Word = &Syntax{
		Name: "Word", Pattern: `^` + word + `$`,
		Description: "letters, digits, '-', '_' and '.', with a letter or digit at each end",
	}
	Qualified = &Syntax{
		Name: "Qualified", Pattern: `^(` + schema.SubdomainPattern + `/)?` + word + `$`, Qualified: true,
		Description: "an optional lower-case domain and '/', then up to 63 letters, digits, '-', '_' and '.', with a letter or digit at each end",
	}
	QualifiedAnyCase = &Syntax{
		Name: "QualifiedAnyCase", Pattern: `^(` + anyCaseLabel + `(\.` + anyCaseLabel + `)*/)?` + word + `$`, Qualified: true,
		Description: "an optional domain and '/', then up to 63 letters, digits, '-', '_' and '.', with a letter or digit at each end",
	}
	// Finalizer is the rule of built-in objects. A custom resource takes any qualified name, but warns.
	Finalizer = &Syntax{
		Name: "Finalizer", Pattern: `^(` + schema.SubdomainPattern + `/` + word + `|kubernetes|orphan|foregroundDeletion)$`, Qualified: true,
		Description: "a lower-case domain and '/', then up to 63 letters, digits, '-', '_' and '.', with a letter or digit at each end",
	}
	Port = &Syntax{
		Name: "Port", Pattern: `^([0-9]+-)*[0-9]*[a-z][a-z0-9]*(-[a-z0-9]+)*$`,
		Description: "lower-case letters and digits, with at least one letter, and only single '-' between them",
	}
	EnvVar = &Syntax{
		Name: "EnvVar", Pattern: `^([-A-Za-z_]|\.[-A-Za-z0-9_])[-A-Za-z0-9_.]*$`,
		Description: "letters, digits, '-', '_' and '.', not starting with a digit or '..', and not '.'",
	}
	RelaxedEnvVar = &Syntax{
		Name: "RelaxedEnvVar", Pattern: `^[ -<>-~]+$`,
		Description: "printable ASCII characters other than '='",
	}
	ConfigMapKey = &Syntax{
		Name: "ConfigMapKey", Pattern: `^\.?[-A-Za-z0-9_][-A-Za-z0-9_.]*$`,
		Description: "letters, digits, '-', '_' and '.', not starting with '..', and not '.'",
	}
)

// Syntaxes lists every syntax.
var Syntaxes = []*Syntax{
	Label, LetterLabel, Subdomain, Segment, Word, Qualified, QualifiedAnyCase, Finalizer, Port, EnvVar, RelaxedEnvVar, ConfigMapKey,
}

// Accepts reports whether name has this syntax.
func (s *Syntax) Accepts(name string) bool {
	s.compile.Do(func() { s.regexp = regexp.MustCompile(s.Pattern) })
	if slash := strings.IndexByte(name, '/'); s.Qualified && (slash > MaxPrefix || len(name)-slash-1 > MaxWord) {
		return false
	}
	return s.regexp.MatchString(name)
}
