package canonical_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"sigs.k8s.io/yaml"

	"github.com/namesake/namesake/internal/prove/canonical"
)

// Users store fingerprints that are made of check IDs, which hold digests. So the recorded values must never be updated.
func TestReleasedDigests(t *testing.T) {
	text, err := os.ReadFile("testdata/every_keyword.yaml")
	if err != nil {
		t.Fatal(err)
	}
	var props apiextensionsv1.JSONSchemaProps
	if err := yaml.UnmarshalStrict(text, &props); err != nil {
		t.Fatal(err)
	}
	want, err := os.ReadFile("testdata/every_keyword.digests")
	if err != nil {
		t.Fatal(err)
	}
	var got strings.Builder
	listDigests(&got, "", canonical.New(&props))
	if got.String() != string(want) {
		t.Errorf("the digests and IDs are no longer the released ones:\n%s", &got)
	}
}

func listDigests(out *strings.Builder, path string, n *canonical.Node) {
	fmt.Fprintf(out, "%016x %s\n", n.Digest, path+".")
	for _, c := range n.Checks {
		fmt.Fprintf(out, "  %q\n", c.ID)
	}
	for _, name := range n.Names {
		listDigests(out, path+"."+name, n.Fields[name])
	}
	if n.Element != nil {
		listDigests(out, path+"[*]", n.Element)
	}
}
