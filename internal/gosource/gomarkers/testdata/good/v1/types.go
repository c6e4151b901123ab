// +groupName=example.com
// +namesake:finalizer:name="example.com/cleanup",legacy="cleanup",var=Cleanup
package v1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/namesake/namesake/internal/gosource/gomarkers/testdata/good/shared"
)

// +namesake:label:name="example.com/pool",var=Pool,keepLegacy=true
// +namesake:name:template="{.metadata.name}-a",as=Service

// Cache has markers in both of the blocks above it.
// +namesake:name:template="{.metadata.name}-b,x=y",as=Job,when="self.spec.a == 'b,as=c'"
type Cache struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`

	Spec   Spec  `json:"spec"`
	Status *Spec `json:"status"`
}

type Spec struct {
	shared.Ref `json:",inline"`

	Zones  []map[string]*shared.Zone `json:"zones"`
	ByZone map[shared.Zone]int       `json:"byZone"`
	Alias  Alias                     `json:"alias"`
	Again  Again                     `json:"a.b"`
	Tree   Tree                      `json:"tree"`
	Hidden shared.Zone               `json:"-"`
	Text   Text                      `json:"text"`

	// +kubebuilder:validation:Schemaless
	Free shared.Ref `json:"free"`

	//+namesake:keysAs=VolumeName

	// +namesake:as=ConfigMap;LabelValue
	Lists map[string][]string `json:"lists"`
}

type (
	// +namesake:as=PortName
	Alias = string

	Again shared.Ref
)

type Tree struct {
	Zone     shared.Zone `json:"zone"`
	Children []Tree      `json:"children"`
}

// +namesake:as=Subdomain
type Text struct {
	Zone shared.Zone `json:"zone"`
}

func (*Text) MarshalText() ([]byte, error) { return nil, nil }
