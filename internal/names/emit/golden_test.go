package emit_test

import (
	"flag"
	"os"
	"reflect"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/namesake/namesake/internal/kube/kubetest"
	"github.com/namesake/namesake/internal/names/emit"
	"github.com/namesake/namesake/internal/names/namestest"
	"github.com/namesake/namesake/internal/names/solve"
)

var update = flag.Bool("update", false, "rewrite the golden files")

func TestMain(m *testing.M) { kubetest.Main(m) }

func TestGolden(t *testing.T) {
	const file = "testdata/golden.txtar"
	archive, err := txtar.ParseFile(file)
	if err != nil {
		t.Fatal(err)
	}
	for i, c := range archive.Files {
		t.Run(c.Name, func(t *testing.T) {
			lines, want, _ := strings.Cut(string(c.Data), "=>\n")
			in, options := namestest.Declare(t, namestest.NewCRD("Cache", namestest.CacheSchema(t)), lines)
			untouched := in.CRD.DeepCopy()
			got := namestest.Show(t, in, emit.CRDs([]solve.Input{in}, options))
			archive.Files[i].Data = []byte(lines + "=>\n" + got)
			if got != want && !*update {
				t.Errorf("got:\n%s\nwant:\n%s", got, want)
			}
			if !reflect.DeepEqual(in.CRD, untouched) {
				t.Error("the run changed its input")
			}
		})
	}
	if *update {
		if err := os.WriteFile(file, txtar.Format(archive), 0o644); err != nil {
			t.Fatal(err)
		}
	}
}
