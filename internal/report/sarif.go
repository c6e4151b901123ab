package report

import (
	"bytes"
	"net/url"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/namesake/namesake/internal/finding"
)

const (
	sarifSchema = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
	homePage    = "https://github.com/namesake/namesake"
)

// The part of SARIF 2.1.0 that is written.
type (
	sarifLog struct {
		Schema  string     `json:"$schema"`
		Version string     `json:"version"`
		Runs    []sarifRun `json:"runs"`
	}
	sarifRun struct {
		Tool struct {
			Driver sarifDriver `json:"driver"`
		} `json:"tool"`
		Invocations []sarifInvocation `json:"invocations"`
		ColumnKind  string            `json:"columnKind"`
		Results     []sarifResult     `json:"results"`
	}
	sarifDriver struct {
		Name           string      `json:"name"`
		Version        string      `json:"version,omitempty"`
		InformationURI string      `json:"informationUri"`
		Rules          []sarifRule `json:"rules"`
	}
	sarifRule struct {
		ID               string    `json:"id"`
		ShortDescription sarifText `json:"shortDescription,omitzero"`
		FullDescription  sarifText `json:"fullDescription,omitzero"`
		Help             sarifText `json:"help,omitzero"`
		HelpURI          string    `json:"helpUri"`
		Configuration    struct {
			Level finding.Severity `json:"level"`
		} `json:"defaultConfiguration"`
	}
	sarifInvocation struct {
		Successful    bool                `json:"executionSuccessful"`
		Notifications []sarifNotification `json:"toolExecutionNotifications,omitempty"`
	}
	sarifNotification struct {
		Level   finding.Severity `json:"level"`
		Message sarifText        `json:"message"`
	}
	sarifText struct {
		Text string `json:"text"`
	}
	sarifResult struct {
		RuleID       string            `json:"ruleId"`
		RuleIndex    int               `json:"ruleIndex"`
		Level        finding.Severity  `json:"level"`
		Message      sarifText         `json:"message"`
		Locations    []sarifLocation   `json:"locations,omitempty"`
		Related      []sarifLocation   `json:"relatedLocations,omitempty"`
		Fingerprints map[string]string `json:"partialFingerprints"`
		Properties   sarifProperties   `json:"properties,omitzero"`
	}
	sarifProperties struct {
		CRD           string          `json:"crd,omitempty"`
		Version       string          `json:"version,omitempty"`
		Path          string          `json:"path,omitempty"`
		Verdict       finding.Verdict `json:"verdict,omitempty"`
		StoredObjects finding.Fate    `json:"storedObjects,omitempty"`
		Witness       map[string]any  `json:"witness,omitempty"`
		OldWitness    map[string]any  `json:"oldWitness,omitempty"`
		Steps         []finding.Step  `json:"steps,omitempty"`
	}
	sarifLocation struct {
		ID       int `json:"id,omitempty"`
		Physical struct {
			Artifact struct {
				URI string `json:"uri"`
			} `json:"artifactLocation"`
			Region struct {
				StartLine   int `json:"startLine"`
				StartColumn int `json:"startColumn,omitempty"`
			} `json:"region,omitzero"`
		} `json:"physicalLocation,omitzero"`
		Message sarifText `json:"message,omitzero"`
	}
)

var (
	doubleBraces = strings.NewReplacer("{", "{{", "}", "}}").Replace
	linkLike     = regexp.MustCompile(`\[([^\[\]]*)\]\(`)
)

// escapeSARIF keeps text from being read as a placeholder, "{0}", or as a link, "[a](b)".
func escapeSARIF(text string) string { return linkLike.ReplaceAllString(doubleBraces(text), `\[$1\](`) }

func writeSARIF(out *bytes.Buffer, r Report, opts Options) error {
	run := sarifRun{ColumnKind: "unicodeCodePoints", Results: []sarifResult{}}
	driver := sarifDriver{Name: "namesake", Version: opts.ToolVersion, InformationURI: homePage, Rules: []sarifRule{}}
	indexes := map[string]int{}
	indexOf := func(rule finding.Rule) int {
		if _, ok := indexes[rule.ID]; !ok {
			indexes[rule.ID] = len(driver.Rules)
			driver.Rules = append(driver.Rules, describeRule(rule))
		}
		return indexes[rule.ID]
	}
	for _, rule := range r.Rules {
		indexOf(rule)
	}
	for _, f := range r.Findings {
		// Code scanning refuses a result without a location, and hides one whose file is not in the repository.
		pos, headline := f.Position, f.Message
		if !opts.inRepository(pos.File) {
			pos, headline = finding.Position{File: opts.StandIn, Line: 1}, placedMessage(f.Position, f.Message)
		}
		result := sarifResult{
			RuleID: f.Rule, RuleIndex: indexOf(finding.Rule{ID: f.Rule, Severity: f.Severity}), Level: f.Severity,
			Message:      sarifText{escapeSARIF(plainBody(f, headline))},
			Fingerprints: map[string]string{"namesake/v1": f.Fingerprint},
			Properties:   sarifProperties{f.CRD, f.Version, f.Path, f.Verdict, f.StoredObjects, f.Witness, f.OldWitness, f.Steps},
		}
		if pos.File != "" {
			result.Locations = []sarifLocation{locate(pos, opts)}
		}
		for i, p := range f.Related {
			related, text := sarifLocation{}, placedMessage(p.Position, placeText(p))
			if opts.inRepository(p.File) {
				related, text = locate(p.Position, opts), placeText(p)
			}
			related.ID, related.Message.Text = i+1, escapeSARIF(text)
			result.Related = append(result.Related, related)
		}
		run.Results = append(run.Results, result)
	}
	invocation := sarifInvocation{Successful: len(r.Failures) == 0}
	for _, failure := range r.Failures {
		invocation.Notifications = append(invocation.Notifications, sarifNotification{finding.Error, sarifText{escapeSARIF(failure)}})
	}
	run.Tool.Driver, run.Invocations = driver, []sarifInvocation{invocation}
	return newEncoder(out).Encode(sarifLog{sarifSchema, "2.1.0", []sarifRun{run}})
}

func describeRule(rule finding.Rule) sarifRule {
	firstParagraph, _, _ := strings.Cut(rule.Doc, "\n\n")
	described := sarifRule{
		ID: rule.ID, HelpURI: homePage + "/blob/main/docs/rules.md#" + rule.ID,
		ShortDescription: sarifText{escapeSARIF(rule.Summary)}, FullDescription: sarifText{escapeSARIF(firstParagraph)},
		Help: sarifText{escapeSARIF(rule.Doc)},
	}
	described.Configuration.Level = rule.Severity
	return described
}

func locate(pos finding.Position, opts Options) (location sarifLocation) {
	uri := url.URL{Path: opts.rooted(pos.File)}
	if filepath.IsAbs(filepath.FromSlash(uri.Path)) {
		uri.Scheme, uri.Path = "file", "/"+strings.TrimPrefix(uri.Path, "/")
	}
	location.Physical.Artifact.URI = uri.String()
	if pos.Line > 0 {
		location.Physical.Region.StartLine, location.Physical.Region.StartColumn = pos.Line, pos.Column
	}
	return location
}
