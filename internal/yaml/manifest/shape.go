package manifest

import (
	"encoding/json"
	"maps"
	"reflect"
	"strconv"
	"strings"
	"sync"

	"go.yaml.in/yaml/v3"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
)

// shape is the JSON that a Go type decodes from.
type shape struct {
	// want describes it in a message.
	want string
	// A struct has fields, a map has values, and a slice has items.
	fields        map[string]*shape
	values, items *shape
	// fits judges any other value than those. If it is nil, none fits.
	fits func(data []byte) bool
	// otherwise is set for the types that hold either a schema or something else.
	otherwise        *shape
	isDescription    bool
	refusesNullItems bool
}

var shapeOfCRD = sync.OnceValue(func() *shape {
	known := shapeBuilder{tag: "json", built: map[reflect.Type]*shape{}}
	schema := known.of(reflect.TypeFor[apiextensionsv1.JSONSchemaProps]())
	schema.fields["description"] = &shape{want: "a string", fits: isString, isDescription: true}
	// The decoders of two of these take any scalar for nothing.
	anything := func([]byte) bool { return true }
	for t, otherwise := range map[reflect.Type]*shape{
		reflect.TypeFor[apiextensionsv1.JSONSchemaPropsOrArray]():       {items: schema, fits: anything},
		reflect.TypeFor[apiextensionsv1.JSONSchemaPropsOrStringArray](): {items: known.of(reflect.TypeFor[string]()), fits: anything},
		reflect.TypeFor[apiextensionsv1.JSONSchemaPropsOrBool]():        {want: "a schema, true or false", fits: isBool},
	} {
		*known.of(t) = shape{fields: schema.fields, otherwise: otherwise}
	}
	return known.of(reflect.TypeFor[apiextensionsv1.CustomResourceDefinition]())
})

// shapeBuilder makes the shapes for one decoder, which its struct tag names: "json" or "yaml".
type shapeBuilder struct {
	tag   string
	built map[reflect.Type]*shape
}

func (known shapeBuilder) of(t reflect.Type) *shape {
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	if s, ok := known.built[t]; ok {
		return s
	}
	s := &shape{}
	known.built[t] = s
	decodes := func(data []byte) bool { return json.Unmarshal(data, reflect.New(t).Interface()) == nil }
	switch kind := t.Kind(); {
	case t == reflect.TypeFor[[]byte]():
		s.want, s.fits = "base64 text", decodes
	case reflect.PointerTo(t).Implements(reflect.TypeFor[json.Unmarshaler]()):
		s.want, s.fits = "a valid "+strings.ToLower(t.Name()), decodes
	case kind == reflect.String:
		s.want, s.fits = "a string", isString
	case kind == reflect.Bool:
		s.want, s.fits = "true or false", isBool
	case kind == reflect.Float64:
		s.want, s.fits = "a number", decodes
	case kind == reflect.Slice:
		s.want, s.items = "a list", known.of(t.Elem())
	case kind == reflect.Map:
		s.want, s.values = "a map", known.of(t.Elem())
	case kind == reflect.Struct:
		s.want, s.fields = "a map", map[string]*shape{}
		for field := range t.Fields() {
			if name, _, _ := strings.Cut(field.Tag.Get(known.tag), ","); name != "" && name != "-" {
				s.fields[name] = known.of(field.Type)
			} else if field.Anonymous {
				maps.Copy(s.fields, known.of(field.Type).fields)
			}
		}
	default:
		s.want = "a whole number"
		s.fits = func(data []byte) bool {
			_, err := strconv.ParseInt(string(data), 10, t.Bits())
			return err == nil
		}
	}
	if known.tag == "yaml" {
		// This decoder takes any scalar for a string, and "yes" for true. It would drop an empty item without a word.
		s.refusesNullItems = true
		if s.fits != nil {
			s.fits = func(data []byte) bool { return yaml.Unmarshal(data, reflect.New(t).Interface()) == nil }
		}
	}
	return s
}

func isString(data []byte) bool { return data[0] == '"' }

func isBool(data []byte) bool { return data[0] == 't' || data[0] == 'f' }
