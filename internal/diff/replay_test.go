package diff_test

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"testing"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/namesake/namesake/internal/finding"
	"github.com/namesake/namesake/internal/kube"
	"github.com/namesake/namesake/internal/kube/admission"
	"github.com/namesake/namesake/internal/kube/kubetest"
)

// api takes the writes of a witness. stored is nil for a create. refusal is "" if the write is accepted, with strict validation.
type api interface {
	write(stored map[string]any, step finding.Step) (result map[string]any, refusal string)
}

// offline is version v1 of a CRD in the server's code.
type offline struct{ served, storage *admission.Admitter }

func newOffline(t *testing.T, server kube.Version, text string) offline {
	t.Helper()
	crd := definition(t, text)
	admitter := func(version string) *admission.Admitter {
		a, err := admission.New(crd, version, server)
		if err != nil {
			t.Fatal(err)
		}
		return a
	}
	storage := slices.IndexFunc(crd.Spec.Versions, func(v apiextensionsv1.CustomResourceDefinitionVersion) bool { return v.Storage })
	return offline{admitter("v1"), admitter(crd.Spec.Versions[storage].Name)}
}

func (o offline) write(stored map[string]any, step finding.Step) (map[string]any, string) {
	var result admission.Result
	switch {
	case stored == nil:
		result = o.served.Create(step.Object)
	case step.Subresource == "status":
		result = o.served.UpdateStatus(stored, step.Object)
	default:
		result = o.served.Update(stored, step.Object)
	}
	if !result.Accepted() {
		return nil, fmt.Sprint(result.Errors, result.Pruned)
	}
	return o.served.Convert(o.storage.Read(result.Object).Object), ""
}

func (o offline) put(stored, object map[string]any) (map[string]any, string) {
	return put(o, stored, object)
}

// put writes an object, and then its status if it has one.
func put(to api, stored, object map[string]any) (map[string]any, string) {
	result, refusal := to.write(stored, finding.Step{Object: object})
	if _, hasStatus := object["status"]; hasStatus && refusal == "" {
		return to.write(result, finding.Step{Object: object, Subresource: "status"})
	}
	return result, refusal
}

// online is one object on a running server.
type online struct {
	*kubetest.Resource
	name string
}

func (o online) write(stored map[string]any, step finding.Step) (map[string]any, string) {
	object := maps.Clone(step.Object)
	delete(object, "apiVersion")
	object["metadata"] = map[string]any{"name": o.name}
	send := o.Update
	if stored == nil {
		send = o.Create
	} else if step.Subresource == "status" {
		send = o.UpdateStatus
	}
	result, err := send(object)
	if err != nil || len(result.Warnings) > 0 {
		return nil, fmt.Sprint(err, result.Warnings)
	}
	delete(result.Object, "metadata")
	return result.Object, ""
}

// witnessRun sends the steps of one finding under the old CRD, and then under the new.
type witnessRun struct {
	story string
	finding.Finding
	// underOld is what the steps leave under the old CRD, and kept is the object that is stored for the upgrade to find.
	underOld, kept map[string]any
}

func witnessRuns(t *testing.T, story string, findings []finding.Finding) []*witnessRun {
	t.Helper()
	var runs []*witnessRun
	for _, f := range findings {
		if f.Witness == nil {
			continue
		}
		last := len(f.Steps) - 1
		if last < 0 || !reflect.DeepEqual(f.Steps[last].Object, f.Witness) || (f.OldWitness != nil) != (last > 0) {
			t.Fatalf("%s\nthe steps of %q do not match its witness: %v", story, f.Message, f.Steps)
		}
		runs = append(runs, &witnessRun{story: story + "\nthe witness of " + f.Message, Finding: f})
	}
	return runs
}

func (r *witnessRun) beforeUpgrade(t *testing.T, old, toKeep api) {
	t.Helper()
	for i, step := range r.Steps {
		var refusal string
		if step.Stored {
			r.kept, _ = put(toKeep, nil, step.Object)
			r.underOld, refusal = put(old, nil, step.Object)
		} else {
			r.underOld, refusal = old.write(r.underOld, step)
		}
		if refusal != "" {
			t.Errorf("%s: the old CRD refuses step %d: %s", r.story, i, refusal)
			return
		}
	}
}

func (r *witnessRun) afterUpgrade(t *testing.T, next api) {
	t.Helper()
	stored := r.kept
	// A step has the message of the libraries, and an older server words some in another way.
	_, isOnline := next.(online)
	mayReword := isOnline && kube.Version(kubetest.Get(t).Minor) < kube.Newest
	for i, step := range r.Steps {
		if step.Stored {
			continue
		}
		var refusal string
		stored, refusal = next.write(stored, step)
		if (refusal == "") != step.Accepted || !mayReword && !strings.Contains(refusal, step.Message) {
			t.Errorf("%s: step %d is %+v, but the new CRD says %q", r.story, i, step, refusal)
			return
		}
	}
	if reflect.DeepEqual(stored, r.underOld) {
		t.Errorf("%s: both CRDs store %v", r.story, stored)
	}
}

func replayInProcess(t *testing.T, server kube.Version, story, old, next string, findings []finding.Finding) {
	t.Helper()
	runs := witnessRuns(t, story, findings)
	if len(runs) == 0 {
		return
	}
	before, after := newOffline(t, server, old), newOffline(t, server, next)
	for _, run := range runs {
		run.beforeUpgrade(t, before, before)
		run.afterUpgrade(t, after)
	}
}

// replayOnServer upgrades a running server from one CRD to the other. The objects in unaffected must read back alike under both.
func replayOnServer(t *testing.T, story, old, next string, findings []finding.Finding, unaffected []map[string]any) {
	t.Helper()
	server, runs := kubetest.Get(t), witnessRuns(t, story, findings)
	resource := server.Install(t, definition(t, old)).At("v1")
	for i, run := range runs {
		run.beforeUpgrade(t, online{resource, fmt.Sprint("old", i)}, online{resource, fmt.Sprint("new", i)})
	}
	was := make([]map[string]any, len(unaffected))
	for i, object := range unaffected {
		was[i], _ = put(online{resource, fmt.Sprint("was", i)}, nil, object)
	}
	server.Update(t, definition(t, next))
	for i, run := range runs {
		run.afterUpgrade(t, online{resource, fmt.Sprint("new", i)})
	}
	for i, object := range unaffected {
		if is, refusal := put(online{resource, fmt.Sprint("is", i)}, nil, object); !reflect.DeepEqual(was[i], is) {
			t.Errorf("%s\nbut on the server %v becomes %v %s", story, was[i], is, refusal)
		}
	}
}

// replayAsVersions is replayOnServer for many changes. Installing is the slow part, so each is one version of a CRD that holds many.
func replayAsVersions(t *testing.T, changes []randomChange) {
	t.Helper()
	const versionsPerCRD = 25
	server := kubetest.Get(t)
	changes = slices.DeleteFunc(slices.Clone(changes), func(c randomChange) bool { return len(witnessRuns(t, c.story, c.findings)) == 0 })
	for number, batch := range slices.Collect(slices.Chunk(changes, versionsPerCRD)) {
		crdOf := func(side func(randomChange) string) *apiextensionsv1.CustomResourceDefinition {
			group := fmt.Sprintf("batch%d.example.com", number)
			crd := definition(t, strings.ReplaceAll(widgets("{type: object, x-kubernetes-preserve-unknown-fields: true}"), "example.com", group))
			for i, c := range batch {
				version := definition(t, side(c)).Spec.Versions[0]
				version.Name, version.Storage = fmt.Sprint("v", i+2), false
				crd.Spec.Versions = append(crd.Spec.Versions, version)
			}
			return crd
		}
		resource := server.Install(t, crdOf(func(c randomChange) string { return c.old }))
		var afterUpgrade []func()
		for i, c := range batch {
			for j, run := range witnessRuns(t, c.story, c.findings) {
				version := resource.At(fmt.Sprint("v", i+2))
				next := online{version, fmt.Sprintf("new-%d-%d", i, j)}
				run.beforeUpgrade(t, online{version, fmt.Sprintf("old-%d-%d", i, j)}, next)
				afterUpgrade = append(afterUpgrade, func() { run.afterUpgrade(t, next) })
			}
		}
		server.Update(t, crdOf(func(c randomChange) string { return c.next }))
		for _, check := range afterUpgrade {
			check()
		}
	}
}
