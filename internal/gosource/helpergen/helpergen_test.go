package helpergen_test

import (
	"bytes"
	"go/ast"
	"go/format"
	"go/parser"
	"go/token"
	"go/types"
	"os"
	"regexp"
	"strings"
	"sync"
	"testing"

	"golang.org/x/tools/go/packages"

	"github.com/namesake/namesake/internal/finding"
	"github.com/namesake/namesake/internal/gosource/gomarkers"
	"github.com/namesake/namesake/internal/gosource/helpergen"
	"github.com/namesake/namesake/internal/names"
	"github.com/namesake/namesake/internal/names/limit"
)

const metaPath = "k8s.io/apimachinery/pkg/apis/meta/v1"

// The package takes the names of imports and builtins for itself, as nothing forbids.
const apiSource = `package v1

import meta "` + metaPath + `"

var strings, fmt, regexp, slices, metav1 int

func min() {}

type Cache struct {
	meta.ObjectMeta 'json:"metadata"'
	Spec   Spec    'json:"spec"'
	Status *Status 'json:"status"'
}

func (*Cache) Taken() {}

type Spec struct {
	*Common    'json:",inline"'
	ServiceName string            'json:"serviceName"'
	Replicas    *int32            'json:"replicas"'
	Pools       []Pool            'json:"pools"'
	Cells       map[string]Cell   'json:"cells"'
	Types       []*Pool           'json:"types"'
	Strings     *[]Word           'json:"strings"'
	Conditions  []meta.Condition  'json:"conditions"'
	ByWord      map[Word]uint64   'json:"by-word"'
	Level       Level             'json:"level"'
	Timeout     meta.Duration     'json:"timeout"'
	Backup      *Pool             'json:"backup"'
}

type (
	Common struct{ Team *Word 'json:"team"' }
	Pool   struct{ Name string 'json:"name"' }
	Cell   struct{ Pools []Pool 'json:"pools"' }
	Status struct{ Hash string 'json:"hash"' }
	Word   string
	Level  int
)

func (Level) MarshalJSON() ([]byte, error) { return nil, nil }
`

type importer map[string]*types.Package

func (i importer) Import(path string) (*types.Package, error) { return i[path], nil }

// allowedImports is all that a generated file may import.
var allowedImports = sync.OnceValues(func() (importer, error) {
	pkgs, err := packages.Load(&packages.Config{Mode: packages.NeedName | packages.NeedTypes},
		"crypto/sha256", "fmt", "maps", "regexp", "slices", "strconv", "strings", "unicode/utf8", metaPath)
	byPath := importer{}
	for _, pkg := range pkgs {
		byPath[pkg.PkgPath] = pkg.Types
	}
	return byPath, err
})

// compile type-checks the API package with any further files, in the oldest language that the helpers promise to suit.
func compile(t *testing.T, more ...[]byte) *types.Package {
	t.Helper()
	imports, err := allowedImports()
	if err != nil {
		t.Fatal(err)
	}
	fset := token.NewFileSet()
	var files []*ast.File
	for _, source := range append(more, []byte(strings.ReplaceAll(apiSource, "'", "`"))) {
		file, err := parser.ParseFile(fset, "", source, 0)
		if err != nil {
			t.Fatal(err)
		}
		files = append(files, file)
	}
	pkg, err := (&types.Config{Importer: imports, GoVersion: "go1.21"}).Check("example.com/api/v1", fset, files, nil)
	if err != nil {
		t.Fatalf("%v in\n%s", err, bytes.Join(more, nil))
	}
	return pkg
}

// generate returns the compiled result, or the message of the one finding.
func generate(t *testing.T, keys []gomarkers.Key, all ...names.Arguments) (*types.Package, string) {
	t.Helper()
	pkg := compile(t)
	kind := helpergen.Kind{Type: pkg.Scope().Lookup("Cache").(*types.TypeName)}
	for _, args := range all {
		if args.As == nil {
			args.As = []string{"Label"}
		}
		if args.Func == "" {
			args.Func = "F"
		}
		d, fault := names.Parse(args, finding.Position{File: "types.go", Line: 1})
		if fault != nil {
			t.Fatal(fault.Message)
		}
		kind.Declarations = append(kind.Declarations, d)
	}
	source, findings, err := helpergen.Generate(helpergen.Package{Types: pkg, Kinds: []helpergen.Kind{kind}, Keys: keys}, helpergen.Options{
		Server:     30,
		NameLimits: map[helpergen.KindAt]limit.Domain{{Kind: "Db.example.com", Server: 30}: limit.AnyLength(limit.Language("^db-[^`]*$"))},
	})
	if err != nil || len(findings) > 1 {
		t.Fatal(err, findings)
	}
	if len(findings) == 1 {
		return nil, findings[0].Message
	}
	if formatted, _ := format.Source(source); !bytes.Equal(formatted, source) || !helpergen.IsGenerated(source) {
		t.Errorf("not gofmt-clean, or not stamped:\n%s", source)
	}
	return compile(t, source), ""
}

func parameters(t *testing.T, args names.Arguments) string {
	t.Helper()
	pkg, fault := generate(t, nil, args)
	if fault != "" {
		t.Fatalf("%s: %s", args.Template, fault)
	}
	method, _, _ := types.LookupFieldOrMethod(pkg.Scope().Lookup("Cache").Type(), true, pkg, "F")
	return types.TypeString(method.(*types.Func).Signature().Params(), func(*types.Package) string { return "" })
}

func TestParameters(t *testing.T) {
	for template, want := range map[string]string{
		"{.spec.cells[*].pools[*].name}{.spec.pools[*].name}":      "(pool Pool, pool2 Pool)",
		"{.spec.types[*].name}{.spec.strings[*] | replace a b}":    "(typeValue *Pool, stringValue Word)",
		"{.spec.conditions[*].type}":                               "(condition Condition)",
		"{.spec.by-word[key]}{.spec.by-word[*]}":                   "(byWordKey Word, byWord uint64)",
		"{param c}{param parts}{param name}{param c}{param len}":   "(c2 string, parts2 string, name string, lenValue string)",
		"{param strings2 | trim -}{param namesakeCut | cut 3}":     "(strings22 string, value string)",
		"{.spec.team}{.spec.replicas}{.metadata.generation}":       "()",
		`{.status.hash}{.metadata.uid}{.metadata.labels["a.b/c"]}`: "()",
		"{.spec.team or {.spec.backup.name}}{.spec.backup.name}":   "()",
		"{.spec.replicas or {.spec.serviceName or {random 5}}}":    "(random string)",
	} {
		if got := parameters(t, names.Arguments{Template: template}); got != want {
			t.Errorf("%s: got %s, want %s", template, got, want)
		}
	}
}

func TestParametersInTheManual(t *testing.T) {
	manual, err := os.ReadFile("../../../docs/go-helpers.md")
	if err != nil {
		t.Fatal(err)
	}
	rows := regexp.MustCompile("(?m)^\\| `([^`]*)`( with `fit=external`)? \\| `(\\(.*\\))` \\|").FindAllStringSubmatch(string(manual), -1)
	if len(rows) < 8 {
		t.Fatalf("found only %d rows", len(rows))
	}
	for _, row := range rows {
		args := names.Arguments{Template: row[1]}
		if row[2] != "" {
			args.Fit = "external"
		}
		if got := parameters(t, args); got != row[3] {
			t.Errorf("%s: got %s, want %s", row[1], got, row[3])
		}
	}
}

func TestTextStaysText(t *testing.T) {
	const nasty = "\"`\\*/%d\n//go:build x\n// +build x\r\ufeff''"
	quoted := `"\"` + "`" + `\\*/%d\nfunc init() {}"`
	pkg, fault := generate(t, nil, names.Arguments{
		Template: nasty + "{oneof a " + quoted + "}{.metadata.labels[" + quoted + "] | replace " + quoted + " " + quoted + " | trim " + quoted + "}",
		As:       []string{"Role", "Db.example.com"}, When: nasty,
	})
	if fault != "" {
		t.Fatal(fault)
	}
	for _, name := range pkg.Scope().Names() {
		if !strings.HasPrefix(name, "namesake") && compile(t).Scope().Lookup(name) == nil {
			t.Errorf("the file declares %s", name)
		}
	}
}

func TestFaultyMethods(t *testing.T) {
	type args = names.Arguments
	for want, a := range map[string]args{
		"Cache has no field spec.nope":                {Template: "{.spec.nope}"},
		"spec.pools is a list":                        {Template: "{.spec.pools.name}"},
		"spec.pools is a list, not a map":             {Template: "{.spec.pools[key]}"},
		"spec.serviceName is neither a list nor":      {Template: "{.spec.serviceName[*] or a}"},
		"spec.timeout has the Go type v1.Duration":    {Template: "{.spec.timeout}"},
		"spec.level is an integer with a MarshalJSO":  {Template: "{.spec.level}"},
		"spec.serviceName is not an integer":          {Template: "{ordinal .spec.serviceName}"},
		"Go cannot tell whether spec.by-word[*] is 0": {Template: "{.spec.by-word[*] or a}"},
		"Cache has no field spec.size":                {Template: "{ordinal .spec.size}"},
		"Cache already has a field Name":              {Template: "a", Func: "Name"},
		"Cache already has a method Taken":            {Template: "a", Func: "Taken"},
		"Cache already has a method GetName":          {Template: "a", Func: "GetName"},
		"Cache already has a method DeepCopyObject":   {Template: "a", Func: "DeepCopyObject"},
		"the kind No.example.com is not in this run":  {Template: "a", As: []string{"No.example.com"}},
		"fit=hash needs 12 characters":                {Template: "a", Fit: "hash", Max: new(11)},
		"which does not suit Db.example.com":          {Template: "a", Fit: "hash", As: []string{"Db.example.com"}},
		"which do not suit Finalizer":                 {Template: "{.metadata.name}/a", Fit: "hash", As: []string{"Finalizer"}},
	} {
		if _, got := generate(t, nil, a); !strings.Contains(got, want) {
			t.Errorf("%s: got %q, want %q", a.Template, got, want)
		}
	}
	if _, got := generate(t, nil, args{Template: "a"}, args{Template: "b"}); got != "Cache.F is already generated by the marker at types.go:1" {
		t.Errorf("one func twice: got %q", got)
	}
}

func TestKeys(t *testing.T) {
	key := func(kind gomarkers.KeyKind, variable, name string, legacy ...string) gomarkers.Key {
		return gomarkers.Key{Kind: kind, Var: variable, Name: name, Legacy: legacy, Position: finding.Position{File: "doc.go"}}
	}
	for want, keys := range map[string][]gomarkers.Key{
		"": {key(gomarkers.Finalizer, "A", "a.io/a", "a"), key(gomarkers.Label, "maps", "a.io/a"), key(gomarkers.Annotation, "C", "A.io/a", "a")},

		`the finalizer "a.io" has no domain and '/'`:            {key(gomarkers.Finalizer, "A", "a.io")},
		`"A.io/a" is not a valid label`:                         {key(gomarkers.Label, "A", "A.io/a")},
		`"a.io/" is not a valid annotation`:                     {key(gomarkers.Annotation, "A", "a.io/")},
		`the legacy name "a b" is not a valid label`:            {key(gomarkers.Label, "A", "a.io/a", "a b")},
		`the label "a.io/a" is given twice`:                     {key(gomarkers.Label, "A", "a.io/a", "a.io/a")},
		`the label "a" already belongs to A, at doc.go`:         {key(gomarkers.Label, "A", "a.io/a", "a"), key(gomarkers.Label, "B", "a.io/b", "a")},
		`package v1 already declares A`:                         {key(gomarkers.Label, "A", "a.io/a"), key(gomarkers.Label, "A", "a.io/b")},
		`package v1 already declares Cache`:                     {key(gomarkers.Label, "Cache", "a.io/a")},
		`var "a-b" cannot be the name of a Go variable here`:    {key(gomarkers.Label, "a-b", "a.io/a")},
		`var "append" cannot be the name of a Go variable here`: {key(gomarkers.Finalizer, "append", "a.io/a")},
		`keepLegacy has no legacy name to keep`:                 {{Kind: gomarkers.Label, Var: "A", Name: "a.io/a", KeepLegacy: true}},
	} {
		if _, got := generate(t, keys); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
