// Package config reads .namesake.yaml, and adds accepted findings to it.
//
// It knows the file's format and how its entries match findings. It does not know what a rule checks, or what
// a command does with a default.
package config

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/namesake/namesake/internal/finding"
	"github.com/namesake/namesake/internal/kube"
	"github.com/namesake/namesake/internal/names"
	"github.com/namesake/namesake/internal/report"
	"github.com/namesake/namesake/internal/yaml/manifest"
	"github.com/namesake/namesake/internal/yaml/strict"
)

// FileName is the name of the configuration file.
const FileName = ".namesake.yaml"

// Config is the content of the file. A new section is a field here, and a property in schemas/config.json.
type Config struct {
	// Path is where the file is, or where a new one would go.
	Path string `yaml:"-"`

	Version  int           `yaml:"version"`
	Defaults Defaults      `yaml:"defaults"`
	Exclude  []string      `yaml:"exclude"`
	Rules    []RuleSetting `yaml:"rules"`
	Accept   []Accepted    `yaml:"accept"`
	Scan     Scan          `yaml:"scan"`

	globs  []manifest.Glob
	source strict.Source
	// merged holds the entries that MarkMerged has found.
	merged map[Accepted]bool
}

// Defaults stand in for flags that the command line leaves out.
type Defaults struct {
	Format      string `yaml:"format"`
	Strict      bool   `yaml:"strict"`
	AllowEmpty  bool   `yaml:"allowEmpty"`
	KubeVersion string `yaml:"kubeVersion"`
	FailOn      string `yaml:"failOn"`
	// Enforce has no flag. It is for the name declarations that have no enforce of their own.
	Enforce names.Enforce `yaml:"enforce"`
}

// Find loads the nearest file at or above dir. Without one, it returns an empty Config whose Path is in dir.
func Find(dir string) (*Config, error) {
	absolute, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	for at := absolute; ; at = filepath.Dir(at) {
		if _, err := os.Lstat(filepath.Join(at, FileName)); !errors.Is(err, fs.ErrNotExist) {
			up, err := filepath.Rel(absolute, at)
			if err != nil {
				return nil, err
			}
			return Load(filepath.Join(dir, up, FileName))
		}
		if at == filepath.Dir(at) {
			return Parse(filepath.Join(dir, FileName), nil)
		}
	}
}

// Load reads the file at path.
func Load(path string) (*Config, error) {
	text, err := readText(path)
	if err != nil {
		return nil, err
	}
	return Parse(path, text)
}

func readText(path string) ([]byte, error) {
	if info, err := os.Stat(path); err == nil && info.IsDir() || path == "-" {
		return nil, fmt.Errorf("%s: the configuration must be a file", path)
	}
	files, err := manifest.Finder{}.Find(path)
	if err != nil {
		return nil, err
	}
	return files[0].Text()
}

// Parse reads the text of a file. Its errors begin with a position.
func Parse(path string, text []byte) (*Config, error) {
	c := &Config{Path: path}
	source, err := strict.Decode(path, text, c, nil)
	if err != nil {
		return nil, err
	}
	c.source = source
	if err := errors.Join(c.checkDefaults(), c.checkExclude(), c.checkRules(), c.checkAccept(), c.checkScan()); err != nil {
		return nil, err
	}
	return c, nil
}

// Excluded returns the patterns of Exclude, which are relative to the file's directory.
func (c *Config) Excluded() []manifest.Glob { return c.globs }

// Position returns the place of a key, such as "defaults" or "accept[0].rule".
func (c *Config) Position(key string) finding.Position { return c.source.Position("." + key) }

func (c *Config) checkDefaults() error {
	var errs []error
	test := func(key, value string, err error) {
		if value != "" && err != nil {
			errs = append(errs, c.source.Errorf(".defaults."+key, "%v", err))
		}
	}
	_, err := report.ParseFormat(c.Defaults.Format)
	test("format", c.Defaults.Format, err)
	_, err = kube.ParseVersion(c.Defaults.KubeVersion)
	test("kubeVersion", c.Defaults.KubeVersion, err)
	if _, err := names.ParseEnforce(string(c.Defaults.Enforce)); err != nil {
		test("enforce", string(c.Defaults.Enforce), fmt.Errorf("%w\n%s", err, names.EnforceHelp))
	}
	if verdict := finding.Verdict(c.Defaults.FailOn); verdict != finding.Breaking && verdict != finding.Unproven {
		test("failOn", c.Defaults.FailOn, fmt.Errorf("failOn must be %s or %s, not %q", finding.Breaking, finding.Unproven, verdict))
	}
	return errors.Join(errs...)
}

func (c *Config) checkExclude() error {
	for i, pattern := range c.Exclude {
		glob, err := manifest.ParseGlob(pattern, filepath.Dir(c.Path))
		if err != nil {
			return c.source.Errorf(fmt.Sprintf(".exclude[%d]", i), "%v", err)
		}
		c.globs = append(c.globs, glob)
	}
	return nil
}
