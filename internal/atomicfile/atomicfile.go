// Package atomicfile replaces files whole or not at all.
//
// It knows the file system. It must not know what the files hold.
package atomicfile

import (
	"bytes"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

// File is the state in which a path is to be left.
type File struct {
	Path string
	Data []byte
	// Remove asks for the file to be deleted, if it is there, instead of written.
	Remove bool
}

// Write replaces one file, as WriteAll does.
func Write(path string, data []byte) error {
	return WriteAll([]File{{Path: path, Data: data}})
}

// WriteAll puts every file's new content on the disk before it replaces any, so that a full disk or
// an unwritable directory leaves all of them as they were, and no temporary file or new directory.
//
// A file keeps its mode, and a symbolic link keeps pointing at it. Missing directories are made.
// Where a path comes twice, the later entry wins.
func WriteAll(files []File) error {
	writing.RLock()
	defer writing.RUnlock()
	return writeAll(files)
}

func writeAll(files []File) error {
	b := batch{touched: map[string]bool{}}
	defer b.discard()
	for _, f := range files {
		if err := b.stage(f); err != nil {
			return fmt.Errorf("cannot write %s: %w (no file was changed)", f.Path, cause(err))
		}
		if shutDown.Load() {
			return errors.New("interrupted (no file was changed)")
		}
	}
	return b.commit()
}

var (
	writing  sync.RWMutex
	shutDown atomic.Bool
)

// Shutdown is for a process that is about to end. It returns once each write in progress has replaced either none
// or all of its files. Later writes fail.
func Shutdown() {
	shutDown.Store(true)
	writing.Lock()
	defer writing.Unlock()
}

// batch is what has been prepared on the disk, and the steps that put it in place.
type batch struct {
	steps   []step
	touched map[string]bool
	// temporary lists the temporary files and new directories, parents first.
	temporary []string
}

type step struct {
	path string
	run  func() error
}

func (b *batch) then(path string, run func() error) {
	b.steps, b.touched[path] = append(b.steps, step{path, run}), true
}

func (b *batch) stage(f File) error {
	if f.Remove {
		b.then(f.Path, func() error {
			if err := os.Remove(f.Path); !errors.Is(err, fs.ErrNotExist) {
				return err
			}
			return nil
		})
		return nil
	}
	info, err := os.Stat(f.Path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		info = nil
	case err != nil:
		return err
	case info.IsDir():
		return errors.New("it is a directory")
	case !info.Mode().IsRegular():
		// A device or a pipe, such as /dev/null, must be written to: a rename would take its place.
		b.then(f.Path, func() error { return os.WriteFile(f.Path, f.Data, 0o666) })
		return nil
	}
	target, err := followLinks(f.Path)
	if err != nil {
		return err
	}
	if info != nil {
		if !b.touched[target] && holds(target, info, f.Data) {
			b.then(target, func() error {
				// make(1) compares times. The content is right even where the time cannot be set.
				now := time.Now()
				_ = os.Chtimes(target, now, now)
				return nil
			})
			return nil
		}
		if err := checkWritable(target); err != nil {
			return err
		}
	}
	temp, err := b.writeBeside(target, f.Data, info)
	if err != nil {
		return err
	}
	b.then(target, func() error { return os.Rename(temp, target) })
	return nil
}

// writeBeside stages in the target's own directory, because a rename cannot cross file systems.
func (b *batch) writeBeside(target string, data []byte, old fs.FileInfo) (string, error) {
	dir := filepath.Dir(target)
	if err := b.makeDir(dir); err != nil {
		return "", err
	}
	// The dot and the ending hide it from the go command, kubectl and kustomize.
	temp := filepath.Join(dir, ".namesake-"+rand.Text()[:10]+".tmp")
	out, err := os.OpenFile(temp, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return "", err
	}
	b.temporary = append(b.temporary, temp)
	if old != nil {
		keepOwner(out, old)
		err = out.Chmod(old.Mode().Perm())
	}
	if err == nil {
		_, err = out.Write(data)
	}
	if err == nil {
		// Some file systems report a full disk only here.
		err = out.Sync()
	}
	if closeErr := out.Close(); err == nil {
		err = closeErr
	}
	return temp, err
}

func (b *batch) makeDir(dir string) error {
	if _, err := os.Stat(dir); !errors.Is(err, fs.ErrNotExist) || dir == filepath.Dir(dir) {
		return err
	}
	if err := b.makeDir(filepath.Dir(dir)); err != nil {
		return err
	}
	switch err := os.Mkdir(dir, 0o777); {
	case err == nil:
		b.temporary = append(b.temporary, dir)
	case !errors.Is(err, fs.ErrExist): // make -j runs several generators at once
		return err
	}
	return nil
}

func (b *batch) commit() error {
	for i, s := range b.steps {
		if err := s.run(); err != nil {
			return fmt.Errorf("cannot write %s: %w (%d of %d files were written before it)", s.path, cause(err), i, len(b.steps))
		}
	}
	b.temporary = nil
	return nil
}

func (b *batch) discard() {
	for _, path := range slices.Backward(b.temporary) {
		// After a commit that failed part way, some are renamed and some directories are in use.
		_ = os.Remove(path)
	}
}

// followLinks returns the file that path stands for, which need not exist.
func followLinks(path string) (string, error) {
	for range 255 {
		// A link's ".." starts from where the link really is.
		if dir, err := filepath.EvalSymlinks(filepath.Dir(path)); err == nil {
			path = filepath.Join(dir, filepath.Base(path))
		}
		if info, err := os.Lstat(path); err != nil || info.Mode()&fs.ModeSymlink == 0 {
			return path, nil //nolint:nilerr // a file that is not there yet is its own target
		}
		next, err := os.Readlink(path)
		if err != nil {
			return "", err
		}
		if !filepath.IsAbs(next) {
			next = filepath.Join(filepath.Dir(path), next)
		}
		path = next
	}
	return "", errors.New("too many symbolic links")
}

func holds(path string, info fs.FileInfo, data []byte) bool {
	if info.Size() != int64(len(data)) {
		return false
	}
	old, err := os.ReadFile(path)
	return err == nil && bytes.Equal(old, data)
}

// checkWritable protects read-only files, which a rename would replace without asking.
func checkWritable(path string) error {
	f, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	return f.Close()
}

// cause drops the path from an error, where it would be that of a temporary file.
func cause(err error) error {
	if e, ok := errors.AsType[*fs.PathError](err); ok {
		return e.Err
	}
	if e, ok := errors.AsType[*os.LinkError](err); ok {
		return e.Err
	}
	return err
}
