package config

import (
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/namesake/namesake/internal/finding"
	"github.com/namesake/namesake/internal/suggest"
	"github.com/namesake/namesake/internal/yaml/manifest"
)

// checkShape compares a node with the type that it is decoded into. The decoder's own errors name Go types.
func (c *Config) checkShape(node *yaml.Node, t reflect.Type, what string) error {
	if node = manifest.Resolve(node); isNull(node) {
		return nil
	}
	var errs []error
	switch t.Kind() {
	case reflect.Pointer:
		return c.checkShape(node, t.Elem(), what)
	case reflect.Struct, reflect.Map:
		if node.Kind != yaml.MappingNode {
			return c.errorAt(node, "%s must be a map", what)
		}
		for key, value := range manifest.Members(node) {
			if fieldType, err := c.typeOf(key, t); err != nil {
				errs = append(errs, err)
			} else {
				errs = append(errs, c.checkShape(value, fieldType, key.Value))
			}
		}
	case reflect.Slice:
		if node.Kind != yaml.SequenceNode {
			return c.errorAt(node, "%s must be a list", what)
		}
		for _, element := range node.Content {
			if isNull(manifest.Resolve(element)) {
				return c.errorAt(element, "an item of %s is empty", what)
			}
			errs = append(errs, c.checkShape(element, t.Elem(), "an item of "+what))
		}
	default:
		if node.Kind != yaml.ScalarNode || node.Decode(reflect.New(t).Interface()) != nil {
			return c.errorAt(node, "%s must be %s", what, scalarNames[t.Kind()])
		}
	}
	return errors.Join(errs...)
}

var scalarNames = map[reflect.Kind]string{reflect.Bool: "true or false", reflect.Int: "a whole number", reflect.String: "a string"}

func (c *Config) typeOf(key *yaml.Node, parent reflect.Type) (reflect.Type, error) {
	if parent.Kind() == reflect.Map {
		return parent.Elem(), nil
	}
	fields := keysOf(parent)
	if t, ok := fields[key.Value]; ok {
		return t, nil
	}
	known := slices.Sorted(maps.Keys(fields))
	if closest, ok := suggest.Closest(key.Value, known); ok {
		return nil, c.errorAt(key, "unknown key %q: did you mean %q?", key.Value, closest)
	}
	return nil, c.errorAt(key, "unknown key %q: the keys here are %s", key.Value, strings.Join(known, ", "))
}

func keysOf(structType reflect.Type) map[string]reflect.Type {
	fields := map[string]reflect.Type{}
	for field := range structType.Fields() {
		if name, _, _ := strings.Cut(field.Tag.Get("yaml"), ","); name != "" && name != "-" {
			fields[name] = field.Type
		}
	}
	return fields
}

func isNull(node *yaml.Node) bool { return node.Kind == yaml.ScalarNode && node.ShortTag() == "!!null" }

// child returns the value of a key, or nil. node may be nil.
func child(node *yaml.Node, name string) (found *yaml.Node) {
	if node == nil {
		return nil
	}
	for key, value := range manifest.Members(node) {
		if key.Value == name {
			found = manifest.Resolve(value)
		}
	}
	return found
}

// item returns an element of a list, or nil. node may be nil.
func item(node *yaml.Node, i int) *yaml.Node {
	if node == nil || i >= len(node.Content) {
		return nil
	}
	return node.Content[i]
}

func (c *Config) position(node *yaml.Node) finding.Position {
	if node == nil {
		return finding.Position{File: c.Path}
	}
	return finding.Position{File: c.Path, Line: node.Line, Column: node.Column}
}

func (c *Config) errorAt(node *yaml.Node, format string, args ...any) error {
	return &manifest.Error{Position: c.position(node), Err: fmt.Errorf(format, args...)}
}
