package wording

import (
	"slices"
	"strconv"
	"strings"

	"github.com/namesake/namesake/internal/finding"
	"github.com/namesake/namesake/internal/names/limit"
	"github.com/namesake/namesake/internal/names/template"
	"github.com/namesake/namesake/internal/schema"
)

// childForUsers names what the fields become, with no template syntax: `the CronJob "<name>-backup"`, or `a LabelValue`
// if the name is one field unchanged or withText is false.
func childForUsers(side limit.Side, targets []string, fields []*limit.Field, withText bool) string {
	pieces := variantOf(side, fields).Pieces
	if !withText || len(pieces) == 1 && limit.IsField(pieces[0]) {
		kinds := nouns(targets)
		for i, kind := range kinds {
			kinds[i] = Article(kind)
		}
		return finding.List(kinds)
	}
	return "the " + finding.List(targets) + " " + strconv.Quote(outline(pieces))
}

// variantOf returns the variant of the name that a limit on the fields comes from. The side's own pieces may be only a part of it.
func variantOf(side limit.Side, fields []*limit.Field) limit.Variant {
	variants := side.Name.Variants
	i := slices.IndexFunc(variants, func(v limit.Variant) bool { return side.Pieces != nil && slices.Equal(v.Conditions, side.Conditions) })
	if i < 0 && len(fields) > 0 {
		i = slices.IndexFunc(variants, func(v limit.Variant) bool { return slices.Contains(v.Pieces.Fields(), fields[0]) })
	}
	if i < 0 {
		return side.Variant
	}
	return variants[i]
}

// outline writes a name with a word in angle brackets for each part that varies. It leaves filters out.
func outline(pieces limit.Pieces) string {
	var b strings.Builder
	for _, p := range pieces {
		switch p.Kind {
		case limit.TextPiece:
			b.WriteString(p.Text)
		case limit.FilterPiece:
			b.WriteString(outline(p.Inner))
		case limit.FieldPiece:
			b.WriteString("<" + placeholder(p.Field.Path) + ">")
		case limit.OrdinalPiece:
			b.WriteString("<number>")
		case limit.UnknownPiece:
			b.WriteString("<" + unknownPlaceholder(p.Part) + ">")
		}
	}
	return b.String()
}

// placeholder returns the last name in a path. "name" alone is kept for metadata.name.
func placeholder(path schema.Path) string {
	last, parent := path[len(path)-1], path[:len(path)-1]
	switch {
	case last.Kind == schema.Key:
		return "key"
	case last.Kind == schema.Each && len(parent) > 0:
		return placeholder(parent)
	case last.Name == "name" && !path.IsName() && len(parent) > 0:
		return placeholder(parent) + ".name"
	}
	return last.Name
}

func unknownPlaceholder(part template.Part) string {
	switch p := part.(type) {
	case template.Field:
		return placeholder(p.Path)
	case template.Param:
		return p.Name
	case template.Generated:
		return string(p.Source)
	case template.OneOf:
		return finding.Alternatives(p.Words)
	default:
		return "number"
	}
}
