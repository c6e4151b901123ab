package derive

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"path"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/namesake/namesake/internal/finding"
	"github.com/namesake/namesake/internal/names/template"
	"github.com/namesake/namesake/internal/scan/load"
	"github.com/namesake/namesake/internal/scan/models"
	"github.com/namesake/namesake/internal/scan/resource"
)

const namingPackage = "github.com/namesake/namesake/internal/scan/derive/testdata/naming"

var fixtures = []string{"strings", "sinks", "flow", "carriers", "unknown", "helpers", "counters", "manager", "idioms", "leader", "styles", "optional"}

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
		if p.Root || !slices.Contains(fixtures, path.Base(p.SSA.Pkg.Path())) {
			program.Packages = append(program.Packages, &p)
		}
	}
	return program, root
}

// TestFixtures compares what is found on each line with its "// want" comment. A line without one must
// have no name and no unknown. An unknown is matched by a part of its reason.
func TestFixtures(t *testing.T) {
	for _, name := range fixtures {
		t.Run(name, func(t *testing.T) {
			program, root := fixture(t, name)
			var helpers []models.Helper
			if name == "helpers" {
				helpers = []models.Helper{
					{Func: namingPackage + ".Clean", Template: template.MustParse("{param name | replace . -}")},
					{Func: namingPackage + ".Dashes", Separator: "-"},
					{Func: namingPackage + ".Squeeze", Sprintf: true, Shortens: true},
				}
			}
			result, err := Find(t.Context(), program, Options{Helpers: helpers})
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
					line := lineOf(resource.PositionOf(program, group.Pos()))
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
		if !n.IsCertain() {
			s += " guessed " + doubtNames[n.Assumptions[0].Doubt]
		}
		if !n.IsCertain() && len(n.SureWhen) > 0 && !n.SureWhen.IsAlways() {
			s += " sure when " + describeCondition(n.SureWhen)
		}
		if n.PodSuffix != nil {
			s += " pods " + n.PodSuffix.String()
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

// The order in which packages and entry points are met must not show in the result.
func TestOrderOfPackagesDoesNotMatter(t *testing.T) {
	all, err := loadFixtures()
	if err != nil {
		t.Fatal(err)
	}
	// With a controller in the program, all other fixtures would be outside its manager.
	packages := slices.DeleteFunc(slices.Clone(all.Packages), func(p *load.Package) bool {
		return slices.Contains([]string{"manager", "idioms", "styles", "optional", "main"}, p.SSA.Pkg.Name())
	})
	var first map[string][]string
	random := rand.New(rand.NewPCG(1, 2))
	for range 3 {
		result, err := Find(t.Context(), &load.Program{SSA: all.SSA, Packages: packages}, Options{})
		if err != nil {
			t.Fatal(err)
		}
		got, _ := describe(t, result)
		if first == nil {
			first = got
		}
		if !maps.EqualFunc(got, first, slices.Equal) {
			t.Fatalf("got %v, and in another order %v", got, first)
		}
		random.Shuffle(len(packages), func(i, j int) { packages[i], packages[j] = packages[j], packages[i] })
	}
}

func TestUnknownNamesTheFunctionToDescribe(t *testing.T) {
	program, _ := fixture(t, "unknown")
	result, err := Find(t.Context(), program, Options{})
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
	for want, helper := range map[string]models.Helper{
		"naming.Clean\"?":        {Func: namingPackage + ".Claen"},
		`has no parameter "nam"`: {Func: namingPackage + ".Clean", Template: template.MustParse("{param nam}")},
		"may hold only":          {Func: namingPackage + ".Clean", Template: template.MustParse("{.spec.x}")},
		"does not take a format": {Func: namingPackage + ".Clean", Sprintf: true},
		"does not return":        {Func: "strings.Contains"},
	} {
		_, err := Find(t.Context(), program, Options{Helpers: []models.Helper{helper}})
		if _, ok := errors.AsType[*models.HelperError](err); !ok || !strings.Contains(err.Error(), want) {
			t.Errorf("%+v: got %v, want an error with %q", helper, err, want)
		}
	}
}

func describeReason(u Unknown) string { return string(u.Reasons[0].Cause) + " " + u.Reasons[0].Subject }

func describeCondition(c resource.Condition) string {
	var cases []string
	for _, tests := range c {
		var words []string
		for _, t := range tests {
			word := t.Path.Dotless() + map[resource.TestKind]string{
				resource.IsPresent: " present", resource.IsNonEmpty: " nonempty", resource.EqualsText: "=" + t.Text,
				resource.EqualsNumber: fmt.Sprint("=", t.Number), resource.ExceedsNumber: fmt.Sprint(">", t.Number),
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

var doubtNames = map[Doubt]string{
	OutsideManager: "outside-manager", Repaired: "repaired", OtherController: "other-controller", ThroughChild: "through-child", UnknownCallers: "callers",
	SettingCondition: "setting", OtherObject: "other-object", Mishap: "mishap", HiddenCondition: "hidden", ComplexCondition: "complex", UnknownLength: "length",
}
