package diff

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/namesake/namesake/internal/finding"
)

// phrase takes our own words as its format. Whatever comes from a CRD goes into args.
func phrase(format string, args ...string) finding.Phrase {
	return finding.Phrase{Format: format, Args: args}
}

// plain returns a phrase as a message shows it. What a phrase quotes is prose, such as the message of a rule.
// Those often differ only near their end, so they get more room.
func plain(p finding.Phrase) string {
	limit := briefLength
	if strings.Contains(p.Format, `"%s"`) {
		limit = proseLength
	}
	args := make([]any, len(p.Args))
	for i, arg := range p.Args {
		args[i] = shortened(arg, limit)
	}
	return fmt.Sprintf(p.Format, args...)
}

// The most runes of a user's text that a message shows.
const (
	briefLength = 80
	proseLength = 400
)

// brief shortens a user's text to fit in a message, on one line.
func brief(text string) string { return shortened(text, briefLength) }

func shortened(text string, limit int) string {
	if strings.Contains(text, "\n") {
		text = strings.Join(strings.Fields(text), " ")
	}
	if runes := []rune(text); len(runes) > limit {
		return string(runes[:limit-3]) + "..."
	}
	return text
}

// fromTo words a step between two texts, after our own words. Of long texts it shows the part where they begin to differ.
func fromTo(words, from, to string) finding.Phrase {
	const context = 20
	a, b := []rune(from), []rune(to)
	same := 0
	for same < min(len(a), len(b)) && a[same] == b[same] {
		same++
	}
	if max(len(a), len(b)) > briefLength && same > 2*context {
		from, to = "..."+string(a[same-context:]), "..."+string(b[same-context:])
	}
	return phrase(words+" from %s to %s", from, to)
}

func number(x float64) string { return strconv.FormatFloat(x, 'f', -1, 64) }

// untouched ends the consequence of a break that has nothing to do with what is stored.
const untouched = " Stored objects are forgiven."
