package ledger

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/namesake/namesake/internal/schema"
)

// A ledger is a header, then one line for each schema node that was changed, so that it merges well:
//
//	format 1
//	v1 . x-kubernetes-validations+5d41402a+7d793037
//	v1 .spec.pools[*].name description+1f3870be/58 maxLength=50(was:255) pattern=9e107d9d
//
// A line has the version, the node's path, the word "new" if the node itself is ours, and its changes.
// KEY=TOKEN is a keyword that was set, with its former value as JSON if it had one. KEY+TOKEN is an item
// added to a list, and KEY+TOKEN/N a text of N bytes added to a string. Whatever reads differently
// from this needs a new format number, and the old format has to stay readable.
const header = "format 1"

// maxText bounds the text that a change may add to a string, and with it the search for that text.
const maxText = 4096

type entry struct {
	version string
	path    schema.Path
	isNew   bool
	changes []change
}

// change has either set, or added.
type change struct {
	keyword string
	set     string
	was     any
	added   []string
	// textLength is not 0 if what was added is text.
	textLength int
}

func escape(name string) string { return strings.ReplaceAll(url.QueryEscape(name), ".", "%2E") }

// formatPath escapes each name, so that a path is one word and no name looks like "[*]".
func formatPath(path schema.Path) string {
	escaped := slices.Clone(path)
	for i := range escaped {
		escaped[i].Name = escape(escaped[i].Name)
	}
	return cmp.Or(escaped.Unquoted(), ".")
}

func format(entries []entry) string {
	var out strings.Builder
	out.WriteString(header + "\n")
	for _, e := range entries {
		out.WriteString(escape(e.version) + " " + formatPath(e.path))
		if e.isNew {
			out.WriteString(" new")
		}
		for _, c := range e.changes {
			out.WriteString(" " + c.String())
		}
		out.WriteString("\n")
	}
	return out.String()
}

func (c change) String() string {
	switch {
	case c.textLength > 0:
		return fmt.Sprintf("%s+%s/%d", c.keyword, c.added[0], c.textLength)
	case c.added != nil:
		return c.keyword + "+" + strings.Join(c.added, "+")
	case c.was != nil:
		// Spaces separate the changes, and Helm must find no action in a ledger.
		was := strings.NewReplacer(" ", `\u0020`, "{{", `\u007b\u007b`).Replace(string(encode(c.was)))
		return fmt.Sprintf("%s=%s(was:%s)", c.keyword, c.set, was)
	}
	return c.keyword + "=" + c.set
}

var (
	pathStep    = regexp.MustCompile(`\[\*\]|\.[^.\[]*`)
	setChange   = regexp.MustCompile(`^([\w$-]+)=([\w.+-]+)(?:\(was:(.+)\))?$`)
	addedChange = regexp.MustCompile(`^([\w$-]+)\+(\w+(?:\+\w+)*)(?:/([1-9]\d{0,3}))?$`)
)

func parse(text string) ([]entry, error) {
	lines := strings.Split(strings.TrimSpace(text), "\n")
	if first := strings.TrimSpace(lines[0]); first != header {
		if strings.HasPrefix(first, "format ") && len(first) < len(header)+3 {
			return nil, fmt.Errorf("it is in %s, from a later version of Namesake", first)
		}
		return nil, fmt.Errorf("its first line is not %q", header)
	}
	var entries []entry
	for i, line := range lines[1:] {
		e, ok := parseEntry(line)
		if !ok {
			return nil, fmt.Errorf("its line %d is damaged", i+2)
		}
		entries = append(entries, e)
	}
	return entries, nil
}

func parseEntry(line string) (e entry, ok bool) {
	words := strings.Split(strings.Trim(line, " \r"), " ")
	if len(words) < 3 {
		return e, false
	}
	var err error
	if e.version, err = url.QueryUnescape(words[0]); err != nil {
		return e, false
	}
	e.path = parsePath(words[1])
	for _, word := range words[2:] {
		if word == "new" {
			e.isNew = true
			continue
		}
		c, ok := parseChange(word)
		if !ok {
			return e, false
		}
		e.changes = append(e.changes, c)
	}
	return e, formatPath(e.path) == words[1]
}

// parsePath passes over what it cannot read, so compare its result with the word.
func parsePath(word string) schema.Path {
	var path schema.Path
	for _, step := range pathStep.FindAllString(word, -1) {
		if step == "[*]" {
			path = path.Each()
		} else if name, err := url.QueryUnescape(step[1:]); err == nil && word != "." {
			path = path.Field(name)
		}
	}
	return path
}

func parseChange(word string) (c change, ok bool) {
	if m := addedChange.FindStringSubmatch(word); m != nil {
		c = change{keyword: m[1], added: strings.Split(m[2], "+")}
		return c, m[3] == "" || json.Unmarshal([]byte(m[3]), &c.textLength) == nil
	}
	m := setChange.FindStringSubmatch(word)
	if m == nil {
		return c, false
	}
	c = change{keyword: m[1], set: m[2]}
	decoder := json.NewDecoder(strings.NewReader(m[3]))
	decoder.UseNumber()
	return c, m[3] == "" || json.Valid([]byte(m[3])) && decoder.Decode(&c.was) == nil
}
