package v1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// Cache is a set of cache servers, in pools, behind one headless Service.
//
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +namesake:name:template="{.metadata.name}-headless",as=Service,func=HeadlessServiceName
// +namesake:name:template="{.metadata.name}-{.spec.pools[*].name}",as=StatefulSet,func=PoolName
// +namesake:name:template="{.metadata.name}-backup",as=CronJob,when="has(self.spec.backup)",func=BackupName
// +namesake:name:template="{.metadata.name}",as=LabelValue
// +namesake:name:template="{.metadata.namespace}.{.metadata.name}",as=LabelValue,enforce=warn,func=InstanceName
type Cache struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec   CacheSpec   `json:"spec"`
	Status CacheStatus `json:"status,omitempty"`
}

// CacheSpec is what the user asks for.
type CacheSpec struct {
	// Image is the container image of the servers.
	// +kubebuilder:default="valkey/valkey:8"
	Image string `json:"image,omitempty"`

	// Pools are the groups of servers.
	// +listType=map
	// +listMapKey=name
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=16
	Pools []Pool `json:"pools"`

	// Backup has the servers save their data on a schedule.
	Backup *Backup `json:"backup,omitempty"`
}

// Pool is a group of servers that is scaled as one.
type Pool struct {
	// Name tells the pool from the others.
	// +namesake:as=LabelValue
	Name string `json:"name"`

	// Replicas is the number of servers.
	// +kubebuilder:default=1
	// +kubebuilder:validation:Minimum=0
	Replicas *int32 `json:"replicas,omitempty"`
}

// Backup says when data is saved.
type Backup struct {
	// Schedule is in the format of cron.
	Schedule string `json:"schedule"`
}

// CacheStatus is what the operator has done.
type CacheStatus struct {
	// Service is the name under which the servers are found.
	Service string `json:"service,omitempty"`
}

// CacheList is a list of Caches.
//
// +kubebuilder:object:root=true
type CacheList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`
	Items           []Cache `json:"items"`
}
