package diff_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/namesake/namesake/internal/diff"
	"github.com/namesake/namesake/internal/finding"
	"github.com/namesake/namesake/internal/kube"
	"github.com/namesake/namesake/internal/kube/kubetest"
)

// schemaOf returns the root schema of a CRD from expand.
func schemaOf(crd string) string {
	_, schema, _ := strings.Cut(crd, "openAPIV3Schema: ")
	return strings.TrimSuffix(schema, "}}\n")
}

// TestStorageMoves takes the left side of each schema for v1, and the right for a new storage version.
func TestStorageMoves(t *testing.T) {
	for _, c := range []struct{ schema, want string }{
		{"{obj, props: {a: {<<obj, props: {b: {str}} ~~ list, items: {obj, props: {b: {str}}}>>}}}", ".spec.a.b is not in"},
		{"{obj, props: {a: {<<list, items: {obj, props: {b: {str}}} ~~ obj, props: {b: {str}}>>}}}", ".spec.a[*].b is not in"},
		{"{obj, props: {a: {<<obj, values: {str} ~~ str>>}}}", ".spec.a has members that"},
		{"{obj, props: {a: {obj, <<values: {str} ~~ props: {a: {str}, b: {str}}>>}}}", ".spec.a has members that"},
		{"{obj, <<keep, ~~ >> props: {a: {str}}}", ".spec has members that"},
		{"{obj, props: {a: {str<<, nullable: true ~~ >>}}}", ".spec.a is not nullable in"},
		{"{obj, props: {a: {int<< ~~ , default: 1>>}}}", ".spec.a gets the default 1"},
		{"{obj, props: {a: {bool, default: true}<<, b: {bool, default: true} ~~ >>}}", ".spec.b is not in"},
		{"{obj, props: {a: {<<str ~~ int>>}}}", ""},
		{"{obj, props: {a: {int, maximum: <<9 ~~ 1>>}<< ~~ , b: {int, default: 1}>>}}", ""},
		{"{obj, props: {a: {int}<<, b: {int} ~~ >>}<<, cel: [`!has(self.b)`] ~~ >>}", ""},
		{"{obj, props: {a: {array, maxItems: 0, items: {obj, props: {a: {int}<<, b: {int} ~~ >>}}}}}", ""},
		{"{obj, required: [a], props: {a: {int<< ~~ , default: 1>>}}}", ""},
		{"{obj, <<props: {a: {list, items: {obj, props: {b: {str}}}}} ~~ keep>>}", ""},
	} {
		t.Run("", func(t *testing.T) {
			old, changed := expand(c.schema)
			next := storedAsV2(schemaOf(old), schemaOf(changed))
			findings := compare(t, old, next)
			if c.want == "" && verdictOf(findings) != finding.Safe || c.want != "" && !strings.Contains(describe(findings), "breaking: Widget "+c.want) {
				t.Fatalf("%s\nwant %q, got%s", c.schema, c.want, describe(findings))
			}
			if c.want != "" {
				replayOnServer(t, c.schema, old, next, findings, nil)
			}
		})
	}
}

func TestSchemaOfTheFormerStorageVersionStillCounts(t *testing.T) {
	versions := func(v1, v2 string) string {
		return resource(named + "versions: [{name: v1, served: false, " + v1 + "}, {name: v2, served: true, " + v2 + "}]")
	}
	findings := compare(t, versions("storage: true, "+sized, "storage: false, "+sized), versions("storage: false, "+bare, "storage: true, "+sized))
	if verdictOf(findings) != finding.Breaking || findings[0].StoredObjects != finding.Altered {
		t.Errorf("stored objects are read with v1's new schema, got%s", describe(findings))
	}
}

// The server does not validate an object against the storage version.
func TestConstraintsOfTheStorageVersionExcuseNothingInOthers(t *testing.T) {
	served, _ := expand("{obj, props: {a: {int}}}")
	for schema, want := range map[string]string{
		"{obj<<, props: {a: {int}}, cel: [`!has(self.a)`] ~~ >>}":      "is not in the storage version v2",
		"{obj, required: [a], props: {a: {int<< ~~ , maximum: 1>>}}}":  "now has maximum: 1",
		"{obj, required: [a], props: {a: {int, default: <<1 ~~ 2>>}}}": "default",
		"{obj<<, props: {a: {int}} ~~ >>}":                             "is removed",
	} {
		before, after := expand(schema)
		old, next := storedAsV2(schemaOf(served), schemaOf(before)), storedAsV2(schemaOf(served), schemaOf(after))
		breaks := slices.DeleteFunc(compare(t, old, next), func(f finding.Finding) bool { return f.Verdict == finding.Safe })
		if len(breaks) != 1 || breaks[0].Verdict != finding.Breaking || !strings.Contains(breaks[0].Message, want) {
			t.Errorf("%s\nwant one break with %q, got%s", schema, want, describe(breaks))
		}
	}
}

func TestStorageMoveFromAVersionThatIsNoLongerServed(t *testing.T) {
	for schema, want := range map[string]finding.Verdict{sized: finding.Safe, bare: finding.Breaking} {
		next := resource(named + "versions: [{name: v1, served: false, storage: false, " + sized + "}, {name: v2, served: true, storage: true, " + schema + "}]")
		moves := slices.DeleteFunc(compare(t, resource(named+v1+"}]"), next), func(f finding.Finding) bool { return f.Rule != diff.StorageChanged.ID })
		if len(moves) != 1 || moves[0].Verdict != want {
			t.Errorf("%s\nwant one %s move, got%s", schema, want, describe(moves))
		}
	}
}

func TestDroppedVersionWarnsUnlessTheClusterIsKnown(t *testing.T) {
	old := resource(named + v1 + "}, {name: v0, served: false, storage: false, " + sized + "}]")
	for status, want := range map[string]finding.Severity{
		"": finding.Warning, ", status: {storedVersions: [v1]}": finding.Note, ", status: {storedVersions: [v0, v1]}": finding.Error,
	} {
		findings := compare(t, strings.TrimSuffix(old, "}\n")+status+"}\n", resource(named+v1+"}]"))
		if len(findings) != 1 || findings[0].Severity != want {
			t.Errorf("with %q, want one %s, got %+v", status, want, findings)
		}
	}
}

func TestPreserveUnknownFields(t *testing.T) {
	legacy := func(crd string) string { return crd + "  preserveUnknownFields: true\n" }
	plain, extended := expand("{obj, props: {a: {str}<< ~~ , b: {int}>>}}")
	findings := compare(t, legacy(plain), plain)
	if len(findings) != 1 || findings[0].Rule != diff.FieldRemoved.ID || findings[0].StoredObjects != finding.Altered || findings[0].Witness == nil {
		t.Fatalf("want a field that is lost, got%s", describe(findings))
	}
	replayInProcess(t, kube.Newest, "pruning", legacy(plain), plain, findings)
	if findings := compare(t, legacy(plain), legacy(extended)); verdictOf(findings) == finding.Safe {
		t.Errorf("an old object may hold anything in the new field, got%s", describe(findings))
	}
	open, _ := expand("root {obj, keep}")
	if findings := compare(t, legacy(open), open); verdictOf(findings) != finding.Safe {
		t.Errorf("nothing is pruned, got%s", describe(findings))
	}
}

// TestForgivenHoldsForServerSideApply stores each witness, upgrades the CRD, and applies a label.
func TestForgivenHoldsForServerSideApply(t *testing.T) {
	server := kubetest.Get(t)
	const item = "items: {obj, props: {name: {str}}"
	for schema, want := range map[string]finding.Fate{
		"{obj, props: {a: {<<bool ~~ str>>}}}":                                                            finding.Stranded,
		"{obj, props: {a: {<<str ~~ list, items: {str}>>}}}":                                              finding.Stranded,
		"{list, " + item + "<<} ~~ , k8s-map-type: atomic}, k8s-list-type: set>>}":                        finding.Stranded,
		"{list, " + item + "<<} ~~ , required: [name]}, k8s-list-type: map, k8s-list-map-keys: [name]>>}": finding.Stranded,
		"{obj, props: {a: {<<num ~~ int>>}}}":                                                             finding.Forgiven,
		"{obj, props: {a: {int}}<< ~~ , required: [a]>>}":                                                 finding.Forgiven,
		"{list, items: {str}<< ~~ , k8s-list-type: set>>}":                                                finding.Forgiven,
	} {
		t.Run("", func(t *testing.T) {
			old, next := expand(schema)
			findings := compare(t, old, next)
			witness := findings[len(findings)-1].Witness
			if got := findings[len(findings)-1].StoredObjects; got != want || witness == nil {
				t.Fatalf("%s\nis %s, want %s%s", schema, got, want, describe(findings))
			}
			if _, err := server.Install(t, definition(t, old)).Create(witness); err != nil {
				t.Fatal(err)
			}
			label := kubetest.Object{"metadata": kubetest.Object{"name": "example", "labels": kubetest.Object{"a": "b"}}}
			if _, err := server.Update(t, definition(t, next)).Apply(label); (err != nil) != (want == finding.Stranded) {
				t.Errorf("%s\nis %s, but the server says %v", schema, want, err)
			}
		})
	}
}

func TestWitnessesOfStatusWritesReplay(t *testing.T) {
	const fields = "root {obj, props: {spec: {obj, props: {n1: {int%s}}}, status: {obj, props: {r: {int%s}}}}%s}"
	for _, schema := range []string{
		fmt.Sprintf(fields, "", "", "<< ~~ , cel: [`!has(self.status) || !has(self.status.r) || self.status.r < 2`]>>"),
		fmt.Sprintf(fields, "", "<< ~~ , maximum: 3>>", "<< ~~ , required: [spec]>>"),
		fmt.Sprintf(fields, "", "<< ~~ , cel: [`self >= oldSelf`]>>", ""),
	} {
		t.Run("", func(t *testing.T) {
			old, next := expand(schema)
			findings := compare(t, old, next)
			if !slices.ContainsFunc(findings, func(f finding.Finding) bool { return f.Steps[len(f.Steps)-1].Subresource == "status" }) {
				t.Fatalf("%s\nno step writes to /status:%s", schema, describe(findings))
			}
			replayOnServer(t, schema, old, next, findings, nil)
		})
	}
}

// TestManyChangesInOneObject has enough changed fields for each to be judged on schemas that are narrowed to it.
func TestManyChangesInOneObject(t *testing.T) {
	const count = 40
	for _, c := range []struct {
		field, object string
		want          finding.Verdict
	}{
		{"{text<< ~~ , maxLength: 5>>}", "", finding.Breaking},
		{"{str, minLength: <<2 ~~ 3>>}", ", cel: [`self.f1 != self.f2`]", finding.Breaking},
		{"{str<< ~~ , cel: [`self.startsWith('a')`]>>}", "", finding.Breaking},
		{"{<<bool ~~ str>>}", "", finding.Breaking},
		{"{int, minimum: 0, maximum: <<5 ~~ 6>>}", "", finding.Safe},
	} {
		old, next := expand(wideObject(count, c.field, true, c.object))
		findings := compare(t, old, next)
		if verdictOf(findings) != c.want || len(findings) != count {
			t.Errorf("%s: want %d findings that are %s, got%s", c.field, count, c.want, describe(findings))
		}
		replayInProcess(t, kube.Newest, c.field, old, next, findings)
	}
}
