package cli

import (
	"encoding/json"
	"errors"
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"sync"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/namesake/namesake/internal/cli/gencli"
)

var update = flag.Bool("update", false, "rewrite expected output in scripts, the examples of rules, and docs/rules.md")

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){
		"namesake":     func() { os.Exit(Main()) },
		"namesake-gen": func() { os.Exit(gencli.Main(os.Args[1:], os.Stdout, os.Stderr)) },
	})
}

// TestScripts runs testdata/COMMAND/*.txtar as TestScripts/COMMAND/NAME.
//
// Besides testscript's own commands, "exits CODE PROGRAM ARG..." runs a program and checks its exit code.
// $REPO is the root of this module. The go command works, with the caller's caches.
func TestScripts(t *testing.T) {
	scripts, err := filepath.Glob("testdata/*/*.txtar")
	if err != nil || len(scripts) == 0 {
		t.Fatalf("no scripts: %v", err)
	}
	dirs := map[string]bool{}
	for _, script := range scripts {
		if dir := filepath.Dir(script); !dirs[dir] {
			dirs[dir] = true
			t.Run(filepath.Base(dir), func(t *testing.T) {
				params := scriptParams(t)
				params.Dir, params.UpdateScripts = dir, *update
				testscript.Run(t, params)
			})
		}
	}
}

func scriptParams(t *testing.T) testscript.Params {
	t.Helper()
	repo, err := filepath.Abs("../..")
	if err != nil {
		t.Fatal(err)
	}
	return testscript.Params{
		RequireExplicitExec: true,
		Cmds:                map[string]func(*testscript.TestScript, bool, []string){"exits": exits},
		Setup: func(env *testscript.Env) error {
			env.Setenv("REPO", repo)
			goEnv, err := goEnvironment()
			for name, value := range goEnv {
				env.Setenv(name, value)
			}
			return err
		},
	}
}

func exits(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) < 2 {
		ts.Fatalf("usage: exits CODE PROGRAM ARG...")
	}
	code := 0
	if err := ts.Exec(args[1], args[2:]...); err != nil {
		exit, ok := errors.AsType[*exec.ExitError](err)
		if !ok {
			ts.Fatalf("%v", err)
		}
		code = exit.ExitCode()
	}
	if strconv.Itoa(code) != args[0] {
		ts.Fatalf("exit code %d, want %s", code, args[0])
	}
}

var goEnvironment = sync.OnceValues(func() (env map[string]string, err error) {
	out, err := exec.Command("go", "env", "-json", "GOCACHE", "GOMODCACHE", "GOPATH", "GOFLAGS", "GOPROXY", "GOTOOLCHAIN", "GOSUMDB").Output()
	if err != nil {
		return nil, err
	}
	err = json.Unmarshal(out, &env)
	return env, err
})
