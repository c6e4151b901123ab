package idioms

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/namesake/namesake/internal/scan/derive/testdata/api"
)

func exporterPod(c *api.Cache) *corev1.Pod {
	return &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{
			Name:   c.Name + "-exporter",                           // want Cache {.metadata.name}-exporter Pod when spec.metrics
			Labels: map[string]string{"app": c.Name + "-exported"}, // want Cache {.metadata.name}-exported LabelValue when spec.metrics
		},
		Spec: corev1.PodSpec{Hostname: c.Name + "-exporter"}, // want Cache {.metadata.name}-exporter Hostname when spec.metrics
	}
}

// cleanup builds a child in order to delete it, which makes no use of the names in it.
func (r *Reconciler) cleanup(ctx context.Context, c *api.Cache) error {
	if !c.Spec.Metrics {
		return r.API.Delete(ctx, exporterPod(c))
	}
	return r.API.Create(ctx, exporterPod(c))
}

type outcome interface{ stops() bool }

type failed struct{ cause error }

func (failed) stops() bool { return true }

type goOn struct{}

func (goOn) stops() bool { return false }

// refresh has more ways to fail than a value has options.
func (r *Reconciler) refresh(ctx context.Context, c *api.Cache) outcome {
	for range []int{1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15} {
		if err := r.API.List(ctx, nil); err != nil {
			return failed{err}
		}
		if err := r.API.Status().Update(ctx, c); err != nil {
			return failed{err}
		}
	}
	return goOn{}
}

func (r *Reconciler) outcomes(ctx context.Context, c *api.Cache) error {
	if r.refresh(ctx, c).stops() {
		return nil
	}
	if _, busy := c.Annotations["cache.example.com/resize-in-progress"]; busy {
		return nil
	}
	return r.API.Create(ctx, &corev1.Service{ObjectMeta: metav1.ObjectMeta{Name: c.Name + "-next"}}) // want Cache {.metadata.name}-next Service
}

func validate(c *api.Cache) (errs field.ErrorList) {
	if c.Spec.Leaders == nil {
		errs = append(errs, field.Required(field.NewPath("leaders"), ""))
	}
	return errs
}

func (r *Reconciler) validated(ctx context.Context, c *api.Cache) error {
	if len(validate(c)) > 0 {
		return nil
	}
	return r.API.Create(ctx, &corev1.Service{ObjectMeta: metav1.ObjectMeta{Name: c.Name + "-valid"}}) // want Cache {.metadata.name}-valid Service
}
