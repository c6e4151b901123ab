package collision_test

import (
	"fmt"
	"strings"
	"testing"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"sigs.k8s.io/yaml"

	"github.com/namesake/namesake/internal/finding"
	"github.com/namesake/namesake/internal/kube"
	"github.com/namesake/namesake/internal/names"
	"github.com/namesake/namesake/internal/names/collision"
	"github.com/namesake/namesake/internal/names/limit"
	"github.com/namesake/namesake/internal/names/solve"
)

const crdText = `
metadata: {name: %[2]ss.example.com}
spec:
  group: example.com
  names: {kind: %[1]s, plural: %[2]ss}
  scope: Namespaced
  versions:
  - name: v1
    served: true
    storage: true
    schema:
      openAPIV3Schema:
        type: object
        properties:
          spec:
            type: object
            properties:
              free: {type: string}
              short: {type: string, maxLength: 1}
              letters: {type: string, pattern: "^[a-z]+$"}
              mode: {type: string, enum: [fast, slow]}
              port: {type: integer, minimum: 1024}
`

// kind returns an input whose declarations are written "Target;Target template", with N for {.metadata.name}.
func kind(t testing.TB, name string, declarations ...string) solve.Input {
	t.Helper()
	crd := &apiextensionsv1.CustomResourceDefinition{}
	if err := yaml.UnmarshalStrict(fmt.Appendf(nil, crdText, name, strings.ToLower(name)), crd); err != nil {
		t.Fatal(err)
	}
	var version solve.Version
	for i, text := range declarations {
		as, template, _ := strings.Cut(text, " ")
		args := names.Arguments{Template: strings.ReplaceAll(template, "N", "{.metadata.name}"), As: strings.Split(as, ";")}
		d, fault := names.Parse(args, finding.Position{File: name, Line: i + 1})
		if fault != nil {
			t.Fatal(fault.Message)
		}
		version.Declarations = append(version.Declarations, d)
	}
	return solve.Input{CRD: crd, Versions: map[string]solve.Version{"v1": version}}
}

func check(inputs []solve.Input) []finding.Finding {
	var versions []*limit.Version
	for _, kind := range solve.Solve(inputs, solve.Options{}) {
		for _, solution := range kind.Versions {
			versions = append(versions, solution.Version)
		}
	}
	return collision.Check(inputs, versions, kube.Baseline)
}

func messages(inputs ...solve.Input) string {
	var lines []string
	for _, f := range check(inputs) {
		lines = append(lines, f.Message)
	}
	return strings.Join(lines, "\n")
}

func TestOneKind(t *testing.T) {
	for _, c := range []struct{ declarations, want string }{
		{"StatefulSet N, StatefulSet N-{ordinal 4}", `Set "demo" (ordinal "0") and Set "demo-0" both get the StatefulSet "demo-0"`},
		{"Job N, Job N-{ordinal .spec.port+1 from=1}", `Set "demo" (ordinal "1") and Set "demo-1" both get the Job "demo-1"`},
		{"Job N-0, Job N-{ordinal 4 from=1}", ""},
		{"Job N, IndexedJob N-x", `Set "demo" and Set "demo-x" both get the Job "demo-x"`},
		{"Service N-headless, Service N-{.spec.free}",
			`Set "demo" (spec.free "a-headless") and Set "demo-a" both get the Service "demo-a-headless"`},
		{"Service x-N, Service N-y", `Set "x-demo" and Set "demo-y" both get the Service "x-demo-y"`},
		{"Service N, Service {.spec.free or N-svc}", `Set "demo" and Set "demo-svc" both get the Service "demo-svc"`},
		{"Service N, Service {(N-{.spec.mode}) | cut 63}", `Set "demo" (spec.mode "fast") and Set "demo-fast" both get the Service "demo-fast"`},
		{"Service N, Service N-{.spec.port}", `Set "demo" (spec.port "1024") and Set "demo-1024" both get the Service "demo-1024"`},
		{"Secret N-tls, Secret webhook-tls", `any Set and Set "webhook" both get the Secret "webhook-tls"`},
		{"ClusterRole N-reader", `Set "demo" in the namespace "a" and its twin in "b" both get the ClusterRole "demo-reader"`},
		{"ClusterRole x-{.metadata.namespace}-N",
			`Set "a-demo" (metadata.namespace "team") and Set "demo" (metadata.namespace "team-a") both get the ClusterRole "x-team-a-demo"`},
		{"ClusterRole N-{.metadata.namespace}",
			`Set "demo-a" (metadata.namespace "team") and Set "demo" (metadata.namespace "a-team") both get the ClusterRole "demo-a-team"`},

		{"ClusterRole {.metadata.namespace}.N, ClusterRoleBinding {.metadata.namespace}-x, Secret {.metadata.namespace}-N", ""},
		{"Service N-rw, Service N-ro, Service N-r", ""},
		{"Service N, StatefulSet N-x, Service N", ""},
		{"LabelValue N, LabelValue N-x, VolumeName N, VolumeName N-x", ""},
		{"Service N-headless, Service N-{.spec.mode}", ""},
		{"Service N-headless, Service N-{.spec.short}", ""},
		{"Service N-{ordinal 9}, Service N-{.spec.letters}", ""},
		{"Service N, Service N-{hash 8}, Service N-{.metadata.uid}, Service {.spec.free}", ""},
		{"Service N-b, Service {(N-b) | replace b c}", ""},
		{"ClusterRole N.{.metadata.namespace}, Namespace N-{random 5}, ClusterRoleBinding {param namespace}-N", ""},
	} {
		if got := messages(kind(t, "Set", strings.Split(c.declarations, ", ")...)); got != c.want {
			t.Errorf("%s:\n got %s\nwant %s", c.declarations, got, c.want)
		}
	}
}

func TestTwoKinds(t *testing.T) {
	cluster, pooler := kind(t, "Cluster", "Service N-rw"), kind(t, "Pooler", "Service N")
	if got, want := messages(pooler, cluster), `Pooler "demo-rw" and Cluster "demo" both get the Service "demo-rw"`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}

	pooler.CRD.Spec.Versions[0].Schema.OpenAPIV3Schema.XValidations = apiextensionsv1.ValidationRules{
		{Rule: "has(self.spec.free)"}, {Rule: "!self.metadata.name.endsWith('-rw')"},
	}
	if got := messages(pooler, cluster); got != "" {
		t.Errorf("with a rule against the name: %s", got)
	}
}

func TestChildOfAnOwnKind(t *testing.T) {
	kiln, room := kind(t, "Kiln", "StatefulSet fire-N"), kind(t, "Room", "Kiln.example.com N-k")
	for declarations, collides := range map[string]bool{
		"Kiln.example.com N-{ordinal 9}, StatefulSet fire-N-{ordinal 9}": false,
		"Room.example.com N-r, StatefulSet fire-N-r-k":                   false,
		"Kiln.example.com N-{ordinal 9}, StatefulSet fire-N-spare":       true,
		"StatefulSet fire-N-{ordinal 9}":                                 true,
	} {
		got := messages(kiln, room, kind(t, "Studio", strings.Split(declarations, ", ")...))
		if strings.Contains(got, "StatefulSet") != collides {
			t.Errorf("%s: got %q", declarations, got)
		}
	}
}

func TestScopes(t *testing.T) {
	tenant := kind(t, "Tenant", "Namespace N")
	tenant.CRD.Spec.Scope = apiextensionsv1.ClusterScoped
	want := `Team "demo" in the namespace "a" and its twin in "b" both get the Tenant.example.com "demo"`
	if got := messages(tenant, kind(t, "Team", "Tenant.example.com N")); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestWarningsAreFew(t *testing.T) {
	var inputs []solve.Input
	for _, name := range []string{"A", "B", "C", "D"} {
		inputs = append(inputs, kind(t, name, "Service N", "Service N-a", "Service N-b", "ClusterRole N", "Namespace N"))
	}
	findings := check(inputs)
	if len(findings) != 2*len(inputs) {
		t.Errorf("got %d findings, want one of each rule for each CRD", len(findings))
	}
	for _, f := range findings {
		if strings.Count(f.Help, "\n") > 5 {
			t.Errorf("the help is long:\n%s", f.Help)
		}
	}
}

func TestANewCollisionChangesTheFingerprint(t *testing.T) {
	fingerprint := func(declarations ...string) string {
		return check([]solve.Input{kind(t, "Set", declarations...)})[0].Fingerprint
	}
	first := fingerprint("Service N", "Service N-a")
	if fingerprint("Secret N", "Service N-a", "Service N") != first {
		t.Error("moving the markers changed it")
	}
	if fingerprint("Service N", "Service N-a", "Service N-b") == first {
		t.Error("a further collision left it as it was")
	}
}

func BenchmarkCheck(b *testing.B) {
	for _, kinds := range []int{10, 100} {
		var inputs []solve.Input
		for i := range kinds {
			inputs = append(inputs, kind(b, fmt.Sprint("Kind", i), "Service N", "Service N-a", fmt.Sprint("Secret N-", i)))
		}
		b.Run(fmt.Sprint(kinds), func(b *testing.B) {
			for b.Loop() {
				check(inputs)
			}
		})
	}
}
