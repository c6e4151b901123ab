package lint_test

import (
	"encoding/base64"
	"fmt"
	"strings"
	"testing"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	runtimeschema "k8s.io/apimachinery/pkg/runtime/schema"
	apitypes "k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/util/cert"

	"github.com/namesake/namesake/internal/kube"
	"github.com/namesake/namesake/internal/kube/kubetest"
	"github.com/namesake/namesake/internal/lint"
	"github.com/namesake/namesake/internal/yaml/manifest"
)

func TestPitfallsOfFields(t *testing.T) {
	const emptyMetadata = "type: object, properties: {metadata: {type: object}}"
	for schema, want := range map[string]string{
		emptyMetadata: "warning empty-object: f.metadata can hold nothing",
		emptyMetadata + ", x-kubernetes-preserve-unknown-fields: true":                                        "warning empty-object",
		emptyMetadata + ", x-kubernetes-embedded-resource: true":                                              "",
		"type: object, properties: {ephemeral: {type: object, properties: {claim: {" + emptyMetadata + "}}}}": "note empty-object",
		"type: object, properties: {a: {" + emptyMetadata + "}, b: {" + emptyMetadata + "}}":                  "generateEmbeddedObjectMeta=true",
		"type: object, properties: {metadata: {type: object, properties: {name: {type: string}}}}":            "",
		"type: object":                                       "note empty-object: f can hold nothing",
		"type: object, maxProperties: 0":                     "",
		"type: object, properties: {values: {type: object}}": "warning empty-object: f.values can hold nothing",
		"type: object, properties: {brotli: {type: object}, gzip: {type: object}}":                                                        "note empty-object: f.brotli can hold nothing",
		"type: object, x-kubernetes-preserve-unknown-fields: true":                                                                        "",
		"type: array, x-kubernetes-list-type: set, items: {type: string}":                                                                 "",
		"type: array, x-kubernetes-list-type: set, items: {type: object, x-kubernetes-map-type: atomic, properties: {a: {type: string}}}": "set-of-objects",
		"type: array, x-kubernetes-list-type: set, items: {type: array, x-kubernetes-list-type: atomic, items: {type: string}}":           "f is a set of arrays",
		"type: array, format: cidr, items: {type: string}":                                                                                `"cidr" is a format for strings, but f is a list`,
		"type: string, format: int32": "but f has type string",
	} {
		expectWithNotes(t, widget(withField(schema)), kube.Newest, want)
	}
}

// expectWithNotes is expect for any server, and for findings of every severity.
func expectWithNotes(t *testing.T, text string, server kube.Version, want string) {
	t.Helper()
	result, err := lint.Files([]*manifest.File{manifest.FromBytes("f", []byte(text))}, lint.Options{Server: server})
	var got []string
	for _, f := range result.Findings {
		if isAboutRules(f) {
			continue
		}
		got = append(got, fmt.Sprintf("%s %s: %s\n%s", f.Severity, f.Rule, f.Message, f.Help))
	}
	if err != nil || len(got) != min(len(want), 1) || want != "" && !strings.Contains(got[0], want) {
		t.Errorf("%s\non %s: got %q, %v, want %q", text, server, got, err, want)
	}
}

func TestVersionRange(t *testing.T) {
	ruled := func(rule string) string {
		return widget(withField(fmt.Sprintf(`type: object, x-kubernetes-validations: [{rule: %q}], properties: {
      namespace: {type: string}, free: {type: string}, a: {type: integer}, l: {type: array, maxItems: 9, items: {type: integer}}}`, rule)))
	}
	longPattern := "matches(self.free, '" + strings.Repeat("a?", 99) + "')"
	for _, c := range []struct {
		text   string
		server kube.Version
		want   string
	}{
		{ruled("self.a > 0"), kube.Newest, ""},
		{ruled("has(self.__namespace__)"), kube.Newest, ""},
		{ruled("has(self.namespace)"), kube.Newest, "note oldest-kubernetes: this needs Kubernetes 1.32 or later"},
		{ruled("has(self.namespace)"), 31, "Write .__namespace__ instead"},
		{ruled("has(self.namespace) && self.l.first().hasValue()"), 33, "this needs Kubernetes 1.33 or later"},
		{ruled("self.l.first().hasValue()"), 32, "This needs Kubernetes 1.33 or later; the check is for 1.32"},
		{ruled("self.?a == oldSelf.?a"), kube.Newest, "this needs Kubernetes 1.33 or later\nOn 1.30: estimated rule cost exceeds budget"},
		{ruled("self.l.includes(1)"), kube.Newest, "This needs Kubernetes 1.38 or later"},
		{ruled("self.l.includes(1)"), 38, "this needs Kubernetes 1.38 or later"},
		{ruled(longPattern), 34, "note refused-by-newer-kubernetes: Kubernetes 1.37 and later refuse"},
		{ruled(longPattern), kube.Newest, "Kubernetes 1.36 still accepts this CRD"},
		{widget(withField(`type: string, pattern: '\p{ASCII}'`)), kube.Newest, "this needs Kubernetes 1.34 or later"},
		{widget(withField("type: string") + ", selectableFields: [{jsonPath: .f}]"), kube.Newest, "this needs Kubernetes 1.31 or later"},
		{widget(withField("type: integer, format: int32, default: 4294967295")), 35, "Kubernetes 1.36 and later refuse"},
		{widget(withField("type: string, format: k8s-short-name")), 34, "Only servers newer than 1.34 check it"},
	} {
		expectWithNotes(t, c.text, c.server, c.want)
	}
}

func TestStatusWithoutSubresource(t *testing.T) {
	root := withRoot("properties: {status: {type: object, properties: {phase: {type: string}}}}")
	expectWithNotes(t, widget(root+", subresources: {status: {}}"), kube.Newest, "")
	expectWithNotes(t, widget(root), kube.Newest, "note status-without-subresource")

	widgets := kubetest.Get(t).Install(t, parseCRD(t, widget(root)))
	created, err := widgets.Create(kubetest.Named("a"))
	if err != nil {
		t.Fatal(err)
	}
	if _, err := widgets.UpdateStatus(created.Object); !apierrors.IsNotFound(err) {
		t.Errorf("a write to /status gives %v", err)
	}
}

func TestPlaceholderCABundle(t *testing.T) {
	withBundle := func(field string) string {
		return widget(withRoot("")) + "  conversion: {strategy: Webhook, webhook: {conversionReviewVersions: [v1], clientConfig: {url: 'https://127.0.0.1/'" + field + "}}}\n"
	}
	certificate, _, err := cert.GenerateSelfSignedCertKey("example.com", nil, nil)
	if err != nil {
		t.Fatal(err)
	}
	expect(t, withBundle(""), "")
	expect(t, withBundle(", caBundle: "+base64.StdEncoding.EncodeToString(certificate)), "")
	expect(t, withBundle(", caBundle: Cg=="), "placeholder-ca-bundle")
}

func TestSetOfObjectsFailsOnTheServer(t *testing.T) {
	server := kubetest.Get(t)
	server.Install(t, parseCRD(t, widget(withField(
		"type: array, x-kubernetes-list-type: set, items: {type: object, x-kubernetes-map-type: atomic, properties: {a: {type: string}}}"))))
	widgets := dynamic.NewForConfigOrDie(server.Config).Resource(runtimeschema.GroupVersionResource{Group: "example.com", Version: "v1", Resource: "widgets"})
	_, err := widgets.Namespace("default").Patch(t.Context(), "a", apitypes.ApplyPatchType,
		[]byte("{apiVersion: example.com/v1, kind: Widget, metadata: {name: a}, f: [{a: b}]}"), metav1.PatchOptions{FieldManager: "test"})
	if err == nil || !strings.Contains(err.Error(), "associative list") {
		t.Errorf("server-side apply gives %v", err)
	}
}

func TestNamesOfInstalledCRDs(t *testing.T) {
	crd := func(plural, group, names string) []*manifest.File {
		return []*manifest.File{manifest.FromBytes(group, []byte(crdText(plural, group, names, withRoot(""))))}
	}
	for _, c := range []struct {
		installed, applied []*manifest.File
		want               string
	}{
		{crd("as", "a.io", "kind: A, shortNames: [vs]"), crd("bs", "b.io", "kind: B, shortNames: [vs]"), `"kubectl get vs" lists as.a.io`},
		{crd("bs", "b.io", "kind: B, shortNames: [vs]"), crd("as", "a.io", "kind: A, shortNames: [vs]"), `"kubectl get vs" no longer lists bs.b.io`},
		{crd("as", "a.io", "kind: A, shortNames: [vs]"), crd("as", "a.io", "kind: A, shortNames: [vs]"), ""},
		{crd("services", "a.io", "kind: Service"), crd("bs", "b.io", "kind: B"), ""},
		{nil, crd("ipaddresses", "a.io", "kind: IPAddress"), "starts with Kubernetes 1.33"},
		{nil, crd("clustertrustbundles", "a.io", "kind: ClusterTrustBundle"), "starts with Kubernetes 1.37"},
	} {
		cluster, err := lint.ReadCluster(c.installed, nil)
		if err != nil {
			t.Fatal(err)
		}
		result, err := lint.Files(c.applied, lint.Options{Server: kube.Newest, Installed: cluster})
		findings := result.Findings
		if err != nil || len(findings) != min(len(c.want), 1) || c.want != "" && (!strings.Contains(findings[0].Help, c.want) || findings[0].File != c.applied[0].Name) {
			t.Errorf("got %+v, %v, want %q", findings, err, c.want)
		}
	}
}
