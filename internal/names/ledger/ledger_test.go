package ledger

import (
	"reflect"
	"strings"
	"testing"

	"github.com/namesake/namesake/internal/yaml/yamltext"
)

func crdWith(t *testing.T, schema string) Object {
	t.Helper()
	crd, err := yamltext.Read([]byte(`{metadata: {name: x}, spec: {versions: [{name: v1, schema: {openAPIV3Schema: ` + schema + `}}]}}`))
	if err != nil {
		t.Fatal(err)
	}
	return crd
}

const (
	plain = `{x-kubernetes-validations: [{rule: mine}], properties: {metadata: {type: object}, a.b: {items: {description: Mine., maxLength: 255, pattern: "{{a b"}}}}`
	ours  = `{x-kubernetes-validations: [{rule: mine}, {rule: one}, {rule: two}], properties: {
		metadata: {type: object, properties: {name: {type: string, maxLength: 52}}},
		a.b: {items: {description: Mine. Ours., maxLength: 63, minLength: 1, pattern: ^a$}}}}`
	// Users have this text in their repositories.
	stored = `format 1
v1 . x-kubernetes-validations+7297b600+dd2f726c
v1 .a%2Eb[*] description+2653292b/6 maxLength=63(was:255) minLength=1 pattern=237ff435(was:"\u007b\u007ba\u0020b")
v1 .metadata.name new maxLength=52 type=473287f8
`
)

func recorded(t *testing.T) Object {
	t.Helper()
	crd := crdWith(t, plain)
	Record(crd, crdWith(t, plain), crdWith(t, ours))
	return crd
}

func TestRecordAndUndo(t *testing.T) {
	crd := recorded(t)
	if got := member(crd, "metadata", "annotations")[Annotation]; got != stored {
		t.Errorf("the ledger is\n%s", got)
	}
	if want := crdWith(t, ours); !reflect.DeepEqual(crd["spec"], want["spec"]) {
		t.Errorf("the schema is %s", encode(crd["spec"]))
	}
	if edits, err := Undo(crd); err != nil || edits != nil || !reflect.DeepEqual(crd, crdWith(t, plain)) {
		t.Errorf("undone, it is %s, with %v, %v", encode(crd), edits, err)
	}
}

func TestNoChangeLeavesNoLedger(t *testing.T) {
	crd := crdWith(t, plain)
	Record(crd, crdWith(t, plain), crdWith(t, plain))
	if !reflect.DeepEqual(crd, crdWith(t, plain)) {
		t.Errorf("it is %s", encode(crd))
	}
}

func TestUndoAfterEditsByHand(t *testing.T) {
	for name, c := range map[string]struct{ from, to, plainFrom, plainTo, edited string }{
		"a tighter limit":  {"maxLength: 63", "maxLength: 40", "255", "40", `["a.b"][*] maxLength`},
		"more description": {"Mine. Ours.", "New. Mine. Ours. More.", "Mine.", "New. Mine. More.", ""},
		"our sentence":     {"Ours.", "Theirs.", "Mine.", "Mine. Theirs.", `["a.b"][*] description`},
		"a later rule":     {"{rule: two}", "{rule: two}, {rule: late}", "{rule: mine}", "{rule: mine}, {rule: late}", ""},
		"our rule":         {"{rule: two}", "{rule: too}", "{rule: mine}", "{rule: mine}, {rule: too}", ". x-kubernetes-validations"},
		"our node":         {"maxLength: 52", "maxLength: 52, minLength: 3", "{type: object}", "{type: object, properties: {name: {type: string, minLength: 3}}}", ""},
		"a removed limit":  {"minLength: 1, ", "", "", "", ""},
	} {
		t.Run(name, func(t *testing.T) {
			crd := crdWith(t, strings.Replace(ours, c.from, c.to, 1))
			crd["metadata"] = recorded(t)["metadata"]
			edits, err := Undo(crd)
			var got []string
			for _, d := range edits {
				got = append(got, d.Field.String()+" "+d.Keyword)
			}
			if err != nil || strings.Join(got, ",") != c.edited {
				t.Errorf("the edits are %q, %v", got, err)
			}
			if want := crdWith(t, strings.Replace(plain, c.plainFrom, c.plainTo, 1)); !reflect.DeepEqual(crd, want) {
				t.Errorf("got  %s\nwant %s", encode(crd), encode(want))
			}
		})
	}
}

func TestUndoReportsARenamedField(t *testing.T) {
	crd := crdWith(t, strings.Replace(ours, "a.b", "c", 1))
	crd["metadata"] = recorded(t)["metadata"]
	if edits, err := Undo(crd); err != nil || len(edits) != 1 || edits[0].Keyword != "" {
		t.Errorf("the edits are %v, %v", edits, err)
	}
}

func TestUndoRefusesWhatItCannotRead(t *testing.T) {
	for text, want := range map[string]string{
		"format 2\nanything":                   "later version",
		"":                                     "first line",
		"format 1\n<<<<<<< HEAD":               "line 2",
		"format 1\nv1 spec maxLength=1":        "line 2",
		"format 1\nv1 . maxLength=1(was:{)":    "line 2",
		"format 1\nv1 . description+ab/999999": "line 2",
	} {
		crd := crdWith(t, ours)
		member(crd, "metadata")["annotations"] = Object{Annotation: text}
		before := string(encode(crd))
		if _, err := Undo(crd); err == nil || !strings.Contains(err.Error(), want) || string(encode(crd)) != before {
			t.Errorf("%q gives %v", text, err)
		}
	}
}

func FuzzUndo(f *testing.F) {
	f.Add(stored)
	f.Fuzz(func(t *testing.T, text string) {
		crd := crdWith(t, ours)
		member(crd, "metadata")["annotations"] = Object{Annotation: text}
		if _, err := Undo(crd); err == nil && member(crd, "metadata", "annotations") != nil {
			t.Error("the ledger is still there")
		}
	})
}
