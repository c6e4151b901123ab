package manifest

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/namesake/namesake/internal/finding"
)

// Limits on input, far above real use. The API server takes no request over 3 MiB, and the deepest known
// schemas nest about 60 levels.
const (
	// MaxFileSize is in bytes.
	MaxFileSize = 256 << 20
	// MaxValues limits the lines, commas, brackets and list dashes of a file. A parser takes some hundred
	// bytes for each value, however short.
	MaxValues = 8_000_000
	// MaxDocuments limits the top-level documents of a file.
	MaxDocuments = 200_000
	// MaxDepth is the nesting of maps and lists in a document.
	MaxDepth = 256
	// MaxExpansion is the number of bytes that aliases may add to a document.
	MaxExpansion = 16 << 20
)

// StdinName stands for standard input in positions.
const StdinName = "<stdin>"

// File is a source of documents. It holds its content only if that cannot be read a second time.
type File struct {
	// Name is what positions and errors show.
	Name string
	read func() ([]byte, error)
	text weakCache[[]byte]
}

// FromBytes returns a file that is already in memory.
func FromBytes(name string, data []byte) *File {
	return &File{Name: name, read: func() ([]byte, error) { return data, nil }}
}

// Bytes returns the content as it is stored.
func (f *File) Bytes() ([]byte, error) {
	data, err := f.read()
	if err == nil && len(data) > MaxFileSize {
		err = errTooLarge
	}
	if err != nil {
		return nil, fileError(f.Name, err)
	}
	return data, nil
}

// Text returns the content in UTF-8, without a byte order mark. The caller must not change it.
func (f *File) Text() ([]byte, error) {
	text, err := f.text.get(&lastText, func() (*[]byte, error) {
		text, err := f.decode()
		return &text, err
	})
	if err != nil {
		return nil, err
	}
	return *text, nil
}

func (f *File) decode() ([]byte, error) {
	data, err := f.Bytes()
	if err != nil {
		return nil, err
	}
	// A byte order mark is never ASCII, and decoding would copy the file.
	if len(data) == 0 || data[0] < utf8.RuneSelf {
		return data, nil
	}
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil {
		return nil, fileError(f.Name, err)
	}
	return text, nil
}

// Documents returns the file's documents in order. With an error, it still returns those that it could read.
func (f *File) Documents() ([]*Document, error) {
	return Map([]*File{f}, nil, func(d *Document) (*Document, bool, error) { return d, true, nil })
}

// split returns the text, and the top-level documents in it.
func (f *File) split() ([]byte, []span, error) {
	text, err := f.Text()
	if err != nil {
		return nil, nil, err
	}
	if len(text) > MaxValues && countValues(text) > MaxValues {
		return nil, nil, fileError(f.Name, fmt.Errorf("the file has more than the limit of %d million lines and values", MaxValues/1_000_000))
	}
	spans := split(text)
	if len(spans) > MaxDocuments {
		return nil, nil, fileError(f.Name, fmt.Errorf("the file has more than the limit of %d documents", MaxDocuments))
	}
	return text, spans, nil
}

func countValues(text []byte) int {
	values := -bytes.Count(text, []byte("\r\n"))
	for _, mark := range []string{"\n", "\r", ",", "[", "{", "- ", "? "} {
		values += bytes.Count(text, []byte(mark))
	}
	return values
}

var errTooLarge = fmt.Errorf("the file is larger than the limit of %d MiB", MaxFileSize>>20)

func readLimited(r io.Reader) ([]byte, error) {
	return io.ReadAll(io.LimitReader(r, MaxFileSize+1))
}

// Error is a file, or a part of one, that cannot be read.
type Error struct {
	finding.Position
	Err error
}

func (e *Error) Error() string { return e.String() + ": " + e.Err.Error() }

// Unwrap returns the cause.
func (e *Error) Unwrap() error { return e.Err }

func fileError(name string, err error) *Error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	return &Error{finding.Position{File: name}, err}
}
