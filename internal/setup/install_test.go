package setup

import (
	"archive/tar"
	"bytes"
	"cmp"
	"compress/gzip"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"testing"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func archiveOf(t *testing.T, content string, names ...string) []byte {
	t.Helper()
	var out bytes.Buffer
	zipped := gzip.NewWriter(&out)
	archive := tar.NewWriter(zipped)
	for _, name := range names {
		must(t, archive.WriteHeader(&tar.Header{Name: name, Mode: 0o755, Size: int64(len(content))}))
		_, err := archive.Write([]byte(content))
		must(t, err)
	}
	must(t, errors.Join(archive.Close(), zipped.Close()))
	return out.Bytes()
}

// The releases that serveReleases has. Any other version has none.
const (
	goodRelease    = "v1.0.0"
	wrongChecksum  = "v2.0.0"
	cutOff         = "v3.0.0"
	oneProgram     = "v4.0.0"
	forbidden      = "v5.0.0"
	otherPlatforms = "v6.0.0"
)

func serveReleases(t *testing.T) string {
	t.Helper()
	for _, tool := range []string{"sh", "bash", "curl", "tar", "git"} {
		if _, err := exec.LookPath(tool); err != nil || runtime.GOOS == "windows" {
			t.Skipf("the scripts need %s on a Unix system", tool)
		}
	}
	whole, partial := archiveOf(t, "released", "README.md", "namesake", "namesake-gen"), archiveOf(t, "released", "namesake")
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		version := strings.Replace(path.Base(path.Dir(r.URL.Path)), "download", goodRelease, 1) // latest/download/FILE
		name, archive := fmt.Sprintf("namesake_%s_%s_%s.tar.gz", version, runtime.GOOS, runtime.GOARCH), whole
		switch version {
		case goodRelease, wrongChecksum, cutOff:
		case oneProgram:
			archive = partial
		case otherPlatforms:
			name = "namesake_" + version + "_plan9_386.tar.gz"
		case forbidden:
			http.Error(w, "no", http.StatusForbidden)
			return
		default:
			http.NotFound(w, r)
			return
		}
		switch {
		case path.Base(r.URL.Path) == "checksums.txt":
			_, _ = fmt.Fprintf(w, "%x  install.sh\n%x  %s\n", sha256.Sum256(nil), sha256.Sum256(archive), name)
		case version == wrongChecksum:
			_, _ = w.Write(archiveOf(t, "tampered", "namesake", "namesake-gen"))
		case version == cutOff:
			w.Header().Set("Content-Length", strconv.Itoa(len(archive)))
			_, _ = w.Write(archive[:len(archive)/2])
		default:
			_, _ = w.Write(archive)
		}
	}))
	t.Cleanup(server.Close)
	return server.URL
}

// script runs a script against the releases, with a go command that only pretends to build.
func script(t *testing.T, releases string, env []string, args ...string) (exitCode int, output string) {
	t.Helper()
	tools := t.TempDir()
	const fakeGo = "#!/bin/sh\nif [ $1 = env ]; then echo go1.99.0; exit; fi\nprintf 'built %s' \"${2##*@}\" | tee \"$GOBIN/namesake\" >\"$GOBIN/namesake-gen\"\n"
	must(t, os.WriteFile(filepath.Join(tools, "go"), []byte(fakeGo), 0o755))
	cmd := exec.CommandContext(t.Context(), args[0], args[1:]...)
	cmd.Env = append([]string{"PATH=" + tools + string(os.PathListSeparator) + os.Getenv("PATH"), "NAMESAKE_RELEASES=" + releases}, env...)
	out, err := cmd.CombinedOutput()
	if cmd.ProcessState == nil {
		t.Fatal(err)
	}
	return cmd.ProcessState.ExitCode(), string(out)
}

// contents describes each entry of a directory as NAME=CONTENT.
func contents(t *testing.T, dir string) string {
	t.Helper()
	entries, err := os.ReadDir(dir)
	if errors.Is(err, os.ErrNotExist) {
		return "no directory"
	}
	must(t, err)
	var described []string
	for _, entry := range entries {
		data, _ := os.ReadFile(filepath.Join(dir, entry.Name())) // A directory that is left over shows by its name.
		described = append(described, entry.Name()+"="+string(data))
	}
	return strings.Join(described, " ")
}

const released = "namesake=released namesake-gen=released"

func TestInstallScript(t *testing.T) {
	releases := serveReleases(t)
	for _, c := range []struct{ version, installed, failure string }{
		{version: goodRelease, installed: released},
		{version: "latest", installed: released},
		{version: "v0.0.9", installed: "namesake=built v0.0.9 namesake-gen=built v0.0.9"},
		{version: otherPlatforms, installed: "namesake=built v6.0.0 namesake-gen=built v6.0.0"},
		{version: wrongChecksum, failure: "does not have the checksum"},
		{version: cutOff, failure: "the download of"},
		{version: oneProgram, failure: "does not hold both programs"},
		{version: forbidden, failure: "status 403"},
		{version: "v1; touch x", failure: "is not a version"},
	} {
		t.Run(c.version, func(t *testing.T) {
			fresh, used := filepath.Join(t.TempDir(), "a bin"), t.TempDir()
			must(t, os.WriteFile(filepath.Join(used, "namesake"), []byte("old"), 0o755))
			for _, dir := range []string{fresh, used} {
				want := cmp.Or(c.installed, contents(t, dir))
				code, output := script(t, releases, nil, "sh", "install.sh", c.version, dir)
				if got := contents(t, dir); got != want || (code == 0) != (c.failure == "") || !strings.Contains(output, c.failure) {
					t.Errorf("exit code %d, and %s; want %s\n%s", code, got, want, output)
				}
			}
		})
	}
}

func TestActionDownloadsItsOwnRelease(t *testing.T) {
	releases, repository := serveReleases(t), t.TempDir()
	git := func(args ...string) string {
		out, err := exec.CommandContext(t.Context(), "git", append([]string{"-C", repository, "-c", "user.name=t", "-c", "user.email=t@example.com"}, args...)...).Output()
		must(t, err)
		return strings.TrimSpace(string(out))
	}
	git("init", "--initial-branch=main")
	git("commit", "--allow-empty", "--message=released")
	git("tag", "v1")
	git("tag", "--annotate", "--message=release", goodRelease)
	releasedCommit := git("rev-parse", "HEAD")
	git("commit", "--allow-empty", "--message=later")
	root, err := filepath.Abs("../..")
	must(t, err)

	const builds = "cache-key=namesake-Linux-X64-go1.99.0-"
	for ref, want := range map[string]string{
		goodRelease: "released=true", releasedCommit: "released=true", "v1": "released=true",
		"main": builds, git("rev-parse", "HEAD"): builds, "": builds, "v0.0.9": builds,
		wrongChecksum: "", cutOff: "",
	} {
		temp := t.TempDir()
		code, output := script(t, releases, []string{
			"NAMESAKE_REF=" + ref, "NAMESAKE_REPOSITORY=" + repository, "GITHUB_ACTION_PATH=" + root,
			"GITHUB_OUTPUT=" + filepath.Join(temp, "output"), "RUNNER_TEMP=" + temp, "RUNNER_OS=Linux", "RUNNER_ARCH=X64",
		}, "bash", "../../hack/action/download.sh")
		stepOutput, _ := os.ReadFile(filepath.Join(temp, "output")) // A step that fails has none.
		wantInstalled := "no directory"
		if want == "released=true" {
			wantInstalled = released
		}
		installed := contents(t, filepath.Join(temp, "namesake-bin"))
		if (code == 0) != (want != "") || !strings.HasPrefix(string(stepOutput), want) || installed != wantInstalled {
			t.Errorf("ref %q: exit code %d, step output %q, and %s\n%s", ref, code, stepOutput, installed, output)
		}
	}
}
