package schema

import (
	"reflect"
	"slices"
	"testing"

	"sigs.k8s.io/yaml"
)

func sample(t *testing.T) *Props {
	t.Helper()
	var props Props
	if err := yaml.Unmarshal([]byte(`
type: object
required: [needed, orNull]
properties:
  needed: {type: string}
  orNull: {type: string, nullable: true}
  filled: {type: string, default: x}
  list:
    type: array
    items: {type: object, properties: {a.b: {type: string, x-kubernetes-validations: [{rule: "true"}]}}}
  map: {type: object, additionalProperties: {type: string, nullable: true}}
`), &props); err != nil {
		t.Fatal(err)
	}
	return &props
}

func TestWalk(t *testing.T) {
	type place struct {
		path, source     string
		absent, optional bool
	}
	var got []place
	Root(sample(t)).Walk(func(n *Node) bool {
		got = append(got, place{n.Path.String(), n.Source(), n.CanBeAbsent(), n.IsOptional()})
		return true
	})
	want := []place{
		{".", "", false, false},
		{".filled", ".properties[filled]", false, false},
		{".list", ".properties[list]", true, true},
		{".list[*]", ".properties[list].items", false, false},
		{`.list[*]["a.b"]`, ".properties[list].items.properties[a.b]", true, true},
		{".map", ".properties[map]", true, true},
		{".map[*]", ".properties[map].additionalProperties", false, true},
		{".needed", ".properties[needed]", false, false},
		{".orNull", ".properties[orNull]", false, true},
	}
	if !slices.Equal(got, want) {
		t.Errorf("got  %v\nwant %v", got, want)
	}
}

func TestAtSourceUndoesSource(t *testing.T) {
	root := Root(sample(t))
	root.Walk(func(n *Node) bool {
		if at, rest := root.AtSource(n.Source() + ".enum[1]"); !slices.Equal(at.Path, n.Path) || rest != "enum[1]" {
			t.Errorf("%s leads to %s and %q", n.Source(), at.Path, rest)
		}
		return true
	})
}

func TestWithRules(t *testing.T) {
	nodes := slices.Collect(Root(sample(t)).WithRules())
	if len(nodes) != 1 || nodes[0].Path.Unquoted() != ".list[*].a.b" {
		t.Errorf("got %v", nodes)
	}
}

func TestUndeclaredPlacesAreNil(t *testing.T) {
	for _, path := range []Path{Properties("other", "deeper"), Properties("needed").Each(), Properties("list").Child(Step{Kind: Key})} {
		if n := Root(sample(t)).At(path); n != nil {
			t.Errorf("%s leads to %s", path, n.Source())
		}
	}
}

func TestEditedLeavesTheOriginal(t *testing.T) {
	limit := func(p *Props) { p.MaxLength = new(int64(3)) }
	for _, path := range []Path{Properties("list").Each().Field("a.b"), Properties("map").Each(), Properties("metadata", "name")} {
		original, inPlace := sample(t), sample(t)
		edited := Edited(original, path, limit)
		Edit(inPlace, path, limit)
		if Root(edited).At(path).MaxLength == nil || !reflect.DeepEqual(edited, inPlace) || !reflect.DeepEqual(original, sample(t)) {
			t.Errorf("%s: edited %v, in place %v, original %v", path, edited, inPlace, original)
		}
	}
}

func TestValues(t *testing.T) {
	object := map[string]any{"list": []any{map[string]any{"a": 1}, map[string]any{}, map[string]any{"a": nil}}, "map": map[string]any{"y": 2, "x": 3}}
	for _, c := range []struct {
		path Path
		want []any
	}{
		{Properties("list").Each().Field("a"), []any{1, nil}},
		{Properties("map").Each(), []any{3, 2}},
		{Properties("map").Child(Step{Kind: Key}), []any{"x", "y"}},
		{Properties("list", "a"), nil},
	} {
		if got := c.path.Values(object); !slices.Equal(got, c.want) {
			t.Errorf("%s: got %v, want %v", c.path, got, c.want)
		}
	}
}
