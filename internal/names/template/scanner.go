package template

import (
	"fmt"
	"strconv"
	"strings"
)

const (
	space   = " \t"
	wordEnd = space + "{}|"
	nameEnd = wordEnd + `.[]"`
)

// scanner reads the words of a template. After its first error it is at the end of the text,
// so that the parser can run to completion without checking each step.
type scanner struct {
	text   string
	offset int
	err    *SyntaxError
}

func (s *scanner) fail(offset int, message, help string) {
	if s.err == nil {
		s.err = &SyntaxError{Offset: offset, Message: message, Help: help}
	}
	s.offset = len(s.text)
}

func (s *scanner) done() bool { return s.offset == len(s.text) }

func (s *scanner) peek(prefix string) bool { return strings.HasPrefix(s.text[s.offset:], prefix) }

func (s *scanner) take(prefix string) bool {
	found := s.peek(prefix)
	if found {
		s.offset += len(prefix)
	}
	return found
}

func (s *scanner) skipSpace() {
	s.offset = len(s.text) - len(strings.TrimLeft(s.text[s.offset:], space))
}

// until reads up to the first of the characters in end.
func (s *scanner) until(end string) string {
	rest := s.text[s.offset:]
	if i := strings.IndexAny(rest, end); i >= 0 {
		rest = rest[:i]
	}
	s.offset += len(rest)
	return rest
}

// wordLength measures the next word without reading it. A delimiter counts as a word of its own.
func (s *scanner) wordLength() int {
	rest := s.text[s.offset:]
	if i := strings.IndexAny(rest, wordEnd); i >= 0 {
		return max(i, 1)
	}
	return len(rest)
}

func (s *scanner) hasWord() bool {
	s.skipSpace()
	return !s.done() && !strings.Contains(wordEnd, s.text[s.offset:s.offset+1])
}

// word reads a bare word, a Go string in double quotes, or raw text in single quotes.
func (s *scanner) word() string {
	s.skipSpace()
	at := s.offset
	switch {
	case s.take("'"):
		word := s.until("'")
		if !s.take("'") {
			s.fail(at, "the quote is not closed", "")
		}
		return word
	case s.peek(`"`):
		quoted, err := strconv.QuotedPrefix(s.text[at:])
		if err != nil {
			s.fail(at, "the quote is not closed, or holds an unknown escape", "")
			return ""
		}
		s.offset += len(quoted)
		word, _ := strconv.Unquote(quoted) // QuotedPrefix has checked it.
		return strings.ToValidUTF8(word, "\uFFFD")
	case s.peek("“"), s.peek("”"):
		s.fail(at, "a curly quote is not a quote", `gofmt turns '' in a doc comment into ”. Write \"\" for empty text.`)
	}
	return s.until(wordEnd)
}

func (s *scanner) number(owner string, limit int) int {
	s.skipSpace()
	at := s.offset
	n, err := strconv.Atoi(s.until(wordEnd))
	if err != nil || n < 1 || n > limit {
		s.fail(at, fmt.Sprintf("%s needs a number from 1 to %d", owner, limit), "")
	}
	return n
}
