package gomarkers

import (
	"errors"
	"fmt"
	"go/ast"
	"maps"
	"regexp"
	"slices"
	"strings"

	"sigs.k8s.io/controller-tools/pkg/genall"
	"sigs.k8s.io/controller-tools/pkg/loader"
	ctmarkers "sigs.k8s.io/controller-tools/pkg/markers"

	"github.com/namesake/namesake/internal/finding"
	"github.com/namesake/namesake/internal/names"
	"github.com/namesake/namesake/internal/suggest"
	"github.com/namesake/namesake/markers"
)

var registry = mustRegister(markers.Register)

// mark is one of our markers. It has either a value, of a type of package markers, or a fault.
type mark struct {
	Comment
	site
	name  string
	value genall.HasHelp
	// declaration is what +namesake:as or keysAs says, still without the field's path.
	declaration names.Declaration
	fault       *finding.Finding
}

func (m *mark) fail(help, format string, args ...any) *mark {
	m.fault = new(InvalidMarker.At(m.Position, fmt.Sprintf(format, args...), help))
	return m
}

var markerName = regexp.MustCompile(`^\+ ?\pL+([:./-]\s*\w+)?`)

func readMark(comment Comment, at site, inBlock bool) *mark {
	m := &mark{Comment: comment, site: at}
	if inBlock {
		return m.fail("Write it in a // comment.", "a marker in a /* */ comment is not read")
	}
	m.name = strings.TrimPrefix(markerName.FindString(m.Text), "+")
	var markerNames []string
	var def *ctmarkers.Definition
	known := false
	for _, d := range registry.AllDefinitions() {
		markerNames = append(markerNames, strings.TrimPrefix(d.Name, "namesake:"))
		known = known || d.Name == m.name
		if d.Name == m.name && at.allows(d.Target) {
			def = d
		}
	}
	switch {
	case !known:
		return m.fail(markerHelp(m.name, markerNames), "unknown marker +%s", m.name)
	case def == nil:
		return m.fail(placeHelp(m.name), "+%s is %s", m.name, at.describe())
	}

	if message, help := argumentFault(def, m.Text[1+len(m.name):]); message != "" {
		return m.fail(help, "+%s %s", m.name, message)
	}
	value, err := def.Parse(m.Text)
	if err != nil {
		return m.fail(syntaxHelp(def, m.Text), "+%s does not parse: %s", m.name, firstCause(err))
	}
	if def.AnonymousField() {
		arguments, _ := markers.ParseValue(m.Text) // def.Parse has run it too
		m.declaration, m.fault = names.ParseValue(names.Arguments{As: arguments.As, Enforce: arguments.Enforce, Message: arguments.Message}, m.Position)
	}
	if m.fault == nil {
		m.value = value.(genall.HasHelp)
	}
	return m
}

func (s site) allows(target ctmarkers.TargetType) bool {
	_, onField := s.node.(*ast.Field)
	switch target {
	case ctmarkers.DescribesField:
		return onField
	case ctmarkers.DescribesType:
		return s.node != nil && !onField
	}
	return s.loose
}

func (s site) describe() string {
	switch s.node.(type) {
	case *ast.Field:
		return "on a field"
	case *ast.TypeSpec:
		return "on the type " + s.spec.Name.Name
	}
	return "not on anything that it can describe"
}

func placeHelp(name string) string {
	const where = " in the doc comment or in the one block of comments above that."
	switch name {
	case "namesake:as", "namesake:keysAs":
		return "Put it above a field or a type," + where
	case "namesake:name":
		return "Put it above the type of the kind," + where + "\nFor a field that is used unchanged, write +namesake:as=TARGET."
	case "namesake:skipVersion":
		return "Put it above the type of the kind," + where
	}
	return "It describes the package. Put it above the package clause, or between declarations with a blank line after it."
}

func markerHelp(typed string, names []string) string {
	slices.Sort(names)
	names = slices.Compact(names)
	typed = strings.TrimSpace(typed)
	word := strings.Trim(typed[min(len(typed), len("namesake")):], ":.-/ ")
	if near, ok := suggest.Closest(word, names); ok {
		return fmt.Sprintf("Did you mean +namesake:%s?", near)
	}
	return "The markers are +namesake:" + strings.Join(names, ", ") + "."
}

var (
	quoted         = regexp.MustCompile("\"(?:[^\"\\\\]|\\\\.)*\"|`[^`]*`")
	argumentName   = regexp.MustCompile(`(?:^:|,)\s*(\w+)\s*=`)
	quotedTargets  = regexp.MustCompile(`[:,]\s*(?:as|keysAs)="[\w.-]+[;,]`)
	commaInTargets = regexp.MustCompile(`[:,]\s*(?:as|keysAs)=[\w.;-]+,\s*[A-Z][\w.-]*(?:$|[,;])`)
)

// argumentFault finds what controller-tools' parser would pass over, or report with no way out.
func argumentFault(def *ctmarkers.Definition, arguments string) (message, help string) {
	bare := quoted.ReplaceAllString(arguments, "")
	switch {
	case def.Empty() && arguments != "":
		return "takes no arguments", "Write it alone."
	case def.Empty():
		return "", ""
	case strings.Contains(bare, "//"):
		return "has a comment after it", "A marker runs to the end of its line. Put the comment on a line of its own."
	case quotedTargets.MatchString(def.Name + arguments):
		return "has several targets in one pair of quotes", "Leave the quotes out: as=StatefulSet;LabelValue"
	case def.AnonymousField() && !strings.HasPrefix(arguments, "="):
		return "needs its targets after an equals sign", example(def)
	case !def.AnonymousField() && (!strings.HasPrefix(arguments, ":") || !strings.Contains(arguments, "=")):
		return "needs its arguments after a colon", example(def)
	}
	names := slices.Sorted(maps.Keys(def.Fields))
	if def.AnonymousField() {
		names = []string{"enforce", "message"}
	}
	seen := map[string]bool{}
	for _, match := range argumentName.FindAllStringSubmatch(bare, -1) {
		switch name := match[1]; {
		case !slices.Contains(names, name):
			if help = suggest.Hint(name, names); help == "" {
				help = "Its arguments are " + strings.Join(names, ", ") + "."
			}
			return fmt.Sprintf("has no argument %q", name), help
		case seen[name]:
			return fmt.Sprintf("has the argument %s twice", name), "Give it once. The items of a list are separated by semicolons."
		default:
			seen[name] = true
		}
	}
	return "", ""
}

func syntaxHelp(def *ctmarkers.Definition, text string) string {
	bare := quoted.ReplaceAllString(text, "")
	switch {
	case strings.ContainsAny(bare, "“”"):
		return "It has a curly quote, which is what gofmt makes of two single quotes or two backquotes in a doc comment. Use straight double quotes."
	case commaInTargets.MatchString(bare):
		return "Separate targets with semicolons, not commas.\n" + example(def)
	case strings.Contains(bare, "template={") || strings.Contains(bare, "='"):
		return "Put a template or a condition in double quotes.\n" + example(def)
	}
	return example(def)
}

func example(def *ctmarkers.Definition) string {
	switch {
	case def.AnonymousField():
		return "Write it like this: +" + def.Name + "=Subdomain;LabelValue"
	case def.Name == "namesake:name":
		return `Write it like this: +namesake:name:template="{.metadata.name}-db",as=StatefulSet;LabelValue`
	case def.Name == "namesake:helper":
		return `Write it like this: +namesake:helper:template="{.metadata.name}-lb",as=Service,func=LoadBalancerName`
	}
	return "Write it like this: +" + def.Name + `:name="example.com/new",legacy="old";"older",var=Example`
}

// firstCause drops the errors that follow from the first, and a position that counts from the wrong place.
func firstCause(err error) string {
	if list, ok := errors.AsType[loader.ErrList](err); ok {
		if err = list[0]; strings.HasPrefix(err.Error(), "missing argument") {
			// These come last, and in the order of a map.
			err = slices.MinFunc(list, func(a, b error) int { return strings.Compare(a.Error(), b.Error()) })
		}
	}
	if scan, ok := errors.AsType[*ctmarkers.ScannerError](err); ok {
		return scan.Msg
	}
	return err.Error()
}
