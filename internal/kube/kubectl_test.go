package kube

import (
	"fmt"
	"path"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/client-go/discovery"
	clientscheme "k8s.io/client-go/kubernetes/scheme"

	"github.com/namesake/namesake/internal/kube/kubetest"
)

// A new release of k8s.io/api fails here until its groups and stable kinds are in builtin.tsv.
func TestBuiltinTableHasTheLibrariesKinds(t *testing.T) {
	for kind, goType := range clientscheme.Scheme.AllKnownTypes() {
		if !IsBuiltinGroup(kind.Group) {
			t.Errorf("group %s is not built in", kind.Group)
		}
		_, hasList := clientscheme.Scheme.AllKnownTypes()[kind.GroupVersion().WithKind(kind.Kind+"List")]
		if _, isObject := goType.FieldByName("ObjectMeta"); isObject && hasList && len(kind.Version) == len("v1") && !IsBuiltinKind(kind.Kind) {
			t.Errorf("%s is not in builtin.tsv", kind)
		}
	}
}

func TestBuiltinTableAgreesWithTheServer(t *testing.T) {
	server := kubetest.GetReal(t)
	lists, err := discovery.NewDiscoveryClientForConfigOrDie(server.Config).ServerPreferredResources()
	if err != nil {
		t.Fatal(err)
	}
	var served, listed []string
	for _, list := range lists {
		group, _ := path.Split(list.GroupVersion)
		for _, r := range list.APIResources {
			if group = strings.TrimSuffix(group, "/"); IsBuiltinGroup(group) {
				served = append(served, fmt.Sprint(group, " ", r.Name, " ", r.Kind, r.ShortNames, r.Categories))
			}
		}
	}
	for _, r := range builtinResources() {
		if r.Since <= Version(server.Minor) {
			listed = append(listed, fmt.Sprint(r.Group, " ", r.Names.Plural, " ", r.Names.Kind, r.Names.ShortNames, r.Names.Categories))
		}
	}
	if difference := sets.New(served...).SymmetricDifference(sets.New(listed...)); len(difference) > 0 {
		t.Errorf("only one of the server and the table has %q", sets.List(difference))
	}
}
