package yamltext

import (
	"cmp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// withComments adds the comments of a member that is written anew to its new text, which starts at its key or dash.
func (r *rewriter) withComments(m member, text string, indent int) string {
	first, rest, _ := strings.Cut(text, r.newline)
	onFirstLine, below := firstLineComment(m), r.innerComments(m)
	if rest != "" && !strings.HasSuffix(first, ":") {
		// The first line begins a scalar of several lines, which a comment would end or become a part of.
		margin := strings.Repeat(" ", indent)
		return (r.commentLines(append([]string{onFirstLine}, below...), indent) + margin + text)[indent:]
	}
	if onFirstLine != "" {
		first += " " + onFirstLine
	}
	return strings.Join(slices.Concat([]string{first}, below, []string{rest}), r.newline)
}

// commentsOfRemoved returns what stays of a member that is removed: the comments that are not on the line of a value.
func (r *rewriter) commentsOfRemoved(m member, indent int) string {
	comments := r.innerComments(m)
	if m.key != nil {
		comments = slices.Insert(comments, 0, m.key.LineComment)
	}
	return r.commentLines(comments, indent)
}

// commentLines puts each comment at the member's own indent, where it cannot become a part of a block scalar above it.
func (r *rewriter) commentLines(comments []string, indent int) string {
	var out strings.Builder
	for _, comment := range comments {
		if comment = strings.TrimSpace(comment); comment != "" {
			out.WriteString(strings.Repeat(" ", indent) + comment + r.newline)
		}
	}
	return out.String()
}

func firstLineComment(m member) string {
	comment := m.value.LineComment
	if m.key != nil {
		comment = cmp.Or(m.key.LineComment, comment)
	}
	first, _, _ := strings.Cut(comment, "\n")
	return strings.TrimSpace(first)
}

// innerComments returns the lines of a member that hold only a comment. The parser's own record of comments does not
// serve: it attaches some to the next member.
func (r *rewriter) innerComments(m member) []string {
	var comments []string
	for line := range strings.Lines(string(r.text[m.start:m.end])) {
		content := strings.TrimSpace(line)
		// A quoted scalar may spell the rest of its line with escapes.
		if end := strings.IndexAny(content, `'"\`); end >= 0 {
			content = content[:end]
		}
		if strings.HasPrefix(content, "#") && !anyScalarContains(m.value, content) {
			comments = append(comments, strings.TrimRight(line, "\r\n"))
		}
	}
	return comments
}

func anyScalarContains(node *yaml.Node, text string) bool {
	return strings.Contains(node.Value, text) || slices.ContainsFunc(node.Content, func(child *yaml.Node) bool { return anyScalarContains(child, text) })
}
