// Package names holds declarations: what an author says about one name that a controller derives.
//
// Markers and names files both end as a Declaration, so nothing after this package knows which of
// them it came from. Below it, template is the syntax, target is the table of what Kubernetes
// accepts, and solve turns declarations and a schema into constraints.
package names

import (
	"errors"
	"fmt"
	"go/token"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/namesake/namesake/internal/finding"
	"github.com/namesake/namesake/internal/names/target"
	"github.com/namesake/namesake/internal/names/template"
	"github.com/namesake/namesake/internal/schema"
	"github.com/namesake/namesake/internal/suggest"
)

// Fit says who deals with a name that does not suit its targets.
type Fit string

// The values of fit. Without one, the resource is refused.
const (
	// FitHash has the generated function repair the name.
	FitHash Fit = "hash"
	// FitExternal says that the controller shortens long names itself.
	FitExternal Fit = "external"
)

// Arguments is a declaration as written, in a +namesake:name marker or a names file.
type Arguments struct {
	Template string
	As       []string
	// Max is nil where it is not given.
	Max                                       *int
	When, Unique, Fit, Enforce, Func, Message string
}

// Declaration is one derived name.
type Declaration struct {
	Template template.Template
	// As names the targets: rows of the table, or other kinds as Kind.group.
	As []string
	// Max is a further length limit, or 0.
	Max int
	// When is a CEL condition on the resource, or empty.
	When string
	// Unique names the scope in which no two names may be equal, or is empty.
	Unique string
	Fit    Fit
	// Enforce is empty where the project's default applies.
	Enforce Enforce
	Func    string
	// Message replaces the generated message, unless it is empty.
	Message string
	// Value marks the short forms +namesake:as and +namesake:keysAs. The template is then one
	// field, which may be absent or empty if it is optional.
	Value    bool
	Position finding.Position
}

// NeedsPolicy reports whether the declaration has limits for an admission policy. With fit=hash only unique sets one.
func (d Declaration) NeedsPolicy(projectDefault Enforce) bool {
	return d.Enforce.Or(projectDefault).InPolicy() && (d.Fit != FitHash || d.Unique != "")
}

// InvalidDeclaration is the rule for a declaration that cannot be understood.
var InvalidDeclaration = finding.Rule{
	ID:       "invalid-declaration",
	Severity: finding.Error,
	Summary:  "A name declaration has a syntax error, or names an unknown target or field.",
	Doc: "A declaration that is not understood constrains nothing, so it stops generation, and the CRD files stay as they were.\n\n" +
		"The message names the fault, and suggests a spelling where one is near.",
}

// Parse checks all that can be checked without a schema. If there is a finding, the declaration is not usable.
func Parse(args Arguments, pos finding.Position) (Declaration, *finding.Finding) {
	invalid := func(message, help string) (Declaration, *finding.Finding) {
		f := InvalidDeclaration.At(pos, message, help)
		return Declaration{}, &f
	}
	t, err := template.Parse(args.Template)
	if syntax, ok := errors.AsType[*template.SyntaxError](err); ok {
		if args.Template == "" || len(args.Template) > template.MaxBytes {
			return invalid(syntax.Message, `Write template="{.metadata.name}-headless", for example.`)
		}
		return invalid(fmt.Sprintf("template %q, at character %d: %s", args.Template, syntax.Offset+1, syntax.Message), syntax.Help)
	}
	if !strings.Contains(args.Template, "{") && barePath.MatchString(args.Template) {
		return invalid(fmt.Sprintf("template %q has a path without braces, which would be plain text", args.Template),
			`Put each field in braces, with a dot first: template="{.metadata.name}-headless".`)
	}
	d, f := parseCommon(args, pos)
	if f != nil {
		return Declaration{}, f
	}
	for part := range t.All() {
		if like := likeOf(part); like != "" && !slices.Contains(target.Names(), like) {
			return invalid(fmt.Sprintf("unknown target %q after like=", like), targetHelp(like))
		}
	}
	d.Template, d.When, d.Unique = t, strings.TrimSpace(args.When), args.Unique
	d.Fit, d.Func = Fit(args.Fit), args.Func
	if args.Max != nil {
		d.Max = *args.Max
	}
	switch {
	case args.Max != nil && d.Max < 1:
		return invalid(fmt.Sprintf("max=%d leaves no room for a name", d.Max), "Give a length of 1 or more, or leave max out.")
	case d.Fit != "" && d.Fit != FitHash && d.Fit != FitExternal:
		return invalid(fmt.Sprintf("unknown fit %q", d.Fit), "Write fit=hash or fit=external.")
	case d.Func != "" && !token.IsIdentifier(d.Func):
		return invalid(fmt.Sprintf("func %q is not a Go identifier", d.Func), "")
	case strings.ContainsAny(d.When, "“”") && !strings.ContainsAny(d.When, `'"`) || strings.Contains(d.When, "= ”"):
		return invalid("when holds a curly quote", `gofmt turns '' in a doc comment into ”. Compare with size(...) == 0 instead.`)
	}
	return d, nil
}

// barePath matches text that nobody means as part of a name.
var barePath = regexp.MustCompile(`metadata\.name|(^|-)\.spec\.`)

// ParseValue checks the arguments of a field or key that is used unchanged: As, Enforce and Message.
// The declaration has no template until At gives it one.
func ParseValue(args Arguments, pos finding.Position) (Declaration, *finding.Finding) {
	d, f := parseCommon(args, pos)
	d.Value = true
	return d, f
}

// At returns a declaration from ParseValue for the field or key at path.
func (d Declaration) At(path schema.Path) Declaration {
	d.Template = template.Template{template.Field{Path: path}}
	return d
}

// parseCommon checks the arguments that every form of declaration has.
func parseCommon(args Arguments, pos finding.Position) (Declaration, *finding.Finding) {
	if f := CheckTargets(args.As, pos); f != nil {
		return Declaration{}, f
	}
	enforce, err := ParseEnforce(args.Enforce)
	if err != nil {
		return Declaration{}, new(InvalidDeclaration.At(pos, err.Error(), EnforceHelp))
	}
	message := strings.TrimSpace(args.Message)
	if strings.ContainsFunc(message, unicode.IsControl) {
		return Declaration{}, new(InvalidDeclaration.At(pos, "the message holds a line break or another control character",
			"The API server takes a message only as one line of text."))
	}
	return Declaration{As: args.As, Enforce: enforce, Message: message, Position: pos}, nil
}

// CheckTargets returns a finding unless as is one or more known targets. Whether a Kind.group is in the run is for solve to say.
func CheckTargets(as []string, pos finding.Position) *finding.Finding {
	if len(as) == 0 {
		f := InvalidDeclaration.At(pos, "the name has no target", "Say where the name goes: as=Service, for example.")
		return &f
	}
	for _, name := range as {
		if !target.IsKind(name) && !slices.Contains(target.Names(), name) {
			f := InvalidDeclaration.At(pos, fmt.Sprintf("unknown target %q", name), targetHelp(name))
			return &f
		}
	}
	return nil
}

func targetHelp(name string) string {
	if hint := suggest.Hint(name, target.Names()); hint != "" {
		return hint
	}
	return "The targets are " + strings.Join(target.Names(), ", ") + ".\nAnother custom resource is written Kind.group."
}

func likeOf(part template.Part) string {
	switch p := part.(type) {
	case template.Param:
		return p.Like
	case template.Field:
		return p.Like
	}
	return ""
}
