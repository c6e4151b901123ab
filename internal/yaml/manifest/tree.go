package manifest

import (
	"strconv"
	"strings"
	"sync"

	"go.yaml.in/yaml/v3"
)

// tree is the nodes of a top-level document, and follows paths through them.
type tree struct {
	root *yaml.Node
	mu   sync.Mutex
	// wide has the members of each large map that a path has passed, by key.
	wide map[*yaml.Node]map[string]member
}

type member struct{ key, value *yaml.Node }

// Locate returns the node that stands for a path, as Origin.Position or, with preferKey, Origin.KeyPosition finds it.
func Locate(root *yaml.Node, path string, preferKey bool) *yaml.Node {
	node, _ := (&tree{root: root}).locate(path, preferKey)
	return node
}

// locate also reports whether the path leads to a value that is not null.
func (t *tree) locate(path string, preferKey bool) (node *yaml.Node, hasValue bool) {
	key, node, found := t.descend(path)
	hasValue = found && node.Tag != "!!null"
	if key != nil && (preferKey || !found || node.Kind != yaml.ScalarNode || node.Value == "" && node.Style == 0) {
		return key, hasValue
	}
	return node, hasValue
}

// descend follows path as far as it leads. key is nil for the root and for an item of a list.
func (t *tree) descend(path string) (key, value *yaml.Node, found bool) {
	at := member{value: t.root}
	for path != "" && path != "." {
		next, rest := t.step(Resolve(at.value), path)
		if next.value == nil {
			return at.key, at.value, false
		}
		at, path = next, rest
	}
	return at.key, at.value, true
}

// step takes one step of a path that starts with "." or "[".
func (t *tree) step(node *yaml.Node, path string) (next member, rest string) {
	if strings.HasPrefix(path, ".[") {
		path = path[1:]
	}
	bracketed, path := path[0] == '[', path[1:]
	if node.Kind == yaml.SequenceNode {
		index, rest, _ := strings.Cut(path, "]")
		if i, err := strconv.Atoi(index); err == nil && i >= 0 && i < len(node.Content) {
			return member{value: node.Content[i]}, rest
		}
		return member{}, ""
	}
	// Keys may hold dots and brackets, so the map's own keys decide where a step ends. The longest wins.
	members := t.membersOf(node)
	for end := len(path); end >= 0; end-- {
		if end < len(path) && path[end] != '.' && path[end] != '[' {
			continue
		}
		key, closed := path[:end], true
		if bracketed {
			key, closed = strings.CutSuffix(key, "]")
		}
		if m, ok := members[key]; ok && closed {
			return m, path[end:]
		}
	}
	return member{}, ""
}

func (t *tree) membersOf(node *yaml.Node) map[string]member {
	t.mu.Lock()
	defer t.mu.Unlock()
	members, ok := t.wide[node]
	if ok {
		return members
	}
	members = map[string]member{}
	for key, value := range Members(node) {
		members[key.Value] = member{key, value}
	}
	if len(members) > 16 {
		if t.wide == nil {
			t.wide = map[*yaml.Node]map[string]member{}
		}
		t.wide[node] = members
	}
	return members
}
