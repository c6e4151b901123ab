package manifest

import (
	"iter"

	"go.yaml.in/yaml/v3"
)

// Resolve returns the node that an alias stands for, and any other node as it is.
func Resolve(node *yaml.Node) *yaml.Node {
	if node.Kind == yaml.AliasNode {
		return node.Alias
	}
	return node
}

// Members yields the keys and values of a map, and of the maps that "<<" merges into it. Of equal keys,
// the one that counts for kubectl comes last. It yields nothing for any other node.
func Members(node *yaml.Node) iter.Seq2[*yaml.Node, *yaml.Node] {
	return func(yield func(key, value *yaml.Node) bool) { eachMember(node, yield) }
}

// Child returns the value of a key of a map, or an empty node where there is no such key.
func Child(node *yaml.Node, name string) *yaml.Node {
	found := &yaml.Node{}
	for key, value := range Members(node) {
		if key.Value == name {
			found = Resolve(value)
		}
	}
	return found
}

func eachMember(node *yaml.Node, yield func(key, value *yaml.Node) bool) bool {
	node = Resolve(node)
	for i := 0; node.Kind == yaml.MappingNode && i+1 < len(node.Content); i += 2 {
		key, value := node.Content[i], node.Content[i+1]
		if key.Tag != "!!merge" {
			if !yield(Resolve(key), value) {
				return false
			}
			continue
		}
		merged := []*yaml.Node{value}
		if Resolve(value).Kind == yaml.SequenceNode {
			merged = Resolve(value).Content
		}
		for j := len(merged) - 1; j >= 0; j-- {
			if !eachMember(merged[j], yield) {
				return false
			}
		}
	}
	return true
}

// CheckAliases refuses a document whose aliases expand past MaxExpansion, or without end. The YAML libraries
// limit the number of aliased nodes, but not their size.
func CheckAliases(root *yaml.Node) error {
	sizes := map[*yaml.Node]int{}
	added, cyclic := 0, false
	var size func(*yaml.Node) int
	size = func(n *yaml.Node) int {
		if n.Kind == yaml.AliasNode {
			target, complete := sizes[n.Alias]
			added, cyclic = min(added+target, MaxExpansion+1), cyclic || !complete
			return target
		}
		total := len(n.Value) + len(`"",`)
		for _, child := range n.Content {
			total = min(total+size(child), MaxExpansion+1)
		}
		if n.Anchor != "" {
			sizes[n] = total
		}
		return total
	}
	switch size(root); {
	case cyclic:
		return errAliasCycle
	case added > MaxExpansion:
		return errExpansion
	}
	return nil
}
