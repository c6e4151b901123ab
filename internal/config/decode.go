package config

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"reflect"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/namesake/namesake/internal/yaml/manifest"
)

// Decode reads the configuration, or another of Namesake's files by the same rules: a single document with "version: 1",
// in the shape of T. prepare may change the nodes first. The root is nil for a file without a document.
func Decode[T any](path string, text []byte, into *T, prepare func(root *yaml.Node)) (root *yaml.Node, err error) {
	c := &Config{Path: path}
	if len(text) > maxSize {
		return nil, fmt.Errorf("%s: the file is larger than the limit of %d MiB", path, maxSize>>20)
	}
	if root, err = onlyDocument(text); err != nil {
		return nil, fmt.Errorf("%s: %s%s", path, strings.TrimPrefix(err.Error(), "yaml: "), manifest.LikelyCause(text))
	}
	if root == nil {
		return nil, nil
	}
	// The version comes first: a later one may have keys that would be reported as unknown.
	if version := child(root, "version"); root.Kind == yaml.MappingNode && (version == nil || version.Value != "1") {
		return nil, c.errorAt(version, `the file must have "version: 1", the only one that this release reads`)
	}
	if prepare != nil {
		prepare(root)
	}
	if err := c.checkShape(root, reflect.TypeFor[T](), "the file"); err != nil {
		return nil, err
	}
	if err := root.Decode(into); err != nil {
		return nil, fmt.Errorf("%s: %s", path, strings.Join(strings.Fields(strings.TrimPrefix(err.Error(), "yaml: ")), " "))
	}
	return root, nil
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
		case isNull(document.Content[0]):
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
