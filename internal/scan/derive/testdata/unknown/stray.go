package unknown

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/namesake/namesake/internal/scan/derive/testdata/api"
)

type Shard struct{ Pool, Region string }

// Plan and Replan fill a field from the resource, so no later read of it is a parameter.
func Plan(c *api.Cache, region string) (*Shard, *corev1.Service) {
	return &Shard{Pool: c.Spec.Zone, Region: region}, &corev1.Service{ObjectMeta: metav1.ObjectMeta{Name: "plan"}}
}

func Replan(c *api.Cache, s *Shard, region string) { s.Pool, s.Region = c.Spec.ServiceName, region }

func Serve(c *api.Cache, s *Shard, queue chan string) []corev1.Service {
	return []corev1.Service{
		{ObjectMeta: metav1.ObjectMeta{Name: c.Name + "-" + s.Pool}},   // want unknown part-without-origin
		{ObjectMeta: metav1.ObjectMeta{Name: c.Name + "-" + <-queue}},  // want unknown part-without-origin
		{ObjectMeta: metav1.ObjectMeta{Name: c.Name + "-" + s.Region}}, // want Cache {.metadata.name}-{param region} Service guessed length
	}
}
