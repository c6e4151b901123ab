// Package helmchart holds lint's rules on CRDs that are files of a Helm chart.
//
// It reads only the files that lint is given, and renders nothing. A file is part of a chart if it lies under
// templates/ or crds/ beside a Chart.yaml, or if "helm template" has printed it under such a name.
package helmchart

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/namesake/namesake/internal/finding"
	"github.com/namesake/namesake/internal/yaml/manifest"
)

// Rules lists the rules of this package.
var Rules = []finding.Rule{ReleaseTooLarge, BracesInTemplate, TemplateInCRDs}

// The directories of a chart that can hold CRDs.
const (
	templatesDir = "templates"
	crdsDir      = "crds"
)

// chartFile is a file of a chart that holds a CRD.
type chartFile struct {
	*manifest.File
	// chart is the directory or name of the chart that is installed, and dir is templatesDir or crdsDir.
	chart, dir string
	// ofSubchart is set for a file of a chart that another depends on.
	ofSubchart bool
	// rendered is set for the output of "helm template".
	rendered bool
}

// Check runs the rules. It returns the files to read as YAML, which are those given less the ones that
// a finding has explained cannot be read, and the number of those.
func Check(files []*manifest.File) (findings []finding.Finding, readable []*manifest.File, unreadable int) {
	var inCharts []chartFile
	for _, file := range files {
		parts, broken := split(file), map[*manifest.File]bool{}
		for _, part := range parts {
			f, text, ok := inChart(part, part != file)
			if !ok {
				continue
			}
			inCharts = append(inCharts, f)
			if f.dir == templatesDir {
				findings = append(findings, checkBraces(f, text)...)
			} else if found := checkTemplateInCRDs(f, text); len(found) > 0 {
				findings = append(findings, found...)
				if finding.HasErrors(found) {
					broken[part] = true
				}
			}
		}
		if len(broken) == 0 {
			parts = []*manifest.File{file}
		}
		readable = append(readable, slices.DeleteFunc(parts, func(part *manifest.File) bool { return broken[part] })...)
		unreadable += len(broken)
	}
	return append(findings, checkReleaseSizes(inCharts)...), readable, unreadable
}

// split cuts piped output of "helm template" into the chart's files.
func split(file *manifest.File) []*manifest.File {
	if file.Name == manifest.StdinName {
		if text, err := file.Text(); err == nil && bytes.Contains(text, []byte("\n# Source: ")) {
			return file.ByHelmSource("")
		}
	}
	return []*manifest.File{file}
}

func inChart(file *manifest.File, rendered bool) (f chartFile, text []byte, ok bool) {
	f = chartFile{File: file, rendered: rendered}
	if rendered {
		// The name is CHART/DIR/FILE, or CHART/charts/SUBCHART/DIR/FILE.
		names := strings.Split(file.Name, "/")
		f.chart = names[0]
		for len(names) > 3 && names[1] == "charts" {
			names, f.ofSubchart = names[2:], true
		}
		if len(names) > 2 {
			f.dir = names[1]
		}
	} else {
		f.chart, f.dir = chartOnDisk(file.Name)
		// Helm installs a subchart as part of its parent.
		for filepath.Base(filepath.Dir(f.chart)) == "charts" && isChart(filepath.Dir(filepath.Dir(f.chart))) {
			f.chart, f.ofSubchart = filepath.Dir(filepath.Dir(f.chart)), true
		}
	}
	if f.dir != templatesDir && f.dir != crdsDir {
		return f, nil, false
	}
	text, err := file.Text()
	return f, text, err == nil && bytes.Contains(text, []byte("CustomResourceDefinition")) && bytes.Contains(text, []byte("openAPIV3Schema"))
}

func chartOnDisk(name string) (chart, dir string) {
	path, err := filepath.Abs(name)
	if err != nil || name == manifest.StdinName {
		return "", ""
	}
	for parent := filepath.Dir(path); parent != path; path, parent = parent, filepath.Dir(parent) {
		if base := filepath.Base(path); (base == templatesDir || base == crdsDir) && isChart(parent) {
			return parent, base
		}
	}
	return "", ""
}

func isChart(dir string) bool {
	_, err := os.Stat(filepath.Join(dir, "Chart.yaml"))
	return err == nil
}

// finding is at an offset of the file's text. Its fingerprint is made of the names of the chart and the file.
func (f chartFile) finding(rule finding.Rule, text []byte, offset int, message, help string) finding.Finding {
	before := text[:offset]
	line := before[bytes.LastIndexByte(before, '\n')+1:]
	found := rule.At(finding.Position{File: f.Name, Line: 1 + bytes.Count(before, []byte("\n")), Column: 1 + utf8.RuneCount(line)}, message, help)
	found.Fingerprint = finding.Fingerprint(rule.ID, filepath.Base(f.chart), filepath.Base(f.Name))
	return found
}

// bracesInLine returns the offset of the first "{{" in the line with this number, or else that of the line.
func bracesInLine(text []byte, number int) (offset int, found bool) {
	for line := range bytes.Lines(text) {
		number--
		if number == 0 {
			braces := bytes.Index(line, []byte("{{"))
			return offset + max(braces, 0), braces >= 0
		}
		offset += len(line)
	}
	return 0, false
}
