package config

import (
	"fmt"
	"reflect"
	"strings"

	"go.yaml.in/yaml/v3"
)

// Decode reads another of Namesake's files by the rules of this one: a single document with "version: 1",
// in the shape of T. prepare may change the nodes first. The root is nil for a file without a document.
func Decode[T any](path string, text []byte, into *T, prepare func(root *yaml.Node)) (root *yaml.Node, err error) {
	c := &Config{Path: path}
	if len(text) > maxSize {
		return nil, fmt.Errorf("%s: the file is larger than the limit of %d MiB", path, maxSize>>20)
	}
	if root, err = onlyDocument(text); err != nil {
		return nil, fmt.Errorf("%s: %s", path, strings.TrimPrefix(err.Error(), "yaml: "))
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
