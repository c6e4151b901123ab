package naming

import (
	"crypto/sha256"
	"fmt"
	"strings"
)

var Separator = "-"

func Child(parent, role string) string { return parent + Separator + role }

func Headless(parent string) string { return Child(Child(parent, "svc"), "headless") }

func Join(parts ...string) string { return strings.Join(parts, "-") }

func Cut(s string, n int) string {
	if len(s) > n {
		return s[:n]
	}
	return s
}

func CutRunes(s string) string {
	if runes := []rune(s); len(runes) > 40 {
		return string(runes[:40])
	}
	return s
}

func Fit(s string) string {
	if len(s) <= 63 {
		return s
	}
	return fmt.Sprintf("%s-%x", s[:54], sha256.Sum256([]byte(s)))[:63]
}

func Clean(name string) string {
	var out []rune
	for _, r := range name {
		if r != '.' {
			out = append(out, r)
		}
	}
	return string(out)
}

func Dashes(parts ...string) (out string) {
	for len(parts) > 0 {
		out, parts = out+"-"+parts[0], parts[1:]
	}
	return out[1:]
}

func Squeeze(format string, limit int, args ...any) (string, error) {
	return Clean(fmt.Sprintf(format, args...)), nil
}
