// Each line that is wrong has, on the line before it, the text that its finding must hold.
//
// +groupName=example.com
package bad

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// want: not on anything that it can describe
// +namesake:name:template="far",as=Service

// A block in between.

// want: Did you mean +namesake:name?
// +namesake:nmae:template="a",as=Service
// want: Did you mean +namesake:name?
// +Namesake:name:template="a",as=Service
// want: The markers are
// +namesake
// want: Did you mean "template"?
// +namesake:name:tempalte="a",as=Service
// want: has the argument as twice
// +namesake:name:template="a",as=Service,as=Job
// want: missing argument "as"
// +namesake:name:template="a"
// want: in double quotes
// +namesake:name:template={.metadata.name}-a,as=Service
// want: as=StatefulSet;LabelValue
// +namesake:name:template="a",as=Service,Job
// want: arguments after a colon
// +namesake:name="a"
// want: literal not terminated
// +namesake:name:template="a,as=Service
// want: Did you mean "Service"?
// +namesake:name:template="a",as=Servcie
// want: at character
// +namesake:name:template="{.metadata.name",as=Service
// want: gofmt
// +namesake:name:template="a",as=Service,when="self.spec.a != ”"
// want: takes no arguments
// +namesake:skipVersion=true
// want: It describes the package
// +namesake:finalizer:name="a.b/c",var=C
// want: does not suit the type Thing
// +namesake:as=Label
type Thing struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`

	// want: is on a field
	// +namesake:name:template="a",as=Service
	// want: Did you mean "LabelValue"?
	// +namesake:as=Label;labelvalue
	// want: after an equals sign
	// +namesake:as:Label
	// want: It goes on a map
	// +namesake:keysAs=Label
	A string `json:"a"`

	// want: not on anything
	B string `json:"b"` // +namesake:as=Label

	// want: not part of the JSON
	// +namesake:as=Label
	C string `json:"-"`

	// want: is not read
	/* +namesake:as=Label */
	D string `json:"d"`
}

// want: on Unreached, which is not a kind
// +namesake:name:template="a",as=Service
type Unreached struct {
	// want: write +namesake:keysAs
	// +namesake:as=Label
	A map[string]int `json:"a"`

	// want: does not suit the type []byte
	// +namesake:as=Label
	B []byte `json:"b"`

	// want: does not suit the type Loop
	// +namesake:as=Label
	C Loop `json:"c"`
}

type Loop []Loop

type Opaque struct {
	// want: writes its own JSON
	// +namesake:as=Label
	A string `json:"a"`
}

func (Opaque) MarshalText() ([]byte, error) { return nil, nil }

// want: not on anything
// +namesake:as=Label
func F() {
	// want: not on anything
	// +namesake:label:name="a.b/c",var=C
}

type Slips struct {
	// want: has a comment after it
	// +namesake:as=Label // for the pool
	A string `json:"a"`
	// want: several targets in one pair of quotes
	// +namesake:as="Label;LabelValue"
	B string `json:"b"`
	// want: semicolons, not commas
	// +namesake:as=Label,LabelValue
	C string `json:"c"`
	// want: unknown enforce "audit"
	// +namesake:as=Label,enforce=audit
	D string `json:"d"`
	// want: has no argument "when"
	// +namesake:as=Label,when="true"
	E string `json:"e"`
	// want: line break
	// +namesake:as=Label,enforce=warn,message="a\nb"
	F string `json:"f"`
}
