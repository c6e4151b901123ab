package manifest

import (
	"bytes"
	"slices"

	"sigs.k8s.io/yaml"
)

// blockReader converts the layout that generators write, nested block maps and lists, straight to JSON.
// That is most of the time of a run on many CRDs, and about ten times as fast as through a tree.
//
// Its result is byte for byte that of kubectl's converter, which a fuzz test holds it to. It hands that converter
// each scalar that is not plainly simple, and gives up on a document whose structure is not.
type blockReader struct {
	text []byte
	// line is where the current line starts, and pos where its unread content does.
	line, pos int
	out       []byte
	depth     int
	// members is a stack: each map that is being read has the top of it.
	members []memberSpan
}

// memberSpan is a key, and the place of its member in the output.
type memberSpan struct {
	key        []byte
	start, end int
}

// blockToJSON converts one document without anchors, or reports that it cannot.
func blockToJSON(text []byte) (data []byte, ok bool) {
	if !isSimpleText(text) {
		return nil, false
	}
	r := blockReader{text: text, out: make([]byte, 0, len(text)*3/4)}
	if r.nextContent(); r.column() == 0 && bytes.HasPrefix(text[r.pos:], []byte("---")) {
		if r.pos += len("---"); !r.atLineEnd() {
			return nil, false
		}
		r.skipLine()
		r.nextContent()
	}
	if r.pos == len(text) {
		return []byte("null"), true
	}
	ok = r.collection() && r.pos == len(text)
	return r.out, ok
}

// column is that of the unread content, and -1 at the end of the text.
func (r *blockReader) column() int {
	if r.pos == len(r.text) {
		return -1
	}
	return r.pos - r.line
}

// rest returns what is unread of the current line.
func (r *blockReader) rest() []byte {
	return r.text[r.pos : r.pos+bytes.IndexByte(r.text[r.pos:], '\n')]
}

func (r *blockReader) skipLine() {
	r.pos += len(r.rest()) + 1
	r.line = r.pos
}

func (r *blockReader) skipSpaces() {
	for r.pos < len(r.text) && r.text[r.pos] == ' ' {
		r.pos++
	}
}

// nextContent moves from the start of a line to the next thing that is neither blank nor a comment.
func (r *blockReader) nextContent() {
	for r.skipSpaces(); r.pos < len(r.text) && (r.text[r.pos] == '\n' || r.text[r.pos] == '#'); r.skipSpaces() {
		r.skipLine()
	}
}

// atLineEnd skips spaces, and reports whether at most a comment follows.
func (r *blockReader) atLineEnd() bool {
	r.skipSpaces()
	return r.text[r.pos] == '\n' || r.text[r.pos] == '#' && r.text[r.pos-1] == ' '
}

func (r *blockReader) atItem() bool {
	return r.text[r.pos] == '-' && (r.text[r.pos+1] == ' ' || r.text[r.pos+1] == '\n')
}

// collection reads the map or list that starts here, and stops at the content after it.
func (r *blockReader) collection() (ok bool) {
	if r.depth++; r.depth > MaxDepth {
		return false
	}
	if r.atItem() {
		ok = r.list()
	} else {
		ok = r.mapping()
	}
	r.depth--
	return ok
}

func (r *blockReader) list() bool {
	indent := r.column()
	for separator := byte('['); r.column() == indent && r.atItem(); separator = ',' {
		r.out = append(r.out, separator)
		r.pos++
		afterDash := r.pos
		r.skipSpaces()
		if _, isKey := simpleKey(r.rest()); isKey {
			if !r.collection() {
				return false
			}
		} else if r.pos = afterDash; !r.value(indent, false) {
			return false
		}
	}
	r.out = append(r.out, ']')
	return r.column() <= indent
}

func (r *blockReader) mapping() bool {
	indent, first := r.column(), len(r.members)
	for separator := byte('{'); r.column() == indent; separator = ',' {
		key, ok := simpleKey(r.rest())
		if !ok {
			return false
		}
		r.out = append(r.out, separator)
		start := len(r.out)
		r.out = append(append(append(r.out, '"'), key...), `":`...)
		if r.pos += len(key) + len(":"); !r.value(indent, true) {
			return false
		}
		r.members = append(r.members, memberSpan{key, start, len(r.out)})
	}
	ok := r.sortMembers(r.members[first:])
	r.members, r.out = r.members[:first], append(r.out, '}')
	return ok && r.column() < indent
}

// sortMembers orders the output by key, as encoding/json does. It reports whether all keys differ.
func (r *blockReader) sortMembers(members []memberSpan) bool {
	byKey := func(a, b memberSpan) int { return bytes.Compare(a.key, b.key) }
	if !slices.IsSortedFunc(members, byKey) {
		start := members[0].start
		unsorted := bytes.Clone(r.out[start:])
		slices.SortFunc(members, byKey)
		r.out = r.out[:start-len("{")]
		separator := byte('{')
		for _, m := range members {
			r.out, separator = append(append(r.out, separator), unsorted[m.start-start:m.end-start]...), ','
		}
	}
	for i := 1; i < len(members); i++ {
		if byKey(members[i-1], members[i]) == 0 {
			return false
		}
	}
	return true
}

// value reads what follows the colon or dash of a collection at indent, and stops at the content after it.
func (r *blockReader) value(indent int, inMap bool) bool {
	start := r.pos
	if r.atLineEnd() {
		r.skipLine()
		r.nextContent()
		if r.column() > indent || inMap && r.column() == indent && r.atItem() {
			return r.collection()
		}
		r.out = append(r.out, "null"...)
		return true
	}
	content := r.pos
	if r.text[content] == '\t' {
		return false // A tab may follow a colon, but not a dash.
	}
	r.skipLine()
	// A scalar goes on over blank lines and those that are indented further.
	for r.skipSpaces(); r.column() > indent || r.pos < len(r.text) && r.text[r.pos] == '\n'; r.skipSpaces() {
		r.skipLine()
	}
	end := r.line
	r.nextContent()
	if out, ok := appendScalar(r.out, r.text[content:end], indent); ok {
		r.out = out
		return true
	}
	data, err := yaml.YAMLToJSONStrict(slices.Concat(bytes.Repeat([]byte(" "), indent), []byte("k:"), r.text[start:end]))
	data, isMember := bytes.CutPrefix(data, []byte(`{"k":`))
	if err != nil || !isMember {
		return false
	}
	r.out = append(r.out, data[:len(data)-len("}")]...)
	return true
}
