package config

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/namesake/namesake/internal/atomicfile"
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

// withEntries inserts lines where the layout allows it, so that no other byte changes. Otherwise, as for a list
// in brackets, it writes the nodes out again, which keeps comments but not blank lines. It trusts only text
// that reads back as intended.
func (c *Config) withEntries(text []byte, entries []Accepted) ([]byte, *Config, error) {
	var list yaml.Node
	if err := list.Encode(entries); err != nil {
		return nil, nil, err
	}
	var last error
	for _, edit := range []func([]byte, *yaml.Node) ([]byte, error){c.insertLines, c.encodeAgain} {
		edited, err := edit(text, &list)
		if err != nil {
			return nil, nil, err
		}
		var next *Config
		if next, last = Parse(c.Path, edited); last == nil && slices.Equal(next.Accept, slices.Concat(c.Accept, entries)) {
			return edited, next, nil
		}
	}
	return nil, nil, errors.Join(fmt.Errorf("%s: cannot add to accept without changing other entries", c.Path), last)
}

func (c *Config) insertLines(text []byte, list *yaml.Node) ([]byte, error) {
	encoded, err := encode(list)
	if err != nil {
		return nil, err
	}
	lines := slices.Collect(strings.Lines(string(text)))
	at, margin, head := len(lines), "  ", "accept:\n"
	if c.root == nil {
		head = "version: 1\n" + head
	} else if key, value, next := c.acceptKey(); key != nil {
		if head = ""; next != nil {
			at = min(next.Line-1, at)
		}
		// Comments and blank lines at the end belong to what follows.
		for at > key.Line && (strings.TrimSpace(lines[at-1]) == "" || strings.HasPrefix(lines[at-1], "#")) {
			at--
		}
		if value.Kind == yaml.SequenceNode {
			margin = strings.Repeat(" ", value.Column-1)
		}
	}
	addition := head
	if at > 0 && !strings.HasSuffix(lines[at-1], "\n") {
		addition = "\n" + addition
	}
	for line := range strings.Lines(string(encoded)) {
		addition += margin + line
	}
	if bytes.Contains(text, []byte("\r\n")) {
		addition = strings.ReplaceAll(addition, "\n", "\r\n")
	}
	return []byte(strings.Join(slices.Insert(lines, at, addition), "")), nil
}

// acceptKey returns the nodes of the accept section and the key after it, each nil if there is none.
func (c *Config) acceptKey() (key, value, next *yaml.Node) {
	for i := 0; i < len(c.root.Content); i += 2 {
		if c.root.Content[i].Value == "accept" {
			return c.root.Content[i], c.root.Content[i+1], item(c.root, i+2)
		}
	}
	return nil, nil, nil
}

func (c *Config) encodeAgain(text []byte, list *yaml.Node) ([]byte, error) {
	var document yaml.Node
	if err := yaml.Unmarshal(text, &document); err != nil || c.root == nil {
		return nil, err
	}
	document.Content = []*yaml.Node{c.root}
	c.root.Style = 0
	if key, value, _ := c.acceptKey(); key == nil {
		c.root.Content = append(c.root.Content, &yaml.Node{Kind: yaml.ScalarNode, Value: "accept"}, list)
	} else {
		key.LineComment += value.LineComment
		list.Content, list.HeadComment, list.FootComment = append(value.Content, list.Content...), value.HeadComment, value.FootComment
		*value = *list
	}
	return encode(&document)
}

func encode(node *yaml.Node) ([]byte, error) {
	var out bytes.Buffer
	encoder := yaml.NewEncoder(&out)
	encoder.SetIndent(2)
	err := errors.Join(encoder.Encode(node), encoder.Close())
	return out.Bytes(), err
}
