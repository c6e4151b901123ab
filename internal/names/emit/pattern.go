package emit

import "strings"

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

// shortened abbreviates a long pattern for CEL, where the server prices a match by the pattern's length.
func shortened(pattern string) string {
	for _, a := range abbreviations {
		if len(pattern) > affordablePattern {
			pattern = strings.ReplaceAll(pattern, a[0], a[1])
		}
	}
	return pattern
}
