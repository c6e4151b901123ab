package finding

// ReleaseNote is one place of a finding of diff, worded for the users of the CRD and not for its authors.
type ReleaseNote struct {
	Section Section
	// CRD, Version and Path name the place, as the finding or one of its related places does.
	CRD, Version, Path string
	Kind               string
	// AboutField is set if Path is a field of the objects. Otherwise the note is about the kind as a whole.
	AboutField bool
	// ServedVersions counts the versions of the kind. A change to all of them needs to name none.
	ServedVersions int
	// Text completes a sentence that starts with the field or the kind.
	Text Phrase
	// Detail is whole sentences: what to do, or what a new field is for. Its only markup is `code` in backticks.
	Detail string
}

// Section is a heading of release notes.
type Section string

// The sections.
const (
	SectionBreaking   Section = "Breaking"
	SectionUnproven   Section = "Possibly breaking"
	SectionDeprecated Section = "Deprecated"
	SectionAdded      Section = "Added"
	SectionRelaxed    Section = "Relaxed"
	SectionChanged    Section = "Changed"
)

// Sections lists the sections in the order in which they are printed.
var Sections = []Section{SectionBreaking, SectionUnproven, SectionDeprecated, SectionAdded, SectionRelaxed, SectionChanged}

// Phrase keeps our words apart from the user's text in them, so that each format can quote that text in its own way.
type Phrase struct {
	// Format has %s for each name or value, and "%s" for each piece of prose.
	Format string
	Args   []string
}
