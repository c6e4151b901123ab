package gitrev

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os/exec"
	"strconv"
	"strings"
	"testing/fstest"
)

// Files returns the files at or below paths for which want holds, in memory. A symbolic link to a file
// of the same revision reads as that file. A file larger than limit is an error.
func (r *Revision) Files(ctx context.Context, paths []string, limit int, want func(path string) bool) (fs.FS, error) {
	files := fstest.MapFS{}
	if len(paths) == 0 {
		return files, nil
	}
	listing, err := output(r.command(ctx, append([]string{"ls-tree", "-r", "-z", "--long", r.commit, "--"}, paths...)...))
	if err != nil {
		return nil, err
	}
	var names []string
	var requests strings.Builder
	for entry := range strings.SplitSeq(string(listing), "\x00") {
		// An entry is "mode type object size", a tab and the path.
		head, path, _ := strings.Cut(entry, "\t")
		fields := strings.Fields(head)
		if len(fields) != 4 || fields[1] != "blob" || !want(path) {
			continue
		}
		if size, _ := strconv.Atoi(fields[3]); size > limit {
			return nil, fmt.Errorf("%s:%s is larger than %d MiB", r.Name, path, limit>>20)
		}
		object := fields[2]
		if fields[0] == "120000" && !strings.ContainsAny(path, "\r\n") {
			object = r.commit + ":" + path
		}
		names = append(names, path)
		requests.WriteString(object + "\n")
	}
	cmd := r.command(ctx, "cat-file", "--batch", "--follow-symlinks")
	cmd.Stdin = strings.NewReader(requests.String())
	rest, err := output(cmd)
	if err != nil {
		return nil, err
	}
	for _, path := range names {
		// An answer is "object type size", the content and a newline. For a link that leads nowhere it is shorter.
		var head []byte
		head, rest, _ = bytes.Cut(rest, []byte("\n"))
		fields := strings.Fields(string(head))
		if len(fields) != 3 || fields[1] != "blob" {
			return nil, fmt.Errorf("%s:%s is not a file of that revision (git says %q)", r.Name, path, head)
		}
		size, err := strconv.Atoi(fields[2])
		if err != nil || size >= len(rest) {
			return nil, fmt.Errorf("%s:%s: git's output ends early", r.Name, path)
		}
		files[path], rest = &fstest.MapFile{Data: rest[:size:size]}, rest[size+1:]
	}
	return files, nil
}

// Containing returns the paths of all text files that hold one of the words.
func (r *Revision) Containing(ctx context.Context, words []string) ([]string, error) {
	cmd := r.command(ctx, "grep", "--no-color", "--no-recurse-submodules", "-I", "-l", "-z", "-F", "-f", "-", r.commit)
	cmd.Stdin = strings.NewReader(strings.Join(words, "\n") + "\n")
	out, err := output(cmd)
	// Status 1 without a message means that nothing matches.
	if exit, ok := errors.AsType[*exec.ExitError](err); err != nil && (!ok || exit.ExitCode() != 1) {
		return nil, err
	}
	var paths []string
	for match := range strings.SplitSeq(string(out), "\x00") {
		if path, ok := strings.CutPrefix(match, r.commit+":"); ok {
			paths = append(paths, path)
		}
	}
	return paths, nil
}
