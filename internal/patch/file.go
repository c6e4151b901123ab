package patch

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"reflect"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/namesake/namesake/internal/names/ledger"
	"github.com/namesake/namesake/internal/yaml/manifest"
	"github.com/namesake/namesake/internal/yaml/yamltext"
)

// File is a file that holds a CRD.
type File struct {
	*manifest.File
	// Patched is its new text, or nil if it is to stay as it is.
	Patched []byte
	isJSON  bool
}

// rewrite takes the copies in the order of the files and of the documents in them.
func rewrite(copies []*crd) ([]File, error) {
	var files []File
	var changed [][]*crd
	for _, c := range copies {
		if len(files) == 0 || files[len(files)-1].File != c.File {
			files, changed = append(files, File{File: c.File, isJSON: c.IsJSON()}), append(changed, nil)
		}
		if c.document != nil {
			changed[len(files)-1] = append(changed[len(files)-1], c)
		}
	}
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i := range files {
		if changed[i] != nil {
			group.Go(func() error { return files[i].edit(changed[i]) })
		}
	}
	return files, group.Wait()
}

func (f *File) edit(changed []*crd) error {
	text, err := f.Text()
	if err != nil {
		return err
	}
	copied := 0
	for len(changed) > 0 {
		// The items of a List share one document.
		start, end := changed[0].Range()
		n := 1
		for ; n < len(changed); n++ {
			if next, _ := changed[n].Range(); next != start {
				break
			}
		}
		edited, err := editDocument(text[min(start, len(text)):min(end, len(text))], changed[:n])
		if err != nil {
			return &manifest.Error{Position: changed[0].Position(""), Err: fmt.Errorf("cannot patch %s: %w", changed[0].Def.Name, err)}
		}
		f.Patched = append(append(f.Patched, text[copied:start]...), edited...)
		copied, changed = end, changed[n:]
	}
	f.Patched = append(f.Patched, text[copied:]...)
	return nil
}

func editDocument(text []byte, changed []*crd) ([]byte, error) {
	want, err := yamltext.Read(text)
	if err != nil {
		return nil, err
	}
	for _, c := range changed {
		stored, err := yamltext.Decode(c.stored)
		if err != nil {
			return nil, err
		}
		if !replace(want, stored, c.document) {
			return nil, errors.New("the file changed while it was being read")
		}
	}
	return yamltext.Rewrite(text, want)
}

// replace finds old in a document, which is old itself or a List, and gives it the parts that a patch changes.
func replace(in, old, patched ledger.Object) bool {
	if reflect.DeepEqual(in["metadata"], old["metadata"]) && reflect.DeepEqual(in["spec"], old["spec"]) {
		in["metadata"], in["spec"] = patched["metadata"], patched["spec"]
		return true
	}
	items, _ := in["items"].([]any)
	return slices.ContainsFunc(items, func(item any) bool {
		object, _ := item.(ledger.Object)
		return replace(object, old, patched)
	})
}

// Stored returns Patched as it is to be written, with the UTF-8 byte order mark that the file has, if any.
func (f File) Stored() ([]byte, error) {
	const mark = "\ufeff"
	data, err := f.Bytes()
	if bytes.HasPrefix(data, []byte(mark)) {
		return append([]byte(mark), f.Patched...), err
	}
	return f.Patched, err
}

// Print writes the files, patched or not, as one stream that kubectl can read.
func Print(w io.Writer, files []File) error {
	allJSON := !slices.ContainsFunc(files, func(f File) bool { return !f.isJSON })
	for i, f := range files {
		text := f.Patched
		if text == nil {
			var err error
			if text, err = f.Text(); err != nil {
				return err
			}
		}
		var before, after string
		if !allJSON && len(files) > 1 && (i > 0 || f.isJSON) && !bytes.HasPrefix(text, []byte("---")) {
			before = "---\n"
		}
		if i+1 < len(files) && !bytes.HasSuffix(text, []byte("\n")) {
			after = "\n"
		}
		if _, err := fmt.Fprintf(w, "%s%s%s", before, text, after); err != nil {
			return err
		}
	}
	return nil
}
