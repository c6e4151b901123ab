package proofs

import (
	"cmp"
	"fmt"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
	"unicode"

	"github.com/namesake/namesake/internal/automata"
)

// repairedPattern is a regular expression with signs of a slip.
type repairedPattern struct {
	// flaw words the first slip, and text is the pattern without any. text is "" if it is not clear what was meant.
	flaw, text string
	// matchesNothing is set if no string matches the pattern as it was written.
	matchesNothing bool
	// isSearch is set if its only flaw is that it has no anchors, and if it could well be meant to find a part of a string.
	isSearch bool
}

// repaired returns nil for a pattern that looks as it was meant. The prover decides whether a slip matters.
func (c *Checker) repaired(pattern string) *repairedPattern {
	if pattern == "" {
		return nil
	}
	result, known := c.repairs.Load(pattern)
	if !known {
		result, _ = c.repairs.LoadOrStore(pattern, repair(pattern))
	}
	return result.(*repairedPattern)
}

func repair(pattern string) *repairedPattern {
	parsed, err := syntax.Parse(pattern, syntax.Perl)
	if err != nil || strings.Contains(pattern, `\Q`) {
		return nil
	}
	out := &repairedPattern{text: pattern, matchesNothing: matchesNothing(pattern, parsed)}
	for _, mend := range []func(string) (text, flaw string){withoutQuotes, withoutDoubledBars, withoutAccidentalRanges, withAnchors} {
		text, flaw := mend(out.text)
		if _, err := syntax.Parse(text, syntax.Perl); flaw != "" && err == nil {
			out.text, out.flaw = text, cmp.Or(out.flaw, flaw)
		}
	}
	switch {
	case out.matchesNothing && out.flaw != quotedFlaw:
		out.flaw, out.text = "it needs text before its ^ or after its $", ""
	case out.flaw == "":
		return nil
	}
	out.isSearch = out.flaw == noAnchorFlaw && !describesWholeValue(parsed)
	return out
}

func matchesNothing(pattern string, parsed *syntax.Regexp) bool {
	// An automaton is expensive to build, so it is asked only about a pattern with an anchor in an odd place.
	parts := parsed.Sub
	if parsed.Op != syntax.OpConcat || !slices.ContainsFunc(parts[1:], func(re *syntax.Regexp) bool { return re.Op == syntax.OpBeginText }) &&
		!slices.ContainsFunc(parts[:len(parts)-1], func(re *syntax.Regexp) bool { return re.Op == syntax.OpEndText }) {
		return false
	}
	dfa, err := automata.Compile(pattern)
	return err == nil && dfa.IsEmpty()
}

const (
	quotedFlaw   = "the quotes around it are part of it"
	noAnchorFlaw = "it has neither ^ nor $, so it only has to match a part of the value"
)

func withoutQuotes(pattern string) (text, flaw string) {
	for _, quote := range []string{`'`, `"`, "`", "/"} {
		inner, starts := strings.CutPrefix(pattern, quote)
		inner, ends := strings.CutSuffix(inner, quote)
		// A pattern for a quoted string says so in between, and slashes are quotes only around anchors.
		isQuoted := strings.HasPrefix(inner, "^") || quote != "/" && !strings.Contains(inner, quote)
		if starts && ends && inner != "" && isQuoted {
			return inner, quotedFlaw
		}
	}
	return "", ""
}

// patternToken matches an escape, a character class, or any other character of a valid pattern.
var patternToken = regexp.MustCompile(`(?s)\\[pPx]\{[^}]*\}|\\.|\[\^?\]?(?:\[:\^?\w+:\]|\\.|[^\]])*\]|.`)

// The parser of package regexp simplifies as it reads, and so loses how a pattern was written. These work on its tokens.
func tokensOf(pattern string) []string { return patternToken.FindAllString(pattern, -1) }

func withoutDoubledBars(pattern string) (text, flaw string) {
	text = strings.Join(slices.CompactFunc(tokensOf(pattern), func(a, b string) bool { return a == "|" && b == "|" }), "")
	if text == pattern {
		return "", ""
	}
	return text, "|| has an empty alternative between its bars"
}

// classMember matches a range, with its two ends, or any other member of a character class.
var classMember = regexp.MustCompile(`(?s)\[:\^?\w+:\]|\\[pPx]\{[^}]*\}|\\[dDsSwW]|(\\x\w\w|\\.|.)-(\\x\{\w+\}|\\x\w\w|\\.|.)|\\.|.`)

func withoutAccidentalRanges(pattern string) (text, flaw string) {
	tokens := tokensOf(pattern)
	for i, token := range tokens {
		// Mending a negated class would let more through, not less.
		if len(token) < 3 || token[0] != '[' || token[1] == '^' {
			continue
		}
		members := classMember.FindAllStringSubmatch(token[1:len(token)-1], -1)
		// Several ranges of punctuation, or one that ends in ~, are the work of someone who knows the ASCII table.
		punctuation := slices.DeleteFunc(slices.Clone(members), func(m []string) bool { return kindOfRange(m) != punctuationRange })
		onPurpose := len(punctuation) > 1 || len(members) == 1 || slices.ContainsFunc(members, func(m []string) bool { return m[2] == "~" })
		var mended strings.Builder
		for _, m := range members {
			switch kind := kindOfRange(m); {
			case kind == mixedRange:
				mended.WriteString(alphanumericRanges(m[1][0], m[2][0]))
			case kind == punctuationRange && !onPurpose:
				mended.WriteString(escapedInClass(m[1]) + `\-` + escapedInClass(m[2]))
			default:
				mended.WriteString(m[0])
				continue
			}
			flaw = cmp.Or(flaw, fmt.Sprintf("%s is a range, which has all the ASCII characters in between", m[0]))
		}
		tokens[i] = "[" + mended.String() + "]"
	}
	return strings.Join(tokens, ""), flaw
}

func escapedInClass(member string) string {
	if member == "-" {
		return ""
	}
	return member
}

type rangeKind int

const (
	// plainRange is a member that is no range, or one within the digits or one case, or one written by its codes.
	plainRange rangeKind = iota
	// mixedRange runs from one sort of letter or digit to another, as A-z does.
	mixedRange
	// punctuationRange has punctuation at an end, as +-_ does.
	punctuationRange
)

var alphanumerics = []string{"0-9", "A-Z", "a-z"}

// kindOfRange takes a match of classMember.
func kindOfRange(m []string) rangeKind {
	var sorts []int
	for _, end := range m[1:] {
		char := strings.TrimPrefix(end, `\`)
		if len(char) != 1 {
			return plainRange
		}
		sort := slices.IndexFunc(alphanumerics, func(r string) bool { return r[0] <= char[0] && char[0] <= r[2] })
		if sort >= 0 && char != end {
			// This is an escape such as \t.
			return plainRange
		}
		sorts = append(sorts, sort)
	}
	switch {
	case slices.Contains(sorts, -1):
		return punctuationRange
	case sorts[0] != sorts[1]:
		return mixedRange
	}
	return plainRange
}

// alphanumericRanges spells the digits and letters from low to high.
func alphanumericRanges(low, high byte) (ranges string) {
	for _, r := range alphanumerics {
		if from, to := max(low, r[0]), min(high, r[2]); from <= to {
			ranges += string([]byte{from, '-', to})
		}
	}
	return ranges
}

type side int

const (
	atStart side = iota
	atEnd
)

// edgeOf returns the parts of a pattern that can come first, or last.
func edgeOf(re *syntax.Regexp, s side) []*syntax.Regexp {
	switch {
	case re.Op == syntax.OpAlternate || re.Op == syntax.OpCapture:
		var edges []*syntax.Regexp
		for _, sub := range re.Sub {
			edges = append(edges, edgeOf(sub, s)...)
		}
		return edges
	case re.Op == syntax.OpConcat && s == atStart:
		return edgeOf(re.Sub[0], s)
	case re.Op == syntax.OpConcat:
		return edgeOf(re.Sub[len(re.Sub)-1], s)
	}
	return []*syntax.Regexp{re}
}

func isAnchor(re *syntax.Regexp) bool {
	return slices.Contains([]syntax.Op{syntax.OpBeginText, syntax.OpEndText, syntax.OpBeginLine, syntax.OpEndLine}, re.Op)
}

func hasAnchor(re *syntax.Regexp) bool { return isAnchor(re) || slices.ContainsFunc(re.Sub, hasAnchor) }

// isAnchored reports whether every match reaches that end of the string.
func isAnchored(re *syntax.Regexp, s side) bool {
	return !slices.ContainsFunc(edgeOf(re, s), func(edge *syntax.Regexp) bool { return !isAnchor(edge) })
}

// isSettled reports whether an anchor would change nothing at that end: the pattern has one, or .* or .+ in its place.
func isSettled(re *syntax.Regexp, s side) bool {
	return !slices.ContainsFunc(edgeOf(re, s), func(edge *syntax.Regexp) bool {
		isRepeat := edge.Op == syntax.OpStar || edge.Op == syntax.OpPlus
		return !isAnchor(edge) && (!isRepeat || edge.Sub[0].Op != syntax.OpAnyCharNotNL && edge.Sub[0].Op != syntax.OpAnyChar)
	})
}

// describesWholeValue reports whether a pattern has several parts, and repeats its first or last. In a search that would be pointless.
func describesWholeValue(re *syntax.Regexp) bool {
	return re.Op == syntax.OpConcat && slices.ContainsFunc(slices.Concat(edgeOf(re, atStart), edgeOf(re, atEnd)), func(edge *syntax.Regexp) bool {
		return slices.Contains([]syntax.Op{syntax.OpStar, syntax.OpPlus, syntax.OpQuest}, edge.Op)
	})
}

var leadingFlags = regexp.MustCompile(`^\(\?[imsU]+\)`)

// withAnchors anchors a pattern whose alternation escapes its anchors, or that has none, or that matches everything.
// A lone ^ or $ is left alone, because it mostly asks for a prefix or a suffix on purpose.
func withAnchors(pattern string) (text, flaw string) {
	whole, err := syntax.Parse(pattern, syntax.Perl)
	if err != nil || isSettled(whole, atStart) && isSettled(whole, atEnd) {
		return "", ""
	}
	flags := leadingFlags.FindString(pattern)
	branches := branchesOf(tokensOf(pattern[len(flags):]))
	anchored := func(start, end string) string {
		var inner []string
		for _, branch := range branches {
			branch = strings.TrimPrefix(branch, "^")
			if tokens := tokensOf(branch); len(tokens) > 0 && tokens[len(tokens)-1] == "$" {
				branch = branch[:len(branch)-1]
			}
			inner = append(inner, branch)
		}
		if len(inner) == 1 {
			return flags + start + inner[0] + end
		}
		return flags + start + "(" + strings.Join(inner, "|") + ")" + end
	}
	switch start, end := escapedAnchors(branches); {
	case matchesEverything(pattern, whole):
		return anchored("^", "$"), "it matches an empty part of any value"
	case start+end != "":
		return anchored(start, end), "| binds less tightly than ^ and $, so they do not apply to every alternative"
	case !hasAnchor(whole) && !isFragment(whole):
		return anchored("^", "$"), noAnchorFlaw
	}
	return "", ""
}

// branchesOf splits a pattern at its outermost bars. It looks through parentheses around the whole.
func branchesOf(tokens []string) []string {
	branches, depth, closes := []string{""}, 0, 0
	for _, token := range tokens {
		switch {
		case token == "|" && depth == 0:
			branches = append(branches, "")
			continue
		case token == "(":
			depth++
		case token == ")":
			depth--
			if depth == 0 {
				closes++
			}
		}
		branches[len(branches)-1] += token
	}
	if last := len(tokens) - 1; len(branches) == 1 && closes == 1 && tokens[0] == "(" && tokens[last] == ")" {
		if tokens[1] != "?" {
			return branchesOf(tokens[1:last])
		} else if tokens[2] == ":" {
			return branchesOf(tokens[3:last])
		}
	}
	return branches
}

// escapedAnchors returns the anchors of an alternation, if they are at its ends and some branch goes without.
func escapedAnchors(branches []string) (start, end string) {
	var parsed []*syntax.Regexp
	for _, branch := range branches {
		// The branch for the empty string says nothing about how the others are meant.
		if re, err := syntax.Parse(branch, syntax.Perl); err == nil && branch != "^$" {
			parsed = append(parsed, re)
		}
	}
	if slices.Contains(branches, "^$") && slices.ContainsFunc(parsed, describesWholeValue) && !slices.ContainsFunc(parsed, hasAnchor) {
		return "^", "$"
	}
	if len(parsed) < 2 {
		return "", ""
	}
	lacks := func(s side) bool {
		return slices.ContainsFunc(parsed, func(re *syntax.Regexp) bool { return !isSettled(re, s) })
	}
	if isAnchored(parsed[0], atStart) {
		start = "^"
	}
	if isAnchored(parsed[len(parsed)-1], atEnd) {
		end = "$"
	}
	// If every branch has its own ^, one without $ is a prefix.
	arePrefixes := !slices.ContainsFunc(parsed, func(re *syntax.Regexp) bool { return !isAnchored(re, atStart) })
	if start != "" && lacks(atStart) || end != "" && lacks(atEnd) && !arePrefixes {
		return start, end
	}
	return "", ""
}

func matchesEverything(pattern string, parsed *syntax.Regexp) bool {
	if matched, _ := regexp.MatchString(pattern, ""); !matched || isAnchored(parsed, atStart) && isAnchored(parsed, atEnd) {
		return false
	}
	dfa, err := automata.Compile(pattern)
	return err == nil && dfa.Complement().IsEmpty()
}

// isFragment reports whether a pattern is one character or a bit of punctuation, such as \S or ://, which a value must contain.
func isFragment(re *syntax.Regexp) bool {
	if re.Op == syntax.OpLiteral {
		return len(re.Rune) == 1 || !slices.ContainsFunc(re.Rune, unicode.IsLetter)
	}
	return len(re.Sub) == 0
}
