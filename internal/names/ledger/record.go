package ledger

import (
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/namesake/namesake/internal/schema"
)

// Record makes in crd the changes that lead from the schemas of before to those of after, and adds
// the ledger if there are any. crd is before as the user wrote it, and may be before itself.
func Record(crd, before, after Object) {
	var r recorder
	targets, olds := versions(crd), versions(before)
	for i, version := range versions(after) {
		r.version, _ = version["name"].(string)
		if target := rootSchema(targets[i]); target != nil {
			r.node(nil, target, rootSchema(olds[i]), rootSchema(version))
		}
	}
	if len(r.entries) > 0 {
		ensure(ensure(crd, "metadata"), "annotations")[Annotation] = format(r.entries)
	}
}

type recorder struct {
	version string
	entries []entry
}

func (r *recorder) node(path schema.Path, target, before, after Object) {
	e := entry{version: r.version, path: path, isNew: before == nil}
	elements := elementKey(after)
	hasElements := member(before, elements) != nil && member(after, elements) != nil

	keywords := slices.AppendSeq(slices.Collect(maps.Keys(before)), maps.Keys(after))
	slices.Sort(keywords)
	for _, keyword := range slices.Compact(keywords) {
		if keyword != "properties" && (keyword != elements || !hasElements) && !reflect.DeepEqual(before[keyword], after[keyword]) {
			e.changes = append(e.changes, apply(target, keyword, before[keyword], after[keyword]))
		}
	}
	if e.isNew || e.changes != nil {
		r.entries = append(r.entries, e)
	}

	if hasElements {
		r.node(path.Each(), member(target, elements), member(before, elements), member(after, elements))
	}
	olds, news := member(before, "properties"), member(after, "properties")
	for _, name := range slices.Sorted(maps.Keys(news)) {
		// Read first: where target is before, making the child would hide that it is new.
		old := member(olds, name)
		if old != nil && len(old) == 0 && len(member(news, name)) == 0 {
			continue
		}
		r.node(path.Field(name), ensure(ensure(target, "properties"), name), old, member(news, name))
	}
}

// apply changes one keyword of target, and describes the change in the way that best survives edits by hand.
func apply(target Object, keyword string, before, after any) change {
	c := change{keyword: keyword}
	switch after := after.(type) {
	case nil:
		delete(target, keyword)
		return change{keyword: keyword, set: token(nil), was: before}
	case []any:
		old, _ := before.([]any)
		if len(after) > len(old) && slices.EqualFunc(old, after[:len(old)], reflect.DeepEqual) {
			written, _ := target[keyword].([]any)
			target[keyword] = slices.Concat(written, after[len(old):])
			for _, item := range after[len(old):] {
				c.added = append(c.added, token(item))
			}
			return c
		}
	case string:
		old, _ := before.(string)
		if text, ok := strings.CutPrefix(after, old); ok && keyword == "description" && text != "" && len(text) <= maxText {
			target[keyword] = after
			return change{keyword: keyword, added: []string{token(text)}, textLength: len(text)}
		}
	}
	target[keyword] = after
	return change{keyword: keyword, set: token(after), was: before}
}
