package helpergen_test

import (
	"strings"
	"testing"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/namesake/namesake/internal/kube/kubetest"
)

func TestMain(m *testing.M) { kubetest.Main(m) }

func TestExtensionsWithOneVolumeName(t *testing.T) {
	newOperator(t, map[string]string{"main.go": strings.ReplaceAll(`// +groupName=example.com
// +versionName=v1
package main

import (
	"fmt"

	metav1 "`+metaPath+`"
)

// +namesake:name:template="{.spec.extensions[*].name | replace _ -}",as=VolumeName,unique=volumes,func=VolumeName
type Cluster struct {
	metav1.TypeMeta   'json:",inline"'
	metav1.ObjectMeta 'json:"metadata,omitempty"'
	Spec Spec 'json:"spec"'
}

type Spec struct {
	// +kubebuilder:validation:MaxItems=32
	Extensions []Extension 'json:"extensions"'
}

type Extension struct {
	Name string 'json:"name"'
}

func main() { fmt.Println(new(Cluster).VolumeName(Extension{"pg_ivm"})) }
`, "'", "`")})
	namesakeGen(t, "crd", "object", "paths=.")
	if got := goRun(t, nil); got != "pg-ivm <nil>\n" {
		t.Errorf("the helper returns %s", got)
	}

	clusters := kubetest.Get(t).Install(t, readCRD(t, "Cluster"))
	for names, admitted := range map[string]bool{"pg_ivm": true, "pg_ivm pgvector": true, "pg_ivm pg-ivm": false, "pg_ivm_": false} {
		var extensions []object
		for name := range strings.FieldsSeq(names) {
			extensions = append(extensions, object{"name": name})
		}
		_, err := clusters.DryRun(object{"metadata": object{"name": "db"}, "spec": object{"extensions": extensions}})
		if admitted && err != nil || !admitted && !apierrors.IsInvalid(err) {
			t.Errorf("%s: got %v", names, err)
		}
	}
}
