package emit

import (
	"strings"

	"github.com/namesake/namesake/internal/names/limit"
)

// affordablePattern is the length that still fits the cost budget for every key of an unbounded map.
const affordablePattern = 56

// abbreviations pairs expressions with shorter ones of the same meaning, the most readable first.
var abbreviations = [][2]string{
	{`[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*`, `[a-z0-9]+((-+|\.)[a-z0-9]+)*`},
	{`[A-Za-z0-9]([-A-Za-z0-9]*[A-Za-z0-9])?(\.[A-Za-z0-9]([-A-Za-z0-9]*[A-Za-z0-9])?)*`, `[A-Za-z0-9]+((-+|\.)[A-Za-z0-9]+)*`},
	{`([a-z0-9]([-a-z0-9]*[a-z0-9])?\.)*[a-z0-9][-a-z0-9]*`, `[a-z0-9]+((-+|\.)[a-z0-9]+)*-*`},
	{`[-a-z0-9]*[a-z0-9](\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*`, `-*[a-z0-9]+((-+|\.)[a-z0-9]+)*`},
	{`[-A-Za-z0-9_.]`, `[-\w.]`},
	{`[A-Za-z0-9]`, `[^\W_]`},
}

// terseAbbreviations are shorter still, and harder to recognise.
var terseAbbreviations = [][2]string{
	{`-*[a-z0-9]+((-+|\.)[a-z0-9]+)*`, `(-*[a-z0-9]+(\.[a-z0-9]+)*)+`},
	{`[a-z0-9]+((-+|\.)[a-z0-9]+)*-*`, `([a-z0-9]+(\.[a-z0-9]+)*-*)+`},
	{`([-a-z0-9]*[a-z0-9])?`, `(-*[a-z0-9])*`},
	{`[a-z0-9]`, `[a-z\d]`},
	{`[-a-z0-9]`, `[-a-z\d]`},
}

// shortened abbreviates a pattern for CEL, where the server prices a match by the pattern's length: a long one
// as far as needed, or if terse is set, any one as far as possible.
func shortened(pattern string, terse bool) string {
	short := pattern
	for _, a := range abbreviations {
		if terse || len(short) > affordablePattern {
			short = strings.ReplaceAll(short, a[0], a[1])
		}
	}
	if terse {
		for _, a := range terseAbbreviations {
			short = strings.ReplaceAll(short, a[0], a[1])
		}
	}
	// Equal expressions can still differ in a context, such as before a "+".
	if short != pattern && !limit.Language(short).Equal(limit.Language(pattern)) {
		return pattern
	}
	return short
}
