package collision

import (
	"fmt"
	"slices"

	"github.com/namesake/namesake/internal/finding"
	"github.com/namesake/namesake/internal/names/template"
)

// NameCollision is the rule for two templates that can yield one name.
var NameCollision = finding.Rule{
	ID:       "name-collision",
	Severity: finding.Warning,
	Summary:  "Two resources can ask for a child of the same kind and name.",
	Doc: "The API server admits both resources. The second child is then refused as a duplicate, or the two resources take one child " +
		"from each other in turn, and deleting either deletes it.\n\n" +
		"Before a release, end the templates in different text. After one, a new template would rename live objects: refuse the " +
		"resources' names with a CEL rule on self.metadata.name, which ends the warning, or have the controller check the owner of " +
		"a child before it writes, and accept the finding.\n\n" +
		"A cluster-scoped name such as {namespace}-{name} collides with itself: a-b with c, and a with b-c. Join the two with a dot.\n\n" +
		"A CRD gets one warning for all collisions between two templates. Templates with a random part, a hash, digits or the UID are " +
		"passed over, and so are names that a user gives in full.",
}

const (
	// maxPairs ends the search for one CRD, so that many kinds with the same template cost no more than their number.
	maxPairs = 20
	// shownPairs is how many a warning spells out.
	shownPairs = 4
)

func sharedNames(children []*child) []finding.Finding {
	var findings []finding.Finding
	earlier := map[string][]*candidate{}
	for _, siblings := range byParent(slices.DeleteFunc(slices.Clone(children), cannotCollide)) {
		var pairs []pair
		for _, c := range siblings {
			this := &candidate{child: c}
			if slices.ContainsFunc(earlier[c.kind], this.repeats) {
				continue
			}
			for _, other := range earlier[c.kind] {
				if len(pairs) == maxPairs {
					break
				}
				if mayBeEqual(c.Template, other.Template) && this.prepare() && other.prepare() {
					if p, ok := findPair(this.pattern, other.pattern); ok && !p.isOneObject(children) {
						pairs = append(pairs, p)
					}
				}
			}
			earlier[c.kind] = append(earlier[c.kind], this)
		}
		if len(pairs) > 0 {
			findings = append(findings, reportPairs(pairs))
		}
	}
	return findings
}

// cannotCollide also holds for a name that is one field of the spec: it equals any other name that its user wants it to.
func cannotCollide(c *child) bool {
	return c.has(makesUnique) || !c.has(func(part template.Part) bool {
		_, isText := part.(template.Literal)
		return isText || isMetadata(part, "name")
	})
}

// candidate is a child whose pattern is built when it is first needed.
type candidate struct {
	*child
	pattern       namePattern
	built, usable bool
}

func (c *candidate) prepare() bool {
	if !c.built {
		c.pattern, c.usable = patternOf(c.child)
		c.built = true
	}
	return c.usable
}

func (c *candidate) repeats(other *candidate) bool {
	return c.parent == other.parent && c.Template.String() == other.Template.String()
}

func reportPairs(pairs []pair) finding.Finding {
	var help, causes []string
	var related []finding.Place
	for i, p := range pairs {
		this, other := p.patterns[0].child, p.patterns[1].child
		causes = append(causes, min(this.String(), other.String())+" "+max(this.String(), other.String()))
		switch {
		case i == 0:
			help = append(help, fmt.Sprintf("The templates are %s and %s. Both resources are admitted, and only one can own the child.",
				this.Template.Short(), other.Template.Short()))
			related = append(related, other.place("the other "+other.kind))
		case i < shownPairs:
			help = append(help, fmt.Sprintf("Likewise, %s (%s and %s).", p, this.Template.Short(), other.Template.Short()))
		}
	}
	if more := len(pairs) - shownPairs; len(pairs) == maxPairs {
		help = append(help, fmt.Sprintf("At least %d more pairs of templates collide.", more))
	} else if more > 0 {
		help = append(help, fmt.Sprintf("Pairs of templates not shown: %d.", more))
	}
	help = append(help, "End the templates in different text, refuse such names with a CEL rule, or check owners in the controller and accept this finding.")
	f := pairs[0].patterns[0].child.finding(NameCollision, pairs[0].String(), help, causes)
	f.Related = related
	return f
}

func (p pair) String() string {
	return fmt.Sprintf("%s and %s both get the %s %q",
		p.patterns[0].describe(p.values[0]), p.patterns[1].describe(p.values[1]), p.patterns[0].child.kind, p.name)
}
