// Package v1 holds the Cache kind, and the names that the operator writes on other objects.
//
// +kubebuilder:object:generate=true
// +groupName=cache.example.com
// +namesake:finalizer:name="cache.example.com/cleanup",legacy="cleanup.cache.example.com";"cache.example.com/finalizer",var=CleanupFinalizer
// +namesake:annotation:name="cache.example.com/paused",legacy="paused";"paused.cache.example.com",var=PausedAnnotation
// +namesake:label:name="cache.example.com/cache",var=CacheLabel
// +namesake:label:name="cache.example.com/pool",var=PoolLabel
// +namesake:label:name="cache.example.com/instance",var=InstanceLabel
package v1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// GroupVersion is the group and version of the kinds in this package.
var GroupVersion = schema.GroupVersion{Group: "cache.example.com", Version: "v1"}

// AddToScheme registers the kinds in this package.
func AddToScheme(scheme *runtime.Scheme) error {
	scheme.AddKnownTypes(GroupVersion, &Cache{}, &CacheList{})
	metav1.AddToGroupVersion(scheme, GroupVersion)
	return nil
}
