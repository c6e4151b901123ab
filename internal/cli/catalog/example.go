package catalog

import (
	"embed"
	"slices"
	"strings"

	"golang.org/x/tools/txtar"
)

//go:embed examples/*.txtar
var examples embed.FS

// OutputFile is the file of an example that holds what its command prints.
const OutputFile = "output"

// hiddenFiles are what an example needs in order to run, and a reader does not.
var hiddenFiles = []string{"go.mod", "go.sum", OutputFile}

// example is a rule at work.
type example struct {
	command string
	files   []txtar.File
	output  string
}

func (e Entry) example() (example, bool) {
	data, err := examples.ReadFile("examples/" + e.ID + ".txtar")
	if err != nil {
		return example{}, false
	}
	archive := txtar.Parse(data)
	ex := example{command: strings.TrimSpace(string(archive.Comment))}
	for _, file := range archive.Files {
		if file.Name == OutputFile {
			ex.output = string(file.Data)
		}
		if !slices.Contains(hiddenFiles, file.Name) {
			ex.files = append(ex.files, file)
		}
	}
	return ex, true
}
