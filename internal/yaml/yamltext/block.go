package yamltext

import (
	"bytes"
	"cmp"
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
			isEnd := bytes.HasPrefix(line, []byte("..."))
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
			text := r.renderBlock(node, m, indent)
			if at > 0 && r.text[at-1] != '\n' {
				// The file has no final line break, and is to have none afterwards.
				text = r.newline + strings.TrimSuffix(text, r.newline)
			}
			r.edits = append(r.edits, edit{at, at, text})
			continue
		case m.remove:
			r.edits = append(r.edits, edit{r.lineStart(m.start), m.end, ""})
		case m.replace:
			r.edits = append(r.edits, edit{m.start, m.end, r.withComment(m, r.renderBlock(node, m, indent)[indent:], indent)})
		}
		at = m.end
	}
	return true
}

// renderBlock returns the lines of a member. It is nested to its real depth, which decides where long lines fold.
func (r *rewriter) renderBlock(parent *yaml.Node, m member, indent int) string {
	value, depth := map[string]any{m.name: m.want}, indent/2
	skip := depth
	if parent.Kind == yaml.SequenceNode {
		value = map[string]any{"k": []any{m.want}}
		skip++
	}
	for range depth {
		value = map[string]any{"k": value}
	}
	text, err := Marshal(value)
	if err != nil {
		r.err = err
		return strings.Repeat(" ", indent)
	}
	var out strings.Builder
	for _, line := range strings.Split(strings.TrimSuffix(string(text), "\n"), "\n")[skip:] {
		if line != "" {
			out.WriteString(strings.Repeat(" ", indent%2) + line)
		}
		out.WriteString(r.newline)
	}
	return out.String()
}

// withComment keeps the comment on the first line of a member that is written anew.
func (r *rewriter) withComment(m member, text string, indent int) string {
	comment := m.value.LineComment
	if m.key != nil {
		comment = cmp.Or(m.key.LineComment, comment)
	}
	if comment = strings.TrimSpace(comment); comment == "" || strings.Contains(comment, "\n") {
		return text
	}
	if line, rest, _ := strings.Cut(text, r.newline); rest == "" {
		return line + " " + comment + r.newline
	}
	return comment + r.newline + strings.Repeat(" ", indent) + text
}
