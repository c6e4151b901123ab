package validate

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/namesake/namesake/internal/finding"
	"github.com/namesake/namesake/internal/kube"
	"github.com/namesake/namesake/internal/names/target"
)

// UnusableName is a name in a built-in object that is outside the limits of its target.
var UnusableName = finding.Rule{
	ID: "unusable-name", Severity: finding.Warning,
	Summary: "A name in a built-in object is too long, or has characters that Kubernetes does not allow there.",
	Doc: "The server refuses most such names, but it accepts some that cannot work. A StatefulSet with a name of 56 characters never gets " +
		"its Pods, and no dry run shows that. The limits are those of the table of targets. They are applied to the object's name, " +
		"namespace, labels and annotation keys, and to the names of containers, ports, volumes, variables and data keys.\n\n" +
		"Shorten or correct the name. In a Helm chart, truncate it to this limit instead of 63.",
}

// namePlace says which target the strings at a path must suit. A step is a field, eachValue or eachKey.
type namePlace struct{ path, target string }

const (
	eachValue = "*"
	eachKey   = "(key)"
)

var (
	inMetadata = []namePlace{
		{"metadata.labels.(key)", "LabelKey"}, {"metadata.labels.*", "LabelValue"}, {"metadata.annotations.(key)", "AnnotationKey"},
	}
	inContainer = []namePlace{{"name", "ContainerName"}, {"ports.*.name", "PortName"}, {"env.*.name", "EnvVarName"}}
	inPodSpec   = slices.Concat(
		[]namePlace{{"hostname", "Hostname"}, {"volumes.*.name", "VolumeName"}},
		below("containers.*", inContainer), below("initContainers.*", inContainer))
	inWorkload = below("spec.template", slices.Concat(inMetadata, below("spec", inPodSpec)))

	inEveryObject = append([]namePlace{{"metadata.namespace", "Namespace"}}, inMetadata...)
	inKind        = map[string][]namePlace{
		"Pod":         below("spec", inPodSpec),
		"Deployment":  inWorkload,
		"ReplicaSet":  inWorkload,
		"StatefulSet": inWorkload,
		"DaemonSet":   inWorkload,
		"Job":         inWorkload,
		"CronJob":     below("spec.jobTemplate", inWorkload),
		"Service":     {{"spec.ports.*.name", "ServicePortName"}},
		"ConfigMap":   {{"data.(key)", "ConfigMapKey"}, {"binaryData.(key)", "ConfigMapKey"}},
		"Secret":      {{"data.(key)", "ConfigMapKey"}, {"stringData.(key)", "ConfigMapKey"}},
	}
)

func below(prefix string, places []namePlace) []namePlace {
	var moved []namePlace
	for _, place := range places {
		moved = append(moved, namePlace{prefix + "." + place.path, place.target})
	}
	return moved
}

func checkBuiltinNames(o *object, server kube.Version) error {
	content, err := o.doc.Object()
	if err != nil {
		return err
	}
	if t, ok := targetOfKind(o.doc.Kind, content, server); ok {
		checkName(o, t, ".metadata.name", o.doc.Name, false)
	}
	for _, place := range slices.Concat(inEveryObject, inKind[o.doc.Kind]) {
		t, _ := target.Lookup(place.target, server)
		visitStrings(content, strings.Split(place.path, "."), "", func(path, name string) {
			checkName(o, t, path, name, strings.HasSuffix(place.path, eachKey))
		})
	}
	return nil
}

func targetOfKind(kind string, content map[string]any, server kube.Version) (target.Target, bool) {
	if mode, _, _ := unstructured.NestedString(content, "spec", "completionMode"); kind == "Job" && mode == "Indexed" {
		// The table allows for any number of completions, and this Job states its own.
		t, ok := target.Lookup("IndexedJob", server)
		completions, _, _ := unstructured.NestedInt64(content, "spec", "completions")
		t.Max = 63 - len("-"+strconv.FormatInt(max(completions-1, 0), 10))
		t.Why = "its Pods get the hostname <name>-<index>"
		return t, ok
	}
	t, ok := target.Lookup(kind, server)
	return t, ok && (t.Class == target.Namespaced || t.Class == target.ClusterScoped)
}

func visitStrings(value any, steps []string, path string, visit func(path, text string)) {
	if len(steps) == 0 {
		if text, ok := value.(string); ok {
			visit(path, text)
		}
		return
	}
	members, _ := value.(map[string]any)
	switch steps[0] {
	case eachKey:
		for _, key := range slices.Sorted(maps.Keys(members)) {
			visit(path+"["+key+"]", key)
		}
	case eachValue:
		for _, key := range slices.Sorted(maps.Keys(members)) {
			visitStrings(members[key], steps[1:], path+"["+key+"]", visit)
		}
		items, _ := value.([]any)
		for i, item := range items {
			visitStrings(item, steps[1:], fmt.Sprintf("%s[%d]", path, i), visit)
		}
	default:
		visitStrings(members[steps[0]], steps[1:], path+"."+steps[0], visit)
	}
}

func checkName(o *object, t target.Target, path, name string, isKey bool) {
	// Something else replaces these first: a variable of Flux or kustomize, or an encrypted value.
	isPlaceholder := strings.Contains(name, "${") || strings.Contains(name, "$(") || isEncrypted(name)
	if name == "" || isPlaceholder || t.Accepts(name) {
		return
	}
	what := path[1:]
	if isKey {
		what = "the key of " + what
	}
	message := fmt.Sprintf("%s is not a valid %s name", what, t.Name)
	if t.Class == target.Inside {
		message = fmt.Sprintf("%s is not a valid %s", what, t.Name)
	}
	help := "It must be " + t.Syntax.Description + "."
	if t.Max > 0 && len(name) > t.Max {
		message = fmt.Sprintf("%s has %d characters, over the limit of %d", what, len(name), t.Max)
		help = "The server refuses the object. Shorten the name."
		if t.Why != "" {
			help = "The limit is so low because " + t.Why + ".\nThe server may accept the object, so a dry run need not show this. Shorten the name."
		}
	}
	f := o.at(UnusableName, path, message, help)
	if isKey {
		f.Position = o.doc.KeyPosition(path)
	}
	o.add(f, t.Name, name)
}
