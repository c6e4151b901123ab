package config

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"go.yaml.in/yaml/v3"

	"github.com/namesake/namesake/internal/finding"
)

// Accepted is a finding that the project has decided to live with.
type Accepted struct {
	Rule string `yaml:"rule" json:"rule"`
	CRD  string `yaml:"crd,omitempty" json:"crd,omitempty"`
	// Fingerprint narrows the entry to one finding. A finding of diff is accepted only with it.
	Fingerprint string `yaml:"fingerprint,omitempty" json:"fingerprint,omitempty"`
	Reason      string `yaml:"reason" json:"reason"`
	// Comment says in words which finding a new entry is for. It is written beside the entry, and never read.
	Comment string `yaml:"-" json:"-"`
}

// Accept returns the entry for one finding.
func Accept(f finding.Finding, reason string) Accepted {
	return Accepted{Rule: f.Rule, CRD: f.CRD, Fingerprint: f.Fingerprint, Reason: reason, Comment: f.Message}
}

// MarshalYAML puts the comment on the entry's first line, so that it goes when the entry is removed.
func (a Accepted) MarshalYAML() (any, error) {
	type withoutMethods Accepted
	var node yaml.Node
	if err := node.Encode(withoutMethods(a)); err != nil {
		return nil, err
	}
	// A line break would end the comment.
	words := strings.FieldsFunc(a.Comment, func(r rune) bool { return r == ' ' || !unicode.IsPrint(r) })
	if len(words) > 0 {
		node.Content[1].LineComment = "# " + strings.Join(words, " ")
	}
	return &node, nil
}

// UnusedAccept is the rule of an entry that matches nothing.
var UnusedAccept = finding.Rule{
	ID: "unused-accept", Severity: finding.Note,
	Summary: "An accepted finding in .namesake.yaml matches nothing.",
	Doc: "The finding is gone, or its CRD is not part of this run. An entry that stays would hide the same fault if it came back.\n\n" +
		"Remove the entry. Each command looks only at the entries of its own rules.",
}

// Rules lists the rules of this package.
var Rules = []finding.Rule{UnusedAccept}

func (c *Config) checkAccept() error {
	var errs []error
	for i, a := range c.Accept {
		entry := fmt.Sprintf(".accept[%d]", i)
		switch {
		case a.Rule == "":
			errs = append(errs, c.source.Errorf(entry, "an accepted finding needs a rule"))
		case a.CRD == "" && a.Fingerprint == "":
			errs = append(errs, c.source.Errorf(entry, "an accepted finding needs a crd, such as widgets.example.com, or a fingerprint"))
		case strings.TrimSpace(a.Reason) == "":
			errs = append(errs, c.source.Errorf(entry, "an accepted finding needs a reason"))
		}
	}
	return errors.Join(errs...)
}

// AcceptPosition returns the place of Accept[i].
func (c *Config) AcceptPosition(i int) finding.Position {
	return c.source.Position(fmt.Sprintf(".accept[%d]", i))
}

// Filter returns the findings that are neither accepted nor ignored, sorted and with fingerprints and their final severity.
// It adds a note for each entry that is for one of the rules that ran and matches nothing. With ran nil, it adds no notes.
func (c *Config) Filter(findings []finding.Finding, ran []finding.Rule) []finding.Finding {
	findings = finding.Ordered(findings)
	used := make(map[Accepted]bool, len(c.Accept))
	for _, a := range c.Accept {
		used[a.key()] = c.merged[a.key()]
	}
	findings = slices.DeleteFunc(findings, func(f finding.Finding) (accepted bool) {
		var keys []Accepted
		for _, fingerprint := range append([]string{f.Fingerprint}, f.FormerFingerprints...) {
			keys = append(keys, Accepted{Rule: f.Rule, CRD: f.CRD, Fingerprint: fingerprint}, Accepted{Rule: f.Rule, Fingerprint: fingerprint})
		}
		if f.Verdict == "" {
			keys = append(keys, Accepted{Rule: f.Rule, CRD: f.CRD})
		}
		for _, key := range keys {
			if _, ok := used[key]; ok {
				used[key], accepted = true, true
			}
		}
		return accepted
	})
	for i, a := range c.Accept {
		if !used[a.key()] && slices.ContainsFunc(ran, func(r finding.Rule) bool { return r.ID == a.Rule }) {
			findings = append(findings, c.unused(i, findings))
		}
	}
	finding.Sort(findings)
	return c.ApplyRules(findings)
}

// MarkMerged returns the entries for the rules that ran which match no finding, and which base, the configuration
// of the revision that diff compares with, has too. Their changes are in that revision, so Filter adds no note for them.
func (c *Config) MarkMerged(base *Config, findings []finding.Finding, ran []finding.Rule) []Accepted {
	c.merged = map[Accepted]bool{}
	for _, a := range base.Accept {
		c.merged[a.key()] = a.Fingerprint != "" && slices.ContainsFunc(ran, func(r finding.Rule) bool { return r.ID == a.Rule })
	}
	found := map[string]bool{}
	for _, f := range finding.Ordered(findings) {
		for _, fingerprint := range append([]string{f.Fingerprint}, f.FormerFingerprints...) {
			found[fingerprint] = true
		}
	}
	return slices.DeleteFunc(slices.Clone(c.Accept), func(a Accepted) bool { return !c.merged[a.key()] || found[a.Fingerprint] })
}

func (a Accepted) key() Accepted {
	a.Reason, a.Comment = "", ""
	return a
}

func (c *Config) unused(i int, left []finding.Finding) finding.Finding {
	a := c.Accept[i]
	help := "Remove the entry, unless it is for files that this run did not check."
	if a.Fingerprint == "" && slices.ContainsFunc(left, func(f finding.Finding) bool { return f.Rule == a.Rule && f.CRD == a.CRD }) {
		help = "A finding of diff is accepted only by its fingerprint, so that one break hides no later one. Add the fingerprint."
	}
	message := fmt.Sprintf("the accepted finding %s matches nothing", strings.Join(strings.Fields(a.Rule+" "+a.CRD+" "+a.Fingerprint), " "))
	f := UnusedAccept.At(c.AcceptPosition(i), message, help)
	f.CRD, f.Path, f.Fingerprint = a.CRD, fmt.Sprintf(".accept[%d]", i), finding.Fingerprint(f.Rule, a.Rule, a.CRD, a.Fingerprint)
	return f
}
