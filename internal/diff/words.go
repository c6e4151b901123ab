package diff

import (
	"strconv"
	"strings"
)

// briefLength is the most runes of a user's text that a message shows.
const briefLength = 80

// brief shortens a user's text to fit in a message, on one line.
func brief(text string) string {
	if strings.Contains(text, "\n") {
		text = strings.Join(strings.Fields(text), " ")
	}
	if runes := []rune(text); len(runes) > briefLength {
		return string(runes[:briefLength-3]) + "..."
	}
	return text
}

// fromTo words a step between two texts. Of long ones it shows the part where they begin to differ.
func fromTo(from, to string) string {
	const context = 20
	a, b := []rune(from), []rune(to)
	same := 0
	for same < min(len(a), len(b)) && a[same] == b[same] {
		same++
	}
	if max(len(a), len(b)) > briefLength && same > 2*context {
		from, to = "..."+string(a[same-context:]), "..."+string(b[same-context:])
	}
	return "from " + brief(from) + " to " + brief(to)
}

func number(x float64) string { return strconv.FormatFloat(x, 'f', -1, 64) }
