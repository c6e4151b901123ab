package gitrev

import (
	"context"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strings"
)

// Paths returns the names in the revision of paths on disk, which need not exist any more.
// A symbolic link on the way leads where it did in the revision, if it led anywhere.
func (r *Revision) Paths(ctx context.Context, onDisk []string) ([]string, error) {
	known, err := r.index(ctx)
	if err != nil {
		return nil, err
	}
	names := make([]string, len(onDisk))
	for i, p := range onDisk {
		if names[i], err = r.pathToday(p); err != nil {
			return nil, err
		}
		if written, ok := r.belowTop(r.absolute(p)); ok {
			then, err := r.follow(ctx, written, known)
			if err != nil {
				return nil, err
			}
			if e, ok := known[then]; ok && !e.isLink {
				names[i] = then
			}
		}
	}
	return names, nil
}

// SplitName cuts an argument such as "v1.2.0:config/crd" where git does: at the first colon outside braces.
func SplitName(argument string) (revision, path string, ok bool) {
	depth := 0
	for i, c := range argument {
		switch {
		case c == '{':
			depth++
		case c == '}' && depth > 0:
			depth--
		case c == ':' && depth == 0:
			return argument[:i], argument[i+1:], i > 0
		}
	}
	return "", "", false
}

// Lookup returns the name in the revision of the PATH in REVISION:PATH. As in git, that starts at the top of the
// repository, unless it starts with "./" or "../".
func (r *Revision) Lookup(ctx context.Context, written string) (string, error) {
	name := path.Clean(filepath.ToSlash(written))
	first, _, _ := strings.Cut(filepath.ToSlash(written), "/")
	fromHere, isInside := r.belowTop(filepath.Join(r.here, name))
	if first == "." || first == ".." {
		name = fromHere
	}
	known, err := r.index(ctx)
	if err != nil {
		return "", err
	}
	target, err := r.follow(ctx, name, known)
	if _, exists := known[target]; err != nil || exists {
		return target, err
	}
	if _, exists := known[fromHere]; exists && isInside && !path.IsAbs(name) {
		return "", fmt.Errorf("%[1]s has no %[2]s at the top of the repository: for the one in this directory, write %[1]s:./%[2]s", r.Name, name)
	}
	return "", fmt.Errorf("%s has no file or directory %s", r.Name, name)
}

// index returns the revision's files and directories by name.
func (r *Revision) index(ctx context.Context) (map[string]entry, error) {
	entries, err := r.list(ctx, r.Commit)
	known := map[string]entry{}
	for _, e := range entries {
		known[e.path] = e
		for dir := path.Dir(e.path); known[dir].path == ""; dir = path.Dir(dir) {
			known[dir] = entry{path: dir}
		}
	}
	return known, err
}

// maxLinks ends a loop of links where Linux does.
const maxLinks = 40

// follow resolves the revision's links in a name.
func (r *Revision) follow(ctx context.Context, name string, known map[string]entry) (string, error) {
	for range maxLinks {
		link := name
		for link != path.Dir(link) && !known[link].isLink {
			link = path.Dir(link)
		}
		if !known[link].isLink {
			break
		}
		target, err := output(r.command(ctx, "cat-file", "blob", known[link].object))
		if err != nil || path.IsAbs(string(target)) {
			return name, err
		}
		name = path.Join(path.Dir(link), string(target), strings.TrimPrefix(name, link))
	}
	return name, nil
}

// pathToday returns the name in the repository of what a path on disk leads to.
func (r *Revision) pathToday(onDisk string) (string, error) {
	absolute := r.absolute(onDisk)
	if resolved, err := filepath.EvalSymlinks(absolute); err == nil {
		absolute = resolved
	}
	name, ok := r.belowTop(absolute)
	if !ok {
		return "", fmt.Errorf("%s is outside the repository %s", onDisk, r.top)
	}
	for dir := absolute; len(dir) > len(r.top); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, ".git")); err == nil {
			return "", fmt.Errorf("%s belongs to another repository: run the command in %s", onDisk, dir)
		}
	}
	return name, nil
}

func (r *Revision) absolute(onDisk string) string {
	if filepath.IsAbs(onDisk) {
		return onDisk
	}
	return filepath.Join(r.here, onDisk)
}

func (r *Revision) belowTop(absolute string) (string, bool) {
	relative, err := filepath.Rel(r.top, absolute)
	return filepath.ToSlash(relative), err == nil && filepath.IsLocal(relative)
}

// OnDisk returns the place on disk of a name in the repository, relative to the working directory.
func (r *Revision) OnDisk(name string) string {
	absolute := filepath.Join(r.top, filepath.FromSlash(name))
	if relative, err := filepath.Rel(r.here, absolute); err == nil {
		return relative
	}
	return absolute
}

// CheckTrackable returns an error if no commit could have a file on disk: git ignores it, or it is another repository's.
func (r *Revision) CheckTrackable(ctx context.Context, onDisk string) error {
	name, err := r.pathToday(onDisk)
	if err != nil {
		return err
	}
	ignored, err := r.line(ctx, "ls-files", "--others", "--ignored", "--exclude-standard", "--", name)
	if err == nil && ignored != "" {
		return fmt.Errorf("git ignores %s, so %s cannot have it: give --render a command that generates and prints it", onDisk, r.Name)
	}
	return err
}
