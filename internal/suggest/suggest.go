// Package suggest finds the word that a user probably meant.
package suggest

import (
	"fmt"
	"strings"
)

// Closest returns the candidate nearest to word, if one is near enough to be a slip of the hand.
// Case is ignored, and the first of equally near candidates wins.
func Closest(word string, candidates []string) (string, bool) {
	typed := []rune(strings.ToLower(word))
	best, bestDistance := "", max(1, len(typed)/3)+1
	for _, candidate := range candidates {
		known := []rune(strings.ToLower(candidate))
		if max(len(known)-len(typed), len(typed)-len(known)) >= bestDistance {
			continue
		}
		if d := distance(typed, known); d < bestDistance {
			best, bestDistance = candidate, d
		}
	}
	return best, best != ""
}

// Hint returns the question to put after an error about word, or "" if no candidate is near.
func Hint(word string, candidates []string) string {
	if near, ok := Closest(word, candidates); ok {
		return fmt.Sprintf("Did you mean %q?", near)
	}
	return ""
}

// Distance counts the slips of the hand between two words. Case is ignored.
func Distance(a, b string) int {
	return distance([]rune(strings.ToLower(a)), []rune(strings.ToLower(b)))
}

// distance counts the insertions, deletions, replacements and swaps of neighbours that turn a into b.
func distance(a, b []rune) int {
	older, old, row := make([]int, len(b)+1), make([]int, len(b)+1), make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range a {
		older, old, row = old, row, older
		row[0] = i + 1
		for j := range b {
			replace := old[j]
			if a[i] != b[j] {
				replace++
			}
			row[j+1] = min(replace, old[j+1]+1, row[j]+1)
			if i > 0 && j > 0 && a[i] == b[j-1] && a[i-1] == b[j] {
				row[j+1] = min(row[j+1], older[j-1]+1)
			}
		}
	}
	return row[len(b)]
}
