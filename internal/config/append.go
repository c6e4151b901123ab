package config

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"github.com/namesake/namesake/internal/atomicfile"
	"github.com/namesake/namesake/internal/yaml/yamltext"
)

// Append adds the entries that the file lacks, and returns their number. It creates the file if need be, and
// keeps its comments. Afterwards c is the new content.
func (c *Config) Append(entries []Accepted) (added int, err error) {
	text, err := readText(c.Path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return 0, err
	}
	current, err := Parse(c.Path, text)
	if err != nil {
		return 0, err
	}
	have := map[Accepted]bool{}
	for _, a := range current.Accept {
		have[a.key()] = true
	}
	entries = slices.DeleteFunc(slices.Clone(entries), func(a Accepted) bool {
		known := have[a.key()]
		have[a.key()] = true
		return known
	})
	if len(entries) == 0 {
		*c = *current
		return 0, nil
	}
	text, next, err := current.withEntries(text, entries)
	if err != nil {
		return 0, err
	}
	if err := atomicfile.Write(c.Path, text); err != nil {
		return 0, err
	}
	*c = *next
	return len(entries), nil
}

// withEntries returns the new text, and what it decodes to.
func (c *Config) withEntries(text []byte, entries []Accepted) ([]byte, *Config, error) {
	if c.source.Root == nil {
		text = yamltext.AppendLine(text, "version: 1")
	}
	edited, err := yamltext.AppendItems(text, "accept", entries)
	if err != nil {
		return nil, nil, fmt.Errorf("%s: cannot add to accept: %w", c.Path, err)
	}
	next, err := Parse(c.Path, edited)
	return edited, next, err
}
