// Package yamltext writes JSON values as YAML in controller-gen's style, either whole or as edits
// to a text that someone else laid out.
//
// It knows YAML syntax. It must not know what a document means.
package yamltext

import (
	"bytes"
	"encoding/json"
	"errors"
	"strconv"
	"strings"

	yamlv2 "go.yaml.in/yaml/v2"
	"go.yaml.in/yaml/v3"
)

// Decode reads a JSON object with its numbers as json.Number, which is what this package takes.
func Decode(data []byte) (map[string]any, error) {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	var object map[string]any
	err := decoder.Decode(&object)
	return object, err
}

// Marshal returns the bytes that sigs.k8s.io/yaml does, without its detour through JSON text and a YAML parser.
func Marshal(value any) ([]byte, error) {
	return yamlv2.Marshal(asParsed(value))
}

func marshalHandWritten(value any) ([]byte, error) {
	var out bytes.Buffer
	encoder := yaml.NewEncoder(&out)
	encoder.SetIndent(2)
	err := errors.Join(encoder.Encode(value), encoder.Close())
	return out.Bytes(), err
}

// asParsed returns what the YAML parser would make of the value's JSON.
func asParsed(value any) any {
	switch value := value.(type) {
	case map[string]any:
		out := make(map[string]any, len(value))
		for key, v := range value {
			out[key] = asParsed(v)
		}
		return out
	case []any:
		out := make([]any, len(value))
		for i, v := range value {
			out[i] = asParsed(v)
		}
		return out
	case json.Number:
		// The encoder would take one past int64 for a float.
		if n, err := strconv.ParseUint(value.String(), 10, 64); err == nil {
			return n
		}
	case string:
		// JSON leaves this one character bare that YAML takes for a line break.
		if strings.ContainsRune(value, '\u0085') {
			var folded string
			if quoted, err := json.Marshal(value); err == nil && yamlv2.Unmarshal(quoted, &folded) == nil {
				return folded
			}
		}
	}
	return value
}
