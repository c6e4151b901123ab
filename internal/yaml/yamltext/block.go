package yamltext

import (
	"bytes"
	"slices"
	"strings"

	yamlv2 "go.yaml.in/yaml/v2"
	"go.yaml.in/yaml/v3"
)

// measureBlock moves each member's start to its key or dash, and sets its end after its last line.
// Blank lines, and comments that are not indented below it, belong to what follows.
func (s *source) measureBlock(members []member, limit int) {
	for i := range slices.Backward(members) {
		m := &members[i]
		for m.key == nil && m.start > 0 {
			if m.start--; s.text[m.start] == '-' && len(bytes.Trim(s.text[s.lineStart(m.start):m.start], " -")) == 0 {
				break
			}
		}
		first := s.lineStart(m.start)
		for m.end = max(limit, m.start); m.end > m.start; {
			start := s.lineStart(m.end - 1)
			line := s.text[start:m.end]
			content := bytes.TrimSpace(line)
			isComment := bytes.HasPrefix(content, []byte("#")) && bytes.IndexByte(line, '#') <= m.start-first
			isEnd := bytes.HasPrefix(line, []byte("...")) || bytes.HasPrefix(line, []byte("---"))
			if start <= first || !isComment && !isEnd && (len(content) > 0 || keepsBlankLines(m.value)) {
				break
			}
			m.end = start
		}
		limit = first
	}
}

func keepsBlankLines(node *yaml.Node) bool {
	for len(node.Content) > 0 {
		node = node.Content[len(node.Content)-1]
	}
	return node.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0 && (node.Value == "\n" || strings.HasSuffix(node.Value, "\n\n"))
}

// inKeyOrder puts new members where Marshal would if the old ones are in its order, and else last.
func inKeyOrder(old, added []member) []member {
	all := slices.Concat(old, added)
	if len(added) == 0 {
		return all
	}
	// The encoder's order is not that of bytes, and it does not export it.
	names := map[string]bool{}
	for _, m := range all {
		names[m.name] = true
	}
	var ordered yamlv2.MapSlice
	if text, err := yamlv2.Marshal(names); err != nil || yamlv2.Unmarshal(text, &ordered) != nil {
		return all
	}
	rank := map[string]int{}
	for i, item := range ordered {
		name, _ := item.Key.(string)
		rank[name] = i
	}
	byRank := func(a, b member) int { return rank[a.name] - rank[b.name] }
	if slices.IsSortedFunc(old, byRank) {
		slices.SortStableFunc(all, byRank)
	}
	return all
}

func (r *rewriter) writeBlock(node *yaml.Node, members []member) bool {
	first := members[slices.IndexFunc(members, func(m member) bool { return !m.isNew() })]
	at := r.lineStart(first.start)
	indent := first.start - at
	if !r.startsLine(first.start) && (members[0].isNew() || first.remove) {
		// It shares its line with the dash of an outer list.
		return false
	}
	for _, m := range members {
		switch {
		case m.isNew():
			r.edits = append(r.edits, edit{at, at, r.renderBlock(node, m, indent)})
			continue
		case m.remove:
			r.edits = append(r.edits, edit{r.lineStart(m.start), m.end, r.commentsOfRemoved(m, indent)})
		case m.replace:
			r.edits = append(r.edits, edit{m.start, m.end, r.withComments(m, r.renderBlock(node, m, indent)[indent:], indent)})
		}
		at = m.end
	}
	return true
}

// renderBlock returns the lines of a member.
func (r *rewriter) renderBlock(parent *yaml.Node, m member, indent int) string {
	var value any = map[string]any{m.name: m.want}
	if parent.Kind == yaml.SequenceNode {
		value = []any{m.want}
	}
	marshal, depth := Marshal, indent/2
	if r.style == handWritten {
		marshal, depth = marshalHandWritten, 0
	}
	margin := strings.Repeat(" ", indent-2*depth)
	if r.style == generated && parent.Kind == yaml.SequenceNode {
		depth++ // A list is not indented below its key.
	}
	// The value is nested to its real depth, which decides where long lines fold.
	for range depth {
		value = map[string]any{"k": value}
	}
	text, err := marshal(value)
	if err != nil {
		r.err = err
		return strings.Repeat(" ", indent)
	}
	var out strings.Builder
	for _, line := range strings.Split(strings.TrimSuffix(string(text), "\n"), "\n")[depth:] {
		if line != "" {
			out.WriteString(margin + line)
		}
		out.WriteString(r.newline)
	}
	return out.String()
}
