package report

import (
	"io"
	"os"

	"golang.org/x/term"
)

// IsTerminal reports whether w is a terminal that understands escape sequences.
func IsTerminal(w io.Writer) bool {
	file, ok := w.(*os.File)
	return ok && term.IsTerminal(int(file.Fd())) && os.Getenv("TERM") != "dumb"
}

// WantsColor reports whether text for w should have colour: it is a terminal, and NO_COLOR is not set.
func WantsColor(w io.Writer) bool { return IsTerminal(w) && os.Getenv("NO_COLOR") == "" }
