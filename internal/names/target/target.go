// Package target is the table of places where a derived name can go, and what each of them accepts.
//
// A Target is a regular language with a length limit. The limits are the effective ones: those
// within which the object's controller can also create its children, which the API server alone
// does not check. The package knows nothing of templates or schemas.
package target

import (
	"strings"

	"github.com/namesake/namesake/internal/kube"
)

// Class says what sort of thing a target names.
type Class int

// The classes of target.
const (
	// Namespaced is the name of an object in a namespace.
	Namespaced Class = iota
	// ClusterScoped is the name of an object outside any namespace.
	ClusterScoped
	// Inside is a name within an object, such as a volume's.
	Inside
	// Format is a plain format that says nothing about where the name goes.
	Format
)

// Target is one place where a name can go.
type Target struct {
	// Name is what users write after "as=".
	Name  string
	Class Class
	// Max is the greatest length in characters, or 0 if there is none.
	Max    int
	Syntax *Syntax
	// Empty says that the empty string suits the target, which no Syntax allows by itself.
	Empty bool
	// Why explains a limit that is lower than the one that the API server checks.
	Why string

	// From the version relaxedFrom on, relaxed takes the place of Syntax.
	relaxedFrom kube.Version
	relaxed     *Syntax
}

var table = []Target{
	{Name: "Pod", Max: 253, Syntax: Subdomain},
	{Name: "Deployment", Max: 242, Syntax: Subdomain, Why: "its ReplicaSets are named <name>-<hash of up to 10>"},
	{Name: "ReplicaSet", Max: 253, Syntax: Subdomain},
	{Name: "StatefulSet", Max: 52, Syntax: Label, Why: "its Pods get the label <name>-<hash of up to 10>"},
	{Name: "DaemonSet", Max: 242, Syntax: Subdomain, Why: "its ControllerRevisions are named <name>-<hash of up to 10>"},
	{Name: "Job", Max: 63, Syntax: Subdomain, Why: "its Pods get the name as a label"},
	{Name: "IndexedJob", Max: 52, Syntax: Label, Why: "its Pods get the hostname <name>-<index of up to 10 digits>"},
	{Name: "CronJob", Max: 52, Syntax: Subdomain},
	{Name: "Service", Max: 63, Syntax: LetterLabel, relaxedFrom: 36, relaxed: Label},
	{Name: "Namespace", Class: ClusterScoped, Max: 63, Syntax: Label},
	{Name: "ConfigMap", Max: 253, Syntax: Subdomain},
	{Name: "Secret", Max: 253, Syntax: Subdomain},
	{Name: "ServiceAccount", Max: 253, Syntax: Subdomain},
	{Name: "PersistentVolumeClaim", Max: 253, Syntax: Subdomain},
	{Name: "Ingress", Max: 253, Syntax: Subdomain},
	{Name: "NetworkPolicy", Max: 253, Syntax: Subdomain},
	{Name: "HorizontalPodAutoscaler", Max: 253, Syntax: Subdomain},
	{Name: "Lease", Max: 253, Syntax: Subdomain},
	{Name: "PodDisruptionBudget", Syntax: Segment},
	{Name: "Role", Syntax: Segment},
	{Name: "ClusterRole", Class: ClusterScoped, Syntax: Segment},
	{Name: "RoleBinding", Syntax: Segment},
	{Name: "ClusterRoleBinding", Class: ClusterScoped, Syntax: Segment},
	{Name: "ValidatingWebhookConfiguration", Class: ClusterScoped, Max: 253, Syntax: Subdomain},
	{Name: "MutatingWebhookConfiguration", Class: ClusterScoped, Max: 253, Syntax: Subdomain},

	{Name: "LabelValue", Class: Inside, Max: 63, Syntax: Word, Empty: true},
	{Name: "LabelKey", Class: Inside, Max: maxQualified, Syntax: Qualified},
	{Name: "AnnotationKey", Class: Inside, Max: maxQualified, Syntax: QualifiedAnyCase},
	{Name: "Finalizer", Class: Inside, Max: maxQualified, Syntax: Finalizer},
	{Name: "ContainerName", Class: Inside, Max: 63, Syntax: Label},
	{Name: "VolumeName", Class: Inside, Max: 63, Syntax: Label},
	{Name: "PortName", Class: Inside, Max: 15, Syntax: Port, Empty: true},
	{Name: "ServicePortName", Class: Inside, Max: 63, Syntax: Label, Empty: true},
	{Name: "Hostname", Class: Inside, Max: 63, Syntax: Label, Empty: true},
	{Name: "EnvVarName", Class: Inside, Syntax: EnvVar, relaxedFrom: 32, relaxed: RelaxedEnvVar},
	{Name: "ConfigMapKey", Class: Inside, Max: 253, Syntax: ConfigMapKey},

	{Name: "Subdomain", Class: Format, Max: 253, Syntax: Subdomain},
	{Name: "Label", Class: Format, Max: 63, Syntax: Label},
	{Name: "DNS1035Label", Class: Format, Max: 63, Syntax: LetterLabel},
}

// Lookup returns the target as it is on every cluster from the given version on.
func Lookup(name string, server kube.Version) (Target, bool) {
	for _, t := range table {
		if t.Name == name {
			if t.relaxed != nil && server >= t.relaxedFrom {
				t.Syntax = t.relaxed
			}
			return t, true
		}
	}
	return Target{}, false
}

// Names lists the targets in the order of the manual.
func Names() []string {
	names := make([]string, len(table))
	for i, t := range table {
		names[i] = t.Name
	}
	return names
}

// IsKind reports whether name has the form Kind.group, which stands for another custom resource.
func IsKind(name string) bool { return strings.Contains(name, ".") }

// Accepts reports whether name suits the target.
func (t Target) Accepts(name string) bool {
	if name == "" {
		return t.Empty
	}
	// Every syntax that has a Max is ASCII, so bytes are characters.
	return (t.Max == 0 || len(name) <= t.Max) && t.Syntax.Accepts(name)
}
