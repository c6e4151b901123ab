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

// entry is a file or a symbolic link of a revision.
type entry struct {
	path, object string
	isLink       bool
	// size is known only with --long, for which a partial clone must fetch the file.
	size int
}

// list runs ls-tree on a whole tree, and leaves out submodules.
func (r *Revision) list(ctx context.Context, args ...string) ([]entry, error) {
	if r.IsEmpty() {
		return nil, nil
	}
	listing, err := output(r.command(ctx, append([]string{"ls-tree", "-r", "-z", "--full-tree"}, args...)...))
	var entries []entry
	for record := range strings.SplitSeq(string(listing), "\x00") {
		// A record is "mode type object", perhaps the size, a tab and the path.
		head, path, _ := strings.Cut(record, "\t")
		if fields := strings.Fields(head); len(fields) >= 3 && fields[1] == "blob" {
			e := entry{path: path, object: fields[2], isLink: fields[0] == "120000"}
			if len(fields) > 3 {
				e.size, _ = strconv.Atoi(fields[3]) // It is no number if the object is missing, which reading it will tell.
			}
			entries = append(entries, e)
		}
	}
	return entries, err
}

// Files returns the files at or below paths for which want holds, in memory. A symbolic link to a file
// of the same revision reads as that file, and any other is an irregular file, which is an error only for whoever
// reads it. A file larger than limit is an error.
func (r *Revision) Files(ctx context.Context, paths []string, limit int, want func(path string) bool) (fs.FS, error) {
	files := fstest.MapFS{}
	if len(paths) == 0 {
		return files, nil
	}
	entries, err := r.list(ctx, append([]string{"--long", r.Commit, "--"}, paths...)...)
	if err != nil {
		return nil, err
	}
	var names []string
	var requests strings.Builder
	for _, e := range entries {
		if !want(e.path) {
			continue
		}
		if e.size > limit {
			return nil, fmt.Errorf("%s:%s is larger than %d MiB", r.Name, e.path, limit>>20)
		}
		if e.isLink && !strings.ContainsAny(e.path, "\r\n") {
			e.object = r.Commit + ":" + e.path
		}
		names = append(names, e.path)
		requests.WriteString(e.object + "\n")
	}
	cmd := r.command(ctx, "cat-file", "--batch", "--follow-symlinks")
	cmd.Stdin = strings.NewReader(requests.String())
	rest, err := output(cmd)
	if err != nil {
		return nil, err
	}
	for _, path := range names {
		var content []byte
		var isBlob bool
		if content, isBlob, rest, err = cutAnswer(rest); err != nil {
			return nil, fmt.Errorf("%s:%s: %w", r.Name, path, err)
		}
		if files[path] = (&fstest.MapFile{Data: content}); !isBlob {
			files[path] = &fstest.MapFile{Mode: fs.ModeIrregular}
		}
	}
	return files, nil
}

// cutAnswer takes one answer of "cat-file --batch" off its output: a line that ends in a size, that many bytes
// and a newline. The line is "object type size", or "dangling size" and the like for a link that leads to no object.
func cutAnswer(out []byte) (content []byte, isBlob bool, rest []byte, err error) {
	line, rest, _ := bytes.Cut(out, []byte("\n"))
	fields := strings.Fields(string(line))
	size, err := strconv.Atoi(string(line[bytes.LastIndexByte(line, ' ')+1:]))
	if err != nil || size >= len(rest) {
		return nil, false, nil, fmt.Errorf("git cannot read it, and says %q", line)
	}
	return rest[:size:size], len(fields) == 3 && fields[1] == "blob", rest[size+1:], nil
}

// Containing returns the paths of all files that have one of the extensions, in any case, and hold one of the words.
func (r *Revision) Containing(ctx context.Context, words, extensions []string) ([]string, error) {
	if r.IsEmpty() {
		return nil, nil
	}
	// Without --text, git takes a file for binary if .gitattributes says "-diff", as it often does of generated ones.
	args := []string{"--no-literal-pathspecs", "grep", "--no-color", "--no-recurse-submodules", "--text", "-l", "-z", "-F", "-f", "-", r.Commit, "--"}
	for _, extension := range extensions {
		args = append(args, ":(icase)*"+extension)
	}
	cmd := r.command(ctx, args...)
	cmd.Stdin = strings.NewReader(strings.Join(words, "\n") + "\n")
	out, err := output(cmd)
	// Status 1 without a message means that nothing matches.
	if exit, ok := errors.AsType[*exec.ExitError](err); err != nil && (!ok || exit.ExitCode() != 1) {
		return nil, err
	}
	var paths []string
	for match := range strings.SplitSeq(string(out), "\x00") {
		if path, ok := strings.CutPrefix(match, r.Commit+":"); ok {
			paths = append(paths, path)
		}
	}
	return paths, nil
}
