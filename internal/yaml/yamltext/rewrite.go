package yamltext

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"maps"
	"reflect"
	"regexp"
	"slices"

	"go.yaml.in/yaml/v3"
	kjson "sigs.k8s.io/json"
	sigsyaml "sigs.k8s.io/yaml"
)

// Read returns the value of one YAML or JSON document, as kubectl reads it.
func Read(text []byte) (map[string]any, error) {
	var value any
	if kjson.UnmarshalCaseSensitivePreserveInts(text, &value) == nil {
		return Decode(compact(value))
	}
	data, err := sigsyaml.YAMLToJSON(withFinalNewline(text, "\n"))
	if err != nil {
		return nil, err
	}
	return Decode(data)
}

// withFinalNewline ends the last line, as kubectl does. That decides how a final block scalar ends.
func withFinalNewline(text []byte, newline string) []byte {
	if bytes.HasSuffix(text, []byte("\n")) {
		return text
	}
	return slices.Concat(text, []byte(newline))
}

// style says how new members are written.
type style int

const (
	// generated is controller-gen's style: sorted keys, folded lines, and lists that are not indented.
	generated style = iota
	// handWritten puts new keys last, folds no line, indents lists, and never turns one item of a list into another.
	handWritten
)

var errNotEditable = errors.New("the document uses a form of YAML that cannot be edited in place")

var (
	jsonEscape = regexp.MustCompile(`\\.`)
	bareReturn = regexp.MustCompile(`\r[^\n]`)
)

// Rewrite edits one YAML or JSON document so that it holds want. Only the members that differ are
// written anew: comments, quotes, order and line ends elsewhere stay. A text that Marshal wrote
// becomes the one that Marshal would write. An alias is spelled out if its anchor no longer suits.
func Rewrite(text []byte, want map[string]any) ([]byte, error) { return rewrite(text, want, generated) }

func rewrite(original []byte, want map[string]any, style style) ([]byte, error) {
	have, err := Read(original)
	if err != nil {
		return nil, err
	}
	// Edits are whole lines, so the last line gets an end for the time being.
	text := withFinalNewline(original, newlineOf(original))
	r := &rewriter{source: newSource(text), style: style, anchors: map[*yaml.Node]any{}}
	parsed := text
	if r.isJSON {
		// The YAML parser lacks some of JSON's escapes, and only its positions are needed.
		parsed = jsonEscape.ReplaceAllLiteral(text, []byte("xx"))
	}
	var document yaml.Node
	if err := yaml.Unmarshal(parsed, &document); err != nil {
		return nil, err
	}
	if len(document.Content) == 1 && r.update(document.Content[0], len(text), have, want) && r.err == nil {
		// YAML has too many forms to trust the edits unread.
		edited := r.apply()
		if len(text) > len(original) && !bytes.HasSuffix(edited, []byte(r.newline+r.newline)) {
			edited = bytes.TrimSuffix(edited, []byte(r.newline))
		}
		got, gotErr := Read(edited)
		wanted, wantErr := Decode(compact(want))
		if gotErr == nil && wantErr == nil && reflect.DeepEqual(got, wanted) {
			return edited, nil
		}
	}
	if bareReturn.Match(text) {
		return nil, errors.New("its lines end in CR alone: save it with LF or CRLF")
	}
	return nil, cmp.Or(r.err, errNotEditable)
}

type edit struct {
	start, end int
	text       string
}

type rewriter struct {
	source
	style style
	edits []edit
	// anchors holds the value that each anchor met so far will have, unless it is written over.
	anchors map[*yaml.Node]any
	err     error
}

func (r *rewriter) apply() []byte {
	// At one offset, what goes into an inner collection was recorded first, and has to come first.
	slices.SortStableFunc(r.edits, func(a, b edit) int { return cmp.Or(a.start-b.start, a.end-b.end) })
	var out []byte
	copied := 0
	for _, e := range r.edits {
		out = append(out, r.text[copied:max(copied, e.start)]...)
		out = append(out, e.text...)
		copied = max(copied, e.end)
	}
	return append(out, r.text[copied:]...)
}

// update records the edits inside node, whose text ends by limit, that change it from have to want.
// If there are no such edits, it records nothing and returns false: the caller replaces the node.
func (r *rewriter) update(node *yaml.Node, limit int, have, want any) bool {
	mark := len(r.edits)
	var ok bool
	switch node.Kind {
	case yaml.AliasNode:
		value, alive := r.anchors[node.Alias]
		return alive && reflect.DeepEqual(value, want)
	case yaml.MappingNode:
		old, _ := have.(map[string]any)
		members, isMap := want.(map[string]any)
		ok = isMap && r.updateMap(node, limit, old, members)
	case yaml.SequenceNode:
		old, _ := have.([]any)
		items, isList := want.([]any)
		ok = isList && len(old) == len(node.Content) && r.updateList(node, limit, old, items)
	default:
		ok = reflect.DeepEqual(have, want)
	}
	if !ok {
		r.edits = r.edits[:mark]
		r.forget(node)
	} else if node.Anchor != "" {
		r.anchors[node] = want
	}
	return ok
}

func (r *rewriter) forget(node *yaml.Node) {
	delete(r.anchors, node)
	for _, child := range node.Content {
		r.forget(child)
	}
}

// member is a pair of a map or an item of a list, and what is to become of it.
type member struct {
	// key is nil for an item. Both nodes are nil for a member that is to be added.
	key, value *yaml.Node
	// start and end enclose its text, which in block style is whole lines.
	start, end int
	name       string
	want       any
	replace    bool
	remove     bool
}

func (m member) isNew() bool { return m.value == nil }

func (r *rewriter) updateMap(node *yaml.Node, limit int, have, want map[string]any) bool {
	members := r.members(node, limit)
	last := map[string]int{}
	for i := range members {
		members[i].name = r.keyName(members[i].key, have)
		last[members[i].name] = i
	}
	inherited := map[string]any{}
	for i := range members {
		m := &members[i]
		var wanted bool
		switch m.want, wanted = want[m.name]; {
		case m.key.Tag == "!!merge":
			if !r.inherit(m.value, inherited) {
				return reflect.DeepEqual(have, want) && !hasAlias(node)
			}
		case !wanted:
			m.remove = true
		case last[m.name] == i:
			m.replace = !r.update(m.value, m.end, have[m.name], m.want)
		}
	}
	for name, value := range inherited {
		wanted, isWanted := want[name]
		if _, written := last[name]; !isWanted || !written && !reflect.DeepEqual(value, wanted) {
			return false
		}
	}
	var added []member
	for _, name := range slices.Sorted(maps.Keys(want)) {
		_, written := last[name]
		if _, isInherited := inherited[name]; !written && !isInherited {
			added = append(added, member{name: name, want: want[name]})
		}
	}
	if r.style == handWritten {
		return r.write(node, append(members, added...))
	}
	return r.write(node, inKeyOrder(members, added))
}

// inherit adds what a merge key brings in, and reports whether that is known.
func (r *rewriter) inherit(merged *yaml.Node, into map[string]any) bool {
	if merged.Kind == yaml.SequenceNode {
		for _, item := range slices.Backward(merged.Content) {
			if !r.inherit(item, into) {
				return false
			}
		}
		return true
	}
	members, ok := r.anchors[merged.Alias].(map[string]any)
	maps.Copy(into, members)
	return ok
}

func hasAlias(node *yaml.Node) bool {
	return node.Kind == yaml.AliasNode || slices.ContainsFunc(node.Content, hasAlias)
}

// keyName allows for kubectl's YAML 1.1, in which a bare y is the key "true".
func (r *rewriter) keyName(key *yaml.Node, have map[string]any) string {
	var name string
	if r.isJSON && json.Unmarshal(r.text[r.offset(key):r.flowEnd(key)], &name) == nil {
		return name
	}
	if _, ok := have[key.Value]; !ok && key.Style == 0 && key.Tag != "!!merge" {
		read, _ := Read([]byte(key.Value + ": 0")) // nothing, if it is no plain key
		for name := range read {
			return name
		}
	}
	return key.Value
}

func (r *rewriter) updateList(node *yaml.Node, limit int, have, want []any) bool {
	members := r.members(node, limit)
	var result []member
	next := 0 // in want
	for i, m := range members {
		// An item goes, rather than turn into another, if that keeps the comments with their items.
		isNext := func(item any) bool { return reflect.DeepEqual(item, want[next]) }
		if next == len(want) || !isNext(have[i]) && (r.style == handWritten || slices.ContainsFunc(have[i+1:], isNext)) {
			m.remove = true
		} else {
			m.want = want[next]
			m.replace = !r.update(m.value, m.end, have[i], m.want)
			next++
		}
		result = append(result, m)
	}
	for _, item := range want[next:] {
		result = append(result, member{want: item})
	}
	return r.write(node, result)
}

// write records the edits that add, replace and remove a collection's members.
func (r *rewriter) write(node *yaml.Node, members []member) bool {
	switch {
	case !slices.ContainsFunc(members, func(m member) bool { return m.isNew() || m.replace || m.remove }):
		return true
	case !slices.ContainsFunc(members, func(m member) bool { return !m.isNew() && !m.remove }):
		return false
	case node.Style&yaml.FlowStyle != 0:
		r.writeFlow(node, members)
		return true
	}
	return r.writeBlock(node, members)
}

func (r *rewriter) members(node *yaml.Node, limit int) []member {
	var members []member
	for i := 0; i < len(node.Content); i++ {
		var m member
		if node.Kind == yaml.MappingNode {
			m.key = node.Content[i]
			i++
		}
		m.value = node.Content[i]
		m.start = r.offset(cmp.Or(m.key, m.value))
		members = append(members, m)
	}
	if node.Style&yaml.FlowStyle != 0 {
		for i := range members {
			members[i].end = r.flowEnd(members[i].value)
		}
	} else {
		r.measureBlock(members, limit)
	}
	return members
}
