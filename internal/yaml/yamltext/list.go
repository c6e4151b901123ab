package yamltext

import (
	"bytes"
	"regexp"
	"slices"
)

// emptyDocuments matches the documents at the start of a text that hold only comments.
var emptyDocuments = regexp.MustCompile(`^((\s*#.*\n)*\s*---\s*(#.*)?\n)*`)

// EditList changes the list under a top-level key of a file that people edit: it removes the items at some indexes, and
// appends others. It adds the key at the end if need be. The new items are structs with equal "yaml" and "json" tags,
// and are written in the order of their fields.
func EditList[T any](text []byte, key string, add []T, remove []int) ([]byte, error) {
	start := len(emptyDocuments.Find(text))
	want, err := Read(text[start:])
	if err != nil {
		return nil, err
	}
	old, _ := want[key].([]any)
	list := []any{}
	for i, item := range old {
		if !slices.Contains(remove, i) {
			list = append(list, item)
		}
	}
	for _, item := range add {
		list = append(list, item)
	}
	if want == nil {
		return nil, errNotEditable
	}
	want[key] = list
	edited, err := rewrite(text[start:], want, handWritten)
	return slices.Concat(text[:start], edited), err
}

// AppendLine adds a line to a text, with the line ends that it has.
func AppendLine(text []byte, line string) []byte {
	newline := newlineOf(text)
	if len(text) > 0 && !bytes.HasSuffix(text, []byte("\n")) {
		line = newline + line
	}
	return slices.Concat(text, []byte(line+newline))
}
