package markers_test

import (
	"reflect"
	"testing"

	ctmarkers "sigs.k8s.io/controller-tools/pkg/markers"

	"github.com/namesake/namesake/markers"
)

func registry(t *testing.T) *ctmarkers.Registry {
	t.Helper()
	reg := &ctmarkers.Registry{}
	if err := markers.Register(reg); err != nil {
		t.Fatal(err)
	}
	return reg
}

func TestParse(t *testing.T) {
	reg := registry(t)
	for _, c := range []struct {
		text   string
		target ctmarkers.TargetType
		want   any
	}{
		{
			`+namesake:name:template="{.metadata.name}-x",as=Job;Pool.cache-db.example.com,max=40,when="has(self.spec)",unique=jobs,fit=hash,enforce=none,func=JobName`,
			ctmarkers.DescribesType,
			markers.Name{
				Template: "{.metadata.name}-x", As: []string{"Job", "Pool.cache-db.example.com"}, Max: new(40),
				When: "has(self.spec)", Unique: "jobs", Fit: "hash", Enforce: "none", Func: "JobName",
			},
		},
		{"+namesake:as=Subdomain;LabelValue", ctmarkers.DescribesField, markers.As{"Subdomain", "LabelValue"}},
		{"+namesake:keysAs=Label", ctmarkers.DescribesType, markers.KeysAs{"Label"}},
		{`+namesake:as=Label;Job,enforce=warn,message="a, b"`, ctmarkers.DescribesField, markers.As{"Label", "Job"}},
		{"+namesake:keysAs=Label,enforce=policy", ctmarkers.DescribesType, markers.KeysAs{"Label"}},
		{"+namesake:skipVersion", ctmarkers.DescribesType, markers.SkipVersion{}},
		{
			`+namesake:annotation:name="a.io/p",legacy="p";"p.a.io",var=Paused,keepLegacy=true`,
			ctmarkers.DescribesPackage,
			markers.Annotation{Name: "a.io/p", Legacy: []string{"p", "p.a.io"}, Var: "Paused", KeepLegacy: true},
		},
		{`+namesake:finalizer:name="a.io/f",var=F`, ctmarkers.DescribesPackage, markers.Finalizer{Name: "a.io/f", Var: "F"}},
		{`+namesake:label:name="a.io/l",var=L`, ctmarkers.DescribesPackage, markers.Label{Name: "a.io/l", Var: "L"}},
	} {
		def := reg.Lookup(c.text, c.target)
		if def == nil {
			t.Errorf("%s is not registered for a %s", c.text, c.target)
			continue
		}
		if got, err := def.Parse(c.text); err != nil || !reflect.DeepEqual(got, c.want) {
			t.Errorf("%s gives %#v, %v", c.text, got, err)
		}
	}
}

func TestEveryArgumentHasHelp(t *testing.T) {
	reg := registry(t)
	for _, def := range reg.AllDefinitions() {
		for arg, help := range reg.HelpFor(def).FieldsHelp(def) {
			if arg != "" && help.Summary == "" {
				t.Errorf("argument %s of %s has no help", arg, def.Name)
			}
		}
	}
}
