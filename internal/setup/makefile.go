package setup

import (
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
)

// makefile is what can be told of a Makefile without running it.
type makefile struct {
	name string
	// lines keep their ends.
	lines    []string
	commands []command
	// variables has the first value that each is given.
	variables map[string]string
}

// command is one line of a recipe, with the lines that continue it.
type command struct {
	targets []string
	// words have the Makefile's variables expanded, but for the one that names controller-gen, and no quotes.
	words []string
	// end is the index of the line after it.
	end int
}

const controllerGen = "$(CONTROLLER_GEN)"

var (
	assignment = regexp.MustCompile(`^(?:export\s+)?(\w+)\s*(?:\?=|::?=|=)\s*([^#]*)`)
	ruleHead   = regexp.MustCompile(`^([^\s:=#][^:=#]*):(?:[^=]|$)`)
	reference  = regexp.MustCompile(`\$[({](\w+)[)}]`)
)

func parseMakefile(name, text string) *makefile {
	m := &makefile{name: name, lines: slices.Collect(strings.Lines(text)), variables: map[string]string{}}
	var targets []string
	for next := 0; next < len(m.lines); {
		line := ""
		for continued := true; continued && next < len(m.lines); next++ {
			line, continued = strings.CutSuffix(line+strings.TrimRight(m.lines[next], "\r\n"), `\`)
		}
		assigned, head := assignment.FindStringSubmatch(line), ruleHead.FindStringSubmatch(line)
		switch {
		case strings.HasPrefix(line, "\t") && targets != nil:
			m.commands = append(m.commands, command{targets: targets, words: []string{line}, end: next})
		case assigned != nil:
			if _, isSet := m.variables[assigned[1]]; !isSet {
				m.variables[assigned[1]] = strings.TrimSpace(assigned[2])
			}
			targets = nil
		case strings.HasPrefix(line, "define "):
			targets = nil
		case head != nil:
			targets = strings.Fields(head[1])
		}
	}
	for i, c := range m.commands {
		text := strings.TrimLeft(m.expand(c.words[0]), "\t @-+")
		m.commands[i].words = strings.Fields(strings.NewReplacer(`"`, "", `'`, "").Replace(text))
	}
	return m
}

// maxExpansions ends the expansion of a variable that refers to itself.
const maxExpansions = 4

func (m *makefile) expand(text string) string {
	for range maxExpansions {
		text = reference.ReplaceAllStringFunc(text, func(ref string) string {
			name := ref[2 : len(ref)-1]
			if name == "CONTROLLER_GEN" {
				return controllerGen
			}
			if value, isSet := m.variables[name]; isSet && len(text) < maxCommandLength {
				return value
			}
			return ref
		})
	}
	return text
}

// maxCommandLength stops variables that multiply each other from filling the memory.
const maxCommandLength = 1 << 14

// runsControllerGen reports whether the command generates, as opposed to installing controller-gen or asking for its version.
func (c command) runsControllerGen() bool {
	return slices.Contains(c.words, controllerGen) && slices.ContainsFunc(c.words, func(word string) bool { return strings.HasPrefix(word, "paths=") })
}

func (c command) generatesCRDs() bool {
	return c.runsControllerGen() && slices.ContainsFunc(c.words, func(word string) bool { return word == "crd" || strings.HasPrefix(word, "crd:") })
}

// crdDirectory returns where the command writes CRDs, from the Makefile's directory. It is "" if the command writes none,
// or if only make could tell.
func (c command) crdDirectory() string {
	output := c.crdOutput()
	if !c.generatesCRDs() || output == "" || plainPath(output) == "" {
		return ""
	}
	dir := "."
	for i, word := range c.words[:slices.Index(c.words, controllerGen)] {
		if strings.TrimPrefix(word, "(") == "cd" {
			if dir = path.Join(dir, strings.TrimRight(c.words[i+1], ";&")); plainPath(dir) == "" || path.IsAbs(c.words[i+1]) {
				return ""
			}
		}
	}
	return plainPath(path.Join(dir, output))
}

// crdOutput returns the directory that the options of controller-gen give for CRDs, or "" for standard output.
func (c command) crdOutput() string {
	for _, option := range []string{"output:crd:artifacts:config=", "output:crd:dir=", "output:artifacts:config=", "output:dir="} {
		for _, word := range c.words {
			if dir, ok := strings.CutPrefix(word, option); ok {
				return strings.TrimRight(dir, ");")
			}
		}
	}
	if slices.Contains(c.words, "output:stdout") || slices.Contains(c.words, "output:crd:stdout") {
		return ""
	}
	return "config/crd"
}

var (
	versionVariable = regexp.MustCompile(`^CONTROLLER_(TOOLS|GEN)_VER(SION)?$`)
	exactVersion    = regexp.MustCompile(`^v\d+\.\d+\.\d+$`)
)

// pinnedControllerGen returns the version that the Makefile installs, or "" if it does not spell one out.
func (m *makefile) pinnedControllerGen() string {
	for _, c := range m.commands {
		for _, word := range c.words {
			_, version, _ := strings.Cut(strings.TrimRight(word, ");"), "/controller-gen")
			if version = strings.TrimLeft(version, "@,"); exactVersion.MatchString(version) {
				return version
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(m.variables)) {
		if versionVariable.MatchString(name) && exactVersion.MatchString(m.variables[name]) {
			return m.variables[name]
		}
	}
	return ""
}

// targetsWhere returns the targets that have such a command, each once.
func (m *makefile) targetsWhere(has func(command) bool) []string {
	var targets []string
	for _, c := range m.commands {
		if has(c) {
			targets = append(targets, c.targets...)
		}
	}
	slices.Sort(targets)
	return slices.Compact(targets)
}

func (c command) mentionsControllerGen() bool {
	return slices.ContainsFunc(c.words, func(word string) bool { return strings.Contains(word, controllerGen) })
}

func (m *makefile) includes(name string) bool {
	return slices.ContainsFunc(m.lines, func(line string) bool {
		words := strings.Fields(line)
		return len(words) > 1 && strings.TrimPrefix(words[0], "-") == "include" && slices.Contains(words, name)
	})
}

// with returns the Makefile with the additions, which are in the order of their lines, and with Namesake's file included.
// That comes last, so that it sees the Makefile's variables and does not become the default goal.
func (m *makefile) with(additions []Addition) Change {
	include := "include " + includedMakefile + "\n"
	if len(m.lines) == 0 && !exists(m.name) {
		return Change{Path: m.name, Content: include}
	}
	if !m.includes(includedMakefile) {
		additions = append(additions, Addition{len(m.lines), "\n" + include})
	}
	var content strings.Builder
	copied := 0
	for _, addition := range additions {
		content.WriteString(strings.Join(m.lines[copied:addition.AfterLine], ""))
		if content.Len() > 0 && !strings.HasSuffix(content.String(), "\n") {
			content.WriteString("\n")
		}
		content.WriteString(addition.Text)
		copied = addition.AfterLine
	}
	content.WriteString(strings.Join(m.lines[copied:], ""))
	return Change{Path: m.name, Content: content.String(), Added: append([]Addition{}, additions...)}
}
