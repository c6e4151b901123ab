package manifest

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"sync"

	yamlv3 "go.yaml.in/yaml/v3"
	kjson "sigs.k8s.io/json"
	"sigs.k8s.io/yaml"

	"github.com/namesake/namesake/internal/finding"
)

// toJSON returns the compact JSON that kubectl would send for one document, and whether a key may repeat in it.
// It uses kubectl's converter, which reads YAML 1.1: an unquoted no is false.
func toJSON(text []byte, isJSON bool) (data []byte, repeats bool, err error) {
	if isJSON {
		var value any
		duplicates, err := kjson.UnmarshalStrict(text, &value, kjson.DisallowDuplicateFields)
		if err != nil {
			return nil, false, err
		}
		data, err = json.Marshal(value)
		return data, len(duplicates) > 0, err
	}
	// The converter would read the first of these documents, and drop the others.
	if bytes.Contains(text, []byte("\r---")) {
		return nil, false, errors.New("its lines end in a bare carriage return: save it with LF or CRLF")
	}
	if end := bytes.Index(text, []byte("\n...")); end >= 0 && afterEnd().Match(text[end:]) {
		return nil, false, errors.New(`a document follows "..." with no "---" before it, so kubectl would skip it`)
	}
	if mayHaveAliases(text) {
		var root yamlv3.Node
		if err := yamlv3.Unmarshal(text, &root); err != nil {
			return nil, false, err
		}
		if err := CheckAliases(&root); err != nil {
			return nil, false, err
		}
	} else if data, ok := blockToJSON(text); ok {
		return data, false, nil
	}
	if data, err = yaml.YAMLToJSONStrict(text); err == nil {
		return data, false, nil
	}
	data, err = yaml.YAMLToJSON(text)
	return data, true, err
}

var (
	errExpansion = fmt.Errorf("aliases expand the document by more than the limit of %d MiB", MaxExpansion>>20)
	errTooDeep   = fmt.Errorf("the document nests deeper than the limit of %d levels", MaxDepth)
)

func mayHaveAliases(text []byte) bool { return hasName(text, '&') && hasName(text, '*') }

var (
	anchorBytes = byteSet(letters + "0123456789_-")
	wordBytes   = byteSet(letters + "0123456789")
)

// hasName reports whether sign stands anywhere before a name, and not within a word as in "R&D".
func hasName(text []byte, sign byte) bool {
	for i := 0; ; i++ {
		next := bytes.IndexByte(text[i:], sign)
		if next < 0 {
			return false
		}
		if i += next; i+1 < len(text) && anchorBytes[text[i+1]] && (i == 0 || !wordBytes[text[i-1]]) {
			return true
		}
	}
}

var yamlErrorLine = regexp.MustCompile(`^line (\d+): `)

// syntaxError places a parser's error in the file.
func syntaxError(file *File, s span, text []byte, err error) *Error {
	pos := finding.Position{File: file.Name, Line: s.line + 1}
	message := strings.TrimPrefix(err.Error(), "yaml: ")
	if m := yamlErrorLine.FindStringSubmatch(message); m != nil {
		line, _ := strconv.Atoi(m[1])
		pos.Line, message = s.line+line, message[len(m[0]):]
	}
	switch template := bytes.Index(text, []byte("{{")); {
	case errors.Is(err, errExpansion), errors.Is(err, errTooDeep):
		return &Error{pos, err}
	case strings.Contains(message, "exceeded max depth"):
		return &Error{pos, errTooDeep}
	case template >= 0 && helmAction.Match(text[template:]):
		pos.Line = s.line + 1 + bytes.Count(text[:template], []byte("\n"))
		return &Error{pos, errors.New("this looks like a Helm template, which is not YAML until it is rendered: " +
			`pipe in the output of "helm template --include-crds CHART", or leave the file out with --exclude`)}
	}
	if len(message) > 200 {
		message = strings.ToValidUTF8(message[:200], "") + "..."
	}
	return &Error{pos, errors.New("not valid YAML or JSON: " + message + LikelyCause(text))}
}

// LikelyCause returns a remark to put after a YAML parser's error about text, or "". The parser names none of these.
func LikelyCause(text []byte) string {
	for _, c := range [][2]string{
		{"\n<<<<<<< ", "merge conflict markers"}, {"\n\t", "a line that is indented with a tab"},
		{":\u00a0", "a no-break space after a colon"}, {"\n```", "a Markdown fence"},
	} {
		if bytes.Contains(text, []byte(c[0])) {
			return " (the file has " + c[1] + ")"
		}
	}
	return ""
}

var helmAction = regexp.MustCompile(`\{\{-?\s*([.$(]|/\*|[a-zA-Z]+[\s}])`)

// afterEnd matches a line that ends a document, and then more than comments and directives.
var afterEnd = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?ms)^\.\.\.\s.*^[ \t]*[^\s#%.]`) })
