package generator_test

import (
	"testing"

	"sigs.k8s.io/controller-tools/pkg/genall"
	ctmarkers "sigs.k8s.io/controller-tools/pkg/markers"

	"github.com/namesake/namesake/generator"
	"github.com/namesake/namesake/markers"
)

// TestReleasedNames is a program that uses every exported name of commit ea90e0d. It must keep compiling as it is.
func TestReleasedNames(t *testing.T) {
	type fullGenerator interface {
		genall.Generator
		genall.HasHelp
		genall.NeedsTypeChecking
	}
	yes := new(true)
	generators := []fullGenerator{
		generator.CRD{
			IgnoreUnexportedFields: yes, AllowDangerousTypes: yes, MaxDescLen: new(1), CRDVersions: []string{"v1"},
			GenerateEmbeddedObjectMeta: yes, HeaderFile: "h", Year: "2026", DeprecatedV1beta1CompatibilityPreserveUnknownFields: yes,
			OmitToolVersion: yes, KubeVersion: "1.30", NameSchema: yes,
		},
		generator.Object{HeaderFile: "h", Year: "2026", KubeVersion: "1.30"},
	}
	var registry ctmarkers.Registry
	for _, register := range []func(*ctmarkers.Registry) error{markers.Register, generators[0].RegisterMarkers, generators[1].RegisterMarkers} {
		if err := register(&registry); err != nil {
			t.Fatal(err)
		}
	}

	key := markers.Finalizer{Name: "a/b", Legacy: []string{"b"}, Var: "B", KeepLegacy: true}
	for _, marker := range []struct {
		name   string
		target ctmarkers.TargetType
		value  genall.HasHelp
	}{
		{"name", ctmarkers.DescribesType, markers.Name{
			Template: "t", As: []string{"Label"}, Max: new(1), When: "w", Unique: "u", Fit: "hash", Enforce: "none", Func: "F",
		}},
		{"skipVersion", ctmarkers.DescribesType, markers.SkipVersion{}},
		{"as", ctmarkers.DescribesField, markers.As([]string{"Label"})},
		{"keysAs", ctmarkers.DescribesType, markers.KeysAs([]string{"Label"})},
		{"finalizer", ctmarkers.DescribesPackage, key},
		{"annotation", ctmarkers.DescribesPackage, markers.Annotation(key)},
		{"label", ctmarkers.DescribesPackage, markers.Label(key)},
	} {
		if registry.Lookup("+namesake:"+marker.name, marker.target) == nil || marker.value.Help() == nil {
			t.Errorf("+namesake:%s is gone", marker.name)
		}
	}
}
