package kubetest

import (
	"context"
	"fmt"
	"slices"
	"testing"
	"time"

	"k8s.io/apiextensions-apiserver/pkg/apihelpers"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/util/retry"
)

type crd = apiextensionsv1.CustomResourceDefinition

// Install creates the CRD, waits until it is served, and deletes it and its objects when the test ends.
func (s *Server) Install(t testing.TB, def *apiextensionsv1.CustomResourceDefinition) *Resource {
	t.Helper()
	if _, err := s.CRDs.Create(context.Background(), def, metav1.CreateOptions{}); err != nil {
		t.Fatalf("installing %s: %v", def.Name, err)
	}
	t.Cleanup(func() { s.Delete(t, def.Name) })
	if err := s.establish(def.Name); err != nil {
		t.Fatal(err)
	}
	s.Settle(t)
	return s.Resource(def)
}

// Update gives an installed CRD the spec of def, and waits until that spec is the one enforced.
func (s *Server) Update(t testing.TB, def *apiextensionsv1.CustomResourceDefinition) *Resource {
	t.Helper()
	if err := s.replaceSpec(def); err != nil {
		t.Fatalf("updating %s: %v", def.Name, err)
	}
	s.Settle(t)
	return s.Resource(def)
}

// Delete removes a CRD with its objects, whatever finalizers they hold, and waits until it is gone.
// A CRD that does not exist is left at that.
func (s *Server) Delete(t testing.TB, name string) {
	t.Helper()
	if err := s.remove(name); err != nil {
		t.Fatalf("deleting %s: %v", name, err)
	}
	s.Settle(t)
}

// Settle waits until requests for objects are handled under every change to CRDs that was made before the call.
// Only changes through the raw client need it.
func (s *Server) Settle(t testing.TB) {
	t.Helper()
	if err := s.barrier(); err != nil {
		t.Fatal(err)
	}
}

func (s *Server) replaceSpec(def *crd) error {
	ctx := context.Background()
	return retry.RetryOnConflict(retry.DefaultBackoff, func() error {
		stored, err := s.CRDs.Get(ctx, def.Name, metav1.GetOptions{})
		if err != nil {
			return err
		}
		stored.Spec = def.Spec
		_, err = s.CRDs.Update(ctx, stored, metav1.UpdateOptions{})
		return err
	})
}

// establish waits for the Established condition and backdates it: for five seconds after that
// condition's time, the server holds every create back by two.
func (s *Server) establish(name string) error {
	ctx := context.Background()
	return poll(name+" to be established", func() (bool, error) {
		stored, err := s.CRDs.Get(ctx, name, metav1.GetOptions{})
		if err != nil {
			return false, err
		}
		if apihelpers.IsCRDConditionFalse(stored, apiextensionsv1.NamesAccepted) {
			return false, fmt.Errorf("its names are not accepted: %s", apihelpers.FindCRDCondition(stored, apiextensionsv1.NamesAccepted).Message)
		}
		if !apihelpers.IsCRDConditionTrue(stored, apiextensionsv1.Established) {
			return false, nil
		}
		apihelpers.FindCRDCondition(stored, apiextensionsv1.Established).LastTransitionTime = metav1.NewTime(time.Now().Add(-time.Hour))
		_, err = s.CRDs.UpdateStatus(ctx, stored, metav1.UpdateOptions{})
		if apierrors.IsConflict(err) {
			return false, nil
		}
		return true, err
	})
}

// barrier relies on the order of the server's watch on CRDs. Nothing says which schema a request was
// judged by, but a deprecation warning comes from the same cache entry as the schema. So once a changed
// warning of a CRD of our own shows, every earlier change has reached that cache too.
func (s *Server) barrier() error {
	s.barrierMu.Lock()
	defer s.barrierMu.Unlock()
	s.barrierCount++
	stamp := fmt.Sprint("barrier ", s.barrierCount)
	def := &crd{
		ObjectMeta: metav1.ObjectMeta{Name: "barriers.kubetest.invalid"},
		Spec: apiextensionsv1.CustomResourceDefinitionSpec{
			Group: "kubetest.invalid",
			Names: apiextensionsv1.CustomResourceDefinitionNames{Kind: "Barrier", Plural: "barriers"},
			Scope: apiextensionsv1.ClusterScoped,
			Versions: []apiextensionsv1.CustomResourceDefinitionVersion{{
				Name: "v1", Served: true, Storage: true, Deprecated: true, DeprecationWarning: &stamp,
				Schema: &apiextensionsv1.CustomResourceValidation{OpenAPIV3Schema: &apiextensionsv1.JSONSchemaProps{Type: "object"}},
			}},
		},
	}
	err := s.replaceSpec(def)
	if apierrors.IsNotFound(err) {
		_, err = s.CRDs.Create(context.Background(), def, metav1.CreateOptions{})
	}
	if err != nil {
		return err
	}
	return poll("the server to take up its CRDs", func() (bool, error) {
		result, err := s.Resource(def).Get(Named("none"))
		_, err = isGone(result, err)
		return slices.Contains(result.Warnings, stamp), err
	})
}

func (s *Server) remove(name string) error {
	ctx := context.Background()
	def, err := s.CRDs.Get(ctx, name, metav1.GetOptions{})
	if gone, err := isGone(def, err); gone || err != nil {
		return err
	}
	if apihelpers.IsCRDConditionTrue(def, apiextensionsv1.Established) {
		if err := s.release(def); err != nil {
			return err
		}
	}
	if err := s.CRDs.Delete(ctx, name, metav1.DeleteOptions{}); err != nil {
		return err
	}
	return poll(name+" to go", func() (bool, error) { return isGone(s.CRDs.Get(ctx, name, metav1.GetOptions{})) })
}

// release deletes the objects of a CRD. The server would, but it looks only every five seconds whether
// they are gone, and waits for ever on a finalizer. The schema goes first, because the one under test
// may be unable to read a stored object, or may refuse the removal of its finalizers.
func (s *Server) release(def *crd) error {
	ctx := context.Background()
	all := func() *Resource { return s.Resource(def).In(metav1.NamespaceAll) }
	if list, err := all().client(nil).List(ctx, metav1.ListOptions{Limit: 1}); err == nil && len(list.Items) == 0 {
		return nil
	}

	def.Spec.Conversion = nil
	anything := true
	for i := range def.Spec.Versions {
		v := &def.Spec.Versions[i]
		*v = apiextensionsv1.CustomResourceDefinitionVersion{Name: v.Name, Served: true, Storage: v.Storage,
			Schema: &apiextensionsv1.CustomResourceValidation{
				OpenAPIV3Schema: &apiextensionsv1.JSONSchemaProps{Type: "object", XPreserveUnknownFields: &anything},
			}}
	}
	if err := s.replaceSpec(def); err != nil {
		return err
	}
	if err := s.barrier(); err != nil {
		return err
	}
	list, err := all().client(nil).List(ctx, metav1.ListOptions{})
	if err != nil {
		return err
	}
	for _, item := range list.Items {
		client := all().client(item.Object)
		if len(item.GetFinalizers()) > 0 {
			patch := []byte(`{"metadata":{"finalizers":null}}`)
			if _, err := isGone(client.Patch(ctx, item.GetName(), types.MergePatchType, patch, metav1.PatchOptions{})); err != nil {
				return err
			}
		}
		if err := client.Delete(ctx, item.GetName(), metav1.DeleteOptions{}); err != nil && !apierrors.IsNotFound(err) {
			return err
		}
	}
	return nil
}

// isGone reads the outcome of a request: "not found" is an answer, and no error.
func isGone[T any](_ T, err error) (bool, error) {
	if apierrors.IsNotFound(err) {
		return true, nil
	}
	return false, err
}
