package manager

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/namesake/namesake/internal/scan/derive/testdata/api"
)

type Client interface {
	Get(ctx context.Context, key types.NamespacedName, o metav1.Object) error
	Create(ctx context.Context, o metav1.Object) error
}

type Request struct{ types.NamespacedName }

type Reconciler struct {
	API        Client
	Monitoring bool
	Class      string
}

func (r *Reconciler) Reconcile(ctx context.Context, req Request) error {
	c := &api.Cache{}
	if err := r.API.Get(ctx, req.NamespacedName, c); err != nil {
		return err
	}
	// None of these is a condition for one name.
	if !c.DeletionTimestamp.IsZero() || c.Annotations["example.com/paused"] == "true" || c.Labels["class"] != r.Class {
		return nil
	}
	create := func(o metav1.Object) { _ = r.API.Create(ctx, o) }
	create(&corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: c.Name + "-always"}}) // want Cache {.metadata.name}-always ConfigMap
	if err := r.API.Get(ctx, req.NamespacedName, &corev1.Secret{}); errors.IsNotFound(err) {
		create(&corev1.Secret{ObjectMeta: metav1.ObjectMeta{Name: c.Name + "-missing"}}) // want Cache {.metadata.name}-missing Secret
	}
	if c.Status.Revision == "" {
		return nil
	}
	create(&corev1.Secret{ObjectMeta: metav1.ObjectMeta{Name: c.Name + "-later"}}) // want Cache {.metadata.name}-later Secret
	if r.Monitoring {
		create(&corev1.Service{ObjectMeta: metav1.ObjectMeta{Name: c.Name + "-flag"}}) // want Cache {.metadata.name}-flag Service guessed setting
	}
	if c.Spec.Metrics || os.Getenv("METRICS") == "on" {
		create(&corev1.Service{ObjectMeta: metav1.ObjectMeta{Name: c.Name + "-either"}}) // want Cache {.metadata.name}-either Service guessed setting sure when spec.metrics
	}
	if strings.HasPrefix(c.Spec.Zone, "eu-") && c.Spec.Replicas >= 3 {
		create(&corev1.Service{ObjectMeta: metav1.ObjectMeta{Name: c.Name + "-eu"}}) // want Cache {.metadata.name}-eu Service when spec.replicas>2 guessed hidden
	}
	if c.Annotations["example.com/debug"] == "true" {
		create(&corev1.Service{ObjectMeta: metav1.ObjectMeta{Name: c.Name + "-debug"}}) // want Cache {.metadata.name}-debug Service guessed hidden
	}
	if cmp.Or(c.Spec.Engine.Build, "stable") == "stable" {
		create(&corev1.Service{ObjectMeta: metav1.ObjectMeta{Name: c.Name + "-stable"}}) // want Cache {.metadata.name}-stable Service when not spec.engine.build nonempty or spec.engine.build=stable
	}
	if mode, err := migrated(c); err == nil && mode == "new" {
		create(&corev1.Service{ObjectMeta: metav1.ObjectMeta{Name: c.Name + "-new"}}) // want Cache {.metadata.name}-new Service when spec.mode=new or spec.mode=old
	}
	sized, large := false, 0
	for _, pool := range c.Spec.Pools {
		if pool.Size != nil {
			sized = true
			large++
		}
	}
	if sized {
		create(&corev1.Service{ObjectMeta: metav1.ObjectMeta{Name: c.Name + "-any"}}) // want Cache {.metadata.name}-any Service when spec.pools nonempty guessed hidden
	}
	if large > 1 {
		create(&corev1.Service{ObjectMeta: metav1.ObjectMeta{Name: c.Name + "-many"}}) // want Cache {.metadata.name}-many Service when spec.pools nonempty guessed hidden
	}
	if n, _ := strconv.Atoi(c.Spec.Zone); n > 3 {
		create(&corev1.Service{ObjectMeta: metav1.ObjectMeta{Name: c.Name + "-parsed"}}) // want Cache {.metadata.name}-parsed Service guessed hidden
	}
	if metav1.HasAnnotation(c.ObjectMeta, "example.com/expose") {
		create(&corev1.Service{ObjectMeta: metav1.ObjectMeta{Name: c.Name + "-exposed"}}) // want Cache {.metadata.name}-exposed Service guessed hidden
	}
	if isReplicated(c) {
		create(&corev1.Service{ObjectMeta: metav1.ObjectMeta{Name: c.Name + "-peers"}}) // want Cache {.metadata.name}-peers Service when spec.mode=fast or spec.mode=safe
	}
	return nil
}

func isReplicated(c *api.Cache) bool {
	if c.Spec.Mode == "fast" {
		return true
	}
	if c.Spec.Mode == "off" {
		return false
	}
	if c.Spec.Mode == "safe" {
		return true
	}
	return false
}

type BackupReconciler struct{ API Client }

func (r *BackupReconciler) Reconcile(ctx context.Context, req Request) error {
	b, c := &api.Backup{}, &api.Cache{}
	if err := r.API.Get(ctx, req.NamespacedName, b); err != nil {
		return err
	}
	if err := r.API.Get(ctx, types.NamespacedName{Name: b.Name + "-source"}, c); err != nil {
		return err
	}
	return r.API.Create(ctx, &corev1.Service{ObjectMeta: metav1.ObjectMeta{Name: c.Name + "-lock"}}) // want Cache {.metadata.name}-lock Service guessed other-controller
}

// Only a command-line tool calls this.
func Shell(c *api.Cache) *corev1.Pod {
	return &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Name: c.Name + "-shell"}} // want Cache {.metadata.name}-shell Pod guessed outside-manager
}

// The way that fails must not count as a way to "new".
func migrated(c *api.Cache) (api.Mode, error) {
	if c.Generation == 1 {
		return c.Spec.Mode, nil
	}
	if c.Generation == 2 {
		if c.Spec.Mode == "old" {
			return "new", nil
		}
		return c.Spec.Mode, nil
	}
	if c.Generation > 2 && c.Spec.Metrics {
		return c.Spec.Mode, nil
	}
	return "", fmt.Errorf("cannot migrate generation %d", c.Generation)
}
