// Package wording puts limits into English: the messages of rules, the sentences in descriptions, and explanations.
//
// It reads the types of package limit, and must not know how they were found or how CEL spells them.
// Functions that describe characters work on automata, so they must run under limit.Guard.
package wording

import (
	"fmt"
	"strings"
)

// Article puts "a" or "an" before a noun.
func Article(noun string) string {
	if strings.ContainsAny(noun[:1], "aeiouAEIOU") {
		return "an " + noun
	}
	return "a " + noun
}

func characters(n int) string {
	if n == 1 {
		return "1 character"
	}
	return fmt.Sprintf("%d characters", n)
}

// oneLine makes text fit for a message or description: one line, and no "{{" for Helm to read.
func oneLine(text string) string {
	text = strings.Join(strings.Fields(text), " ")
	for strings.Contains(text, "{{") {
		text = strings.ReplaceAll(text, "{{", "{ {")
	}
	return text
}
