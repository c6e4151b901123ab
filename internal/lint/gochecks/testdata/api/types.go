// +groupName=example.com
package api

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// want: +kubebuilder:printcolumn:name=...?
// +kubebuilder:printColumn:name=Size,type=integer,JSONPath=`.spec.size`
// want: Did you mean +kubebuilder:subresource:status?
// +kubebuilder:subresources:status
// want: Did you mean +kubebuilder:object:root?
// +kubebulder:object:root=true
// +kubebuilder:object:root=true
// +kubebuilder:ac:generate=true
// +kubebuilder:docs-gen:collapse=Imports
// +kubebuilder:scaffold:imports
// +operator-sdk:csv:customresourcedefinitions:displayName="Widget"
// +kubebuilder:resource:path=widgets
type Widget struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec   Spec   `json:"spec"`
	Status Status `json:"status"`
}

type Spec struct {
	// want: Did you mean +kubebuilder:validation:MaxLength?
	// +kubebuilder:validation:Maxlength=20
	// want: Did you mean +kubebuilder:validation:Enum?
	// +kubebuilder:validation:enum=Red;Green
	// want: Did you mean +kubebuilder:validation:Optional?
	// +kubebuilder:validation:Optionalx
	// want: Did you mean +kubebuilder:default?
	// +kubebuilder:validation:Default=Red
	// want: Did you mean +kubebuilder:validation:MinLength?
	// +kubebuilder:MinLength=1
	// want: Did you mean +kubebuilder:validation:MinLength?
	// +kubebuilder:validations:MinLength=1
	// want: Did you mean +kubebuilder:validation:Required?
	// + kubebuilder:validation:Required
	// want: "=": +kubebuilder:default=Red
	// +kubebuilder:default:Red
	// want: Use +listType=set
	// +kubebuilder:validation:UniqueItems:true
	// want: Remove the space
	// +kubebuilder:validation:MinLength = 1
	// want: +kubebuilder:validation:XValidation:rule=...?
	// +kubebuilder:validation:XValidations:rule="self != ''"
	// +kubebuilder:validation:MinLength:=1
	// +kubebuilder:validation:SomeOtherToolsMarker=1
	// +optional
	Colour string `json:"colour"`

	// want: undecodable-duration: spec.every
	Every *metav1.Duration `json:"every"`
	// +kubebuilder:validation:Format=duration
	// want: undecodable-duration: spec.formatted
	Formatted metav1.Duration `json:"formatted"`
	// +kubebuilder:validation:Type=string
	// +kubebuilder:validation:Pattern=`^[0-9]+(s|w)$`
	// want: undecodable-duration: spec.weeks
	Weeks metav1.Duration `json:"weeks"`
	// want: +kubebuilder:validation:items:Type=string
	Backoff []metav1.Duration `json:"backoff"`
	// +kubebuilder:validation:Type=string
	// +kubebuilder:validation:Pattern=`^(0|([0-9]+(\.[0-9]+)?(ns|us|µs|ms|s|m|h))+)$`
	Advised metav1.Duration `json:"advised"`
	// +kubebuilder:validation:items:Type=string
	// +kubebuilder:validation:items:Pattern=`^(0|([0-9]+(\.[0-9]+)?(ns|us|µs|ms|s|m|h))+)$`
	AdvisedItems []metav1.Duration `json:"advisedItems"`
	// +kubebuilder:validation:XValidation:rule="duration(self) >= duration('1s')"
	Ruled metav1.Duration `json:"ruled"`
	One   Shared          `json:"one"`
	Two   Shared          `json:"two"`

	// want: uint32-as-int32: spec.serial
	Serial uint32 `json:"serial"`
	// want: spec.marks[*] is a uint32
	Marks map[string]Mark `json:"marks"`
	// +kubebuilder:validation:Maximum=65535
	Port uint32 `json:"port"`
	// +kubebuilder:validation:Format=int64
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=4294967295
	Wide   uint32 `json:"wide"`
	Signed int32  `json:"signed"`
}

type Mark uint32

// +kubebuilder:validation:XValidation:rule="!has(self.tested) || duration(self.guarded) > duration('0s')"
type Shared struct {
	Guarded metav1.Duration `json:"guarded"`
	// want: spec.one.tested
	Tested *metav1.Duration `json:"tested,omitempty"`
}

type Status struct {
	Took metav1.Duration `json:"took"`
}

// +kubebuilder:webhook:path=/a,mutating=false,failurePolicy=fail,sideEffects=None,groups=example.com,resources=gadgets,verbs=create;update,versions=api,name=a.example.com,admissionReviewVersions=v1
// +kubebuilder:webhook:path=/b,mutating=false,failurePolicy=ignore,sideEffects=None,groups=example.com,resources=widgets,verbs=create;update,versions=api,name=b.example.com,admissionReviewVersions=v1

// +kubebuilder:object:root=true
type Gadget struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Every metav1.Duration `json:"every"`
}
