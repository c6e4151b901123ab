package yamltext

import (
	"bytes"
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

var (
	nodeProperties = regexp.MustCompile(`^([&!]\S*\s+)*`)
	// A plain scalar ends at punctuation or at a comment.
	flowScalar = regexp.MustCompile(`^(?s)("([^"\\]|\\.)*"|'([^']|'')*'|(\s*[^\s,\[\]{}#][^\s,\[\]{}]*)*)`)
	flowCloser = regexp.MustCompile(`^([\s,]|#.*)*[\]}]`)
	plainKey   = regexp.MustCompile(`^[a-zA-Z][\w./-]{5,}$|^(type|name|rule|enum|allOf)$`)
)

// flowEnd returns the offset after a node that is written in brackets and braces, as all JSON is.
func (s *source) flowEnd(node *yaml.Node) int {
	at := s.offset(node)
	at += len(nodeProperties.Find(s.text[at:]))
	if node.Kind != yaml.MappingNode && node.Kind != yaml.SequenceNode {
		return at + len(flowScalar.Find(s.text[at:]))
	}
	at = min(at+1, len(s.text))
	if len(node.Content) > 0 {
		at = s.flowEnd(node.Content[len(node.Content)-1])
	}
	return at + len(flowCloser.Find(s.text[at:]))
}

// flowLayout is how the members of one collection are set out.
type flowLayout struct {
	separator, colon string
	// indent is that of the members, and step what each level adds. Both are "" on a single line.
	indent, step string
}

func (r *rewriter) layoutOf(node *yaml.Node, first member) flowLayout {
	if r.startsLine(first.start) {
		indent := string(r.text[r.lineStart(first.start):first.start])
		opening := r.text[r.lineStart(r.offset(node)):]
		outer := len(opening) - len(bytes.TrimLeft(opening, " \t"))
		step := "  "
		if outer < len(indent) {
			step = indent[outer:]
		}
		return flowLayout{separator: "," + r.newline + indent, colon: ": ", indent: indent, step: step}
	}
	if r.isJSON && !bytes.Contains(r.text[:min(len(r.text), 100)], []byte(`": `)) {
		return flowLayout{separator: ",", colon: ":"}
	}
	return flowLayout{separator: ", ", colon: ": "}
}

func (r *rewriter) writeFlow(node *yaml.Node, members []member) {
	old := slices.DeleteFunc(slices.Clone(members), member.isNew)
	layout := r.layoutOf(node, old[0])
	kept := -1
	for i, m := range old {
		switch {
		case m.remove && kept < 0:
			r.edits = append(r.edits, edit{m.start, old[i+1].start, ""})
			continue
		case m.remove:
			r.edits = append(r.edits, edit{old[i-1].end, m.end, ""})
			continue
		case m.replace:
			r.edits = append(r.edits, edit{m.start, m.end, r.renderFlow(node, m, layout)})
		}
		kept = i
	}
	end := old[len(old)-1].end
	for _, m := range members {
		if m.isNew() {
			r.edits = append(r.edits, edit{end, end, layout.separator + r.renderFlow(node, m, layout)})
		}
	}
}

// renderFlow writes the value as JSON, which is YAML too.
func (r *rewriter) renderFlow(parent *yaml.Node, m member, layout flowLayout) string {
	value := compact(m.want)
	if layout.step != "" {
		var indented bytes.Buffer
		if err := json.Indent(&indented, value, layout.indent, layout.step); err != nil {
			r.err = err
		}
		value = indented.Bytes()
	}
	text := strings.ReplaceAll(string(value), "\n", r.newline)
	switch {
	case parent.Kind == yaml.SequenceNode:
		return text
	case !r.isJSON && plainKey.MatchString(m.name):
		return m.name + layout.colon + text
	}
	return string(compact(m.name)) + layout.colon + text
}

// compact leaves <, > and & as they are, because CEL rules are full of them.
func compact(value any) []byte {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // decoded JSON always encodes
	return bytes.TrimSpace(out.Bytes())
}
