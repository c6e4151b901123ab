package atomicfile

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"time"
)

// lockTimeout is far longer than any process holds a lock.
const lockTimeout = 10 * time.Second

// Update replaces a file with what edit returns, unless that is nil. Processes that update one file take turns,
// so what edit reads from the file is still current when the result is written.
func Update(path string, edit func() ([]byte, error)) error {
	writing.RLock()
	defer writing.RUnlock()

	target, err := followLinks(path)
	if err == nil {
		err = createLock(target + ".lock")
	}
	if err != nil {
		return fmt.Errorf("cannot write %s: %w (no file was changed)", path, cause(err))
	}
	data, err := edit()
	if err == nil && data != nil {
		err = writeAll([]File{{Path: path, Data: data}})
	}
	return errors.Join(err, os.Remove(target+".lock"))
}

// createLock waits until it is the one that creates the file. Unlike a system lock, that works on every platform.
func createLock(path string) error {
	for deadline := time.Now().Add(lockTimeout); !shutDown.Load(); time.Sleep(10 * time.Millisecond) {
		lock, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
		switch {
		case err == nil:
			return lock.Close()
		case !errors.Is(err, fs.ErrExist):
			return err
		case time.Now().After(deadline):
			return fmt.Errorf("another run holds %s; if none is running, delete that file", path)
		}
	}
	return errors.New("interrupted")
}
