package manifest

import (
	"bytes"
	"encoding/json"
	"slices"
)

// What "kubectl get" prints for a whole cluster is one List, and a parser's tree of it takes some twenty times its size.
// So the items of a List are cut out of the text, to be converted and located one at a time.

// readList returns the items of a List. It gives up on any other document, and on a layout that it cannot cut safely.
func readList(file *File, s span, text []byte) (docs []*Document, ok bool) {
	cut, itemPath := cutYAMLItems, ".[0]" // An item in YAML is read with its dash, as a list of one.
	if s.isJSON {
		cut, itemPath = cutJSONItems, ""
	}
	items, withoutItems := cut(text)
	if len(items) == 0 {
		return nil, false
	}
	data, repeats, err := toJSON(withoutItems, s.isJSON)
	if err != nil || repeats {
		return nil, false
	}
	list := Document{JSON: data}
	if !bytes.Equal(list.readHeader(), []byte(itemsPlaceholder)) || !list.isList() {
		return nil, false
	}
	place := span{line: s.line, column: s.column, isJSON: s.isJSON}
	for _, item := range items {
		data, repeats, err := toJSON(text[item.start:item.end], s.isJSON)
		if err != nil {
			return nil, false
		}
		if !s.isJSON {
			only := elements(data)
			if len(only) != 1 {
				return nil, false
			}
			data = only[0]
		}
		place = place.next(text, item.start, item.end)
		inFile := place
		inFile.start, inFile.end = s.start+item.start, s.start+item.end
		origin := Origin{File: file, source: &source{span: inFile, list: &s, keysDiffer: !repeats}, prefix: itemPath}
		docs = list.item(origin, data).flatten(docs)
	}
	return docs, true
}

const itemsPlaceholder = `["cut out"]`

// cutJSONItems returns the spans of the items of a JSON object, and its text with a placeholder for them.
func cutJSONItems(text []byte) (items []span, withoutItems []byte) {
	if text[0] != '{' || !bytes.Contains(text, []byte(`List"`)) {
		return nil, nil
	}
	// The text is valid JSON, so the decoder's errors need no check.
	decoder := json.NewDecoder(bytes.NewReader(text))
	skipValue := func() span {
		var length valueLength
		_ = decoder.Decode(&length)
		end := int(decoder.InputOffset())
		return span{start: end - int(length), end: end}
	}
	_, _ = decoder.Token()
	for decoder.More() {
		if key, _ := decoder.Token(); key != "items" {
			skipValue()
			continue
		}
		if bracket, _ := decoder.Token(); bracket != json.Delim('[') {
			break
		}
		start := decoder.InputOffset() - 1
		for decoder.More() {
			items = append(items, skipValue())
		}
		_, _ = decoder.Token()
		return items, slices.Concat(text[:start], []byte(itemsPlaceholder), text[decoder.InputOffset():])
	}
	return nil, nil
}

// cutYAMLItems is cutJSONItems for a map in block style.
func cutYAMLItems(text []byte) (items []span, withoutItems []byte) {
	const key = "\nitems:"
	keyAt := bytes.Index(text, []byte(key))
	if keyAt < 0 || mayHaveAliases(text) {
		return nil, nil
	}
	afterKey := keyAt + len(key)
	at, dashColumn := afterKey, -1
	for line := range bytes.Lines(text[afterKey:]) {
		content := bytes.TrimLeft(line, " ")
		column := len(line) - len(content)
		content = bytes.TrimRight(content, "\r\n")
		startsItem := at > afterKey && (string(content) == "-" || bytes.HasPrefix(content, []byte("- ")))
		switch {
		case len(content) == 0 || content[0] == '#' && line[0] != '#', dashColumn >= 0 && column > dashColumn:
		case startsItem && (dashColumn < 0 || column == dashColumn):
			items, dashColumn = append(items, span{start: at}), column
		case len(items) == 0 || column > 0:
			return nil, nil
		case content[0] != '#':
			return items, slices.Concat(text[:afterKey], []byte(" "+itemsPlaceholder+"\n"), text[at:])
		}
		at += len(line)
		if len(items) > 0 {
			items[len(items)-1].end = at
		}
	}
	return items, slices.Concat(text[:afterKey], []byte(" "+itemsPlaceholder+"\n"))
}
