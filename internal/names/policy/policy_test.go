package policy_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/yaml"

	"github.com/namesake/namesake/internal/finding"
	"github.com/namesake/namesake/internal/kube/kubetest"
	"github.com/namesake/namesake/internal/names"
	"github.com/namesake/namesake/internal/names/namestest"
	"github.com/namesake/namesake/internal/names/policy"
	"github.com/namesake/namesake/internal/names/solve"
	"github.com/namesake/namesake/internal/schema"
)

func TestMain(m *testing.M) { kubetest.Main(m) }

type object = kubetest.Object

const schemaText = `
type: object
properties:
  spec:
    type: object
    properties:
      role: {type: string}
      shard-set:
        type: object
        properties:
          count: {type: integer, format: int32, default: 1}
      pools: &pools
        type: array
        items:
          type: object
          required: [name]
          properties: {name: {type: string}, size: {type: integer}}
      cells:
        type: object
        additionalProperties: {type: object, properties: {pools: *pools}}
`

func newCRD(t *testing.T, kind string) *apiextensionsv1.CustomResourceDefinition {
	t.Helper()
	root := &schema.Props{}
	if err := yaml.UnmarshalStrict([]byte(schemaText), root); err != nil {
		t.Fatal(err)
	}
	crd := namestest.NewCRD(kind, root)
	crd.Spec.Versions[0].Subresources.Scale = &apiextensionsv1.CustomResourceSubresourceScale{
		SpecReplicasPath: ".spec.shard-set.count", StatusReplicasPath: ".status.count",
	}
	return crd
}

func declare(t *testing.T, kind, lines string) solve.Input {
	t.Helper()
	in, _ := namestest.Declare(t, newCRD(t, kind), lines)
	return in
}

func write(t *testing.T, projectDefault names.Enforce, inputs ...solve.Input) policy.Result {
	t.Helper()
	result := policy.Write(inputs, solve.Options{Enforce: projectDefault})
	if finding.HasErrors(result.Findings) {
		t.Fatal(result.Findings)
	}
	return result
}

func resource(kind, name string, spec object) object {
	return object{"apiVersion": "example.com/v1", "kind": kind, "metadata": object{"name": name, "namespace": "default"}, "spec": spec}
}

// summary lists each policy's suffix and versions.
func summary(policies []policy.Policy) string {
	var lines []string
	for _, p := range policies {
		_, suffix, _ := strings.Cut(p.Definition.Name, "example.com-")
		lines = append(lines, fmt.Sprint(suffix, p.Definition.Spec.MatchConstraints.ResourceRules[0].APIVersions))
	}
	return strings.Join(lines, " ")
}

func TestOnlyThePoliciesThatAreNeeded(t *testing.T) {
	for lines, want := range map[string]string{
		"Job  {.metadata.name}":                                                        "",
		"LabelValue  {.metadata.namespace}  enforce=warn":                              "",
		"Job  {.metadata.name}  enforce=warn  fit=hash":                                "",
		"Job  {.metadata.name}  enforce=warn":                                          "warn[v1]",
		"Job  {.metadata.namespace}-{.metadata.name}  enforce=policy":                  "create[v1]",
		"Job  {.spec.role}  enforce=policy":                                            "create[v1] update[v1]",
		"Job  {.metadata.name}-{ordinal .spec.shard-set.count}  enforce=warn":          "warn[v1] warn-scale[v1]",
		"Job  {.metadata.name}  enforce=warn\nJob  {.metadata.name}":                   "",
		"Job  {.metadata.name}  enforce=warn\nJob  {.metadata.name}-x":                 "",
		"Job  {.metadata.name}-x  enforce=warn\nJob  {.metadata.name}":                 "warn[v1]",
		"Job  {.metadata.name}-x  enforce=warn\nJob  {.metadata.name}  enforce=policy": "create[v1] warn[v1]",
	} {
		if got := summary(write(t, "", declare(t, "Cache", lines)).Policies[0]); got != want {
			t.Errorf("%s:\n got %s\nwant %s", lines, got, want)
		}
	}
}

func TestEachServedVersion(t *testing.T) {
	in := declare(t, "Cache", "Job  {.metadata.name}")
	shorter := declare(t, "Cache", "CronJob  {.metadata.name}").Versions["v1"]
	for _, name := range []string{"v2", "v3", "skipped", "unserved"} {
		version := in.CRD.Spec.Versions[0]
		version.Name, version.Storage, version.Served = name, false, name != "unserved"
		in.CRD.Spec.Versions = append(in.CRD.Spec.Versions, version)
	}
	in.Versions["v2"], in.Versions["v3"], in.Versions["skipped"], in.Versions["unserved"] = shorter, in.Versions["v1"], solve.Version{Skip: true}, shorter
	if got, want := summary(write(t, names.EnforceWarn, in).Policies[0]), "warn[v1 v3] warn-v2[v2]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

// A parent must not be refused for a limit of which its child only warns.
func TestInheritedLimitKeepsItsMode(t *testing.T) {
	parent := declare(t, "Parent", "Child.example.com  {.metadata.name}-c  enforce=schema")
	result := write(t, names.EnforceWarn, parent, declare(t, "Child", "CronJob  {.metadata.name}"))
	policies := namestest.CompilePolicies(t, parent.CRD, result.Policies[0])
	for length, want := range map[int]int{50: 0, 51: 1} {
		refusals, warnings := policies.Judge(nil, resource("Parent", strings.Repeat("n", length), object{}))
		if len(refusals) > 0 || len(warnings) != want {
			t.Errorf("%d characters: refusals %q, warnings %q", length, refusals, warnings)
		}
	}
}

func TestFindings(t *testing.T) {
	for lines, want := range map[string]string{
		"Job  {.spec.role}-{ordinal .spec.shard-set.count}  enforce=policy":     "policy-misses-scale",
		"Job  {.metadata.name}-{ordinal .spec.shard-set.count}  enforce=policy": "",
		"Job  {.spec.pools[*].name}  unique=jobs  enforce=policy":               "policy-size-limit",
		"Job  {.spec.role}  when=self.spec.nothing  enforce=warn":               "invalid-declaration",
		"Job  {.spec.role}  when=self.spec.role.nothing()  enforce=warn":        "invalid-declaration",
		"PortName  a-name-that-is-too-long-{.spec.role}  enforce=warn":          "impossible-name",
	} {
		var got []string
		for _, f := range policy.Write([]solve.Input{declare(t, "Cache", lines)}, solve.Options{}).Findings {
			got = append(got, f.Rule)
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%s: got %q, want %q", lines, got, want)
		}
	}
}

func pools(count int, format string) []any {
	list := make([]any, count)
	for i := range list {
		list[i] = object{"name": fmt.Sprintf(format, i)}
	}
	return list
}

// largeWrites are updates of large stored objects, each with whether it must be refused.
func largeWrites() map[string]struct {
	stored, written object
	refused         bool
} {
	bad, good, huge := pools(2000, "Bad_%d"), pools(1, "good-%d"), pools(60_000, "p%d")
	inCells := func(list []any) object {
		cells := object{}
		for i := range list {
			cells[fmt.Sprint("c", i)] = object{"pools": list[i : i+1]}
		}
		return object{"cells": cells}
	}
	in := func(lists ...[]any) object { return object{"pools": slices.Concat(lists...)} }
	return map[string]struct {
		stored, written object
		refused         bool
	}{
		"adds-good":        {in(bad), in(good, bad), false},
		"removes-bad":      {in(bad), in(bad[1:]), false},
		"adds-bad":         {in(bad), in(bad, pools(1, "New_%d")), true},
		"nested-adds-good": {inCells(bad), inCells(slices.Concat(good, bad)), false},
		"nested-adds-bad":  {inCells(bad), inCells(slices.Concat(bad, pools(1, "New_%d"))), true},
		"nested-huge":      {object{"cells": object{"a": in(huge)}}, object{"cells": object{"a": in(huge, good)}}, false},
		"huge-adds-good":   {in(huge, bad[:1]), in(huge, bad[:1], good), false},
	}
}

const largeNames = "Service  x-{.spec.pools[*].name}\nService  y-{.spec.cells[*].pools[*].name}"

func TestLargeStoredObjectsInLibrary(t *testing.T) {
	in := declare(t, "Large", largeNames)
	policies := namestest.CompilePolicies(t, in.CRD, write(t, names.EnforcePolicy, in).Policies[0])
	for name, w := range largeWrites() {
		refusals, _ := policies.Judge(resource("Large", name, w.stored), resource("Large", name, w.written))
		if len(refusals) > 0 != w.refused {
			t.Errorf("%s: %.300q", name, refusals)
		}
	}
}

func TestLargeStoredObjectsOnServer(t *testing.T) {
	server, in := kubetest.GetReal(t), declare(t, "Large", largeNames)
	objects, writes := server.Install(t, in.CRD), largeWrites()
	for name, w := range writes {
		if _, err := objects.Create(resource("Large", name, w.stored)); err != nil {
			t.Fatal(err)
		}
	}
	namestest.ApplyPolicies(t, server, slices.Concat(write(t, names.EnforcePolicy, in).Policies[0], write(t, names.EnforceWarn, in).Policies[0]))
	for name, w := range writes {
		if _, err := objects.Patch(kubetest.Named(name), `{"metadata":{"labels":{"a":"b"}}}`); err != nil {
			t.Errorf("a label on %s: %.300v", name, err)
		}
		_, err := objects.Update(resource("Large", name, w.written))
		if w.refused != (err != nil) || err != nil && !strings.Contains(err.Error(), "Service") {
			t.Errorf("%s: %.300v", name, err)
		}
	}
}

func TestScaleOnServer(t *testing.T) {
	server := kubetest.GetReal(t)
	for _, mode := range []names.Enforce{names.EnforceWarn, names.EnforcePolicy} {
		t.Run(string(mode), func(t *testing.T) {
			in := declare(t, "Scaled", "Job  {.metadata.namespace}-{.metadata.name}-{ordinal .spec.shard-set.count}  max=15")
			objects := server.Install(t, in.CRD)
			for _, name := range []string{"short", "too-long"} {
				if _, err := objects.Create(resource("Scaled", name, object{"shard-set": object{"count": 3}})); err != nil {
					t.Fatal(err)
				}
			}
			namestest.ApplyPolicies(t, server, write(t, mode, in).Policies[0])
			for _, step := range []struct {
				name           string
				replicas       int
				warned, denied bool
			}{
				{"short", 10, false, false},
				{"short", 0, false, false},
				{"short", 11, true, true},
				{"too-long", 2, true, false},
				{"too-long", 11, true, true},
				{"too-long", 0, false, false},
				{"too-long", 1, true, true},
			} {
				result, err := objects.Patch(kubetest.Named(step.name), fmt.Sprintf(`{"spec":{"replicas":%d}}`, step.replicas), "scale")
				warned, denied := step.warned && mode == names.EnforceWarn, step.denied && mode == names.EnforcePolicy
				if len(result.Warnings) > 0 != warned || apierrors.IsInvalid(err) != denied || err != nil && !denied ||
					strings.Contains(fmt.Sprint(result.Warnings, err), "resulted in error") {
					t.Errorf("%+v: %q, %v", step, result.Warnings, err)
				}
			}
		})
	}
}
