package gomarkers

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/namesake/namesake/internal/gosource/goload"
)

func TestDeclarations(t *testing.T) {
	result, err := Load(goload.Options{}, "./testdata/good/v1", "./testdata/good/old")
	if err != nil || len(result.Findings) > 0 {
		t.Fatal(result, err)
	}
	var got strings.Builder
	for _, k := range result.Kinds {
		fmt.Fprintf(&got, "%s/%s %s skip=%t omitted=%t %s\n", k.Group, k.Version, k.Name, k.Skip, k.Omitted, k.Position)
		for _, d := range k.Declarations {
			fmt.Fprintf(&got, "  %s %s %s\n", d.Template, d.As, d.Position)
		}
	}
	for _, k := range result.Keys {
		fmt.Fprintf(&got, "%s %s %s %s %t %s\n", k.Kind, k.Name, k.Legacy, k.Var, k.KeepLegacy, k.Position)
	}
	const want = `example.com/v1 Cache skip=false omitted=false v1/types.go:16:6
  {.metadata.name}-a [Service] v1/types.go:12:4
  {.metadata.name}-b,x=y [Job] v1/types.go:15:4
  {.spec.secret} [Secret] shared/shared.go:8:5
  {.spec.zones[*][*]} [Label] shared/shared.go:4:4
  {.spec.byZone[key]} [Label] shared/shared.go:4:4
  {.spec.alias} [PortName] v1/types.go:45:5
  {.spec["a.b"].secret} [Secret] shared/shared.go:8:5
  {.spec.tree.zone} [Label] shared/shared.go:4:4
  {.spec.text} [Subdomain] v1/types.go:56:4
  {.spec.lists[key]} [VolumeName] v1/types.go:38:4
  {.spec.lists[*][*]} [ConfigMap LabelValue] v1/types.go:40:5
example.com/v1alpha1 Cache skip=true omitted=true old/old.go:9:6
finalizer example.com/cleanup [cleanup] Cleanup false v1/types.go:2:4
label example.com/pool [] Pool true v1/types.go:11:4
`
	if text := strings.ReplaceAll(strings.ReplaceAll(got.String(), `\`, "/"), "testdata/good/", ""); text != want {
		t.Errorf("got\n%s", text)
	}
}

func TestFaults(t *testing.T) {
	result, err := Load(goload.Options{}, "./testdata/bad")
	if err != nil {
		t.Fatal(err)
	}
	source, err := os.ReadFile("testdata/bad/bad.go")
	if err != nil {
		t.Fatal(err)
	}
	wanted := map[int]string{}
	for i, line := range strings.Split(string(source), "\n") {
		if _, text, ok := strings.Cut(line, "// want: "); ok {
			wanted[i+2] = text
		}
	}
	for _, f := range result.Findings {
		if want, ok := wanted[f.Line]; !ok || !strings.Contains(f.Message+"\n"+f.Help, want) {
			t.Errorf("%s: %s\n%s\nwant %q", f.Position, f.Message, f.Help, want)
		}
		delete(wanted, f.Line)
	}
	for line, want := range wanted {
		t.Errorf("line %d has no finding, want %q", line, want)
	}
}
