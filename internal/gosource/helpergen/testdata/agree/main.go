// This program reads calls of the method Derive as JSON, and prints what each returns.
package main

import (
	"encoding/json"
	"os"
	"reflect"
	"strings"

	v1 "example.com/operator/api/v1"
)

func main() {
	var calls []struct {
		Kind      string
		Object    json.RawMessage
		Arguments []json.RawMessage
	}
	must(json.NewDecoder(os.Stdin).Decode(&calls))
	type result struct{ Name, Error string }
	results := make([]result, len(calls))
	for i, call := range calls {
		object := reflect.New(reflect.TypeOf(v1.Kinds[call.Kind]))
		must(json.Unmarshal(call.Object, object.Interface()))
		method := object.MethodByName("Derive")
		arguments := make([]reflect.Value, method.Type().NumIn())
		for j := range arguments {
			if method.Type().In(j).Kind() == reflect.Func {
				arguments[j] = reflect.ValueOf(shorten)
				continue
			}
			argument := reflect.New(method.Type().In(j))
			must(json.Unmarshal(call.Arguments[j], argument.Interface()))
			arguments[j] = argument.Elem()
		}
		out := method.Call(arguments)
		if results[i].Name = out[0].String(); !out[1].IsNil() {
			results[i].Error = out[1].Interface().(error).Error()
		}
	}
	must(json.NewEncoder(os.Stdout).Encode(results))
}

func shorten(name string, limit int) string {
	if len(name) <= limit {
		return name
	}
	return strings.TrimRight(name[:limit-1], "-") + "z"
}

func must(err error) {
	if err != nil {
		panic(err)
	}
}
