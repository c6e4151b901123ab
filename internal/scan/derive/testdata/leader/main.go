// A program without controller-runtime, which starts its work once it is the leader.
package main

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/leaderelection"

	"github.com/namesake/namesake/internal/scan/derive/testdata/api"
)

type client interface {
	Next() *api.Cache
	Create(*corev1.Service)
}

var cluster client

func main() {
	work := func(context.Context) {
		c := cluster.Next()
		cluster.Create(&corev1.Service{ObjectMeta: metav1.ObjectMeta{Name: c.Name + "-led"}}) // want Cache {.metadata.name}-led Service
	}
	leaderelection.RunOrDie(context.Background(), leaderelection.LeaderElectionConfig{
		Callbacks: leaderelection.LeaderCallbacks{OnStartedLeading: work},
	})
}
