package support

import (
	"crypto/sha256"
	"fmt"
	"strings"
)

// fitHash is check for a name that is first repaired, if it does not suit its targets.
// What it returns for a given name never changes: live objects have these names.
func (n *namesakeName) fitHash(name string, targets ...namesakeTarget) (string, error) {
	if namesakeFault(name, targets) == "" {
		return n.check(name, targets...)
	}
	sum := sha256.Sum256([]byte(name))
	suffix := fmt.Sprintf("-%x", sum[:5])
	limit := namesakeLimit(targets)

	// A key or a finalizer keeps its domain, if that is valid.
	domain := name[:strings.IndexByte(name, '/')+1]
	room := limit - len(domain)
	if room > 63 {
		room = 63
	}
	if domain != "" && room > len(suffix) {
		if key := domain + namesakeStem(name[len(domain):], room-len(suffix)) + suffix; namesakeFault(key, targets) == "" {
			return n.check(key, targets...)
		}
	}
	for _, t := range targets {
		if t.qualified && limit > 63 {
			limit = 63
		}
	}
	return n.check(namesakeStem(name, limit-len(suffix))+suffix, targets...)
}

// namesakeStem returns the ASCII letters and digits of s in lower case, with one '-' for each run of
// anything else between them, a letter first, and cut to at most limit characters.
func namesakeStem(s string, limit int) string {
	words := strings.FieldsFunc(namesakeLower(s), func(r rune) bool { return (r < 'a' || r > 'z') && (r < '0' || r > '9') })
	stem := strings.Join(words, "-")
	if stem == "" || stem[0] < 'a' {
		stem = "x" + stem
	}
	return strings.TrimSuffix(namesakeCut(stem, limit), "-")
}
