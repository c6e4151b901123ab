package kube

import (
	"context"
	"flag"
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"
	"time"

	"k8s.io/apiextensions-apiserver/pkg/apihelpers"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/json"
	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/namesake/namesake/internal/kube/kubetest"
)

var nameRounds = flag.Int("name-rounds", 24, "sets of names that TestNamesAgreeWithTheServer installs and upgrades")

type crdList = []*apiextensionsv1.CustomResourceDefinition

func named(t *testing.T, group, plural, singular string, shortNames ...string) *apiextensionsv1.CustomResourceDefinition {
	crd := crdWith(t, "{type: object}")
	crd.Name, crd.Labels, crd.Spec.Group = plural+"."+group, map[string]string{"group": group}, group
	crd.Spec.Names = apiextensionsv1.CustomResourceDefinitionNames{Plural: plural, Singular: singular, Kind: "K" + plural, ShortNames: shortNames}
	return crd
}

// randomNames deals words to three CRDs, with now and then one that is dealt already.
func randomNames(t *testing.T, random *rand.Rand, group string) (crds crdList) {
	words := []string{"a", "b", "c", "d", "e", "f", "g", "h", "i", "j", "k", "l", "m", "n"}
	random.Shuffle(len(words), func(i, j int) { words[i], words[j] = words[j], words[i] })
	dealt := 0
	word := func() string {
		if dealt > 0 && random.IntN(7) == 0 {
			return words[dealt-1-random.IntN(min(dealt, 3))]
		}
		dealt++
		return words[dealt-1]
	}
	for _, plural := range []string{"ps", "qs", "rs"} {
		crd := named(t, group, plural, word())
		for range random.IntN(3) {
			crd.Spec.Names.ShortNames = append(crd.Spec.Names.ShortNames, word())
		}
		switch random.IntN(30) {
		case 0:
			crd.Spec.Names.ListKind = "KpsList"
		case 1:
			crd.Spec.Names.ShortNames = []string{"qs"}
		}
		crds = append(crds, crd)
	}
	return crds
}

// namingGroup is one API group on the server.
type namingGroup struct {
	t      *testing.T
	server *kubetest.Server
	name   string
	beats  int
}

func (g *namingGroup) must(err error) {
	if g.t.Helper(); err != nil {
		g.t.Fatal(err)
	}
}

func (g *namingGroup) apply(crd *apiextensionsv1.CustomResourceDefinition) {
	_, err := g.server.CRDs.Create(g.t.Context(), crd, metav1.CreateOptions{})
	if apierrors.IsAlreadyExists(err) {
		names, _ := json.Marshal(crd.Spec.Names)
		patch := fmt.Appendf(nil, `[{"op": "replace", "path": "/spec/names", "value": %s}]`, names)
		_, err = g.server.CRDs.Patch(g.t.Context(), crd.Name, types.JSONPatchType, patch, metav1.PatchOptions{})
	}
	g.must(err)
}

// settled returns the CRDs once the controller has nothing left to do. The controller has one queue, and puts
// the whole group on it after each change, so a change to a bystander that it has handled marks a full pass.
func (g *namingGroup) settled() crdList {
	var last crdList
	for quiet := 0; quiet < 2; {
		g.beats++
		bystander := named(g.t, g.name, "bystanders", "bystander")
		bystander.Labels, bystander.Spec.Names.Categories = nil, []string{fmt.Sprint("beat", g.beats)}
		g.apply(bystander)
		g.must(wait.PollUntilContextTimeout(g.t.Context(), 2*time.Millisecond, time.Minute, true, func(ctx context.Context) (bool, error) {
			now, err := g.server.CRDs.Get(ctx, bystander.Name, metav1.GetOptions{})
			return err == nil && slices.Equal(now.Status.AcceptedNames.Categories, bystander.Spec.Names.Categories), err
		}))
		list, err := g.server.CRDs.List(g.t.Context(), metav1.ListOptions{LabelSelector: "group=" + g.name})
		g.must(err)
		var now crdList
		for i := range list.Items {
			now = append(now, &list.Items[i])
		}
		if quiet++; !reflect.DeepEqual(now, last) {
			quiet = 0
		}
		last = now
	}
	return last
}

func refusedOf(crds crdList) (names []string) {
	for _, crd := range crds {
		if !apihelpers.IsCRDConditionTrue(crd, apiextensionsv1.NamesAccepted) {
			names = append(names, crd.Name)
		}
	}
	return names
}

func losersOf(conflicts []NameConflict) (names []string) {
	for _, c := range conflicts {
		names = append(names, c.Wanted.CRD)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func namesOf(crds crdList) (names []apiextensionsv1.CustomResourceDefinitionNames) {
	for _, crd := range crds {
		names = append(names, crd.Spec.Names)
	}
	return names
}

func TestNamesAgreeWithTheServer(t *testing.T) {
	outcomes := map[string]int{}
	for round := range *nameRounds {
		random := rand.New(rand.NewPCG(1, uint64(round)))
		g := &namingGroup{t: t, server: kubetest.Get(t), name: fmt.Sprintf("names%d.example.com", round)}
		// Most random upgrades plainly conflict. The rounds take turns at each outcome that the model knows.
		var before, after crdList
		var predicted []NameConflict
		want := []string{"clean", "conflict", "racy", "lingering"}[round%4]
		for outcome := ""; outcome != want; outcome = outcomeOf(predicted) {
			before, after = randomNames(t, random, g.name), randomNames(t, random, g.name)
			predicted = PredictNames(before, after)
		}
		var live crdList
		for _, crd := range before {
			g.apply(crd)
			live = g.settled()
		}
		if got, model := refusedOf(live), losersOf(PredictNames(nil, before)); !slices.Equal(got, model) {
			t.Fatalf("installing %v: the server refuses %v, and the model %v", namesOf(before), got, model)
		}
		if fromStatus := PredictNames(live, after); !reflect.DeepEqual(fromStatus, predicted) {
			t.Errorf("%v to %v: from the cluster's status %+v, from its manifests %+v", namesOf(before), namesOf(after), fromStatus, predicted)
		}
		for _, i := range random.Perm(len(after)) {
			if g.apply(after[i]); random.IntN(2) == 0 {
				g.settled()
			}
		}
		refused := refusedOf(g.settled())
		if outcomes[fmt.Sprint(want, " refused=", len(refused) > 0)]++; want != "racy" && (want == "clean") != (len(refused) == 0) {
			t.Errorf("%v to %v: the server refuses %v, and the model %+v", namesOf(before), namesOf(after), refused, predicted)
		}
		for _, name := range []string{"ps", "qs", "rs", "bystanders"} {
			g.must(g.server.CRDs.Delete(t.Context(), name+"."+g.name, metav1.DeleteOptions{}))
		}
	}
	t.Log(outcomes)
}

func outcomeOf(conflicts []NameConflict) string {
	switch {
	case len(conflicts) == 0:
		return "clean"
	case conflicts[0].Racy:
		return "racy"
	case slices.ContainsFunc(conflicts, func(c NameConflict) bool { return !c.Lingering && !c.Stale }):
		return "conflict"
	}
	return "lingering"
}

// If ps comes first, its singular is accepted while its short names wait for s, and then blocks them for good.
func TestOrderDecidesOnTheServer(t *testing.T) {
	for order, wantRefusal := range map[[2]int]bool{{0, 1}: true, {1, 0}: false} {
		g := &namingGroup{t: t, server: kubetest.Get(t), name: fmt.Sprintf("order%d.example.com", order[0])}
		before := crdList{named(t, g.name, "qs", "q", "s")}
		after := crdList{named(t, g.name, "ps", "p", "p", "s"), named(t, g.name, "qs", "q")}
		after = crdList{after[order[0]], after[order[1]]}
		if got := outcomeOf(PredictNames(before, after)); got != "racy" {
			t.Errorf("order %v: the model says %s", order, got)
		}
		var live crdList
		for _, crd := range slices.Concat(before, after) {
			g.apply(crd)
			live = g.settled()
		}
		if refused := refusedOf(live); len(refused) > 0 != wantRefusal {
			t.Errorf("order %v: the server refuses %v", order, refused)
		}
	}
}

func TestLongChainOfMoves(t *testing.T) {
	var before, after crdList
	for i := range 300 {
		plural := fmt.Sprint("p", i)
		before = append(before, named(t, "example.com", plural, plural, fmt.Sprint("s", i)))
		after = append(after, named(t, "example.com", plural, plural, fmt.Sprint("s", i+1)))
	}
	if conflicts := PredictNames(before, after); len(conflicts) != 0 {
		t.Errorf("a chain settles, but got %+v", conflicts[0])
	}
	after[299].Spec.Names.ShortNames = []string{"s0"}
	if conflicts := PredictNames(before, after); len(conflicts) != 300 {
		t.Errorf("a cycle never settles, but got %d conflicts", len(conflicts))
	}
}
