package helpergen

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/namesake/namesake/internal/names/target"
	"github.com/namesake/namesake/internal/names/template"
	"github.com/namesake/namesake/internal/schema"
)

// lineLength is the length past which a concatenation gets a line for each part.
const lineLength = 110

// expression returns Go for the template's text, and writes the statements that must come before it.
// The method is the template.Visitor that does so for each part.
func (m *method) expression(t template.Template) string {
	terms := template.VisitAll(t, m)
	if line := strings.Join(terms, " + "); len(line) <= lineLength {
		return line
	}
	lines := terms[0]
	for i, term := range terms[1:] {
		if _, afterText := t[i].(template.Literal); afterText {
			lines += " + " + term
		} else {
			lines += " +\n" + term
		}
	}
	return lines
}

func (m *method) Literal(p template.Literal) string { return strconv.Quote(p.Text) }

func (m *method) Field(p template.Field) string {
	s := m.scalar(p.Path)
	m.guard(s, p.Path)
	return m.field(p, s)
}

func (m *method) OneOf(p template.OneOf) string {
	if len(p.Words) == 1 { // This is how a template quotes text.
		return strconv.Quote(p.Words[0])
	}
	word := m.argument("", "word", "string", "is one of "+quoted(p.Words))
	return m.checkPart("oneOf", word, word, quoted(p.Words))
}

func (m *method) Generated(p template.Generated) string {
	value := m.argument("", string(p.Source), "string", fmt.Sprintf("is %d characters from %s", p.Length, strings.Trim(p.Class(), "[]")))
	if p.Source == template.Digits {
		return m.checkPart("digits", value, value, strconv.Itoa(p.Length))
	}
	return m.checkPart("lowerAlnum", value, value, strconv.Itoa(p.Length))
}

func (m *method) Param(p template.Param) string {
	like, _ := target.Lookup(cmp.Or(p.Like, "Label"), m.file.options.Server)
	doc := "must suit " + like.Name
	if p.Max > 0 {
		doc += fmt.Sprintf(", in at most %d characters", p.Max)
	}
	value := m.argument("param "+p.Name, identifier(p.Name, "value"), "string", doc)
	return m.checkPart("outside", p.Name, value, m.file.targetExpression(like, p.Max))
}

func (m *method) Filtered(p template.Filtered) string {
	text := m.expression(p.Inner)
	for _, filter := range p.Filters {
		text = m.filter(filter, text)
	}
	return text
}

// checkPart returns the call that hands one part to the method's namesakeName.
func (m *method) checkPart(function, what string, arguments ...string) string {
	return fmt.Sprintf("%s.%s(%q, %s)", m.checker, function, what, strings.Join(arguments, ", "))
}

// scalar is resolveScalar that keeps the first problem for the end.
func (m *method) scalar(path schema.Path) scalar {
	s, p := m.resolveScalar(path)
	m.problem = cmp.Or(m.problem, p)
	return s
}

// guard writes the statements that return an error while a parent of the field is absent.
func (m *method) guard(s scalar, path schema.Path) {
	for _, g := range s.guards {
		if !slices.Contains(m.guarded, g.expr) {
			m.guarded = append(m.guarded, g.expr)
			fmt.Fprintf(&m.body, "if %s == nil {\nreturn \"\", %s\n}\n", g.expr, m.checkPart("unset", path.Dotless(), strconv.Quote(g.path.Dotless())))
		}
	}
}

func (m *method) field(f template.Field, s scalar) string {
	if m.problem != nil {
		return `""`
	}
	switch {
	case f.Path.IsName(), f.Path.IsNamespace() && m.anyNamespace:
		return m.checkPart("required", f.Path.Dotless(), s.text(&m.file.imports))
	case template.Unconstrainable(f.Path):
		return m.unconstrainedField(f, s)
	}
	return m.checkPart("field", f.Path.Dotless(), s.text(&m.file.imports))
}

// unconstrainedField is field for a value that admission cannot constrain, and that is never taken for 0 or "" while it is missing.
func (m *method) unconstrainedField(f template.Field, s scalar) string {
	text := "namesakeNumber(" + s.expr + ")"
	if !s.integer || !s.pointer {
		text = s.text(&m.file.imports)
	}
	switch like, given := target.Lookup(f.Like, m.file.options.Server); {
	case given:
		return m.checkPart("outside", f.Path.Dotless(), text, m.file.targetExpression(like, f.Max))
	case f.Max > 0:
		// The characters may be an enum's, which Go's types do not show. They are checked as part of the name.
		return m.checkPart("outside", f.Path.Dotless(), text, fmt.Sprintf("namesakeTarget{max: %d}", f.Max))
	}
	return m.checkPart("required", f.Path.Dotless(), text)
}

func (m *method) Or(o template.Or) string {
	s := m.scalar(o.Field.Path)
	if m.problem == nil && s.integer && !s.pointer && !template.Unconstrainable(o.Field.Path) {
		m.problem = problemf("Make the field a pointer. The schema would otherwise check one name while the method builds the other.",
			`Go cannot tell whether %s is 0 or not set, and "or" depends on that`, o.Field.Path.Dotless())
	}
	chosen := m.locals.claim(identifier("chosen "+o.Field.Path[len(o.Field.Path)-1].Name, "chosen"))
	fmt.Fprintf(&m.body, "var %[1]s string\nif %[2]s {\n%[1]s = %[3]s\n} else {\n", chosen, s.isSet(), m.field(o.Field, s))
	outer := len(m.guarded)
	fallback := m.expression(o.Fallback)
	m.guarded = m.guarded[:outer]
	fmt.Fprintf(&m.body, "%s = %s\n}\n", chosen, fallback)
	return chosen
}

func (m *method) Ordinal(o template.Ordinal) string {
	check, within := "ordinal", "is at least 0 and less than %q"
	if o.From == 1 {
		check, within = "ordinalFromOne", "is at least 1 and at most %q"
	}
	boundName, bound, doc := "its bound", strconv.Itoa(o.Count), fmt.Sprintf("is from %d to %d", o.From, o.From+o.Count-1)
	if o.Path != nil {
		s := m.scalar(o.Path)
		if m.problem == nil && !s.integer {
			m.problem = problemf("The bound of an ordinal is a count, such as spec.replicas.", "%s is not an integer", o.Path.Dotless())
		}
		m.guard(s, o.Path)
		boundName, bound, doc = o.Bound(), "int64("+s.value()+")", fmt.Sprintf(within, o.Bound())
		if o.Offset != 0 {
			bound += fmt.Sprintf("%+d", o.Offset)
		}
	}
	ordinal := m.argument("", "ordinal", "int", doc)
	return m.checkPart(check, ordinal, ordinal, strconv.Quote(boundName), bound)
}

func (m *method) filter(f template.Filter, text string) string {
	switch f.Kind {
	case template.Lower:
		return "namesakeLower(" + text + ")"
	case template.Replace:
		return fmt.Sprintf("%s.ReplaceAll(%s, %q, %q)", m.file.imports.std("strings"), text, f.Old, f.New)
	case template.Cut:
		return fmt.Sprintf("namesakeCut(%s, %d)", text, f.Length)
	case template.Trim:
		return fmt.Sprintf("%s.Trim(%s, %q)", m.file.imports.std("strings"), text, f.Chars)
	}
	panic(fmt.Sprintf("no Go for the filter %q", f.Kind))
}
