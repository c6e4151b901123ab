package setup

import (
	"os"
	"strings"
	"testing"
)

// The plans themselves are tested by the scripts in internal/cli/testdata/init.
func TestReplacedControllerGenIsThatOfGoMod(t *testing.T) {
	goMod, err := os.ReadFile("../../go.mod")
	must(t, err)
	if !strings.Contains(string(goMod), "sigs.k8s.io/controller-tools "+replacedControllerGen+"\n") {
		t.Errorf("go.mod does not require controller-tools %s", replacedControllerGen)
	}
}
