package config

import (
	"errors"
	"fmt"

	"github.com/namesake/namesake/internal/finding"
	"github.com/namesake/namesake/internal/names/template"
)

// Scan is the section for "namesake scan".
type Scan struct {
	Helpers []Helper `yaml:"helpers"`
}

// Helper describes a Go function that builds a name in a way that scan cannot follow.
type Helper struct {
	// Func is path.Function or path.Type.Method.
	Func string `yaml:"func"`
	// Exactly one of Template, Join and Sprintf says what the function returns. Template parses.
	Template string  `yaml:"template"`
	Join     *string `yaml:"join"`
	Sprintf  bool    `yaml:"sprintf"`
	// Shortens says that the function cuts down a result that would be too long.
	Shortens bool `yaml:"shortens"`
}

func (c *Config) checkScan() error {
	var errs []error
	seen := map[string]bool{}
	for i, h := range c.Scan.Helpers {
		entry := fmt.Sprintf(".scan.helpers[%d]", i)
		forms := 0
		for _, given := range []bool{h.Template != "", h.Join != nil, h.Sprintf} {
			if given {
				forms++
			}
		}
		switch _, err := template.Parse(h.Template); {
		case h.Func == "":
			errs = append(errs, c.source.Errorf(entry, "a helper needs a func, such as example.com/operator/internal/names.Truncate"))
		case seen[h.Func]:
			errs = append(errs, c.source.Errorf(entry, "%s is described twice", h.Func))
		case forms != 1:
			errs = append(errs, c.source.Errorf(entry, "a helper needs exactly one of template, join and sprintf"))
		case h.Template != "" && err != nil:
			errs = append(errs, c.source.Errorf(entry+".template", "template %q: %v", h.Template, err))
		}
		seen[h.Func] = true
	}
	return errors.Join(errs...)
}

// HelperPosition returns the place of Scan.Helpers[i].
func (c *Config) HelperPosition(i int) finding.Position {
	return c.source.Position(fmt.Sprintf(".scan.helpers[%d]", i))
}
