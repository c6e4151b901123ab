// +groupName=cache.example.com
// +versionName=v1
package api

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

type Cache struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`
	Spec              CacheSpec   `json:"spec"`
	Status            CacheStatus `json:"status,omitempty"`
}

type CacheSpec struct {
	Common      `json:",inline"`
	ServiceName string            `json:"serviceName,omitempty"`
	SecretName  *string           `json:"secretName,omitempty"`
	Mode        Mode              `json:"mode"`
	Replicas    int32             `json:"replicas"`
	Leaders     *int32            `json:"leaders,omitempty"`
	Followers   *int32            `json:"followers,omitempty"`
	Metrics     bool              `json:"metrics,omitempty"`
	Pools       []Pool            `json:"pools,omitempty"`
	Cells       map[string]Cell   `json:"cells,omitempty"`
	Backup      *Schedule         `json:"backup,omitempty"`
	Auth        Schedule          `json:"auth,omitzero"`
	Tuning      *Tuning           `json:"tuning,omitempty"`
	Engine      Engine            `json:"engine,omitempty"`
	Peers       []*Peer           `json:"peers,omitempty"`
	PodLabels   map[string]string `json:"podLabels,omitempty"`
}

type Common struct {
	Zone string `json:"zone"`
}

type Tuning struct {
	Eager bool `json:"eager"`
}

type Engine struct {
	Build string `json:"build,omitempty"`
}

type Peer struct {
	Alias string `json:"alias"`
}

type Mode string

type Pool struct {
	Name string `json:"name"`
	Size *int32 `json:"size,omitempty"`
}

type Cell struct {
	Disk string `json:"disk"`
}

type Schedule struct {
	Name string `json:"name,omitempty"`
}

type CacheStatus struct {
	Revision string `json:"revision,omitempty"`
}

type Backup struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`
}

func (c *Cache) ConfigKey() types.NamespacedName {
	return types.NamespacedName{Name: c.Name + "-config", Namespace: c.Namespace}
}

func (c *Cache) HasBackup() bool { return c.Spec.Backup != nil && c.Spec.Metrics }

func (c *Cache) DeepCopy() *Cache { panic("generated") }

// Workload is implemented by both kinds.
type Workload interface {
	metav1.Object
	Prefix() string
}

func (*Cache) Prefix() string  { return "cache" }
func (*Backup) Prefix() string { return "backup" }

type Mirror struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`
	Spec              MirrorSpec `json:"spec"`
	Status            struct {
		Applied *MirrorSpec `json:"applied,omitempty"`
	} `json:"status"`
}

type MirrorSpec struct {
	Source string `json:"source"`
	Cached bool   `json:"cached,omitempty"`
}
