package flow

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/namesake/namesake/internal/scan/derive/testdata/api"
)

// Each layer may hold any other, so there is no end to the calls that Pool could make through promoted methods.
type Layer interface {
	Pool(c *api.Cache) (*api.Pool, error)
}

type (
	layerA struct{ Layer }
	layerB struct{ Layer }
	layerC struct{ Layer }
	layerD struct{ Layer }
	layerE struct{ Layer }
	layerF struct{ Layer }
	layerG struct{ Layer }
	layerH struct{ Layer }
)

type bottom struct {
	pools map[string]*api.Pool
	load  func(*api.Cache) *api.Pool
}

func (b *bottom) Pool(c *api.Cache) (*api.Pool, error) {
	b.pools[c.Name] = b.load(c)
	return b.pools[c.Name], nil
}

func Tangle(c *api.Cache, l Layer) (*corev1.Service, *api.Pool) {
	pool, _ := l.Pool(c)
	return &corev1.Service{ObjectMeta: metav1.ObjectMeta{Name: c.Name + "-tangle"}}, pool // want Cache {.metadata.name}-tangle Service
}
