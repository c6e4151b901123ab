// Package namesfile reads names files, which hold the markers' arguments as YAML, for CRDs that do
// not come from Go.
//
// It knows the file's format, which schemas/names.json describes too. It must not know any CRD.
package namesfile

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	runtimeschema "k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/namesake/namesake/internal/finding"
	"github.com/namesake/namesake/internal/names"
	"github.com/namesake/namesake/internal/names/template"
	"github.com/namesake/namesake/internal/schema"
	"github.com/namesake/namesake/internal/yaml/manifest"
	"github.com/namesake/namesake/internal/yaml/strict"
)

// Kind is what a file says about one kind.
type Kind struct {
	runtimeschema.GroupKind
	Position finding.Position
	Entries  []Entry
}

// Entry is one item of a kind's list.
type Entry struct {
	// Declaration is of no use, but for its position, if Skip is set.
	names.Declaration
	// Skip is +namesake:skipVersion.
	Skip bool
	// Versions is nil for every served version.
	Versions []string
}

type content struct {
	Version int                `yaml:"version"`
	Kinds   map[string][]entry `yaml:"kinds"`
}

type entry struct {
	Template    string   `yaml:"template"`
	Field       string   `yaml:"field"`
	As          []string `yaml:"as"`
	Max         *int     `yaml:"max"`
	When        string   `yaml:"when"`
	Unique      string   `yaml:"unique"`
	Fit         string   `yaml:"fit"`
	Enforce     string   `yaml:"enforce"`
	Func        string   `yaml:"func"`
	Message     string   `yaml:"message"`
	Versions    []string `yaml:"versions"`
	SkipVersion bool     `yaml:"skipVersion"`
}

var bareTemplate = regexp.MustCompile(`template:[ \t]*\{`)

// Read returns the kinds in the file's order. The findings are for declarations that make no sense,
// and the error for a file that is no names file.
func Read(file *manifest.File) ([]Kind, []finding.Finding, error) {
	text, err := file.Text()
	if err != nil {
		return nil, nil, err
	}
	var c content
	source, err := strict.Decode(file.Name, text, &c, listTargets)
	switch {
	case err != nil && bareTemplate.Match(text):
		return nil, nil, fmt.Errorf("%w\na template that starts with a brace must be in quotes", err)
	case err != nil:
		return nil, nil, err
	case source.Root == nil:
		return nil, nil, fmt.Errorf(`%s: the file is empty; one that declares nothing still has "version: 1"`, file.Name)
	}

	var kinds []Kind
	var findings []finding.Finding
	at := func(n *yaml.Node) finding.Position {
		return finding.Position{File: file.Name, Line: n.Line, Column: n.Column}
	}
	for key, list := range manifest.Members(manifest.Child(source.Root, "kinds")) {
		kind := Kind{GroupKind: runtimeschema.ParseGroupKind(key.Value), Position: at(key)}
		if kind.Group == "" {
			findings = append(findings, names.InvalidDeclaration.At(kind.Position,
				fmt.Sprintf("the kind %q has no group", key.Value), "Write it as Kind.group, such as Cache.cache.example.com."))
		}
		for _, item := range manifest.Resolve(list).Content {
			var written entry
			if err := item.Decode(&written); err != nil {
				return nil, nil, &manifest.Error{Position: at(item), Err: err}
			}
			if e, fault := written.parse(at(item)); fault != nil {
				findings = append(findings, *fault)
			} else {
				kind.Entries = append(kind.Entries, e)
			}
		}
		// A key that a merge brings in gives way to a later one.
		kinds = append(slices.DeleteFunc(kinds, func(k Kind) bool { return k.GroupKind == kind.GroupKind }), kind)
	}
	return kinds, findings, nil
}

// listTargets lets "as" be written as in a marker, too: one target, or several with semicolons.
func listTargets(root *yaml.Node) {
	for _, list := range manifest.Members(manifest.Child(root, "kinds")) {
		for _, item := range manifest.Resolve(list).Content {
			as := manifest.Child(item, "as")
			if as.ShortTag() != "!!str" {
				continue
			}
			for name := range strings.SplitSeq(as.Value, ";") {
				as.Content = append(as.Content, &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: strings.TrimSpace(name)})
			}
			as.Kind, as.Tag, as.Value = yaml.SequenceNode, "!!seq", ""
		}
	}
}

func (w entry) parse(pos finding.Position) (Entry, *finding.Finding) {
	invalid := func(message, help string) (Entry, *finding.Finding) {
		return Entry{}, new(names.InvalidDeclaration.At(pos, message, help))
	}
	e := Entry{Skip: w.SkipVersion, Versions: w.Versions}
	needsTemplate := w.Max != nil || w.When+w.Unique+w.Fit+w.Func != ""
	args := names.Arguments{
		Template: w.Template, As: w.As, Max: w.Max, When: w.When, Unique: w.Unique, Fit: w.Fit, Enforce: w.Enforce, Func: w.Func, Message: w.Message,
	}
	var fault *finding.Finding
	switch {
	case w.Versions != nil && len(w.Versions) == 0:
		return invalid("the list of versions is empty", "Leave it out to mean every served version.")
	case w.SkipVersion && (w.Versions == nil || w.Template+w.Field+w.Enforce+w.Message != "" || w.As != nil || needsTemplate):
		return invalid("skipVersion goes with versions, and with nothing else", "Write it like this: {skipVersion: true, versions: [v1alpha1]}")
	case w.SkipVersion:
		e.Position = pos
	case w.Field != "" && (w.Template != "" || needsTemplate):
		return invalid("field goes only with as, enforce, message and versions", fmt.Sprintf(`For anything more, write template: "{%s}" in its place.`, w.Field))
	case w.Field != "":
		path, ok := fieldPath(w.Field)
		if !ok {
			return invalid(fmt.Sprintf("field %q is not the path of a field that a CRD can limit", w.Field),
				"Write it like .spec.pools[*].name, or like .spec.cells[key] for a map's keys.")
		}
		e.Declaration, fault = names.ParseValue(args, pos)
		e.Declaration = e.At(path)
	case w.Template == "":
		return invalid("the entry has neither a template nor a field", `Write it like this: {template: "{.metadata.name}-headless", as: [Service]}`)
	default:
		e.Declaration, fault = names.Parse(args, pos)
	}
	return e, fault
}

func fieldPath(text string) (schema.Path, bool) {
	t, err := template.Parse("{" + text + "}")
	if err != nil || len(t) != 1 {
		return nil, false
	}
	field, ok := t[0].(template.Field)
	return field.Path, ok && field.Like == "" && field.Max == 0 && !template.Unconstrainable(field.Path)
}
