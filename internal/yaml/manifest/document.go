package manifest

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	kjson "sigs.k8s.io/json"

	"github.com/namesake/namesake/internal/finding"
)

// Document is one object of a file.
type Document struct {
	// Origin finds positions. It holds none of the content, so keep it rather than the Document.
	Origin
	// APIVersion, Kind, Name and Namespace are "" where the document has no such string.
	APIVersion, Kind, Name, Namespace string
	// JSON is the compact form that kubectl would send.
	JSON []byte
}

// Object decodes the document as the API server does, with whole numbers as int64. Each call returns a new map.
func (d *Document) Object() (map[string]any, error) {
	var object map[string]any
	if err := kjson.UnmarshalCaseSensitivePreserveInts(d.JSON, &object); err != nil {
		return nil, &Error{d.Position(""), err}
	}
	return object, nil
}

var errBareList = errors.New(`this is a bare list of CRDs, which kubectl refuses: make each a document, or put them under "items" of a "kind: List"`)

// readSpan returns the objects in one top-level document: itself, the items of a List, or none if it is not a map.
func readSpan(file *File, s span, text []byte) ([]*Document, error) {
	if s.err != nil {
		return nil, &Error{finding.Position{File: file.Name, Line: s.line + 1}, s.err}
	}
	if items, ok := readList(file, s, text); ok {
		return items, nil
	}
	data, repeats, err := toJSON(text, s.isJSON)
	if err != nil {
		return nil, syntaxError(file, s, text, err)
	}
	// Other lists, such as JSON patches, are no concern of ours. This one would pass unchecked.
	if items := elements(data); len(items) > 0 && slices.ContainsFunc(Document{JSON: items[0]}.flatten(nil), (*Document).IsCRD) {
		return nil, &Error{finding.Position{File: file.Name, Line: s.line + 1}, errBareList}
	}
	top := Document{Origin: Origin{File: file, source: &source{span: s, keysDiffer: !repeats}}, JSON: data}
	return top.flatten(nil), nil
}

// flatten appends the objects that d stands for.
func (d Document) flatten(docs []*Document) []*Document {
	if d.JSON[0] != '{' {
		return docs
	}
	items := d.readHeader()
	if items == nil || !d.isList() {
		return append(docs, &d)
	}
	for i, data := range elements(items) {
		origin := d.Origin
		origin.prefix += fmt.Sprintf(".items[%d]", i)
		docs = d.item(origin, data).flatten(docs)
	}
	return docs
}

// readHeader sets the fields that identify the document, and returns its "items", if any.
func (d *Document) readHeader() (items []byte) {
	for key, value := range members(d.JSON) {
		switch string(key) {
		case "apiVersion":
			d.APIVersion = stringValue(value)
		case "kind":
			d.Kind = stringValue(value)
		case "items":
			items = value
		case "metadata":
			for key, value := range members(value) {
				switch string(key) {
				case "name":
					d.Name = stringValue(value)
				case "namespace":
					d.Namespace = stringValue(value)
				}
			}
		}
	}
	return items
}

// isList goes by the header. A resource may be called AccessList, but only a list has no name.
func (d *Document) isList() bool {
	return d.Kind == "List" || strings.HasSuffix(d.Kind, "List") && d.Name == ""
}

// item returns an item of the list d, whose header is still to be read.
func (d *Document) item(origin Origin, data []byte) Document {
	item := Document{Origin: origin, JSON: data}
	if d.Kind != "List" {
		// The server leaves the type out of the items of a typed list.
		item.APIVersion, item.Kind = d.APIVersion, strings.TrimSuffix(d.Kind, "List")
	}
	return item
}

// Reloader returns a function that gives the document again, and that holds its content only if it is an item
// of a List. An index of many documents then takes no more memory than their largest file.
func (d *Document) Reloader() func() (*Document, error) {
	if d.prefix != "" || d.source.list != nil {
		return func() (*Document, error) { return d, nil }
	}
	origin := d.Origin
	return func() (*Document, error) {
		text, err := origin.text()
		if err != nil {
			return nil, err
		}
		docs, err := readSpan(origin.File, origin.source.span, text)
		if err != nil || len(docs) != 1 {
			return nil, fileError(origin.File.Name, errChanged)
		}
		return docs[0], nil
	}
}
