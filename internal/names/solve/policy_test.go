package solve_test

import (
	"errors"
	"maps"
	"slices"
	"strings"
	"testing"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/namesake/namesake/internal/finding"
	"github.com/namesake/namesake/internal/kube/kubetest"
	"github.com/namesake/namesake/internal/names"
	"github.com/namesake/namesake/internal/names/emit"
	"github.com/namesake/namesake/internal/names/namestest"
	"github.com/namesake/namesake/internal/names/policy"
)

// These tests hold the limits that go into admission policies to the same promises as those in a CRD.

// policyCase is a drawnCase with its limits in policies, and with mixed modes also in the CRD.
type policyCase struct {
	drawnCase
	after    *apiextensionsv1.CustomResourceDefinition
	policies []policy.Policy
}

// eachPolicyCase runs a test on n cases that only warn, n that refuse, and n in which each declaration has a mode of its own.
func eachPolicyCase(t *testing.T, stream uint64, n int, test func(*testing.T, policyCase)) {
	for i, mode := range []string{"warn", "policy", "mixed"} {
		s := style{enforce: names.Enforce(mode), namespace: true, unbounded: true}
		if mode == "mixed" {
			s.enforce, s.unbounded = "", false
		}
		t.Run(mode, func(t *testing.T) {
			eachDrawnCase(t, stream+uint64(i), n, s, func(t *testing.T, c drawnCase) bool {
				if mode == "mixed" {
					c.mixModes(t)
				}
				c.enforce = names.EnforceWarn
				crds, written := emit.CRDs(c.inputs, c.options), policy.Write(c.inputs, c.options)
				if c.failsRightly(t, slices.Concat(crds.Findings, written.Findings)) {
					return false
				}
				c.inexact = c.inexact || slices.ContainsFunc(crds.Findings, func(f finding.Finding) bool { return f.Rule == "inexact-rule" && f.Path == "" })
				t.Log(namestest.PolicyText(t, written.Policies[0]))
				for _, p := range written.Policies[0] {
					for _, validation := range p.Definition.Spec.Validations {
						checkMessage(t, validation.Message)
					}
				}
				test(t, policyCase{c, crds.Outputs[0].CRD, written.Policies[0]})
				return true
			})
		})
	}
}

// mixModes changes the declarations that the inputs and the oracle share. A CRD could not be exact about a namespace.
func (c drawnCase) mixModes(t *testing.T) {
	for i, d := range c.oracle.declarations {
		mode := pick(c.draw, names.EnforceSchema, names.EnforcePolicy, names.EnforceWarn)
		if mode == names.EnforceSchema && d.Template.ReadsNamespace() {
			mode = names.EnforcePolicy
		}
		c.oracle.declarations[i].Enforce = mode
		t.Log(mode, d.Template)
	}
}

// upTo returns the case with only the declarations that are at least as strict as the mode.
func (c policyCase) upTo(mode names.Enforce) drawnCase {
	stricter := c.drawnCase
	stricter.oracle.declarations = slices.DeleteFunc(slices.Clone(c.oracle.declarations), func(d names.Declaration) bool {
		return !d.Enforce.Or(c.options.Enforce).AtLeast(mode)
	})
	return stricter
}

// answer is what a cluster says to a write.
type answer struct {
	refusal  error
	warnings []string
}

// expectAnswer holds an answer to the oracle: a bad name of a declaration that refuses is refused, and any other draws a warning.
func (c policyCase) expectAnswer(t *testing.T, what string, obj object, got answer) {
	t.Helper()
	refusing := c.upTo(names.EnforcePolicy)
	_, mustBeRefused := refusing.badName(obj)
	refusing.inexact = c.inexact && len(refusing.oracle.declarations) > 0
	refusing.expect(t, what, obj, !mustBeRefused, got.refusal)
	if got.refusal == nil {
		_, bad := c.badName(obj)
		c.expect(t, "warning on "+what, obj, !bad, errorOf(got.warnings))
	}
}

func errorOf(messages []string) error {
	if len(messages) == 0 {
		return nil
	}
	return errors.New(strings.Join(messages, "\n"))
}

// checkNoErrors fails the test if an expression ended in an error, which could hide behind an answer that is right.
func (a answer) checkNoErrors(t *testing.T) answer {
	t.Helper()
	if err := errors.Join(a.refusal, errorOf(a.warnings)); err != nil && strings.Contains(err.Error(), "resulted in error") {
		t.Fatal(err)
	}
	return a
}

// inLibrary returns a function that answers a write with the server's libraries. Stored is nil for a create.
func (c policyCase) inLibrary(t *testing.T) func(stored, obj object) answer {
	admitter, policies := admitterOf(t, c.after, "v1"), namestest.CompilePolicies(t, c.after, c.policies)
	return func(stored, obj object) answer {
		result := admitter.Create(obj)
		if stored != nil {
			result = admitter.Update(stored, obj)
		}
		if err := verdictOf(t, result); err != nil {
			return answer{refusal: err}
		}
		refusals, warnings := policies.Judge(stored, obj)
		return answer{errorOf(refusals), warnings}.checkNoErrors(t)
	}
}

// Sound and exact, on the server's libraries.
func TestLibraryPoliciesCatchExactlyTheBadNames(t *testing.T) {
	skipWithRealServer(t)
	eachPolicyCase(t, 100, 30, func(t *testing.T, c policyCase) {
		write := c.inLibrary(t)
		var last object
		for range 40 {
			obj, _ := c.next(nil)
			got := write(nil, obj)
			c.expectAnswer(t, "create", obj, got)
			if got.refusal == nil {
				last = obj
			}
			if last != nil {
				obj, _ = c.next(last)
				c.expectAnswer(t, "update of "+asJSON(last)+" to", obj, write(last, obj))
			}
		}
	})
}

// badNames returns the invalid names of an object, and those that are not unique.
func (c policyCase) badNames(obj object) map[string]bool {
	bad, seen := map[string]bool{}, map[string]bool{}
	for _, d := range c.oracle.declarations {
		for _, name := range c.namesOf(d, obj) {
			if !suits(d, name.text) || d.Unique != "" && seen[name.text] {
				bad[name.text] = true
			}
			seen[name.text] = true
		}
	}
	return bad
}

// Never in the way: a stored object may have its list reordered, shortened or extended, as long as it gains no bad name.
func TestLibraryPoliciesForgiveStoredObjects(t *testing.T) {
	skipWithRealServer(t)
	forgiven := 0
	eachDrawnCase(t, 110, 60, style{enforce: names.EnforcePolicy, namespace: true, unbounded: true}, func(t *testing.T, drawn drawnCase) bool {
		written := policy.Write(drawn.inputs, drawn.options)
		if drawn.failsRightly(t, written.Findings) {
			return false
		}
		t.Log(namestest.PolicyText(t, written.Policies[0]))
		c := policyCase{drawn, drawn.before, written.Policies[0]}
		write := c.inLibrary(t)
		for range 30 {
			stored, good := c.next(nil)
			if good {
				continue
			}
			if got := write(stored, stored); got.refusal != nil {
				t.Fatalf("no change to %s: %v", asJSON(stored), got.refusal)
			}
			edited := c.withOtherPools(stored)
			if c.inexact || edited == nil {
				continue
			}
			before, after := c.badNames(stored), c.badNames(edited)
			maps.DeleteFunc(after, func(name string, _ bool) bool { return before[name] })
			if len(after) > 0 {
				continue
			}
			forgiven++
			if got := write(stored, edited); got.refusal != nil {
				t.Fatalf("update of %s\nto %s: %v", asJSON(stored), asJSON(edited), got.refusal)
			}
		}
		return true
	})
	if forgiven < 50 {
		t.Errorf("only %d edits were tried", forgiven)
	}
}

// withOtherPools returns a copy in which the pools are reversed, one may be gone, and a plain one may be new.
// It returns nil if there are no pools, or if the schema refuses the result.
func (c policyCase) withOtherPools(obj object) object {
	obj = runtime.DeepCopyJSON(obj)
	pools, _ := at(obj, "spec", "pools").([]any)
	if len(pools) == 0 {
		return nil
	}
	slices.Reverse(pools)
	if len(pools) > 1 && c.oneIn(2) {
		pools = pools[1:]
	}
	if c.oneIn(2) {
		pools = append(pools, object{"name": "n", "zone": "z", "replicas": int64(1), "tls": false, "disks": []any{"d"}})
	}
	obj["spec"].(object)["pools"] = pools
	if result := c.plain.Create(obj); result.Accepted() {
		return result.Object
	}
	return nil
}

// The same promises on a real server, which must also take the policies as they are written.
func TestServerPoliciesCatchExactlyTheBadNames(t *testing.T) {
	server := kubetest.GetReal(t)
	for _, name := range namespaces {
		_, err := server.BuiltIn("v1", "Namespace", "namespaces").In("").Create(kubetest.Named(name))
		if err != nil && !apierrors.IsAlreadyExists(err) {
			t.Fatal(err)
		}
	}
	violators := 0
	eachPolicyCase(t, 120, 20, func(t *testing.T, c policyCase) {
		objects := server.Install(t, c.before).At("v1")
		violator := c.storeViolator(t, objects)
		server.Update(t, c.after)
		namestest.ApplyPolicies(t, server, c.policies)
		answerOf := func(result kubetest.Result, err error) answer {
			return answer{namestest.Refusal(t)(result, err), result.Warnings}.checkNoErrors(t)
		}
		if violator != nil {
			violators++
			checkWritable(t, objects, violator)
		}

		var last object
		for range 30 {
			obj, _ := c.next(nil)
			got := answerOf(objects.DryRun(obj))
			c.expectAnswer(t, "create", obj, got)
			if got.refusal == nil {
				last = obj
			}
		}
		if last == nil {
			return
		}
		c.expectAnswer(t, "create", last, answerOf(objects.Create(last)))
		for range 15 {
			obj, _ := c.next(last)
			c.expectAnswer(t, "update to", obj, answerOf(objects.Update(obj)))
		}
	})
	if violators == 0 {
		t.Error("no stored object broke a limit")
	}
}

// storeViolator stores an object with a bad name and a finalizer, or returns nil if it draws none.
func (c policyCase) storeViolator(t *testing.T, objects *kubetest.Resource) object {
	for range 40 {
		obj, good := c.next(nil)
		if good {
			continue
		}
		obj["metadata"].(object)["finalizers"] = []any{"example.com/cleanup"}
		if _, err := objects.Create(obj); err != nil {
			t.Fatal(err)
		}
		return obj
	}
	return nil
}

// checkWritable edits a stored object outside its names, and takes it to its deletion.
func checkWritable(t *testing.T, objects *kubetest.Resource, obj object) {
	allowed := func(_ kubetest.Result, err error) {
		t.Helper()
		if err != nil {
			t.Fatalf("%s: %v", asJSON(obj), err)
		}
	}
	allowed(objects.Patch(obj, `{"status":{"phase":"Ready"}}`, "status"))
	allowed(objects.Patch(obj, `{"metadata":{"labels":{"a":"b"}}}`))
	if obj["spec"] != nil {
		allowed(objects.Patch(obj, `{"spec":{"note":"edited"}}`))
	}
	allowed(kubetest.Result{}, objects.Delete(obj))
	allowed(objects.Patch(obj, `{"metadata":{"finalizers":null}}`))
	if _, err := objects.Get(obj); !apierrors.IsNotFound(err) {
		t.Fatalf("%s is not gone: %v", asJSON(obj), err)
	}
}
