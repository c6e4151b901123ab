package counters

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/namesake/namesake/internal/scan/derive/testdata/api"
)

func numbered(c *api.Cache, role string, n int) string {
	return fmt.Sprintf("%s-%s%d", c.Name, role, n)
}

func Bounds(c *api.Cache) (all []corev1.Volume) {
	replicas := int(c.Spec.Replicas)
	for n := 0; n < 1+replicas; n++ {
		all = append(all, corev1.Volume{Name: numbered(c, "a", n)}) // want Cache {.metadata.name}-a{ordinal .spec.replicas+1} VolumeName
	}
	for n := 1; n <= replicas; n++ {
		all = append(all, corev1.Volume{Name: numbered(c, "b", n)}) // want Cache {.metadata.name}-b{ordinal .spec.replicas from=1} VolumeName
	}
	for n := range replicas {
		all = append(all, corev1.Volume{Name: numbered(c, "c", n+1)}) // want Cache {.metadata.name}-c{ordinal .spec.replicas from=1} VolumeName
	}
	for n := replicas - 1; n >= 0; n-- {
		all = append(all, corev1.Volume{Name: numbered(c, "d", n)}) // want Cache {.metadata.name}-d{ordinal .spec.replicas} VolumeName
	}
	for n := 2; n < replicas; n++ {
		all = append(all, corev1.Volume{Name: numbered(c, "e", n)}) // want Cache {.metadata.name}-e{ordinal .spec.replicas - 1 from=1} VolumeName when spec.replicas>2
	}
	for n := range replicas * 2 {
		all = append(all, corev1.Volume{Name: numbered(c, "f", n)}) // want Cache {.metadata.name}-f{param index max=10} VolumeName guessed hidden
	}
	for n := range c.Spec.Pools {
		all = append(all, corev1.Volume{Name: numbered(c, "g", n)}) // want Cache {.metadata.name}-g{param index max=10} VolumeName when spec.pools nonempty guessed length sure when spec.pools nonempty
	}
	return all
}

func slotOf(rack []string, want string) int {
	for at, have := range rack {
		if have == want {
			return at
		}
	}
	return -1
}

// "Not found" never gets as far as the name.
func Sentinel(c *api.Cache, p *corev1.Pod) (*corev1.Volume, error) {
	slot := slotOf(strings.Split(p.Annotations["rack"], ","), p.Spec.NodeName)
	if slot == -1 {
		return nil, errors.New("no slot")
	}
	return &corev1.Volume{Name: c.Name + "-slot" + strconv.Itoa(slot)}, nil // want Cache {.metadata.name}-slot{param index max=10} VolumeName guessed length
}

func SentinelAfterBreak(c *api.Cache, p *corev1.Pod) *corev1.Volume {
	found := -1
	for i, container := range p.Spec.Containers {
		if container.Name == "main" {
			found = i
			break
		}
	}
	if found < 0 {
		return nil
	}
	return &corev1.Volume{Name: c.Name + "-at" + strconv.Itoa(found)} // want Cache {.metadata.name}-at{param index max=10} VolumeName guessed length
}

func Indexed(c *api.Cache) []*batchv1.Job {
	counted := &batchv1.Job{ObjectMeta: metav1.ObjectMeta{Name: c.Name + "-n"}} // want Cache {.metadata.name}-n IndexedJob pods -{ordinal .spec.replicas}
	counted.Spec.CompletionMode, counted.Spec.Completions = ptr.To(batchv1.IndexedCompletion), &c.Spec.Replicas

	chosen := &batchv1.Job{ObjectMeta: metav1.ObjectMeta{Name: c.Name + "-c"}} // want Cache {.metadata.name}-c Job; Cache {.metadata.name}-c IndexedJob when spec.mode=Indexed pods -{ordinal 12}
	chosen.Spec.CompletionMode, chosen.Spec.Completions = ptr.To(batchv1.CompletionMode(c.Spec.Mode)), ptr.To(int32(12))
	return []*batchv1.Job{counted, chosen}
}
