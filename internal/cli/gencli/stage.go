package gencli

import (
	"bytes"
	"errors"
	"io"
	"path/filepath"

	"sigs.k8s.io/controller-tools/pkg/genall"
	"sigs.k8s.io/controller-tools/pkg/loader"

	"github.com/namesake/namesake/internal/atomicfile"
	"github.com/namesake/namesake/internal/finding"
)

// stage is an output rule that holds back all that a generator writes until it has succeeded.
type stage struct {
	rule     genall.OutputRule
	files    []atomicfile.File
	printed  bytes.Buffer
	findings []finding.Finding
	// hasPolicyJob says that the policy generator is part of the run.
	hasPolicyJob bool
}

// Open implements genall.OutputRule.
func (s *stage) Open(pkg *loader.Package, name string) (io.WriteCloser, error) {
	path, err := s.path(pkg, name)
	switch {
	case err != nil:
		return nil, err
	case path != "":
		s.files = append(s.files, atomicfile.File{Path: path})
		last := len(s.files) - 1
		return writerFunc(func(data []byte) { s.files[last].Data = append(s.files[last].Data, data...) }), nil
	case s.rule == genall.OutputToStdout:
		return writerFunc(func(data []byte) { s.printed.Write(data) }), nil
	}
	return s.rule.Open(pkg, name)
}

// Report takes the findings of our own generators, so that one met by two of them is printed once.
func (s *stage) Report(findings []finding.Finding) {
	s.findings = append(s.findings, findings...)
}

// WritesPolicies lets the crd generator warn of declarations that nothing in this run enforces.
func (s *stage) WritesPolicies() bool { return s.hasPolicyJob }

// Remove deletes a file that a generator no longer writes, together with the writing of its others.
func (s *stage) Remove(path string) {
	s.files = append(s.files, atomicfile.File{Path: path, Remove: true})
}

// Unwrap returns the rule that says where the output goes.
func (s *stage) Unwrap() genall.OutputRule { return s.rule }

// path returns the file that the rule would create, or "" for a rule that creates none.
func (s *stage) path(pkg *loader.Package, name string) (string, error) {
	switch rule := s.rule.(type) {
	case genall.OutputToDirectory:
		return filepath.Join(string(rule), name), nil
	case genall.OutputArtifacts:
		switch {
		case pkg == nil:
			return filepath.Join(string(rule.Config), name), nil
		case rule.Code != "":
			return filepath.Join(string(rule.Code), name), nil
		case len(pkg.GoFiles) == 0:
			return "", errors.New("cannot output to a package with no path on disk")
		}
		return filepath.Join(filepath.Dir(pkg.GoFiles[0]), name), nil
	}
	return "", nil
}

func (s *stage) commit(stdout io.Writer) error {
	if _, err := s.printed.WriteTo(stdout); err != nil {
		return err
	}
	return atomicfile.WriteAll(s.files)
}

type writerFunc func([]byte)

func (w writerFunc) Write(data []byte) (int, error) {
	w(data)
	return len(data), nil
}

func (writerFunc) Close() error { return nil }
