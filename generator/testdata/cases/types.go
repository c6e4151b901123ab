// Package cases has kinds shaped like those of operators whose users met a name that was too long or ill-formed.
//
// +groupName=cases.example.com
// +versionName=v1
package cases

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// Fleet names an object and labels it after each worker.
type Fleet struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec FleetSpec `json:"spec,omitempty"`
}

type FleetSpec struct {
	// +listType=map
	// +listMapKey=name
	Workers []Worker `json:"workers,omitempty"`
}

type Worker struct {
	// Name identifies the worker.
	// +kubebuilder:validation:MaxLength=255
	// +namesake:as=Subdomain;LabelValue
	Name string `json:"name"`
}

// +namesake:name:template="cdap-{.metadata.name}-appfabricprocessor",as=StatefulSet
type Master struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`
}

// +namesake:name:template="{.spec.templates[key]}-galera",as=StatefulSet
type Plane struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec PlaneSpec `json:"spec,omitempty"`
}

type PlaneSpec struct {
	// +kubebuilder:validation:MaxProperties=16
	Templates map[string]Template `json:"templates,omitempty"`
}

type Template struct {
	Replicas int32 `json:"replicas,omitempty"`
}

// +namesake:name:template="{.metadata.name}",as=Service
type Model struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`
}

// +namesake:name:template="{.metadata.name}-{.spec.jobs[*].name}-{ordinal .spec.jobs[*].replicas}-{random 5}",as=Hostname
type Batch struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec BatchSpec `json:"spec,omitempty"`
}

type BatchSpec struct {
	// +listType=map
	// +listMapKey=name
	// +kubebuilder:validation:MaxItems=50
	Jobs []Job `json:"jobs,omitempty"`
}

type Job struct {
	Name string `json:"name"`
	// +kubebuilder:default=1
	Replicas int32 `json:"replicas,omitempty"`
}
