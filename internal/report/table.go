package report

import "strings"

// Cell is the content of one cell of a Markdown table.
type Cell struct {
	Text string
	// IsCode shows the text as code.
	IsCode bool
}

// MarkdownTable returns a table in which nothing that a cell holds is taken for markup.
func MarkdownTable(header []string, rows [][]Cell) string {
	var b strings.Builder
	b.WriteString("| " + strings.Join(header, " | ") + " |\n" + strings.Repeat("|---", len(header)) + "|\n")
	for _, row := range rows {
		for _, cell := range row {
			text := tableCell(cell.Text)
			if cell.IsCode && cell.Text != "" {
				text = strings.ReplaceAll(codeSpan(cell.Text), "|", `\|`)
			}
			b.WriteString("| " + text + " ")
		}
		b.WriteString("|\n")
	}
	return b.String()
}
