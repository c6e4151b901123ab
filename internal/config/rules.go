package config

import (
	_ "embed"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/namesake/namesake/internal/finding"
	"github.com/namesake/namesake/internal/suggest"
	"github.com/namesake/namesake/internal/yaml/manifest"
)

// RuleSetting gives findings another severity. It covers those that match its Rule, and one glob of each list that it has.
type RuleSetting struct {
	Rule     string           `yaml:"rule"`
	CRDs     []string         `yaml:"crds"`
	Versions []string         `yaml:"versions"`
	Fields   []string         `yaml:"fields"`
	Files    []string         `yaml:"files"`
	Severity finding.Severity `yaml:"severity"`

	fields []fieldGlob
	files  []manifest.Glob
}

// ignore is the severity of a finding that is not reported at all.
const ignore finding.Severity = "ignore"

// severities is in order of gravity.
var severities = []finding.Severity{ignore, finding.Note, finding.Warning, finding.Error}

// ruleIDs has the id of every rule, one to a line. The generator checks settings too, and must not link the commands
// that define the rules, so a test of package cli writes this list from the catalogue.
//
//go:embed rule_ids.txt
var ruleIDs string

// markerFaults are the rules whose findings leave the generator nothing correct to write. No setting covers them.
var markerFaults = []string{"invalid-marker", "invalid-declaration", "impossible-name", "unsafe-cut", "unaffordable-rule", "undeclared-version"}

func (c *Config) checkRules() error {
	var errs []error
	for i := range c.Rules {
		s, entry := &c.Rules[i], fmt.Sprintf(".rules[%d]", i)
		if err := s.checkRule(); err != nil {
			errs = append(errs, c.source.Errorf(entry+".rule", "%v", err))
		}
		if !slices.Contains(severities, s.Severity) {
			errs = append(errs, c.source.Errorf(entry+".severity", "a setting needs a severity of ignore, note, warning or error"))
		}
		addField := func(pattern string) error {
			glob, err := parseFieldGlob(pattern)
			s.fields = append(s.fields, glob)
			return err
		}
		addFile := func(pattern string) error {
			glob, err := manifest.ParseGlob(pattern, filepath.Dir(c.Path))
			s.files = append(s.files, glob)
			return err
		}
		errs = append(errs,
			c.parseGlobs(entry+".crds", s.CRDs, checkNameGlob), c.parseGlobs(entry+".versions", s.Versions, checkNameGlob),
			c.parseGlobs(entry+".fields", s.Fields, addField), c.parseGlobs(entry+".files", s.Files, addFile))
	}
	return errors.Join(errs...)
}

func (c *Config) parseGlobs(list string, patterns []string, parse func(string) error) error {
	// A key without a value would widen the setting to everything, which its author cannot have meant.
	if len(patterns) == 0 && c.source.Has(list) {
		return c.source.Errorf(list, "the list is empty: add a glob, or leave the key out to match everything")
	}
	for i, pattern := range patterns {
		if err := parse(pattern); err != nil {
			return c.source.Errorf(fmt.Sprintf("%s[%d]", list, i), "%v", err)
		}
	}
	return nil
}

func (s *RuleSetting) checkRule() error {
	known := strings.Fields(ruleIDs)
	switch {
	case s.Rule == "":
		return errors.New(`a setting needs a rule: an id, or "*" for all`)
	case slices.Contains(markerFaults, s.Rule) && s.Severity != finding.Error:
		return fmt.Errorf("%s is a fault in a marker, and is always an error: correct the marker", s.Rule)
	case slices.ContainsFunc(known, func(id string) bool { return matchesName(s.Rule, id) }):
		return nil
	}
	if closest, ok := suggest.Closest(s.Rule, known); ok {
		return fmt.Errorf("unknown rule %q: did you mean %q?", s.Rule, closest)
	}
	return fmt.Errorf(`unknown rule %q: "namesake rules" lists them`, s.Rule)
}

func checkNameGlob(pattern string) error {
	if _, err := path.Match(pattern, ""); err != nil || pattern == "" {
		return fmt.Errorf("%q is not a valid glob", pattern)
	}
	return nil
}

func matchesName(pattern, name string) bool {
	matched, _ := path.Match(pattern, name) // An invalid pattern matches nothing.
	return matched && name != ""
}

func (s *RuleSetting) covers(rule string, place finding.Place) bool {
	anyName := func(patterns []string, name string) bool {
		return patterns == nil || slices.ContainsFunc(patterns, func(pattern string) bool { return matchesName(pattern, name) })
	}
	return matchesName(s.Rule, rule) && anyName(s.CRDs, place.CRD) && anyName(s.Versions, place.Version) &&
		(s.fields == nil || slices.ContainsFunc(s.fields, func(g fieldGlob) bool { return g.matches(place.Path) })) &&
		(s.files == nil || manifest.Finder{Exclude: s.files}.Excludes(place.File))
}

// severityAt returns what the last setting that covers one place of a finding says.
func (c *Config) severityAt(f finding.Finding, place finding.Place) finding.Severity {
	for _, s := range slices.Backward(c.Rules) {
		if !s.covers(f.Rule, place) {
			continue
		}
		// Asking diff to list the safe changes too must not change its exit code.
		if f.Verdict == finding.Safe && s.Severity != ignore {
			break
		}
		return s.Severity
	}
	return f.Severity
}

// ApplyRules returns the findings with the severities that the settings give them, less those that are ignored.
//
// One finding can stand for the same cause in several versions or CRDs. It takes the gravest severity among them,
// so that a setting for an alpha version hides nothing in a stable one.
func (c *Config) ApplyRules(findings []finding.Finding) []finding.Finding {
	if len(c.Rules) == 0 {
		return findings
	}
	var kept []finding.Finding
	for _, f := range findings {
		if !slices.Contains(markerFaults, f.Rule) {
			f = c.applyTo(f)
		}
		if f.Severity != ignore {
			kept = append(kept, f)
		}
	}
	return kept
}

func (c *Config) applyTo(f finding.Finding) finding.Finding {
	own := c.severityAt(f, finding.Place{Position: f.Position, CRD: f.CRD, Version: f.Version, Path: f.Path})
	gravest := own
	var related []finding.Place
	for _, place := range f.Related {
		if place.RepeatsCause() {
			severity := c.severityAt(f, place)
			if severity == ignore {
				continue
			}
			if slices.Index(severities, severity) > slices.Index(severities, gravest) {
				gravest = severity
			}
		}
		related = append(related, place)
	}
	if gravest != own {
		f.Help = strings.TrimLeft(f.Help+"\nThe settings under \"rules\" are milder for this place than for another one, listed below.", "\n")
	}
	f.Severity, f.Related = gravest, related
	return f
}
