package target

import (
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/namesake/namesake/internal/kube"
)

// measuredAs maps the places in measured.tsv that are not named as their target is.
var measuredAs = map[string]string{
	"ConfigMap.key": "ConfigMapKey", "Secret.key": "ConfigMapKey", "Service.port.name": "ServicePortName",
	"annotation.key": "AnnotationKey", "container.name": "ContainerName", "containerPort.name": "PortName",
	"env.name": "EnvVarName", "finalizer[ConfigMap]": "Finalizer", "label.key": "LabelKey", "label.value": "LabelValue",
	"pod.hostname": "Hostname", "volume.name": "VolumeName", "Service[headless]": "Service",
	"Service[RelaxedServiceNameValidation]": "Service", "Service.port.targetPort": "PortName",
	"Job[indexed,completions=2147483647]": "IndexedJob", "Job[indexed,completions=10]": "IndexedJob",
}

// measured.tsv has names that were sent to real clusters, each with its verdict and the versions that gave it.
// A name works if the object was accepted and its controller created all its children.
func TestTableAgreesWithClusters(t *testing.T) {
	data, err := os.ReadFile("testdata/measured.tsv")
	if err != nil {
		t.Fatal(err)
	}
	rows := strings.Split(strings.TrimSuffix(string(data), "\n"), "\n")[1:]
	// worksFrom says whether a name works on every measured version from a given one on.
	type sent struct {
		place, name string
		minor       int
	}
	worksFrom := map[sent]bool{}
	for _, row := range rows {
		f := strings.Split(row, "\t")
		for _, version := range strings.Split(f[3], ",") {
			measured, _ := strconv.Atoi(strings.Split(version, ".")[1])
			for _, minor := range []int{30, 32} {
				key := sent{f[0], f[1], minor}
				if soFar, seen := worksFrom[key]; measured >= minor {
					worksFrom[key] = (soFar || !seen) && (f[2] == "works" || f[2] == "warning")
				}
			}
		}
	}
	covered := map[string]bool{}
	for s, works := range worksFrom {
		name, minor := s.place, s.minor
		if as, ok := measuredAs[s.place]; ok {
			name = as
		}
		if strings.Contains(s.place, "Relaxed") {
			minor = 36
		}
		target, ok := Lookup(name, kube.Version(minor))
		if !ok {
			t.Fatalf("no target for %s", s.place)
		}
		covered[name] = true
		if s.place == "Job[indexed,completions=10]" && len(s.name) > target.Max {
			// Few completions leave more room than the target, which must hold for any number.
			continue
		}
		if target.Accepts(s.name) != works {
			t.Errorf("%s from 1.%d on: %.70q (%d characters) works = %v", s.place, minor, s.name, len(s.name), works)
		}
	}
	for _, target := range table {
		if !covered[target.Name] && target.Class != Format {
			t.Errorf("%s has no measured case", target.Name)
		}
	}
}

func TestTableAgreesWithValidators(t *testing.T) {
	names := []string{""}
	for i := 0; len(names[i]) < 4; i++ {
		for _, r := range "a0A-._/" {
			names = append(names, names[i]+string(r))
		}
	}
	for _, n := range []int{15, 63, 253} {
		long := strings.Repeat("a", n)
		names = append(names, long, long+"a", long+"/a", long+"a/a", "a/"+long, "a/a"+long)
	}
	for name, check := range map[string]func(string) []string{
		"Subdomain": validation.IsDNS1123Subdomain, "Label": validation.IsDNS1123Label, "DNS1035Label": validation.IsDNS1035Label,
		"LabelValue": validation.IsValidLabelValue, "LabelKey": validation.IsQualifiedName, "PortName": validation.IsValidPortName,
		"EnvVarName": validation.IsEnvVarName, "ConfigMapKey": validation.IsConfigMapKey,
	} {
		target, _ := Lookup(name, 30)
		if i := slices.IndexFunc(names[1:], func(s string) bool { return target.Accepts(s) != (len(check(s)) == 0) }); i >= 0 {
			t.Errorf("%s disagrees on %q", name, names[1+i])
		}
	}
}
