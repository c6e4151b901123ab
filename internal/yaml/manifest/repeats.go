package manifest

import (
	"fmt"

	"go.yaml.in/yaml/v3"

	"github.com/namesake/namesake/internal/finding"
)

// RepeatedKey is a key that a map has twice. kubectl keeps the last value, and says nothing.
type RepeatedKey struct {
	Key, Path   string
	First, Last finding.Position
}

// RepeatedKeys returns the keys that a map of the document has twice.
func (d *Document) RepeatedKeys() []RepeatedKey {
	if d.source.keysDiffer {
		return nil
	}
	top := d.shared()
	if top == nil {
		return nil
	}
	at := func(n *yaml.Node) finding.Position {
		return finding.Position{File: d.File.Name, Line: n.Line, Column: n.Column}
	}
	var repeats []RepeatedKey
	var walk func(*yaml.Node, string)
	walk = func(node *yaml.Node, path string) {
		seen := map[string]*yaml.Node{}
		for i, child := range node.Content {
			switch {
			case node.Kind == yaml.SequenceNode:
				walk(child, fmt.Sprintf("%s[%d]", path, i))
			case i%2 == 1:
				walk(child, path+"."+node.Content[i-1].Value)
			case seen[child.Value] != nil && child.Tag != "!!merge":
				repeats = append(repeats, RepeatedKey{child.Value, path + "." + child.Value, at(seen[child.Value]), at(child)})
			default:
				seen[child.Value] = child
			}
		}
	}
	_, node, _ := top.descend(d.prefix)
	walk(node, "")
	return repeats
}
