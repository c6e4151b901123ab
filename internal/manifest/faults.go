package manifest

import (
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"sync"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
)

// FaultKind says how a part of a document fails to fit the type of a CRD.
type FaultKind int

// The kinds of fault.
const (
	// UnknownField is refused by strict decoding.
	UnknownField FaultKind = iota
	// DroppedField is an unknown field that even strict decoding drops in silence, because the schemas under
	// items and additionalProperties have a decoder of their own.
	DroppedField
	// WrongType is a value that cannot be decoded.
	WrongType
)

// Fault is a part of a document that does not fit the type of a CRD.
type Fault struct {
	Kind    FaultKind
	Path    string
	Message string
	// Key is the unknown field, and Known lists the fields that could stand in its place.
	Key   string
	Known []string
}

// Faults compares the document with the type of a v1 CRD. The decoder's own errors name neither map keys nor
// list items, and stop at the first value of a wrong type.
func (d *Document) Faults() []Fault {
	var w faultWalk
	w.value(d.JSON, reflect.TypeFor[apiextensionsv1.CustomResourceDefinition](), false)
	return w.faults
}

type faultWalk struct {
	// path is escaped as in JSON.
	path   []byte
	faults []Fault
}

var (
	schemaType      = reflect.TypeFor[apiextensionsv1.JSONSchemaProps]()
	unmarshalerType = reflect.TypeFor[json.Unmarshaler]()
	// schemaOr maps the types that hold a schema or something else to that other thing.
	schemaOr = map[reflect.Type]reflect.Type{
		reflect.TypeFor[apiextensionsv1.JSONSchemaPropsOrArray]():       reflect.SliceOf(schemaType),
		reflect.TypeFor[apiextensionsv1.JSONSchemaPropsOrBool]():        reflect.TypeFor[bool](),
		reflect.TypeFor[apiextensionsv1.JSONSchemaPropsOrStringArray](): reflect.TypeFor[[]string](),
	}
)

func (w *faultWalk) value(data []byte, t reflect.Type, lenient bool) {
	if data[0] == 'n' {
		return
	}
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	if other, ok := schemaOr[t]; ok {
		if t, lenient = schemaType, true; data[0] != '{' {
			if other.Kind() == reflect.Slice && data[0] != '[' {
				return // Their decoders take any scalar for nothing.
			}
			t = other
		}
	}
	switch kind := t.Kind(); {
	case kind == reflect.String:
		w.expect(data[0] == '"', "a string", data)
	case kind == reflect.Bool:
		w.expect(data[0] == 't' || data[0] == 'f', "true or false", data)
	case kind == reflect.Float64:
		_, err := strconv.ParseFloat(string(data), 64)
		w.expect(err == nil, "a number", data)
	case kind == reflect.Int32 || kind == reflect.Int64:
		_, err := strconv.ParseInt(string(data), 10, t.Bits())
		w.expect(err == nil, "a whole number", data)
	case t == reflect.TypeFor[[]byte]():
		w.expect(json.Unmarshal(data, new([]byte)) == nil, "base64 text", data)
	case t != schemaType && reflect.PointerTo(t).Implements(unmarshalerType):
		w.expect(json.Unmarshal(data, reflect.New(t).Interface()) == nil, "a valid "+strings.ToLower(t.Name()), data)
	case kind == reflect.Slice:
		w.expect(data[0] == '[', "a list", data)
		for i, item := range elements(data) {
			w.child("[", strconv.AppendInt(nil, int64(i), 10), "]", func() { w.value(item, t.Elem(), lenient) })
		}
	case kind == reflect.Map:
		w.expect(data[0] == '{', "a map", data)
		for key, value := range members(data) {
			w.child("[", key, "]", func() { w.value(value, t.Elem(), lenient) })
		}
	case kind == reflect.Struct:
		w.expect(data[0] == '{', "a map", data)
		fields := fieldsOf(t)
		for key, value := range members(data) {
			w.child(".", key, "", func() {
				if fieldType, ok := fields[string(key)]; ok {
					w.value(value, fieldType, lenient)
					return
				}
				fault := Fault{Kind: UnknownField, Path: w.pathString(), Key: unescape(key), Known: slices.Sorted(maps.Keys(fields))}
				if fault.Message = fmt.Sprintf("unknown field %q", fault.Key); lenient {
					fault.Kind = DroppedField
				}
				w.faults = append(w.faults, fault)
			})
		}
	}
}

func (w *faultWalk) child(before string, key []byte, after string, visit func()) {
	length := len(w.path)
	w.path = append(append(append(w.path, before...), key...), after...)
	visit()
	w.path = w.path[:length]
}

func (w *faultWalk) pathString() string { return unescape(w.path) }

func unescape(key []byte) string { return stringValue([]byte(`"` + string(key) + `"`)) }

func (w *faultWalk) expect(ok bool, want string, data []byte) {
	if ok {
		return
	}
	got := string(data)
	switch {
	case data[0] == '{':
		got = "a map"
	case data[0] == '[':
		got = "a list"
	case len(data) > 60:
		got = "this text"
	}
	path := w.pathString()
	message := fmt.Sprintf("%s must be %s, not %s", path[strings.LastIndexByte(path, '.')+1:], want, got)
	if want == "a string" && !strings.HasPrefix(got, "a ") {
		message += ": put it in quotes"
	}
	w.faults = append(w.faults, Fault{Kind: WrongType, Path: path, Message: message})
}

var structFields sync.Map

func fieldsOf(t reflect.Type) map[string]reflect.Type {
	if cached, ok := structFields.Load(t); ok {
		return cached.(map[string]reflect.Type)
	}
	fields := map[string]reflect.Type{}
	for field := range t.Fields() {
		if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); name != "" {
			fields[name] = field.Type
		} else if field.Anonymous {
			maps.Copy(fields, fieldsOf(field.Type))
		}
	}
	structFields.Store(t, fields)
	return fields
}
