package ledger

import (
	"fmt"
	"reflect"
	"slices"

	"github.com/namesake/namesake/internal/schema"
)

// EditedEntry is something that the ledger lists and that is no longer as we wrote it. Whatever stands
// in its place now counts as the author's.
type EditedEntry struct {
	Version string
	// Field is the path in a resource, and Path that in the CRD.
	Field schema.Path
	Path  string
	// Keyword is "" if the whole field or version is gone.
	Keyword string
}

// Undo takes out of crd all that its ledger lists, and the ledger. With an error, crd is unchanged.
func Undo(crd Object) ([]EditedEntry, error) {
	value, ok := member(crd, "metadata", "annotations")[Annotation]
	if !ok {
		return nil, nil
	}
	text, _ := value.(string)
	entries, err := parse(text)
	if err != nil {
		return nil, err
	}
	delete(member(crd, "metadata", "annotations"), Annotation)
	dropIfEmpty(member(crd, "metadata"), "annotations")

	var edits []EditedEntry
	// Children come first, so that a node of ours is empty by the time that it is to go.
	for _, e := range slices.Backward(entries) {
		edits = append(edits, e.undo(crd)...)
	}
	slices.Reverse(edits)
	return edits, nil
}

func (e entry) undo(crd Object) []EditedEntry {
	edit := EditedEntry{Version: e.version, Field: e.path, Path: ".spec.versions"}
	all := versions(crd)
	i := slices.IndexFunc(all, func(v Object) bool { return v["name"] == e.version })
	if i < 0 {
		return []EditedEntry{edit}
	}
	edit.Path += fmt.Sprintf("[%d].schema.openAPIV3Schema", i)
	var parent Object
	var name string
	node := rootSchema(all[i])
	for _, step := range e.path {
		parent = node
		if step.IsEach() {
			edit.Path += "." + elementKey(parent)
			node = member(parent, elementKey(parent))
		} else {
			name = step.Name
			edit.Path += ".properties[" + name + "]"
			node = member(parent, "properties", name)
		}
	}
	switch {
	case node == nil && e.isNew:
		return nil
	case node == nil:
		return []EditedEntry{edit}
	}

	var edits []EditedEntry
	for _, c := range e.changes {
		if !c.undo(node) {
			edits = append(edits, EditedEntry{e.version, edit.Field, edit.Path + "." + c.keyword, c.keyword})
		}
	}
	if e.isNew && parent != nil {
		if len(node) == 0 {
			delete(member(parent, "properties"), name)
			dropIfEmpty(parent, "properties")
		} else if t, ok := e.typeOfNewNode(); ok && node["type"] == nil {
			// The author has added to our node, and a structural schema needs its type.
			node["type"] = t
		}
	}
	return edits
}

func (e entry) typeOfNewNode() (string, bool) {
	for _, t := range []string{"string", "object"} {
		if slices.ContainsFunc(e.changes, func(c change) bool { return c.keyword == "type" && c.set == token(t) }) {
			return t, true
		}
	}
	return "", false
}

// undo reports whether it is certain that nothing of the change is left in node.
func (c change) undo(node Object) bool {
	current := node[c.keyword]
	switch {
	case c.added == nil && token(current) == c.set:
		node[c.keyword] = c.was
	case c.added == nil || current == nil:
		return current == nil || reflect.DeepEqual(current, c.was)
	case c.textLength > 0:
		text, _ := current.(string)
		start := c.findText([]byte(text))
		if start < 0 {
			return false
		}
		node[c.keyword] = text[:start] + text[start+c.textLength:]
	default:
		return c.removeItems(node)
	}
	if node[c.keyword] == nil || c.textLength > 0 && node[c.keyword] == "" {
		delete(node, c.keyword)
	}
	return true
}

// findText looks from the end, where the text is unless the author has written on after it.
func (c change) findText(text []byte) int {
	start := len(text) - c.textLength
	for start >= 0 && hash(text[start:start+c.textLength]) != c.added[0] {
		start--
	}
	return start
}

func (c change) removeItems(node Object) bool {
	items, ok := node[c.keyword].([]any)
	if !ok {
		return false
	}
	pending := map[string]int{}
	for _, t := range c.added {
		pending[t]++
	}
	var kept []any
	for _, item := range slices.Backward(items) {
		if t := token(item); pending[t] > 0 {
			pending[t]--
		} else {
			kept = append(kept, item)
		}
	}
	slices.Reverse(kept)
	node[c.keyword] = kept
	if len(kept) == 0 {
		delete(node, c.keyword)
	}
	return len(kept) == 0 || len(items)-len(kept) == len(c.added)
}
