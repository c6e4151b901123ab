// Package v1 has none of our markers, and much that is hard to spell in YAML.
//
// +groupName=plain.example.com
// +kubebuilder:object:generate=true
package v1

import (
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	v2 "github.com/namesake/namesake/generator/testdata/plain/v2"
)

// Widget is described at such length that the line has to be folded. It has <b>, & and “quotes”.
//
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:metadata:annotations="note=yes"
// +kubebuilder:printcolumn:name="Size",type=integer,JSONPath=`.spec.size`
type Widget struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec   Spec               `json:"spec"`
	Status []metav1.Condition `json:"status,omitempty"`
}

type Spec struct {
	v2.Shared `json:",inline"`

	// +kubebuilder:validation:Maximum=9223372036854775807
	// +kubebuilder:validation:Minimum=-1
	// +kubebuilder:default=1000000
	Size int64 `json:"size"`
	// +kubebuilder:validation:Enum="on";"1e3";"null";""
	Mode string `json:"y"`
	// +kubebuilder:validation:MultipleOf=0.0000001
	Ratio float64 `json:"ratio"`
	// +kubebuilder:default={"a10": "1Gi", "a9": "2"}
	Limits   map[string]resource.Quantity `json:"limits"`
	Raw      runtime.RawExtension         `json:"raw"`
	Template metav1.ObjectMeta            `json:"template"`
}

// Apple comes first, and is the first to use version 2.
//
// +kubebuilder:object:root=true
type Apple struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec v2.Shared `json:"spec"`
}
