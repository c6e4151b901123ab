// Package ledger notes in a CRD which parts of its schemas are ours, and takes them out again.
//
// That is what lets patch run on its own output: it undoes, solves afresh, and records. The note is
// made by comparing two schemas, so this package must not know what a constraint is for, or how it
// was found. CRDs are decoded JSON here, so that what the Go types lack is not lost.
package ledger

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
)

// Annotation holds the ledger. Users keep it in their repositories: see format.go before changing it.
const Annotation = "namesake/ledger"

// Object is a JSON object, with numbers as json.Number.
type Object = map[string]any

// member returns the object at a path of keys, or nil.
func member(o Object, keys ...string) Object {
	for _, key := range keys {
		o, _ = o[key].(Object)
	}
	return o
}

// ensure returns the object at a key, which it adds if need be.
func ensure(o Object, key string) Object {
	if member(o, key) == nil {
		o[key] = Object{}
	}
	return member(o, key)
}

func dropIfEmpty(o Object, key string) {
	if child, ok := o[key].(Object); ok && len(child) == 0 {
		delete(o, key)
	}
}

// versions returns the entries of spec.versions.
func versions(crd Object) []Object {
	list, _ := member(crd, "spec")["versions"].([]any)
	found := make([]Object, len(list))
	for i, v := range list {
		found[i], _ = v.(Object)
	}
	return found
}

func rootSchema(version Object) Object { return member(version, "schema", "openAPIV3Schema") }

// elementKey returns the keyword that holds the schema of a list's items or a map's values.
func elementKey(node Object) string {
	if member(node, "items") != nil {
		return "items"
	}
	return "additionalProperties"
}

// token recognises a value without repeating it: a number is itself, and anything else a hash.
func token(value any) string {
	switch value := value.(type) {
	case nil:
		return "none"
	case json.Number:
		return value.String()
	case string:
		return hash([]byte(value))
	}
	return hash(encode(value))
}

func hash(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:4])
}

// encode is what gets hashed, so it belongs to the stored format and is shared with nothing.
func encode(value any) []byte {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // decoded JSON always encodes
	return bytes.TrimSpace(out.Bytes())
}
