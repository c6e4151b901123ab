package generator

import (
	"bytes"
	"errors"
	"reflect"
	"regexp"
	"strings"
	"testing"

	"sigs.k8s.io/controller-tools/pkg/crd"
	"sigs.k8s.io/controller-tools/pkg/deepcopy"
	"sigs.k8s.io/controller-tools/pkg/genall"

	"github.com/namesake/namesake/internal/gosource/goload"
	"github.com/namesake/namesake/internal/kube/kubetest"
)

func TestMain(m *testing.M) { kubetest.Main(m) }

// generate runs a generator as any program built on controller-tools would.
func generate(gen genall.Generator, paths ...string) ([]file, error) {
	runtime, err := genall.Generators{&gen}.ForRoots(paths...)
	if err != nil {
		return nil, err
	}
	var out recording
	runtime.OutputRule = &out
	err = gen.Generate(&runtime.GenerationContext)
	return out.files, errors.Join(err, goload.Errors(runtime.Roots))
}

func TestOptionsAreThoseOfControllerTools(t *testing.T) {
	for theirs, ours := range map[reflect.Type]reflect.Type{
		reflect.TypeFor[crd.Generator]():      reflect.TypeFor[CRD](),
		reflect.TypeFor[deepcopy.Generator](): reflect.TypeFor[Object](),
	} {
		for want := range theirs.Fields() {
			if got, _ := ours.FieldByName(want.Name); got.Type != want.Type || got.Tag != want.Tag {
				t.Errorf("%s lacks %s %s `%s`", ours, want.Name, want.Type, want.Tag)
			}
		}
	}
}

func TestSameBytesAsControllerTools(t *testing.T) {
	yes, no := new(true), new(false)
	const all, header = "./testdata/plain/...", "testdata/header.txt"
	for name, c := range map[string]struct {
		ours, theirs genall.Generator
		path         string
	}{
		"crd":                 {CRD{AllowDangerousTypes: yes}, crd.Generator{AllowDangerousTypes: yes}, all},
		"an imported version": {CRD{AllowDangerousTypes: yes}, crd.Generator{AllowDangerousTypes: yes}, "./testdata/plain/v1"},
		"every option": {
			CRD{yes, yes, new(30), []string{"v1", "v1"}, yes, header, "2001", no, yes, "1.33", yes},
			crd.Generator{
				IgnoreUnexportedFields: yes, AllowDangerousTypes: yes, MaxDescLen: new(30), CRDVersions: []string{"v1", "v1"},
				GenerateEmbeddedObjectMeta: yes, HeaderFile: header, Year: "2001",
				DeprecatedV1beta1CompatibilityPreserveUnknownFields: no, OmitToolVersion: yes,
			},
			all,
		},
		"object": {Object{HeaderFile: header, Year: "2001"}, deepcopy.Generator{HeaderFile: header, Year: "2001"}, all},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			got, err := generate(c.ours, c.path)
			want, wantErr := generate(c.theirs, c.path)
			if err != nil || wantErr != nil || len(got) != len(want) || len(want) < 2 {
				t.Fatalf("%d files and %v, want %d and %v", len(got), err, len(want), wantErr)
			}
			// As a library, controller-tools gives the version of the program that it is part of.
			toolVersion := regexp.MustCompile(`(kubebuilder.io/version:).*`)
			for i := range want {
				text, wantText := toolVersion.ReplaceAll(got[i].data, []byte("$1")), toolVersion.ReplaceAll(want[i].data, []byte("$1"))
				if got[i].name != want[i].name || !bytes.Equal(text, wantText) {
					t.Errorf("%s is\n%s\nwant %s\n%s", got[i].name, text, want[i].name, wantText)
				}
			}
		})
	}
}

func TestShortNameEqualToSingularFails(t *testing.T) {
	_, err := generate(CRD{}, "./testdata/issuer")
	if err == nil || !strings.Contains(err.Error(), "types.go:7:53: error: ") || !strings.Contains(err.Error(), "[name-conflict-on-update]") {
		t.Errorf("the error is %v", err)
	}
}
