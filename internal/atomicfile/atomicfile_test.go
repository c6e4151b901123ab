//go:build unix

package atomicfile_test

import (
	"bytes"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/namesake/namesake/internal/atomicfile"
	"github.com/namesake/namesake/internal/cli/interrupt"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// tree describes everything below the working directory.
func tree(t *testing.T) map[string]string {
	t.Helper()
	found := map[string]string{}
	must(t, filepath.WalkDir(".", func(path string, d fs.DirEntry, err error) error {
		switch {
		case err != nil || path == ".":
		case d.IsDir():
			found[path] = "dir"
		case d.Type()&fs.ModeSymlink != 0:
			found[path] = "link"
		default:
			var data []byte
			data, err = os.ReadFile(path)
			found[path] = string(data)
		}
		return err
	}))
	return found
}

func wantTree(t *testing.T, want map[string]string) {
	t.Helper()
	if got := tree(t); !maps.Equal(got, want) {
		t.Errorf("the directory holds %q, want %q", got, want)
	}
}

func TestWritesRemovesAndKeepsModesAndLinks(t *testing.T) {
	t.Chdir(t.TempDir())
	must(t, os.WriteFile("secret", []byte("old"), 0o600))
	must(t, os.WriteFile("stale", nil, 0o644))
	must(t, os.WriteFile("twice", []byte("last"), 0o644))
	must(t, os.MkdirAll("real/deep", 0o755))
	must(t, os.Symlink("secret", "link"))
	must(t, os.Symlink("real/deep", "short"))
	must(t, os.Symlink("../target", "real/deep/dangling"))

	must(t, atomicfile.WriteAll([]atomicfile.File{
		{Path: "link", Data: []byte("new")},
		{Path: "a/b/c", Data: []byte("c")},
		{Path: "short/dangling", Data: []byte("t")},
		{Path: "twice", Data: []byte("first")},
		{Path: "twice", Data: []byte("last")},
		{Path: "stale", Remove: true},
		{Path: "absent", Remove: true},
	}))

	wantTree(t, map[string]string{
		"secret": "new", "link": "link", "a": "dir", "a/b": "dir", "a/b/c": "c", "twice": "last",
		"short": "link", "real": "dir", "real/deep": "dir", "real/deep/dangling": "link", "real/target": "t",
	})
	info, err := os.Stat("secret")
	must(t, err)
	if info.Mode().Perm() != 0o600 {
		t.Errorf("mode is %v, want 0600", info.Mode())
	}
}

func TestUnchangedFileLooksFreshToMake(t *testing.T) {
	t.Chdir(t.TempDir())
	must(t, os.WriteFile("f", []byte("same"), 0o644))
	past := time.Now().Add(-time.Hour)
	must(t, os.Chtimes("f", past, past))
	must(t, atomicfile.Write("f", []byte("same")))
	info, err := os.Stat("f")
	must(t, err)
	if !info.ModTime().After(past.Add(time.Minute)) {
		t.Errorf("the time is still %v", info.ModTime())
	}
}

func TestFailureChangesNothing(t *testing.T) {
	for _, bad := range []string{"dir", "first/below", "loop"} {
		t.Run(bad, func(t *testing.T) {
			t.Chdir(t.TempDir())
			must(t, os.WriteFile("first", []byte("old"), 0o644))
			must(t, os.Mkdir("dir", 0o755))
			must(t, os.Symlink("loop", "loop"))
			before := tree(t)
			err := atomicfile.WriteAll([]atomicfile.File{{Path: "first", Data: []byte("new")}, {Path: "new/dir/f"}, {Path: bad}})
			if err == nil || !strings.Contains(err.Error(), "cannot write "+bad) {
				t.Errorf("error is %v", err)
			}
			wantTree(t, before)
		})
	}
}

const childMode = "ATOMICFILE_TEST_CHILD"

// TestMain gives the tests a process of their own to limit or to interrupt.
func TestMain(m *testing.M) {
	mode := os.Getenv(childMode)
	if mode == "" {
		os.Exit(m.Run())
	}
	defer interrupt.Watch()()
	files := []atomicfile.File{{Path: "first", Data: []byte("new")}}
	if mode == "full" {
		// A limit on file size fails a write half way, as a full disk does.
		if err := syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: 1024, Max: 1024}); err != nil {
			panic(err)
		}
		files = append(files, atomicfile.File{Path: "sub/big", Data: make([]byte, 4096)})
	} else {
		for i := range 5000 {
			files = append(files, atomicfile.File{Path: fmt.Sprintf("sub/%d", i), Data: []byte("x")})
		}
	}
	fmt.Println(atomicfile.WriteAll(files))
}

func child(t *testing.T, mode string) *exec.Cmd {
	t.Helper()
	self, err := os.Executable()
	must(t, err)
	t.Chdir(t.TempDir())
	must(t, os.WriteFile("first", []byte("old"), 0o644))
	cmd := exec.CommandContext(t.Context(), self)
	cmd.Env = append(os.Environ(), childMode+"="+mode)
	return cmd
}

func TestFullDiskChangesNothing(t *testing.T) {
	out, err := child(t, "full").Output()
	must(t, err)
	if !bytes.Contains(out, []byte("cannot write sub/big: file too large")) {
		t.Errorf("the process printed %q", out)
	}
	wantTree(t, map[string]string{"first": "old"})
}

func TestInterruptLeavesAllOrNothing(t *testing.T) {
	cmd := child(t, "interrupt")
	must(t, cmd.Start())
	for {
		if _, err := os.Stat("sub"); err == nil {
			break
		}
		time.Sleep(time.Millisecond)
	}
	must(t, cmd.Process.Signal(syscall.SIGTERM))
	err := cmd.Wait()
	if got := tree(t); got["first"] == "new" && len(got) == 5002 {
		t.Skip("the write was over before the signal came")
	}
	if err == nil || !strings.Contains(err.Error(), "terminated") {
		t.Errorf("the process ended with %v, want death by the signal", err)
	}
	wantTree(t, map[string]string{"first": "old"})
}
