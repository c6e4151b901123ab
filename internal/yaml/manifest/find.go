package manifest

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
)

// Finder lists the files that paths stand for.
type Finder struct {
	// Exclude leaves out files and directories that are found below a path. It does not apply to the paths themselves.
	Exclude []Glob
	// Stdin is read for the path "-".
	Stdin io.Reader
}

// Find returns each file that is named, and the .yaml, .yml and .json files below each directory, in lexical order
// and less hidden ones. A file is listed once. With an error, Find still returns the files that it could reach.
func (f Finder) Find(paths ...string) ([]*File, error) {
	var files []*File
	var errs []error
	for _, p := range paths {
		if p == "-" {
			files = append(files, &File{Name: StdinName, read: sync.OnceValues(func() ([]byte, error) { return readLimited(f.Stdin) })})
			continue
		}
		info, err := os.Stat(p)
		switch {
		case err != nil:
			errs = append(errs, fileError(p, err))
		case info.IsDir():
			found, err := f.walk(os.DirFS(p), ".", func(name string) string { return filepath.Join(p, filepath.FromSlash(name)) })
			files, errs = append(files, found...), append(errs, err)
		case info.Mode().IsRegular():
			files = append(files, &File{Name: filepath.Clean(p), read: fsReader(os.DirFS(filepath.Dir(p)), filepath.Base(p))})
		default:
			files = append(files, &File{Name: p, read: sync.OnceValues(func() ([]byte, error) { return readPipe(p) })})
		}
	}
	return unique(files), errors.Join(errs...)
}

// FindFS is Find in a tree such as a git revision's. name turns a path in fsys into the one that users know,
// relative to the working directory; exclusions apply to that. A caller may change the Name of the results.
func (f Finder) FindFS(fsys fs.FS, name func(string) string, paths ...string) ([]*File, error) {
	var files []*File
	var errs []error
	for _, p := range paths {
		found, err := f.walk(fsys, p, name)
		files, errs = append(files, found...), append(errs, err)
	}
	return unique(files), errors.Join(errs...)
}

func (f Finder) walk(fsys fs.FS, root string, name func(string) string) ([]*File, error) {
	var files []*File
	var errs []error
	// The callback keeps every error, so that one unreadable directory hides no other.
	_ = fs.WalkDir(fsys, root, func(p string, entry fs.DirEntry, err error) error {
		if err != nil {
			errs = append(errs, fileError(name(p), err))
			return nil
		}
		if p != root {
			below := strings.TrimPrefix(p, root+"/")
			if strings.HasPrefix(entry.Name(), ".") || slices.ContainsFunc(f.Exclude, func(g Glob) bool { return g.matches(name(p), below) }) {
				if entry.IsDir() {
					return fs.SkipDir
				}
				return nil
			}
		}
		if !entry.IsDir() && (p == root || IsManifestName(p)) {
			files = append(files, &File{Name: name(p), read: fsReader(fsys, p)})
		}
		return nil
	})
	return files, errors.Join(errs...)
}

// Extensions are those of the files that Find takes from a directory, in any case.
var Extensions = []string{".yaml", ".yml", ".json"}

// IsManifestName reports whether Find takes a file of this name from a directory.
func IsManifestName(name string) bool {
	return slices.Contains(Extensions, strings.ToLower(path.Ext(name)))
}

func fsReader(fsys fs.FS, name string) func() ([]byte, error) {
	return func() ([]byte, error) {
		info, err := fs.Stat(fsys, name)
		switch {
		case err != nil:
			return nil, err
		case !info.Mode().IsRegular():
			return nil, errors.New("not a regular file")
		case info.Size() > MaxFileSize:
			return nil, errTooLarge
		}
		return fs.ReadFile(fsys, name)
	}
}

func readPipe(name string) ([]byte, error) {
	pipe, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	data, err := readLimited(pipe)
	return data, errors.Join(err, pipe.Close())
}

func unique(files []*File) []*File {
	seen := make(map[string]bool, len(files))
	return slices.DeleteFunc(files, func(f *File) bool {
		repeat := seen[f.Name]
		seen[f.Name] = true
		return repeat
	})
}
