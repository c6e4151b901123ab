package validate_test

import (
	"cmp"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/namesake/namesake/internal/finding"
	"github.com/namesake/namesake/internal/kube"
	"github.com/namesake/namesake/internal/kube/kubetest"
	"github.com/namesake/namesake/internal/validate"
	"github.com/namesake/namesake/internal/yaml/manifest"
)

var objects = flag.Int("objects", 200, "objects that TestAgreesWithTheServer generates for each CRD")

func TestMain(m *testing.M) { kubetest.Main(m) }

// TestAgreesWithTheServer also takes other CRDs, from the path in NAMESAKE_TEST_CRDS.
func TestAgreesWithTheServer(t *testing.T) {
	files, err := manifest.Finder{}.Find(cmp.Or(os.Getenv("NAMESAKE_TEST_CRDS"), "testdata/routes.yaml"))
	if err != nil {
		t.Fatal(err)
	}
	crds, err := manifest.ReadCRDs(files, nil)
	if err != nil {
		t.Fatal(err)
	}
	catalog, err := validate.ReadCatalog(files, kube.Newest, nil)
	if err != nil {
		t.Fatal(err)
	}
	verdicts := map[string]int{}
	for _, crd := range crds {
		t.Run(crd.Def.Name, func(t *testing.T) { trial{t, catalog, verdicts}.run(crd.Def) })
	}
	if t.Log(verdicts); len(verdicts) != 6 {
		t.Error("some kind of verdict never came up")
	}
}

type trial struct {
	*testing.T
	catalog  *validate.Catalog
	verdicts map[string]int
}

func (t trial) run(crd *apiextensionsv1.CustomResourceDefinition) {
	version := crd.Spec.Versions[slices.IndexFunc(crd.Spec.Versions, func(v apiextensionsv1.CustomResourceDefinitionVersion) bool { return v.Storage })]
	root := *version.Schema.OpenAPIV3Schema
	g := generator{rand.New(rand.NewPCG(1, 2)), 40}
	generate := func(name string) kubetest.Object {
		object := g.object(root)
		object["apiVersion"], object["kind"] = crd.Spec.Group+"/"+version.Name, crd.Spec.Names.Kind
		metadata := kubetest.Object{"name": name}
		maps.Copy(metadata, []kubetest.Object{{"finalizers": []string{"plain"}}, {"labels": kubetest.Object{"a b": "c"}}, {"odd": 1}, {}}[min(g.IntN(30), 3)])
		object["metadata"] = metadata
		return object
	}

	// Objects that are stored under a CRD without constraints may break the real one, so that updates meet ratcheting.
	lax := crd.DeepCopy()
	for i := range lax.Spec.Versions {
		lax.Spec.Versions[i].Schema.OpenAPIV3Schema = &apiextensionsv1.JSONSchemaProps{Type: "object", XPreserveUnknownFields: new(true)}
		lax.Spec.Versions[i].SelectableFields = nil
	}
	server := kubetest.Get(t)
	resource := server.Install(t, lax)
	var stored []kubetest.Object
	for i := range *objects {
		object := generate(fmt.Sprint("old", i))
		object["metadata"] = kubetest.Object{"name": fmt.Sprint("old", i)}
		delete(object, "status")
		if _, err := resource.Create(object); err != nil {
			t.Fatal(err)
		}
		stored = append(stored, object)
	}
	resource = server.Update(t, crd)

	for _, old := range stored {
		object := generate("web")
		result, err := resource.DryRun(object)
		t.compare("create", t.findings(nil, object), result, err, object)

		object = maps.Clone(old)
		object["spec"] = g.changed(old["spec"], root.Properties["spec"])
		kind := "update"
		if finding.HasErrors(t.findings(nil, old)) {
			kind = "update of an invalid object"
		}
		result, err = resource.Update(object)
		t.compare(kind, t.findings(old, object), result, err, old, object)
	}
}

func (t trial) file(object kubetest.Object) []*manifest.File {
	data, err := json.Marshal(object)
	if err != nil {
		t.Fatal(err)
	}
	return []*manifest.File{manifest.FromBytes("object.json", data)}
}

func (t trial) findings(old, object kubetest.Object) []finding.Finding {
	opts := validate.Options{CRDs: t.catalog}
	var storeErr error
	if old != nil {
		opts.Stored, storeErr = validate.ReadStore(t.file(old), t.catalog, nil)
	}
	result, err := validate.Files(t.file(object), opts)
	if err = errors.Join(storeErr, err); err != nil || result.Checked != 1 {
		t.Fatalf("checked %d, %v", result.Checked, err)
	}
	return result.Findings
}

// compare holds the findings to the server's answer: the same fields are refused, and the same are warned of.
func (t trial) compare(kind string, findings []finding.Finding, result kubetest.Result, err error, objects ...kubetest.Object) {
	ours, theirs := map[string]bool{}, map[string]bool{}
	for _, f := range findings {
		switch path := strings.TrimPrefix(f.Path, "."); f.Rule {
		case validate.UnknownField.ID:
			ours[fmt.Sprintf("unknown field %q", path)] = true
		case validate.UnqualifiedFinalizer.ID:
			ours["metadata.finalizers"] = true
		case validate.ServerWarning.ID:
			ours[path] = true
		default:
			ours["refuses "+path] = true
		}
	}
	for _, warning := range result.Warnings {
		subject, _, _ := strings.Cut(warning, ": ")
		theirs[subject] = true
	}
	if status, ok := errors.AsType[*apierrors.StatusError](err); ok && apierrors.IsInvalid(err) {
		for _, cause := range status.Status().Details.Causes {
			if _, quoted, ok := strings.Cut(cause.Message, `: "": "`); ok && cause.Field == "<nil>" {
				cause.Field, _, _ = strings.Cut(quoted, `"`)
			} else if _, format, ok := strings.Cut(cause.Message, "Checked value must be of type "); ok {
				_, cause.Field, _ = strings.Cut(format, " in ")
			}
			if !strings.Contains(cause.Message, "some validation rules were not checked") {
				theirs["refuses "+strings.TrimPrefix(cause.Field, "<nil>")] = true
			}
		}
	} else if err != nil && finding.HasErrors(findings) {
		theirs = ours // The server could not decode the object, and names no field.
	}
	refusedByUs := slices.ContainsFunc(findings, func(f finding.Finding) bool { return f.Rule == validate.InvalidObject.ID })
	if t.verdicts[fmt.Sprintf("%s, accepted=%t", kind, err == nil)]++; !maps.Equal(ours, theirs) || refusedByUs != (err != nil) {
		text, _ := json.Marshal(objects)
		t.Errorf("%s of %s:\nvalidate: %v\nserver: %v, %v", kind, text, ours, theirs, err)
	}
}
