package manifest

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"

	yamlv2 "go.yaml.in/yaml/v2"
	yamlv3 "go.yaml.in/yaml/v3"
	kjson "sigs.k8s.io/json"
	"sigs.k8s.io/yaml"

	"github.com/namesake/namesake/internal/finding"
)

// toJSON returns the compact JSON that kubectl would send for one document, and whether a key may repeat in it.
func toJSON(text []byte, isJSON bool) (data []byte, repeats bool, err error) {
	convert := convertYAML
	if isJSON {
		convert = convertJSON
	}
	data, repeats, err = convert(text)
	if _, depth := skipValue(data); err == nil && depth > MaxDepth {
		return nil, false, errTooDeep
	}
	return data, repeats, err
}

func convertJSON(text []byte) (data []byte, repeats bool, err error) {
	var value any
	duplicates, err := kjson.UnmarshalStrict(text, &value, kjson.DisallowDuplicateFields)
	if err != nil {
		return nil, false, err
	}
	data, err = json.Marshal(value)
	return data, len(duplicates) > 0, err
}

// convertYAML uses kubectl's converter, which reads YAML 1.1: an unquoted no is false.
func convertYAML(text []byte) (data []byte, repeats bool, err error) {
	// kubectl ends every line with a line feed, the last one too. That decides how a final block scalar ends.
	if bytes.Contains(text, []byte("\r\n")) {
		text = bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n"))
	}
	if !bytes.HasSuffix(text, []byte("\n")) {
		text = append(slices.Clip(text), '\n')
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
	data, err = yaml.YAMLToJSONStrict(text)
	if err != nil {
		repeats = true
		data, err = yaml.YAMLToJSON(text)
	}
	if err == nil && goesOnAfterDocument(text) {
		return nil, false, errSkippedText
	}
	return data, repeats, err
}

var (
	// plainStart matches the start of a map or list in block style that is not indented, which only a marker can end.
	plainStart = regexp.MustCompile(`^(---.*\n)?([ \t]*(#.*)?\n)*(- |[a-zA-Z][\w./-]*:\s)`)
	endMarkers = []string{"\n...", "\n%", "\r", "\u0085", "\u2028", "\u2029"}
)

// goesOnAfterDocument reports whether there is text after the first document, where kubectl's converter stops without a word.
func goesOnAfterDocument(text []byte) bool {
	if plainStart.Match(text) && !slices.ContainsFunc(endMarkers, func(marker string) bool { return bytes.Contains(text, []byte(marker)) }) {
		return false
	}
	decoder := yamlv2.NewDecoder(bytes.NewReader(text))
	var document struct{} // Decoding into this does no work. It fails for all but a map, and then has read the document too.
	if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
		return false
	} else if _, isOfOtherType := errors.AsType[*yamlv2.TypeError](err); err != nil && !isOfOtherType {
		return true
	}
	return !errors.Is(decoder.Decode(&document), io.EOF)
}

var (
	errSkippedText = errors.New(`text follows the end of this document with no "---" line before it, so kubectl would skip that text`)
	errAliasCycle  = errors.New("an alias refers to a node that holds it, or to another document")
	errExpansion   = fmt.Errorf("aliases expand the document by more than the limit of %d MiB", MaxExpansion>>20)
	errTooDeep     = fmt.Errorf("the document nests deeper than the limit of %d levels", MaxDepth)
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
	case errors.Is(err, errExpansion), errors.Is(err, errAliasCycle), errors.Is(err, errTooDeep):
		return &Error{pos, err}
	case strings.Contains(message, "exceeded max depth"):
		return &Error{pos, errTooDeep}
	case template >= 0 && helmAction.Match(text[template:]):
		pos.Line = s.line + 1 + bytes.Count(text[:template], []byte("\n"))
		return &Error{pos, errors.New("this looks like a Helm template, which is not YAML until it is rendered: " +
			`pipe in the output of "helm template --include-crds CHART", or leave the file out with --exclude`)}
	case errors.Is(err, errSkippedText):
		return &Error{pos, fmt.Errorf("%w%s", err, LikelyCause(text))}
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
		{"\r---", "lines that end in a bare carriage return: save it with LF or CRLF"},
	} {
		if bytes.Contains(text, []byte(c[0])) {
			return " (the file has " + c[1] + ")"
		}
	}
	return ""
}

var helmAction = regexp.MustCompile(`\{\{-?\s*([.$(]|/\*|[a-zA-Z]+[\s}])`)
