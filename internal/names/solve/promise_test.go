package solve_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/namesake/namesake/internal/finding"
	"github.com/namesake/namesake/internal/kube/admission"
	"github.com/namesake/namesake/internal/kube/kubetest"
	"github.com/namesake/namesake/internal/names/emit"
	"github.com/namesake/namesake/internal/names/namestest"
	"github.com/namesake/namesake/internal/schema"
)

// These tests hold the limits that go into a CRD to the promises of docs/markers.md.

// crdCase is a drawnCase with its limits in the CRD.
type crdCase struct {
	drawnCase
	after *apiextensionsv1.CustomResourceDefinition
}

func eachCRDCase(t *testing.T, stream uint64, n int, s style, test func(*testing.T, crdCase)) {
	eachDrawnCase(t, stream, n, s, func(t *testing.T, c drawnCase) bool {
		result := emit.CRDs(c.inputs, c.options)
		t.Log(namestest.Show(t, c.inputs[0], result))
		if c.failsRightly(t, result.Findings) {
			return false
		}
		// With a path, this warning is only about what a stored violator may change.
		c.inexact = c.inexact || slices.ContainsFunc(result.Findings, func(f finding.Finding) bool { return f.Rule == "inexact-rule" && f.Path == "" })
		after := result.Outputs[0].CRD
		if text, _ := json.Marshal(after); strings.Contains(string(text), "{{") {
			t.Error("the CRD holds {{")
		}
		for node := range schema.Root(namestest.RootOf(after)).WithRules() {
			for _, rule := range node.XValidations {
				checkMessage(t, rule.Message)
			}
		}
		test(t, crdCase{c, after})
		return true
	})
}

func (c crdCase) inCoarserForm() *apiextensionsv1.CustomResourceDefinition {
	if skip := pick(c.draw, 0, 0, 1, 2, 3, 4); skip > 0 {
		return emit.CRDsInCoarserForm(c.inputs, c.options, skip).Outputs[0].CRD
	}
	return c.after
}

// Sound, exact and installable: the server takes the CRD, and admits exactly the objects whose names suit their targets.
func TestServerAdmitsExactlyTheGoodNames(t *testing.T) {
	server := kubetest.Get(t)
	eachCRDCase(t, 1, 40, style{}, func(t *testing.T, c crdCase) {
		objects, refusal := server.Install(t, c.after).At("v1"), namestest.Refusal(t)
		var last object
		for range 40 {
			obj, good := c.next(nil)
			err := refusal(objects.DryRun(obj))
			c.expect(t, "create", obj, good, err)
			if err == nil {
				last = obj
			}
		}
		if last == nil {
			return
		}
		c.expect(t, "create", last, true, refusal(objects.Create(last)))
		for range 15 {
			obj, good := c.next(last)
			c.expect(t, "update to", obj, good, refusal(objects.Update(obj)))
		}
	})
}

// verdictOf fails the test if a rule ended in an error, which could hide behind a refusal that is right.
func verdictOf(t *testing.T, result admission.Result) error {
	t.Helper()
	return namestest.Refusal(t)(kubetest.Result{}, invalid(result))
}

func invalid(result admission.Result) error {
	if len(result.Errors) == 0 {
		return nil
	}
	return apierrors.NewInvalid(apiextensionsv1.Kind("Case"), "case", result.Errors)
}

// The same on the server's libraries, which are quick enough for many more cases, and in every form of the update rules.
func TestLibraryAdmitsExactlyTheGoodNames(t *testing.T) {
	skipWithRealServer(t)
	eachCRDCase(t, 2, 80, style{}, func(t *testing.T, c crdCase) {
		admitter := admitterOf(t, c.inCoarserForm(), "v1")
		var last object
		for range 50 {
			obj, good := c.next(nil)
			err := verdictOf(t, admitter.Create(obj))
			c.expect(t, "create", obj, good, err)
			if err == nil {
				last = obj
			}
			if last != nil {
				obj, good = c.next(last)
				c.expect(t, "update of "+asJSON(last)+" to", obj, good, verdictOf(t, admitter.Update(last, obj)))
			}
		}
	})
}

// Safe to upgrade to: an object that was stored before the limits, and breaks them, can still be written and deleted.
func TestStoredViolatorsStayWritable(t *testing.T) {
	server, violators := kubetest.Get(t), 0
	eachCRDCase(t, 3, 30, style{}, func(t *testing.T, c crdCase) {
		var bad []object
		for i := 0; i < 60 && len(bad) < 4; i++ {
			obj, good := c.next(nil)
			if !good && !slices.ContainsFunc(bad, func(o object) bool { return nameOf(o) == nameOf(obj) }) {
				bad = append(bad, obj)
			}
		}
		violators += len(bad)
		c.checkStayWritable(t, server, c.inCoarserForm(), bad)
	})
	if violators == 0 {
		t.Error("no object broke a limit")
	}
}

// An object can be older than a "required" of the author's. The server lets it lose its finalizer, and so must the rules.
func TestObjectsWithoutRequiredFieldsStayWritable(t *testing.T) {
	skipWithRealServer(t)
	tried := 0
	eachCRDCase(t, 6, 40, style{}, func(t *testing.T, c crdCase) {
		admitter, spec := admitterOf(t, c.inCoarserForm(), "v1"), schema.Root(namestest.RootOf(c.before)).Field("spec")
		for range 5 {
			obj, _ := c.next(nil)
			for _, field := range append(spec.Children(), spec.Field("backup").Children()...) {
				stored := runtime.DeepCopyJSON(obj)
				for _, parent := range field.Parent.Path.Values(stored) {
					fields, _ := parent.(object)
					delete(fields, field.Step().Name)
				}
				released := runtime.DeepCopyJSON(stored)
				stored["metadata"].(object)["finalizers"] = []any{"example.com/cleanup"}
				if !field.IsRequired() || field.Default != nil || !c.plain.Update(stored, released).Accepted() {
					continue
				}
				tried++
				if err := invalid(admitter.Update(stored, released)); err != nil {
					t.Fatalf("%s lacks %s: %v", asJSON(stored), field.Path, err)
				}
			}
		}
	})
	if tried < 100 {
		t.Errorf("only %d objects were tried", tried)
	}
}

// checkStayWritable stores the objects, then gives the CRD its limits, and takes each object to its deletion.
func (c crdCase) checkStayWritable(t *testing.T, server *kubetest.Server, after *apiextensionsv1.CustomResourceDefinition, bad []object) {
	objects, refusal := server.Install(t, c.before).At("v1"), namestest.Refusal(t)
	for _, obj := range bad {
		obj["metadata"].(object)["finalizers"] = []any{"example.com/cleanup"}
		if _, err := objects.Create(obj); err != nil {
			t.Fatal(err)
		}
	}
	server.Update(t, after)
	for _, obj := range bad {
		allowed := func(what string, err error) {
			if err != nil {
				t.Fatalf("%s %.3000s: %.2000v", what, asJSON(obj), err)
			}
		}
		c.expect(t, "a copy of", obj, false, refusal(objects.DryRun(runtime.DeepCopyJSON(obj))))
		allowed("status write to", refusal(objects.Patch(obj, `{"status":{"phase":"Ready"}}`, "status")))
		allowed("label on", refusal(objects.Patch(obj, `{"metadata":{"labels":{"a":"b"}}}`)))
		if obj["spec"] != nil {
			allowed("other field of", refusal(objects.Patch(obj, `{"spec":{"note":"edited"}}`)))
		}
		allowed("deletion of", objects.Delete(obj))
		allowed("finalizer removal from", refusal(objects.Patch(obj, `{"metadata":{"finalizers":null}}`)))
		if _, err := objects.Get(obj); !apierrors.IsNotFound(err) {
			t.Fatalf("%s is not gone: %v", asJSON(obj), err)
		}
	}
}

// The server stops a rule at a tenth of the cost that it lets a rule be estimated at. So the promises are also
// tried on a list that is filled to its bound, with good items and with bad ones.
func TestFullLists(t *testing.T) {
	server, tried := kubetest.Get(t), map[bool]int{}
	for i, maxPools := range []int64{150, 600} {
		t.Run(fmt.Sprint(maxPools), func(t *testing.T) {
			eachCRDCase(t, 4+uint64(i), 4, style{maxPools: maxPools}, func(t *testing.T, c crdCase) {
				full := c.fullResources(maxPools)
				if obj := full[true]; obj != nil {
					tried[true]++
					admitter := admitterOf(t, c.after, "v1")
					c.expect(t, "create", obj, true, verdictOf(t, admitter.Create(obj)))
					c.expect(t, "update to", obj, true, verdictOf(t, admitter.UpdateStatus(obj, obj)))
				}
				if obj := full[false]; obj != nil {
					tried[false]++
					c.checkStayWritable(t, server, c.after, []object{obj})
				}
			})
		})
	}
	if tried[true] == 0 || tried[false] == 0 {
		t.Errorf("%d good and %d bad resources were tried", tried[true], tried[false])
	}
}

// fullResources tries to draw a good and a bad resource with that many pools.
func (c drawnCase) fullResources(pools int64) map[bool]object {
	full := map[bool]object{}
	for i := 0; i < 40 && len(full) < 2; i++ {
		small, good := c.next(nil)
		obj, hasPools := filled(small, pools)
		if !hasPools || full[good] != nil || !c.plain.Create(obj).Accepted() {
			continue
		}
		_, bad := c.badName(obj)
		full[!bad] = obj
	}
	return full
}
