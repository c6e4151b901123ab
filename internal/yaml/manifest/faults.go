package manifest

import (
	"cmp"
	"fmt"
	"hash/maphash"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"
)

// FaultKind says how a part of a document fails to fit its Go type.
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

// Fault is a part of a document that does not fit its Go type.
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
	_, faults := d.Outline()
	return faults
}

// Outline returns Faults, and the document with a short digest in place of each long description in its schemas.
// Descriptions are most of a CRD's bytes and of the time to decode it, and all that validation asks of them is
// whether they are empty or equal.
func (d *Document) Outline() (*Document, []Fault) {
	w := faultWalk{data: d.JSON, outline: make([]byte, 0, len(d.JSON)/2)}
	w.value(shapeOfCRD(), false)
	outline := *d
	outline.JSON = append(w.outline, w.data[w.copied:]...)
	return &outline, w.faults
}

// YAMLFaults compares compact JSON with a type that go.yaml.in/yaml/v3 is to decode the same content into.
func YAMLFaults(data []byte, t reflect.Type) []Fault {
	w := faultWalk{data: data}
	w.value(shapeBuilder{tag: "yaml", built: map[reflect.Type]*shape{}}.of(t), false)
	return w.faults
}

// faultWalk reads compact JSON once, from left to right.
type faultWalk struct {
	data []byte
	pos  int
	// path is escaped as in JSON.
	path   []byte
	faults []Fault
	// outline stands for data[:copied].
	outline []byte
	copied  int
}

// value reads one value. lenient says that the server's decoder ignores unknown fields here.
func (w *faultWalk) value(s *shape, lenient bool) {
	first := w.data[w.pos]
	if s.otherwise != nil {
		if lenient = true; first != '{' {
			s = s.otherwise
		}
	}
	switch {
	case first == '{' && (s.fields != nil || s.values != nil):
		w.members(s, lenient)
	case first == '[' && s.items != nil:
		w.each(func(i int) {
			w.path = append(strconv.AppendInt(append(w.path, '['), int64(i), 10), ']')
			if s.refusesNullItems && w.data[w.pos] == 'n' {
				w.faults = append(w.faults, Fault{Kind: WrongType, Path: w.pathString(), Message: w.lastField() + " is empty"})
			}
			w.value(s.items, lenient)
		})
	default:
		start := w.pos
		data := w.skip()
		if first != 'n' && (s.fits == nil || !s.fits(data)) {
			w.wrongType(s.want, data)
		} else if s.isDescription && len(data) > maxDescriptionKept {
			w.outline = strconv.AppendUint(append(append(w.outline, w.data[w.copied:start]...), '"'), maphash.Bytes(descriptionSeed, data), 36)
			w.copied = w.pos - len(`"`)
		}
	}
}

const maxDescriptionKept = 16

var descriptionSeed = maphash.MakeSeed()

func (w *faultWalk) skip() []byte {
	length, _ := skipValue(w.data[w.pos:])
	w.pos += length
	return w.data[w.pos-length : w.pos]
}

// each calls read for each member or item, and takes back what read adds to the path.
func (w *faultWalk) each(read func(i int)) {
	length := len(w.path)
	if next := w.data[w.pos+1]; next == '}' || next == ']' {
		w.pos++
	} else {
		for i := 0; i == 0 || w.data[w.pos] == ','; i++ {
			w.pos++
			read(i)
			w.path = w.path[:length]
		}
	}
	w.pos++
}

func (w *faultWalk) members(s *shape, lenient bool) {
	w.each(func(int) {
		length := skipString(w.data[w.pos:])
		key := w.data[w.pos+1 : w.pos+length-1]
		w.pos += length + len(":")
		if s.values != nil {
			w.path = append(append(append(w.path, '['), key...), ']')
			w.value(s.values, lenient)
			return
		}
		w.path = append(append(w.path, '.'), key...)
		if field, ok := s.fields[string(key)]; ok {
			w.value(field, lenient)
			return
		}
		w.skip()
		fault := Fault{Kind: UnknownField, Path: w.pathString(), Key: unescape(key), Known: slices.Sorted(maps.Keys(s.fields))}
		if fault.Message = fmt.Sprintf("unknown field %q", fault.Key); lenient {
			fault.Kind = DroppedField
		}
		w.faults = append(w.faults, fault)
	})
}

func (w *faultWalk) pathString() string { return unescape(w.path) }

// lastField names the current value in a message.
func (w *faultWalk) lastField() string {
	path := w.pathString()
	return cmp.Or(path[strings.LastIndexByte(path, '.')+1:], "the file")
}

func unescape(key []byte) string { return stringValue([]byte(`"` + string(key) + `"`)) }

func (w *faultWalk) wrongType(want string, data []byte) {
	got := string(data)
	switch {
	case data[0] == '{':
		got = "a map"
	case data[0] == '[':
		got = "a list"
	case len(data) > 60:
		got = "this text"
	}
	message := fmt.Sprintf("%s must be %s, not %s", w.lastField(), want, got)
	if want == "a string" && !strings.HasPrefix(got, "a ") {
		message += ": put it in quotes"
	}
	w.faults = append(w.faults, Fault{Kind: WrongType, Path: w.pathString(), Message: message})
}
