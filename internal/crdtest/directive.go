package crdtest

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/namesake/namesake/internal/finding"
	"github.com/namesake/namesake/internal/suggest"
	"github.com/namesake/namesake/internal/yaml/manifest"
)

// step is one document of a test file, with what the comments above it say.
type step struct {
	doc *manifest.Document
	// wants are texts that the refusal must hold, and warns texts that the warnings must.
	wants, warns []expectation
	// stored skips validation. create forgets what is stored first.
	stored, create, viaStatus bool
}

// expectation is the text of a want or warn directive.
type expectation struct {
	text     string
	position finding.Position
}

// readSteps returns the documents of a file with their directives. A directive that would have no effect is an error,
// because the test would then pass without checking what its author meant.
func readSteps(file *manifest.File) ([]*step, error) {
	docs, err := file.Documents()
	if err != nil {
		return nil, err
	}
	text, err := file.Text()
	if err != nil {
		return nil, err
	}
	var steps []*step
	for _, doc := range docs {
		steps = append(steps, &step{doc: doc})
	}

	var errs []error
	// pending are the steps whose document has not ended, and inHeader says that the first has had only comments so far.
	pending, inHeader := steps, true
	offset, lineNumber := 0, 0
	for line := range bytes.Lines(text) {
		for len(pending) > 0 && offset >= endOf(pending[0]) {
			pending, inHeader = pending[1:], true
		}
		var current *step
		if len(pending) > 0 && offset >= startOf(pending[0]) {
			current = pending[0]
		}
		offset, lineNumber = offset+len(line), lineNumber+1

		before, comment, hasComment := strings.Cut(string(line), "#")
		content := strings.TrimSpace(before)
		if current != nil && content != "" && content != "---" {
			inHeader = false
		}
		position := finding.Position{File: file.Name, Line: lineNumber, Column: len(before) + 1}
		var err error
		switch {
		case !hasComment:
		case current == nil || !inHeader:
			err = checkMisplaced(string(line), current)
		default:
			err = current.read(strings.TrimSpace(strings.TrimLeft(comment, "#")), position)
			if err == nil && current.hasDirective() && len(pending) > 1 && startOf(pending[1]) == startOf(current) {
				err = errors.New("a directive cannot be about a whole List: make each item a document")
			}
		}
		if err != nil {
			errs = append(errs, &manifest.Error{Position: position, Err: err})
		}
	}
	return steps, errors.Join(errs...)
}

func startOf(s *step) int {
	start, _ := s.doc.Range()
	return start
}

func endOf(s *step) int {
	_, end := s.doc.Range()
	return end
}

func (s *step) hasDirective() bool {
	return len(s.wants)+len(s.warns) > 0 || s.stored || s.create || s.viaStatus
}

// read takes one comment above the document, without its "#".
func (s *step) read(comment string, position finding.Position) error {
	name, value, hasValue := strings.Cut(comment, ":")
	value = strings.TrimSpace(value)
	switch {
	case name == "want" && hasValue:
		s.wants = append(s.wants, expectation{value, position})
	case name == "warn" && hasValue:
		s.warns = append(s.warns, expectation{value, position})
	case name == "via" && value == "status":
		s.viaStatus = true
	case comment == "stored":
		s.stored = true
	case comment == "create":
		s.create = true
	default:
		if meant := resembledDirective(comment); meant != "" {
			return fmt.Errorf("%q is no directive: write %q, or reword the comment", "# "+comment, "# "+meant)
		}
	}
	switch {
	case s.stored && (len(s.wants)+len(s.warns) > 0 || s.viaStatus):
		return errors.New(`"# stored" skips all checks, so it cannot go with want, warn or via`)
	case len(s.wants) > 0 && len(s.warns) > 0:
		return errors.New(`"# want:" expects a refusal and "# warn:" a success, so a document can have only one of them`)
	}
	return nil
}

// forms has the spelling of each directive, by its name and by the words that people use for it elsewhere.
var forms = map[string]string{
	"want": "want: TEXT", "wanted": "want: TEXT", "expect": "want: TEXT", "expected": "want: TEXT", "error": "want: TEXT",
	"warn": "warn: TEXT", "warning": "warn: TEXT", "via": "via: status", "stored": "stored",
}

var firstWord = regexp.MustCompile(`^([A-Za-z][\w-]*|)[ \t]*(.?)`)

// resembledDirective returns the form of the directive that a comment was probably meant to be, or "".
func resembledDirective(comment string) string {
	match := firstWord.FindStringSubmatch(comment)
	word, next := match[1], match[2]
	if slices.Contains([]string{"want", "warn", "via", "stored"}, word) {
		return forms[word]
	}
	// Any other word starts a sentence, unless it stands alone or as a label.
	if word == "" || !strings.Contains(":=", next) {
		return ""
	}
	for _, name := range slices.Sorted(maps.Keys(forms)) {
		isLongerLabel := next != "" && strings.HasSuffix(forms[name], "TEXT") && strings.HasPrefix(strings.ToLower(word), name) // Such as "wantErr:".
		if isLongerLabel || suggest.Distance(word, name) <= 1 {
			return forms[name]
		}
	}
	return ""
}

var directiveAnywhere = regexp.MustCompile(`(?i)(?:^|\s)(#+\s*(?:want:|warn:|via:|stored\s*$))`)

// checkMisplaced looks at a line that is not above a document. within is the document that holds the line, or nil.
func checkMisplaced(line string, within *step) error {
	match := directiveAnywhere.FindStringSubmatch(line)
	if match == nil {
		return nil
	}
	if isInString := within != nil && bytes.Contains(within.doc.JSON, []byte(strings.TrimSpace(match[1]))); isInString {
		return nil
	}
	return errors.New(`this directive is about no document: put it on a line of its own, between the "---" and its object`)
}
