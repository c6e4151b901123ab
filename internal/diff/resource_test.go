package diff_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/namesake/namesake/internal/diff"
	"github.com/namesake/namesake/internal/finding"
	"github.com/namesake/namesake/internal/kube/kubetest"
)

const (
	sized = "schema: {openAPIV3Schema: {type: object, properties: {spec: {type: object, properties: {size: {type: integer, format: int32, minimum: 0}, count: {type: integer}}}, status: {type: object}}}}"
	bare  = "schema: {openAPIV3Schema: {type: object, properties: {spec: {type: object}, status: {type: object}}}}"
	v1    = "versions: [{name: v1, served: true, storage: true, " + sized
	named = "names: {kind: Widget, plural: widgets}, "
	hook  = "conversion: {strategy: Webhook, webhook: {conversionReviewVersions: [v1], clientConfig: {service: {name: a, namespace: a}}}}"
)

func resource(spec string) string {
	return "---\n{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: widgets.example.com}, spec: {group: example.com, scope: Namespaced, " + spec + "}}\n"
}

func TestResource(t *testing.T) {
	scale := func(path string) string {
		return "subresources: {scale: {specReplicasPath: " + path + ", statusReplicasPath: .status.size}}"
	}
	for _, c := range []struct{ spec, want string }{
		{"names: {kind: <<Widget ~~ Gadget>>, plural: widgets}, " + v1 + "}]", "breaking names-changed"},
		{"names: {kind: Widget, plural: widgets<< ~~ , listKind: Widgets>>}, " + v1 + "}]", "breaking names-changed"},
		{"names: {kind: Widget, plural: widgets<< ~~ , singular: widget, listKind: WidgetList>>}, " + v1 + "}]", ""},
		{"names: {kind: Widget, plural: widgets, singular: <<w ~~ x>>}, " + v1 + "}]", "breaking names-changed"},
		{"names: {kind: Widget, plural: widgets, categories: <<[all, a] ~~ [a]>>}, " + v1 + "}]", "breaking names-changed"},
		{"names: {kind: Widget, plural: widgets, categories: <<[all, a] ~~ [a, all]>>}, " + v1 + "}]", ""},
		{"names: {kind: Widget, plural: widgets<< ~~ , shortNames: [w]>>}, " + v1 + "}]", "safe compatible-change"},
		{"names: {kind: Widget, plural: widgets<< ~~ , shortNames: [widgets]>>}, " + v1 + "}]", "breaking upgrade-refused, safe compatible-change"},
		{"names: {kind: Widget, plural: widgets<<, shortNames: [widget] ~~ >>}, " + v1 + "}]", "safe names-changed"},
		{named + v1 + "<< ~~ , deprecated: true>>}]", "safe compatible-change"},
		{named + v1 + "<< ~~ , subresources: {status: {}}>>}]", "breaking subresource-changed"},
		{named + v1 + "<< ~~ , " + scale(".spec.size") + ">>}]", "safe subresource-changed"},
		{named + v1 + "<< ~~ , " + scale(".spec.count") + ">>}]", "breaking subresource-changed"},
		{named + v1 + "<<, " + scale(".spec.size") + " ~~ >>}]", "breaking subresource-changed"},
		{named + v1 + ", " + scale(".spec.<<size ~~ count>>") + "}]", "breaking subresource-changed"},
		{named + v1 + "<<, selectableFields: [{jsonPath: .spec.size}] ~~ >>}]", "breaking selectable-field-removed"},
		{named + v1 + "<< ~~ , selectableFields: [{jsonPath: .spec.size}]>>}]", "safe compatible-change"},
		{named + v1 + "<< ~~ , selectableFields: [{jsonPath: .spec.none}]>>}]", "breaking upgrade-refused, safe compatible-change"},
		{named + v1 + "}<<, {name: v2, served: false, storage: false, " + sized + "} ~~ >>]", "unproven version-removed"},
		{named + v1 + "}<<, {name: v2, served: true, storage: false, " + sized + "} ~~ >>]", "breaking version-removed"},
		{named + v1 + "}, {name: v2, served: false, storage: false, <<" + sized + " ~~ " + bare + ">>}]", ""},
		{named + v1 + "}, {name: v2, served: true, storage: false, " + bare + "}]<<, " + hook + " ~~ >>", "breaking storage-changed"},
		{named + v1 + "}, {name: v2, served: true, storage: false, " + sized + "}]<<, " + hook + " ~~ >>", "safe storage-changed"},
		{named + v1 + "}]<< ~~ , conversion: {strategy: None}>>", ""},
		{named + v1 + "}], " + strings.Replace(hook, "name: a", "name: <<a ~~ b>>", 1), "unproven storage-changed"},
		{named + v1 + "}]<< ~~ , future: true>>", "unproven unjudged-change"},
		{named + v1 + "<<, deprecated: true ~~ >>}]", "safe compatible-change"},
		{named + "versions: [{name: v1, served: true, storage: <<true ~~ false>>, " + sized + "}, {name: v2, served: true, storage: <<false ~~ true>>, " + sized + "}]", "safe storage-changed"},
		{named + "versions: [{name: v1, served: true, storage: <<true ~~ false>>, " + sized + "}, {name: v2, served: true, storage: <<false ~~ true>>, " + bare + "}]", "breaking storage-changed"},
		{named + "versions: [{name: v1, served: true, storage: <<true ~~ false>>, " + sized + "}, {name: v2, served: true, storage: <<false ~~ true>>, " + bare + "}], " + hook, "safe storage-changed"},
		{named + "versions: [{name: v1, served: true, storage: false, " + sized + "}, {name: v2, served: false, storage: true, <<" + sized + " ~~ " + bare + ">>}]", "breaking storage-changed"},
	} {
		findings := compare(t, resource(alternatives.ReplaceAllString(c.spec, "${1}${3}")), resource(alternatives.ReplaceAllString(c.spec, "${2}${3}")))
		var got []string
		for _, f := range findings {
			got = append(got, string(f.Verdict)+" "+f.Rule)
		}
		if slices.Sort(got); strings.Join(got, ", ") != c.want {
			t.Errorf("%s\nwant %q, got:%s", c.spec, c.want, describe(findings))
		}
	}
}

func TestOneCauseIsOneFinding(t *testing.T) {
	const url = "{obj, props: {tokenUrl: {text<< ~~ , pattern: '^https?://'>>}}}"
	two, twoAfter := expand("{obj, props: {a: " + url + ", b: {list, items: " + url + "}}}")
	findings := compare(t, two, twoAfter)
	if len(findings) != 1 || findings[0].Path != ".spec.a.tokenUrl" || len(findings[0].Related) != 1 || findings[0].Related[0].Path != ".spec.b[*].tokenUrl" {
		t.Fatalf("want one finding with two places, got%s", describe(findings))
	}
	if moved := compare(t, two, "# Moved down.\n"+twoAfter); moved[0].Fingerprint != findings[0].Fingerprint {
		t.Error("the fingerprint depends on the line")
	}
	one, oneAfter := expand("{obj, props: {a: " + url + "}}")
	if compare(t, one, oneAfter)[0].Fingerprint == findings[0].Fingerprint {
		t.Error("accepting the break in one place would hide it in another")
	}
}

func TestFatesThatNeedNoWrite(t *testing.T) {
	pairOf := func(spec string) [2]string {
		return [2]string{resource(alternatives.ReplaceAllString(spec, "${1}${3}")), resource(alternatives.ReplaceAllString(spec, "${2}${3}"))}
	}
	schemas := func(schema string) (pair [2]string) {
		pair[0], pair[1] = expand(schema)
		return pair
	}
	for pair, want := range map[[2]string]finding.Fate{
		pairOf("names: {kind: <<Widget ~~ Gadget>>, plural: widgets}, " + v1 + "}]"):                      finding.Stranded,
		pairOf("names: {kind: Widget, plural: widgets<<, shortNames: [w] ~~ >>}, " + v1 + "}]"):           finding.Forgiven,
		pairOf(named + "versions: [{name: v1, served: <<true ~~ false>>, storage: true, " + sized + "}]"): finding.Stranded,
		pairOf(named + v1 + "}, {name: v2, served: <<true ~~ false>>, storage: false, " + sized + "}]"):   finding.Forgiven,
		{widgets("{type: object}"), ""}:                          finding.Stranded,
		schemas("{obj, props: {a: {int}<<, b: {int} ~~ >>}}"):    finding.Altered,
		schemas("{obj, props: {a: {int<< ~~ , default: 1>>}}}"):  finding.Altered,
		schemas("{obj, props: {a: {int, default: <<1 ~~ 2>>}}}"): finding.Forgiven,
		schemas("{int, maximum: <<1 ~~ 2>>}"):                    "",
	} {
		if findings := compare(t, pair[0], pair[1]); len(findings) != 1 || findings[0].StoredObjects != want {
			t.Errorf("%s\nwant one finding with %q, got %+v", pair, want, findings)
		}
	}
}

// TestFateOfStoredObjects stores each witness on a server, upgrades the CRD, and then edits only its metadata.
func TestFateOfStoredObjects(t *testing.T) {
	server := kubetest.Get(t)
	for schema, stranded := range map[string]bool{
		"root {obj<< ~~ , cel: [`size(self.metadata.name) <= 52`]>>}":                            true,
		"root {obj<< ~~ , cel: [?`oldSelf.hasValue() || size(self.metadata.name) <= 52`]>>}":     false,
		"root {obj, props: {spec: {obj}}<< ~~ , required: [spec]>>}":                             true,
		"{obj, props: {a: {int, minimum: 1}}<< ~~ , cel: [`self.a > 0`]>>}":                      true,
		"{list, items: {obj, props: {a: {int<< ~~ , maximum: 5>>}}}}":                            false,
		"{obj, required: [a], props: {a: {int}}<< ~~ , cel: [`self.a > 0`]>>}":                   false,
		"{obj, props: {a: {int}}<< ~~ , cel: [?`oldSelf.hasValue() && false || has(self.a)`]>>}": true,
	} {
		t.Run("", func(t *testing.T) {
			old, next := expand(schema)
			findings := compare(t, old, next)
			if len(findings) != 1 || findings[0].Verdict != finding.Breaking || strings.Contains(findings[0].Help, "STRANDED") != stranded ||
				(findings[0].StoredObjects == finding.Stranded) != stranded {
				t.Fatalf("%s\nwant one break with stranded %v, got %+v", schema, stranded, findings)
			}
			if _, err := server.Install(t, definition(t, old)).Create(findings[0].Witness); err != nil {
				t.Fatal(err)
			}
			_, err := server.Update(t, definition(t, next)).Patch(findings[0].Witness, `{"metadata": {"labels": {"a": "b"}}}`)
			if (err != nil) != stranded {
				t.Errorf("%s\nstranded is %v, but the server says %v", schema, stranded, err)
			}
		})
	}
}

func TestRuleThatDoesNotCompileIsNamed(t *testing.T) {
	old, next := expand("{obj, required: [a], props: {a: {int, maximum: <<9 ~~ 5>>}}, cel: [`self.a.noSuchFunction()`]}")
	findings := compare(t, old, next)
	if verdictOf(findings) != finding.Unproven || !strings.Contains(findings[len(findings)-1].Help, "does not compile:\n  in the old CRD, at old.yaml:9") {
		t.Errorf("want the rule to be blamed, got %+v", findings)
	}
}

func TestHeadlinesTellLongMessagesApart(t *testing.T) {
	start := strings.Repeat("very ", 30)
	findings := compare(t, widgets("{type: object}"), widgets(`{type: object, x-kubernetes-validations: [
      {rule: "size(self.metadata.name) < 9", message: `+start+`long}, {rule: "size(self.metadata.name) > 2", message: `+start+`short}]}`))
	if text := describe(findings); !strings.Contains(text, `very long"`) || !strings.Contains(text, `very short"`) {
		t.Errorf("a message is cut off:%s", text)
	}
}

func TestRenamedFieldIsNamed(t *testing.T) {
	for names, isRenamed := range map[string]bool{"skipFSGroup ~~ skipFsGroup": true, "host ~~ hosts": true, "minSize ~~ maxSize": false} {
		old, next := expand("{obj, props: {<<" + names + ">>: {int}}}")
		findings := compare(t, old, next)
		removed := findings[slices.IndexFunc(findings, func(f finding.Finding) bool { return f.Verdict == finding.Breaking })]
		if strings.Contains(removed.Help, "renamed") != isRenamed {
			t.Errorf("%s: %s", names, removed.Help)
		}
	}
}

func TestExampleThatAnotherChangeRefusesSaysWhy(t *testing.T) {
	old, next := expand("{obj<< ~~ , required: [b]>>, props: {a: {int, default: <<1 ~~ 2>>}, b: {int}}}")
	findings := compare(t, old, next)
	steps := findings[slices.IndexFunc(findings, func(f finding.Finding) bool { return f.Rule == diff.DefaultChanged.ID })].Steps
	if last := steps[len(steps)-1]; !last.Accepted && last.Message != "Required value" {
		t.Errorf("the example is refused without its reason: %+v", last)
	}
}
