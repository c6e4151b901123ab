package helmchart_test

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/namesake/namesake/internal/finding"
	"github.com/namesake/namesake/internal/kube/kubetest"
	"github.com/namesake/namesake/internal/lint/helmchart"
	"github.com/namesake/namesake/internal/yaml/manifest"
)

func TestMain(m *testing.M) { kubetest.Main(m) }

func crd(plural, annotation, description string) string {
	return fmt.Sprintf(`apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: %s.example.com
  annotations:
    note: %s
spec:
  group: example.com
  scope: Cluster
  names: {plural: %[1]s, kind: K%[1]s}
  versions:
  - name: v1
    served: true
    storage: true
    schema:
      openAPIV3Schema:
        type: object
        description: |-
          %[3]s
`, plural, annotation, description)
}

// chart writes a chart, and returns its directory and its other files.
func chart(t *testing.T, contents map[string]string) (string, []*manifest.File) {
	dir := filepath.Join(t.TempDir(), "demo")
	write := func(name, text string) {
		path := filepath.Join(dir, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(text), 0o644)); err != nil {
			t.Fatal(err)
		}
	}
	write("Chart.yaml", "{apiVersion: v2, name: demo, version: 0.1.0}")
	var files []*manifest.File
	for _, name := range slices.Sorted(maps.Keys(contents)) {
		if strings.HasPrefix(name, "charts/sub/") {
			write("charts/sub/Chart.yaml", "{apiVersion: v2, name: sub, version: 0.1.0}")
		}
		write(name, contents[name])
		files = append(files, manifest.FromBytes(filepath.Join(dir, name), []byte(contents[name])))
	}
	return dir, files
}

func summary(findings []finding.Finding) string {
	var lines []string
	for _, f := range findings {
		lines = append(lines, fmt.Sprintf("%s %s %d:%d", f.Severity, f.Rule, f.Line, f.Column))
	}
	return strings.Join(lines, "; ")
}

func TestBraces(t *testing.T) {
	helm, _ := exec.LookPath("helm")
	for description, harmful := range map[string]bool{
		"é {{item.title}}": true, "é {{ name }}": true, "é {{ .Name }}": true, "é {{ $labels.instance }}": true, "é {{ a-b }}": true, "é {{}}": true,
		"é {{ .cluster.name | upper }}": true, "é {{ upper .name }}": true, `é {{ printf "%s" (lower .Name) }}`: true,
		"é {{ range .Alerts }}{{ .Name }}{{ end }}": true, "é {{ if .Firing }}a{{ end }}": true, "é {{ if (not .Values.off) }}a{{ end }}": false,
		`é {{ "{{" }}`: false, "é {{`{{ .Name }}`}}": false, "é {{ .Release.Name | upper }}": false, "é {{ now }}": false, "é }} {": false,
		"é {{ with .Chart }}{{ .Name }}{{ end }}": false,
	} {
		for _, text := range []string{crd("as", "a", description), strings.ReplaceAll(crd("as", "a", description), "\n", "\r\n")} {
			dir, files := chart(t, map[string]string{"templates/crds/a.yaml": text, "crds/a.yaml": text, "config/a.yaml": text})
			findings, readable, _ := helmchart.Check(files)
			if got := summary(findings); (got == "warning helm-braces 19:13") != harmful || !harmful && got != "" || len(readable) != 3 {
				t.Errorf("%s: got %q", description, got)
			}
			if helm == "" || strings.Contains(text, "\r") {
				continue
			}
			rendered, err := exec.Command(helm, "template", dir).Output()
			if lost := err != nil || bytes.HasSuffix(bytes.TrimSpace(rendered), []byte("é")); lost != harmful {
				t.Errorf("%s: helm gives %v and %s", description, err, rendered)
			}
		}
	}
}

func TestTemplateInCRDs(t *testing.T) {
	for _, c := range []struct {
		text, want string
		unreadable int
	}{
		{crd("as", "{{ .Values.note }}", "a"), "error helm-template-in-crds 6:11", 1},
		{"{{- if .Values.crds }}\n" + crd("as", "a", "a") + "{{- end }}\n", "error helm-template-in-crds 1:1", 1},
		{crd("as", "'{{ .Release.Namespace }}/cert'", "a"), "warning helm-template-in-crds 6:12", 0},
		{crd("as", "a", "Such as {{ .Values.name }}."), "", 0},
		{crd("as", "[", "{{ a }}"), "", 0},
	} {
		_, files := chart(t, map[string]string{"crds/a.yaml": c.text})
		piped := manifest.FromBytes(manifest.StdinName, []byte("---\n# Source: demo/crds/a.yaml\n"+c.text))
		for _, file := range []*manifest.File{files[0], piped} {
			findings, readable, unreadable := helmchart.Check([]*manifest.File{file})
			if got := summary(findings); got != c.want || unreadable != c.unreadable || slices.Contains(readable, file) == (unreadable > 0) {
				t.Errorf("%s in %s: got %q, and %d unreadable", c.text, file.Name, got, unreadable)
			}
		}
	}
}

func TestReleaseSize(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for _, c := range []struct {
		dir       string
		kilobytes int
		overflows bool
	}{
		{"templates", 510, false}, {"templates", 570, true},
		{"crds", 930, false}, {"crds", 1020, true},
		{"charts/sub/templates", 1170, false}, {"charts/sub/templates", 1360, true}, {"charts/sub/crds", 1300, false},
	} {
		t.Run(fmt.Sprint(c.kilobytes, " KB in ", c.dir), func(t *testing.T) {
			contents := map[string]string{}
			for _, plural := range []string{"as", "bs", "cs", "ds"} {
				letters := make([]byte, c.kilobytes*1000/4)
				for i := range letters {
					letters[i] = byte('a' + random.IntN(26))
				}
				contents[c.dir+"/"+plural+".yaml"] = crd(plural, "a", string(letters))
			}
			dir, files := chart(t, contents)
			if findings, _, _ := helmchart.Check(files); (summary(findings) == "warning helm-release-too-large 1:1") != c.overflows {
				t.Errorf("got %q", summary(findings))
			}
			helm, err := exec.LookPath("helm")
			if err != nil || os.Getenv(kubetest.AssetsVariable) == "" {
				return
			}
			server := kubetest.GetReal(t)
			output, err := exec.Command(helm, "install", fmt.Sprint("r", random.Uint32()), dir, "--kubeconfig", server.Kubeconfig(t)).CombinedOutput()
			if tooLong := bytes.Contains(output, []byte("Too long")); tooLong != c.overflows || err != nil && !tooLong {
				t.Errorf("helm gives %v: %s", err, output)
			}
			for _, plural := range []string{"as", "bs", "cs", "ds"} {
				server.Delete(t, plural+".example.com")
			}
		})
	}
}
