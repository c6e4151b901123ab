// +groupName=example.com
// +versionName=v1alpha1
package old

import . "k8s.io/apimachinery/pkg/apis/meta/v1"

// +namesake:skipVersion
// +kubebuilder:skipversion
type Cache struct {
	TypeMeta   `json:",inline"`
	ObjectMeta `json:"metadata"`
}
