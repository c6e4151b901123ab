package emit_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/namesake/namesake/internal/kube/kubetest"
	"github.com/namesake/namesake/internal/names/emit"
	"github.com/namesake/namesake/internal/names/namestest"
	"github.com/namesake/namesake/internal/names/solve"
	"github.com/namesake/namesake/internal/schema"
)

type object = map[string]any

// TestWhatEachFormForgives is the table of docs/markers.md, on a server.
func TestWhatEachFormForgives(t *testing.T) {
	pool := func(name string, replicas int) object { return object{"name": name, "replicas": replicas} }
	long := strings.Repeat("p", 45)
	changes := []struct {
		name  string
		pools []object
		// allowed has a letter for each form, y or n.
		allowed string
	}{
		{"nothing", []object{pool(long, 1), pool("ok", 1)}, "yyyyy"},
		{"drop the bad item", []object{pool("ok", 1)}, "yyyyy"},
		{"edit the good item", []object{pool(long, 1), pool("ok", 2)}, "yyyyn"},
		{"edit the bad item", []object{pool(long, 2), pool("ok", 1)}, "yyynn"},
		{"add a good item", []object{pool(long, 1), pool("ok", 1), pool("new", 1)}, "yynyn"},
		{"add a bad item", []object{pool(long, 1), pool("ok", 1), pool(long+"2", 1)}, "nnnnn"},
		{"rename the bad item", []object{pool(long+"2", 1), pool("ok", 1)}, "nnnnn"},
	}
	server := kubetest.Get(t)
	for form := range 5 {
		t.Run(fmt.Sprint(form), func(t *testing.T) {
			in := namestest.Cache(t, fmt.Sprint("Form", form), "StatefulSet  {.metadata.name}-{.spec.pools[*].name}")
			schema.Edit(namestest.RootOf(in.CRD), schema.Properties("spec", "pools"), func(s *schema.Props) { s.MaxItems = new(int64(10)) })
			with := func(i int, pools []object) object {
				return object{"metadata": object{"name": fmt.Sprint("long-enough-", i)}, "spec": object{"tenant": "a", "pools": pools}}
			}
			objects := server.Install(t, in.CRD)
			for i := range changes {
				if _, err := objects.Create(with(i, changes[0].pools)); err != nil {
					t.Fatal(err)
				}
			}
			server.Update(t, emit.CRDsInCoarserForm([]solve.Input{in}, solve.Options{}, form).Outputs[0].CRD)
			for i, change := range changes {
				if err := namestest.Refusal(t)(objects.Update(with(i, change.pools))); (err == nil) != (change.allowed[form] == 'y') {
					t.Errorf("%s: %v", change.name, err)
				}
			}
		})
	}
}

// A stored object that breaks one limit may not turn on a tighter one that it breaks too. A looser one has no rule of its own.
func TestViolatorCannotSwitchOnATighterLimit(t *testing.T) {
	server, name := kubetest.Get(t), strings.Repeat("a", 57)
	for target, allowed := range map[string]bool{"CronJob": false, "Job": true} {
		in := namestest.Cache(t, "Switch"+target, "StatefulSet  {.metadata.name}\n"+target+"  {.metadata.name}-backup  when=has(self.spec.backup)")
		objects := server.Install(t, in.CRD)
		if _, err := objects.Create(object{"metadata": object{"name": name}, "spec": object{"tenant": "a"}}); err != nil {
			t.Fatal(err)
		}
		server.Update(t, emit.CRDs([]solve.Input{in}, solve.Options{}).Outputs[0].CRD)
		if err := namestest.Refusal(t)(objects.Patch(kubetest.Named(name), `{"spec":{"backup":{}}}`)); (err == nil) != allowed {
			t.Errorf("turning on a %s: %v", target, err)
		}
	}
}

// The server forgives a keyword inside allOf as it does any other, so a second pattern strands nothing.
func TestSecondPatternIsForgiven(t *testing.T) {
	server := kubetest.Get(t)
	in := namestest.Cache(t, "Zoned", "Label  {.spec.zone}")
	objects, stored := server.Install(t, in.CRD), object{"metadata": object{"name": "a"}, "spec": object{"tenant": "a", "zone": "West"}}
	if _, err := objects.Create(stored); err != nil {
		t.Fatal(err)
	}
	server.Update(t, emit.CRDs([]solve.Input{in}, solve.Options{}).Outputs[0].CRD)
	for patch, allowed := range map[string]bool{`{"spec":{"tenant":"b"}}`: true, `{"spec":{"zone":"East"}}`: false} {
		if err := namestest.Refusal(t)(objects.Patch(stored, patch)); (err == nil) != allowed {
			t.Errorf("%s: %v", patch, err)
		}
	}
}

// A stored violator may scale as long as its last ordinal gains no digit.
func TestViolatorScalesWhileNoNameGrows(t *testing.T) {
	server := kubetest.Get(t)
	in := namestest.Cache(t, "Scaled", "Role  {.metadata.name}-{ordinal .spec.replicas}  max=12\nRole  {.metadata.name}-{.spec.jobs[*].name}-{ordinal .spec.jobs[*].replicas}  max=12")
	spec := func(replicas, jobReplicas int) object {
		return object{"tenant": "a", "replicas": replicas, "jobs": []object{{"name": "j", "replicas": jobReplicas}}}
	}
	stored := object{"metadata": object{"name": "raku-north-yard"}, "spec": spec(3, 3)}
	objects := server.Install(t, in.CRD)
	if _, err := objects.Create(stored); err != nil {
		t.Fatal(err)
	}
	server.Update(t, emit.CRDs([]solve.Input{in}, solve.Options{}).Outputs[0].CRD)
	for _, step := range []struct {
		replicas, jobReplicas int
		allowed               bool
	}{{4, 3, true}, {10, 10, true}, {11, 10, false}, {10, 11, false}, {1, 1, true}} {
		stored["spec"] = spec(step.replicas, step.jobReplicas)
		if err := namestest.Refusal(t)(objects.Update(stored)); (err == nil) != step.allowed {
			t.Errorf("%+v: %v", step, err)
		}
	}
}

// A rule deep in the schema has no old value when its node is new, and must then check the write like a create.
func TestDeepRuleForgivesOnlyWhatWasStored(t *testing.T) {
	server := kubetest.Get(t)
	in := namestest.Cache(t, "Deep", "Label  {.spec.backup.bucket}  when=self.spec.backup.enabled")
	objects := server.Install(t, in.CRD)
	for name, backup := range map[string]any{"on": object{"enabled": true, "bucket": "A_b"}, "off": object{"bucket": "A_b"}, "none": nil} {
		if _, err := objects.Create(object{"metadata": object{"name": name}, "spec": object{"tenant": "a", "backup": backup}}); err != nil {
			t.Fatal(err)
		}
	}
	server.Update(t, emit.CRDs([]solve.Input{in}, solve.Options{}).Outputs[0].CRD)
	for _, c := range []struct {
		name, patch, subresource string
		allowed                  bool
	}{
		{"on", `{"status":{"latestHash":"a"}}`, "status", true},
		{"on", `{"spec":{"tenant":"b"}}`, "", true},
		{"on", `{"spec":{"backup":{"bucket":"B_c"}}}`, "", false},
		{"off", `{"spec":{"backup":{"enabled":true}}}`, "", false},
		{"none", `{"spec":{"backup":{"enabled":true,"bucket":"A_b"}}}`, "", false},
		{"none", `{"spec":{"backup":{"enabled":true,"bucket":"a-b"}}}`, "", true},
	} {
		err := namestest.Refusal(t)(objects.Patch(kubetest.Named(c.name), c.patch, strings.Fields(c.subresource)...))
		if (err == nil) != c.allowed {
			t.Errorf("%s %s: %v", c.name, c.patch, err)
		}
	}
}
