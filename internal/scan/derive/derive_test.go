package derive

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/namesake/namesake/internal/finding"
	"github.com/namesake/namesake/internal/names/template"
	"github.com/namesake/namesake/internal/scan/load"
)

const namingPackage = "github.com/namesake/namesake/internal/scan/derive/testdata/naming"

var fixtures = []string{"strings", "sinks", "flow", "carriers", "unknown", "helpers"}

var loadFixtures = sync.OnceValues(func() (*load.Program, error) {
	var patterns []string
	for _, name := range fixtures {
		patterns = append(patterns, "./testdata/"+name)
	}
	return load.Load(context.Background(), ".", nil, patterns)
})

// fixture returns the program with one package as its root. Loading them all at once saves reading Kubernetes again.
func fixture(t *testing.T, name string) (*load.Program, *load.Package) {
	t.Helper()
	all, err := loadFixtures()
	if err != nil {
		t.Fatal(err)
	}
	program := &load.Program{SSA: all.SSA}
	var root *load.Package
	for _, p := range all.Packages {
		p := *p
		if p.Root = path.Base(p.SSA.Pkg.Path()) == name; p.Root {
			root = &p
		}
		program.Packages = append(program.Packages, &p)
	}
	return program, root
}

// TestFixtures compares what is found on each line with its "// want" comment. A line without one must
// have no name and no unknown. An unknown is matched by a part of its reason.
func TestFixtures(t *testing.T) {
	for _, name := range fixtures {
		t.Run(name, func(t *testing.T) {
			program, root := fixture(t, name)
			var helpers []Helper
			if name == "helpers" {
				helpers = []Helper{
					{Func: namingPackage + ".Clean", Template: template.MustParse("{param name | replace . -}")},
					{Func: namingPackage + ".Dashes", Separator: "-"},
					{Func: namingPackage + ".Squeeze", Sprintf: true, Shortens: true},
				}
			}
			result, err := Find(t.Context(), program, helpers)
			if err != nil {
				t.Fatal(err)
			}
			got, constants := describe(t, result)
			for _, file := range root.Files {
				for _, group := range file.Comments {
					wants, ok := strings.CutPrefix(group.List[0].Text, "// want ")
					if !ok {
						continue
					}
					line := lineOf(positionOf(program, group.Pos()))
					for want := range strings.SplitSeq(wants, "; ") {
						reason, unknown := strings.CutPrefix(want, "unknown ")
						i := slices.IndexFunc(got[line], func(s string) bool {
							return s == want || unknown && strings.HasPrefix(s, "unknown ") && strings.Contains(s, reason)
						})
						if i >= 0 {
							got[line] = slices.Delete(got[line], i, i+1)
						} else if !slices.Contains(constants[line], want) {
							t.Errorf("%s: missing %s", line, want)
						}
					}
				}
			}
			for line, rest := range got {
				for _, s := range rest {
					t.Errorf("%s: unexpected %s", line, s)
				}
			}
			if slices.ContainsFunc(result.Constants, func(c Constant) bool { return c.Value == "only/read/here" }) {
				t.Error("a key that is only read counts as written")
			}
		})
	}
}

func lineOf(p finding.Position) string { return fmt.Sprintf("%s:%d", path.Base(p.File), p.Line) }

func describe(t *testing.T, result *Result) (found, constants map[string][]string) {
	t.Helper()
	found, constants = map[string][]string{}, map[string][]string{}
	for _, n := range result.Names {
		if again, err := template.Parse(n.Template.String()); err != nil || again.String() != n.Template.String() {
			t.Errorf("%s does not parse back: %v", n.Template, err)
		}
		s := fmt.Sprintf("%s %s %s", n.Kind.Name, n.Template, n.Target)
		if n.Shortened {
			s += " shortened"
		}
		if !n.When.IsAlways() {
			s += " when " + describeCondition(n.When)
		}
		found[lineOf(n.Position)] = append(found[lineOf(n.Position)], s)
	}
	for _, u := range result.Unknowns {
		found[lineOf(u.Position)] = append(found[lineOf(u.Position)], "unknown "+describeReason(u))
	}
	for _, c := range result.Constants {
		constants[lineOf(c.Position)] = append(constants[lineOf(c.Position)], "constant "+c.Target+" "+c.Value)
	}
	return found, constants
}

func TestUnknownNamesTheFunctionToDescribe(t *testing.T) {
	program, _ := fixture(t, "unknown")
	result, err := Find(t.Context(), program, nil)
	if err != nil {
		t.Fatal(err)
	}
	for reason, want := range map[string]string{"naming.Clean": namingPackage + ".Clean", "strings.ToUpper": "", "EncodeToString": ""} {
		i := slices.IndexFunc(result.Unknowns, func(u Unknown) bool { return strings.Contains(describeReason(u), reason) })
		if i < 0 || result.Unknowns[i].Func != want {
			t.Errorf("%s: want the function %q in %+v", reason, want, result.Unknowns)
		}
	}
}

func TestHelperThatDoesNotFitTheCode(t *testing.T) {
	program, _ := fixture(t, "helpers")
	for want, helper := range map[string]Helper{
		"naming.Clean\"?":        {Func: namingPackage + ".Claen"},
		`has no parameter "nam"`: {Func: namingPackage + ".Clean", Template: template.MustParse("{param nam}")},
		"may hold only":          {Func: namingPackage + ".Clean", Template: template.MustParse("{.spec.x}")},
		"does not take a format": {Func: namingPackage + ".Clean", Sprintf: true},
		"does not return":        {Func: "strings.Contains"},
	} {
		_, err := Find(t.Context(), program, []Helper{helper})
		if _, ok := errors.AsType[*HelperError](err); !ok || !strings.Contains(err.Error(), want) {
			t.Errorf("%+v: got %v, want an error with %q", helper, err, want)
		}
	}
}

func describeReason(u Unknown) string { return string(u.Reasons[0].Cause) + " " + u.Reasons[0].Subject }

func describeCondition(c Condition) string {
	var cases []string
	for _, tests := range c {
		var words []string
		for _, t := range tests {
			word := t.Path.Dotless() + map[TestKind]string{
				IsPresent: " present", IsNonEmpty: " nonempty", EqualsText: "=" + t.Text,
				EqualsNumber: fmt.Sprint("=", t.Number), ExceedsNumber: fmt.Sprint(">", t.Number),
			}[t.Kind]
			if t.Negated {
				word = "not " + word
			}
			words = append(words, word)
		}
		cases = append(cases, strings.Join(words, " and "))
	}
	return strings.Join(cases, " or ")
}
