package config

import (
	"errors"
	"fmt"
	"io/fs"

	"github.com/namesake/namesake/internal/atomicfile"
	"github.com/namesake/namesake/internal/yaml/yamltext"
)

// EditAccepted adds the entries that the file lacks and removes those that it has, whatever their reason, and counts both.
// It creates the file if need be, and keeps its comments. Afterwards c is the new content.
func (c *Config) EditAccepted(add, remove []Accepted) (added, removed int, err error) {
	if len(add)+len(remove) == 0 {
		return 0, 0, nil
	}
	var next *Config
	err = atomicfile.Update(c.Path, func() ([]byte, error) {
		// Another run may have changed the file since it was loaded.
		text, err := readText(c.Path)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
		if next, err = Parse(c.Path, text); err != nil {
			return nil, err
		}
		missing, unwanted := next.changes(add, remove)
		added, removed = len(missing), len(unwanted)
		if added+removed == 0 {
			return nil, nil
		}
		text, next, err = next.edited(text, missing, unwanted)
		return text, err
	})
	if err != nil {
		return 0, 0, err
	}
	*c = *next
	return added, removed, nil
}

// changes returns the entries of add that c lacks, and the indexes of its entries that are in remove.
func (c *Config) changes(add, remove []Accepted) (missing []Accepted, unwanted []int) {
	toRemove, have := map[Accepted]bool{}, map[Accepted]bool{}
	for _, a := range remove {
		toRemove[a.key()] = true
	}
	for i, a := range c.Accept {
		if toRemove[a.key()] {
			unwanted = append(unwanted, i)
		} else {
			have[a.key()] = true
		}
	}
	for _, a := range add {
		if !have[a.key()] {
			missing = append(missing, a)
			have[a.key()] = true
		}
	}
	return missing, unwanted
}

// edited returns the new text, and what it decodes to.
func (c *Config) edited(text []byte, add []Accepted, remove []int) ([]byte, *Config, error) {
	if c.source.Root == nil {
		text = yamltext.AppendLine(text, "version: 1")
	}
	text, err := yamltext.EditList(text, "accept", add, remove)
	if err != nil {
		return nil, nil, fmt.Errorf("%s: cannot edit accept: %w", c.Path, err)
	}
	next, err := Parse(c.Path, text)
	return text, next, err
}
