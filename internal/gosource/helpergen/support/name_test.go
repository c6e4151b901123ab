package support

import (
	"strings"
	"testing"

	"github.com/namesake/namesake/internal/names/template"
)

func TestErrorsNameThePart(t *testing.T) {
	label := as(t, "Label")[0]
	for _, c := range []struct {
		build func(n *namesakeName) string
		want  string
	}{
		{func(n *namesakeName) string { return n.required("metadata.name", "") + "a" }, "metadata.name is empty"},
		{func(n *namesakeName) string { return "a-" + n.field("spec.a", "") }, `spec.a is empty, and "a-" does not suit Label: it must be lower-case`},
		{func(n *namesakeName) string { return n.field("spec.a", "") + n.field("spec.b", "B") }, `(spec.a is "", spec.b is "B")`},
		{func(n *namesakeName) string { return n.field("spec.a", "") + strings.Repeat("a", 64) }, `Cache.Name: "aaa`},
		{func(n *namesakeName) string { return n.field("spec.a", "A") }, `at each end (spec.a is "A")`},
		{func(n *namesakeName) string { return "a" + n.outside("node", "", label) }, "node is empty"},
		{func(n *namesakeName) string { return n.outside("node", "abc", label.upTo(2)) }, `node is "abc": it has 3 characters, and the limit is 2`},
		{func(n *namesakeName) string { return n.ordinal("ordinal", 3, "spec.n", 3) }, "ordinal is 3: it must be at least 0 and less than spec.n (3)"},
		{func(n *namesakeName) string { return "a" + n.ordinal("ordinal", -1, "spec.n", 3) }, "ordinal is -1"},
		{func(n *namesakeName) string { return n.ordinalFromOne("ordinal", 0, "spec.n", 3) }, "ordinal is 0: it must be at least 1 and at most spec.n (3)"},
		{func(n *namesakeName) string { return n.ordinalFromOne("ordinal", 4, "spec.n", 3) }, "ordinal is 4"},
		{func(n *namesakeName) string { return n.ordinalFromOne("ordinal", 0, "spec.n", 3) }, "ordinal is 0: it must be at least 1 and at most spec.n (3)"},
		{func(n *namesakeName) string { return n.ordinalFromOne("ordinal", 4, "spec.n", 3) }, "ordinal is 4"},
		{func(n *namesakeName) string { return n.oneOf("word", "c", "a", "b") }, `word is "c": it must be one of ["a" "b"]`},
		{func(n *namesakeName) string { return n.lowerAlnum("hash", "a-b", 3) }, `hash is "a-b": it must be 3 lower-case letters or digits`},
		{func(n *namesakeName) string { return n.digits("digits", "12", 3) }, `digits is "12": it must be 3 digits`},
		{func(n *namesakeName) string { _ = n.unset("spec.a.b", "spec.a"); return "a" }, "there is no spec.a.b, because spec.a is not set"},
	} {
		n := &namesakeName{method: "Cache.Name"}
		got, err := n.check(c.build(n), label)
		if got != "" || err == nil || !strings.HasPrefix(err.Error(), "Cache.Name: ") || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %q, %v; want the error %s", got, err, c.want)
		}
	}
}

// The schema admits such a resource, so the helper must serve it.
func TestAFieldMayBeEmptyInAValidName(t *testing.T) {
	n := &namesakeName{}
	if got, err := n.check("a"+n.field("spec.suffix", ""), as(t, "Label")...); got != "a" || err != nil {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestFitExternalChecksWhatComesBack(t *testing.T) {
	long, targets := strings.Repeat("a", 51)+"-bbbb", as(t, "Service;StatefulSet")
	tidy := func(name string, limit int) string { return strings.TrimRight(name[:limit], "-") }
	if got, err := new(namesakeName).fitExternal(long, tidy, targets...); got != long[:51] || err != nil {
		t.Errorf("got %q, %v", got, err)
	}
	for _, careless := range []func(string, int) string{namesakeCut, nil} {
		if got, err := new(namesakeName).fitExternal(long, careless, targets...); err == nil {
			t.Errorf("got %q, want an error", got)
		}
	}
}

func TestValues(t *testing.T) {
	for _, s := range []string{"", "AbZ@[", "ÄÖ\u212a-X", "a\xffB"} {
		if got, want := namesakeLower(s), (template.Filter{Kind: template.Lower}).Apply(s); got != want {
			t.Errorf("lower of %q: got %q, want %q", s, got, want)
		}
		if got, want := namesakeCut(s, 2), (template.Filter{Kind: template.Cut, Length: 2}).Apply(s); got != want {
			t.Errorf("cut of %q: got %q, want %q", s, got, want)
		}
	}
	if got := namesakeNumber(new(int32(-7))) + namesakeNumber[int](nil) + namesakeValue(new("a")) + namesakeValue[string](nil); got != "-7a" {
		t.Errorf("got %q", got)
	}
}
