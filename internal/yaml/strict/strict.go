// Package strict decodes Namesake's own files, such as .namesake.yaml, into Go structs. An unknown key or a value
// of the wrong type is an error that names its line.
//
// These files are YAML 1.2, and a scalar keeps its spelling where a string is wanted: 1.30 is "1.30".
// The package knows what they have in common, which is one document with "version: 1", and none of their keys.
package strict

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"reflect"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/namesake/namesake/internal/finding"
	"github.com/namesake/namesake/internal/suggest"
	"github.com/namesake/namesake/internal/yaml/manifest"
)

// MaxSize, in bytes, leaves room for some ten thousand accepted findings.
const MaxSize = 4 << 20

// Source finds places in a decoded file.
type Source struct {
	File string
	// Root is nil for a file without a document.
	Root *yaml.Node
}

// Position returns the place of the value at a path such as ".accept[0].rule", or else the last place on the way there.
func (s Source) Position(path string) finding.Position { return s.position(path, false) }

func (s Source) position(path string, preferKey bool) finding.Position {
	if s.Root == nil {
		return finding.Position{File: s.File}
	}
	node := manifest.Locate(s.Root, path, preferKey)
	return finding.Position{File: s.File, Line: node.Line, Column: node.Column}
}

// Has reports whether the file has the key at the end of a path, if only with an empty value.
func (s Source) Has(path string) bool {
	return s.Root != nil && manifest.Locate(s.Root, path, true).Value == path[strings.LastIndexByte(path, '.')+1:]
}

// Errorf returns an error that begins with the position of the value at path.
func (s Source) Errorf(path, format string, args ...any) error {
	return &manifest.Error{Position: s.Position(path), Err: fmt.Errorf(format, args...)}
}

// Decode fills a struct with "yaml" tags from the text of a file. prepare, unless it is nil, may change the nodes first.
func Decode[T any](file string, text []byte, into *T, prepare func(root *yaml.Node)) (Source, error) {
	if len(text) > MaxSize {
		return Source{}, fmt.Errorf("%s: the file is larger than the limit of %d MiB", file, MaxSize>>20)
	}
	root, err := onlyDocument(text)
	if err != nil {
		return Source{}, fmt.Errorf("%s: %s%s", file, strings.TrimPrefix(err.Error(), "yaml: "), manifest.LikelyCause(text))
	}
	s := Source{File: file, Root: root}
	if root == nil {
		return s, nil
	}
	// The version comes first: a later one may have keys that would be reported as unknown.
	if version := manifest.Child(root, "version"); root.Kind == yaml.MappingNode && version.Value != "1" {
		pos := finding.Position{File: file, Line: version.Line, Column: version.Column}
		return s, &manifest.Error{Position: pos, Err: errors.New(`the file must have "version: 1", the only one that this release reads`)}
	}
	if prepare != nil {
		prepare(root)
	}
	if err := s.checkShape(reflect.TypeFor[T]()); err != nil {
		return s, err
	}
	if err := root.Decode(into); err != nil {
		return s, fmt.Errorf("%s: %s", file, strings.Join(strings.Fields(strings.TrimPrefix(err.Error(), "yaml: ")), " "))
	}
	return s, nil
}

// onlyDocument returns the one document of text that is not empty, or nil.
func onlyDocument(text []byte) (*yaml.Node, error) {
	var root *yaml.Node
	for decoder := yaml.NewDecoder(bytes.NewReader(text)); ; {
		var document yaml.Node
		switch err := decoder.Decode(&document); {
		case errors.Is(err, io.EOF):
			return root, nil
		case err != nil:
			return nil, err
		case document.Content[0].ShortTag() == "!!null":
		case root != nil:
			return nil, fmt.Errorf("line %d: a second document, where there may be only one", document.Content[0].Line)
		default:
			root = document.Content[0]
			if err := manifest.CheckAliases(root); err != nil {
				return nil, err
			}
		}
	}
}

// checkShape runs before the decoder, whose own errors name Go types.
func (s Source) checkShape(t reflect.Type) error {
	data, err := json.Marshal(jsonValue(s.Root))
	if err != nil {
		return fmt.Errorf("%s: %w", s.File, err)
	}
	var errs []error
	for _, fault := range manifest.YAMLFaults(data, t) {
		message := fault.Message
		if closest, ok := suggest.Closest(fault.Key, fault.Known); ok {
			message = fmt.Sprintf("unknown key %q: did you mean %q?", fault.Key, closest)
		} else if fault.Kind == manifest.UnknownField {
			message = fmt.Sprintf("unknown key %q: the keys here are %s", fault.Key, strings.Join(fault.Known, ", "))
		}
		errs = append(errs, &manifest.Error{Position: s.position(fault.Path, fault.Kind == manifest.UnknownField), Err: errors.New(message)})
	}
	return errors.Join(errs...)
}

func jsonValue(node *yaml.Node) any {
	switch node = manifest.Resolve(node); node.Kind {
	case yaml.MappingNode:
		members := map[string]any{}
		for key, value := range manifest.Members(node) {
			members[key.Value] = jsonValue(value)
		}
		return members
	case yaml.SequenceNode:
		items := make([]any, len(node.Content))
		for i, item := range node.Content {
			items[i] = jsonValue(item)
		}
		return items
	}
	var scalar any
	if tag := node.ShortTag(); (tag == "!!null" || tag == "!!bool" || tag == "!!int") && node.Decode(&scalar) == nil {
		return scalar
	}
	return node.Value
}
