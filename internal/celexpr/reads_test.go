package celexpr

import (
	"errors"
	"strings"
	"testing"

	"github.com/namesake/namesake/internal/schema"
)

func TestReads(t *testing.T) {
	// "?" marks a shallow read.
	for text, want := range map[string]string{
		"self == oldSelf": ". old.",
		"!has(self.a) || self.a.b__dash__c == 'oldSelf.x'":  ".a? .a.b-c",
		"self.l.all(x, x.a > size(self.m))":                 ".l? .l[*].a .m?",
		"self.l.filter(x, x.on).exists(y, y.name == 'a')":   ".l? .l[*].on .l[*].name",
		"self.l.map(x, x.a)[0].b":                           ".l? .l[*].a",
		"self.m.all(k, v, v.a == k)":                        ".m? .m[*].a",
		"self.m[self.key].a":                                ".key .m[*].a",
		"self.?a.?b.orValue(self.c) in [self.d]":            ".c .a.b .d",
		"!oldSelf.hasValue() || oldSelf.value().a == 1":     "old.? old.a",
		"oldSelf.optMap(o, o.a).orValue(1) == 1":            "old.? old.a",
		"[1].all(oldSelf, oldSelf > 0)":                     "",
		"(self.on ? self.a : self.b).c == {self.k: 1}['x']": ".on .a .b .k",
	} {
		rule, err := Parse(text)
		if err != nil {
			t.Fatal(err)
		}
		var got []string
		for _, read := range rule.Reads {
			got = append(got, map[bool]string{true: "old"}[read.Old]+read.Path.String()+map[bool]string{true: "?"}[read.Shallow])
		}
		if strings.Join(got, " ") != want || rule.UsesOldSelf() != strings.Contains(want, "old") {
			t.Errorf("%s reads %q, want %q", text, got, want)
		}
	}
}

func TestDependsOn(t *testing.T) {
	rule, err := Parse("has(self.a) && self.b.c == oldSelf.b.c && size(self.m) > 0")
	if err != nil {
		t.Fatal(err)
	}
	for path, want := range map[string]bool{"a": true, "a x": false, "b": true, "b c": true, "b c x": true, "b d": false, "ab": false} {
		if got := rule.DependsOn(schema.Properties(strings.Fields(path)...)); got != want {
			t.Errorf("%s: got %v", path, got)
		}
	}
	if values := schema.Properties("m").Each(); !rule.DependsOn(values) || rule.DependsOn(values.Field("x")) {
		t.Error("the size of a map depends on its entries, and not on their fields")
	}
}

func TestSyntaxError(t *testing.T) {
	_, err := Parse("self.a == )")
	if syntax, ok := errors.AsType[*SyntaxError](err); !ok || syntax.Column != 11 {
		t.Errorf("got %v", err)
	}
}
