package template

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/namesake/namesake/internal/schema"
	"github.com/namesake/namesake/internal/suggest"
)

// The limits of a template, far above any real one.
const (
	MaxBytes = 4096
	MaxDepth = 16
	// MaxLength bounds the lengths that a template states, as in "cut N" and "max=N".
	MaxLength = 1024
)

var (
	keywords  = []string{"ordinal", "oneof", string(Random), string(Hash), string(Digits), "param"}
	filters   = []string{string(Lower), string(Replace), string(Cut), string(Trim)}
	paramName = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9_]*$`)
)

// SyntaxError says why a template does not parse.
type SyntaxError struct {
	// Offset counts bytes from the start of the template.
	Offset  int
	Message string
	// Help is a suggestion, or empty.
	Help string
}

func (e *SyntaxError) Error() string { return e.Message }

// Parse reads a template. Its error is a *SyntaxError.
func Parse(text string) (Template, error) {
	switch {
	case text == "":
		return nil, &SyntaxError{Message: "the template is empty"}
	case len(text) > MaxBytes:
		return nil, &SyntaxError{Message: fmt.Sprintf("the template is longer than %d bytes", MaxBytes)}
	case !utf8.ValidString(text):
		return nil, &SyntaxError{Message: "the template is not valid UTF-8"}
	}
	p := &parser{scanner: scanner{text: text}}
	t := p.sequence("}")
	if !p.done() {
		p.fail(p.offset, `"}" closes nothing`, "")
	}
	if p.err != nil {
		return nil, p.err
	}
	return t, nil
}

// MustParse is Parse for a template that is written in the program.
func MustParse(text string) Template {
	t, err := Parse(text)
	if err != nil {
		panic(fmt.Sprintf("template %q: %v", text, err))
	}
	return t
}

type parser struct {
	scanner
	depth int
}

// sequence reads text and parts up to one of the characters in end.
func (p *parser) sequence(end string) Template {
	var t Template
	for {
		if text := p.until("{" + end); text != "" {
			t = append(t, Literal{Text: text})
		}
		open := p.offset
		if !p.take("{") {
			return t
		}
		t = append(t, p.part(open))
	}
}

// part reads what follows the "{" at open.
func (p *parser) part(open int) Part {
	if p.depth++; p.depth > MaxDepth {
		p.fail(open, fmt.Sprintf("parts nest more than %d deep", MaxDepth), "")
	}
	defer func() { p.depth-- }()

	p.skipSpace()
	var inner Template
	group := p.take("(")
	if group {
		inner = p.sequence(")}")
		if !p.take(")") {
			p.fail(open+1, `"(" is not closed`, "")
		} else if len(inner) == 0 {
			p.fail(open+1, `"()" holds nothing`, "")
		}
	} else {
		inner = Template{p.value()}
	}
	var chain []Filter
	for p.skipSpace(); p.take("|"); p.skipSpace() {
		chain = append(chain, p.filter())
	}
	switch {
	case p.done():
		p.fail(open, `"{" is not closed`, "")
	case !p.take("}"):
		p.fail(p.offset, fmt.Sprintf(`unexpected %q before "}"`, p.text[p.offset:p.offset+p.wordLength()]), "")
	case len(chain) > 0:
		return Filtered{Inner: inner, Filters: chain}
	case group:
		p.fail(open, "parentheses need a filter after them", "Write {(...) | cut 63}, or leave the parentheses out.")
	default:
		return inner[0]
	}
	return nil
}

func (p *parser) value() Part {
	if p.peek(".") {
		return p.fieldOrFallback()
	}
	at := p.offset
	switch keyword := p.until(wordEnd); keyword {
	case "ordinal":
		return p.ordinal()
	case "oneof":
		var words []string
		for p.hasWord() {
			words = append(words, p.word())
		}
		if len(words) == 0 {
			p.fail(at, "oneof needs at least one word", "Write {oneof read write}.")
		}
		return OneOf{Words: words}
	case string(Random), string(Hash), string(Digits):
		return Generated{Source: Source(keyword), Length: p.number(keyword, MaxLength)}
	case "param":
		name := p.word()
		if !paramName.MatchString(name) {
			p.fail(at, "param needs a name of letters, digits and underscores", "Write {param node like=Subdomain max=100}.")
		}
		like, limit := p.options()
		return Param{Name: name, Like: like, Max: limit}
	case "":
		if p.peek("{") {
			p.fail(at, `unexpected "{{"`, "Parts take single braces: {.metadata.name}.")
		} else if !p.done() {
			p.fail(at, "a part needs a field path or a keyword", "Write {.metadata.name}, for example.")
		}
	default:
		help := suggest.Hint(keyword, keywords)
		if help == "" {
			help = fmt.Sprintf("A field path starts with a dot, as in {.metadata.name}. The keywords are %s.", strings.Join(keywords, ", "))
		}
		p.fail(at, fmt.Sprintf("unknown part %q", keyword), help)
	}
	return nil
}

func (p *parser) ordinal() Part {
	var o Ordinal
	p.skipSpace()
	if p.peek(".") {
		o.Path = p.path(nameEnd + "+")
		p.skipSpace()
		if p.take("+") {
			o.Offset = p.number(`"+"`, MaxLength)
		} else if p.take("-") {
			o.Offset = -p.number(`"-"`, MaxLength)
		}
	} else {
		o.Count = p.number("ordinal", 1<<31-1)
	}
	p.skipSpace()
	at := p.offset
	if p.take("from=") {
		o.From = slices.Index([]string{"0", "1"}, p.until(wordEnd))
		if o.From < 0 {
			p.fail(at, "from= needs 0 or 1", "{ordinal .spec.replicas from=1} counts from 1 to spec.replicas.")
		}
	}
	return o
}

func (p *parser) fieldOrFallback() Part {
	field := Field{Path: p.path(nameEnd)}
	field.Like, field.Max = p.options()
	at := p.offset
	if p.text[at:at+p.wordLength()] != "or" {
		return field
	}
	p.take("or")
	p.skipSpace()
	fallback := p.sequence("|}")
	if last := len(fallback) - 1; last >= 0 {
		if l, ok := fallback[last].(Literal); ok {
			fallback[last] = Literal{Text: strings.TrimRight(l.Text, space)}
			fallback = slices.DeleteFunc(fallback, func(part Part) bool { l, ok := part.(Literal); return ok && l.Text == "" })
		}
	}
	if len(fallback) == 0 {
		p.fail(at, `"or" needs a fallback`, "Write {.spec.serviceName or {.metadata.name}-svc}.")
	} else if l, ok := fallback[0].(Literal); ok && (strings.HasPrefix(l.Text, ".metadata.") || strings.HasPrefix(l.Text, ".spec.")) {
		p.fail(at, fmt.Sprintf("the fallback %q is text, not a field", l.Text), fmt.Sprintf("Put the field in braces: or {%s}.", l.Text))
	}
	return Or{Field: field, Fallback: fallback}
}

// path reads a path in which a name without quotes ends at one of the characters in end.
func (p *parser) path(end string) schema.Path {
	var path schema.Path
	for {
		at := p.offset
		var step schema.Step
		switch {
		case p.take("[*]"):
			step.Kind = schema.Each
		case p.take("[key]"):
			step.Kind = schema.Key
		case p.peek(`["`), p.peek(`.["`), p.peek(`['`):
			p.take(".")
			p.take("[")
			step.Name = p.word()
			if !p.take("]") {
				p.fail(at, `"[" is not closed`, "")
			}
		case p.peek("["):
			p.fail(at, "only [*] and [key] can follow a list or map", "[*] is every item or value, and [key] is every key of a map.")
		case p.take("."):
			step.Name = p.until(end)
			if step.Name == "" {
				p.fail(at, "a field name must follow the dot", "")
			}
		default:
			return path
		}
		if len(path) > 0 && path[len(path)-1].Kind == schema.Key {
			p.fail(at, "nothing can follow [key]", "A key is a string. Use [*] to reach into the map's values.")
		}
		path = append(path, step)
	}
}

// options reads "like=" and "max=", and the space after them.
func (p *parser) options() (like string, limit int) {
	for {
		p.skipSpace()
		at := p.offset
		name, _, isOption := strings.Cut(p.text[at:at+p.wordLength()], "=")
		switch {
		case !isOption:
			return like, limit
		case name == "like" && like != "", name == "max" && limit != 0:
			p.fail(at, name+"= is given twice", "")
		case p.take("like="):
			like = p.until(wordEnd)
			if like == "" {
				p.fail(at, "like= needs a target", "")
			}
		case p.take("max="):
			limit = p.number("max=", MaxLength)
		default:
			p.fail(at, fmt.Sprintf("unknown option %q", name), "The options are like= and max=.")
		}
	}
}

func (p *parser) filter() Filter {
	p.skipSpace()
	at := p.offset
	f := Filter{Kind: FilterKind(p.until(wordEnd))}
	switch f.Kind {
	case Lower:
	case Replace:
		f.Old = p.word()
		if f.Old == "" || !p.hasWord() {
			p.fail(at, "replace needs the old text and the new", `Write "replace _ -".`)
		}
		f.New = p.word()
	case Cut:
		f.Length = p.number("cut", MaxLength)
	case Trim:
		f.Chars = p.word()
		if f.Chars == "" {
			p.fail(at, "trim needs the characters to strip", `Write "trim -.".`)
		}
	default:
		help := suggest.Hint(string(f.Kind), filters)
		if help == "" {
			help = "The filters are " + strings.Join(filters, ", ") + "."
		}
		p.fail(at, fmt.Sprintf("unknown filter %q", f.Kind), help)
	}
	return f
}
