package derive

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/namesake/namesake/internal/schema"
)

// A requirement is something that is true of a resource whenever a name is derived from it.
type requirement struct {
	path    string
	test    test
	operand string
}

// requirements returns what a guard says must be set in a resource of this kind. What must not be set is
// left out: a condition may say less than the code does, and still never miss a name.
func (m *machine) requirements(g guard, kind *Kind) []requirement {
	var all []requirement
	for _, l := range g {
		if bound := m.boundOfLaterOrdinal(l); bound != nil && bound.kind == kind {
			for _, path := range bound.optional {
				all = append(all, requirement{path: path, test: isPresent})
			}
			all = append(all, requirement{path: bound.path, test: isPlural})
		}
		f, ok := m.facts[l]
		if !ok || f.field.kind != kind || f.test == isEqual && !isString(f.field.typ) {
			continue
		}
		for _, path := range f.field.optional {
			all = append(all, requirement{path: path, test: isPresent})
		}
		if f.test != isPresent {
			all = append(all, requirement{f.field.path, f.test, f.operand})
		} else {
			m.tested[resourceField{kind, f.field.path}] = true
		}
	}
	return all
}

// boundOfLaterOrdinal returns the count in a resource, if l says that an ordinal below it is not the first.
func (m *machine) boundOfLaterOrdinal(l literal) *symbol {
	if f, ok := m.facts[-l]; ok && f.test == isEqual && f.operand == "0" && f.field.printed != nil {
		return f.field.printed.symbol
	}
	return nil
}

// plainPath matches the paths below spec that CEL can spell without an escape or a loop.
var (
	plainPath   = regexp.MustCompile(`^\.spec(\.[a-zA-Z][a-zA-Z0-9]*)*$`)
	celReserved = regexp.MustCompile(`\.(true|false|null|in|as|break|const|continue|else|for|function|if|import|let|loop|package|namespace|return|var|void|while)(\.|$)`)
	plainWord   = regexp.MustCompile(`^[-A-Za-z0-9_./]+$`)
)

// condition returns the requirements in CEL, or "" if the template's own paths already say as much.
func condition(requirements []requirement, fields []string) string {
	var clauses []string
	needed := false
	slices.SortStableFunc(requirements, func(a, b requirement) int {
		if c := strings.Compare(a.path, b.path); c != 0 {
			return c
		}
		return int(a.test - b.test)
	})
	for _, r := range slices.Compact(requirements) {
		if !canSpell(r.path) || r.test == isEqual && !plainWord.MatchString(r.operand) {
			continue
		}
		self := "self" + r.path
		clauses = append(clauses, map[test]string{
			isPresent:  "has(" + self + ")",
			isNonEmpty: "size(" + self + ") > 0",
			isPlural:   self + " > 1",
			isTrue:     self,
			isEqual:    self + " == " + strings.ReplaceAll(strconv.Quote(r.operand), `"`, "'"),
		}[r.test])
		// No name is derived while a parent of one of its fields is absent or empty.
		implied := r.test <= isNonEmpty && slices.ContainsFunc(fields, func(field string) bool {
			return strings.HasPrefix(field, r.path+".") || strings.HasPrefix(field, r.path+"[")
		})
		needed = needed || !implied && r.path != ".spec"
	}
	if !needed {
		return ""
	}
	return strings.Join(clauses, and)
}

// WhileSet extends a Name's When to say that a string field is not empty. It fails for a field that CEL
// cannot name by itself, as in a list.
func WhileSet(when string, field schema.Path, optional func(schema.Path) bool) (string, bool) {
	requirements := []requirement{{path: field.String(), test: isNonEmpty}}
	for n := range field {
		if optional(field[:n+1]) {
			requirements = append(requirements, requirement{path: field[:n+1].String(), test: isPresent})
		}
	}
	if !canSpell(field.String()) {
		return when, false
	}
	var clauses []string
	for clause := range strings.SplitSeq(when+and+condition(requirements, nil), and) {
		if clause != "" && !slices.Contains(clauses, clause) {
			clauses = append(clauses, clause)
		}
	}
	return strings.Join(clauses, and), true
}

const and = " && "

func canSpell(path string) bool { return plainPath.MatchString(path) && !celReserved.MatchString(path) }
