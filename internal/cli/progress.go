package cli

import (
	"fmt"
	"io"
	"sync"
	"time"

	"github.com/namesake/namesake/internal/report"
	"github.com/namesake/namesake/internal/yaml/manifest"
)

// A run that ends within progressDelay shows no progress at all.
const (
	progressDelay    = 700 * time.Millisecond
	progressInterval = 100 * time.Millisecond
	eraseLine        = "\r\x1b[K"
)

// progressLine is a line on a terminal that is redrawn in place. A nil one shows nothing.
type progressLine struct {
	out   io.Writer
	mu    sync.Mutex
	next  time.Time
	shown bool
}

func newProgressLine(out io.Writer) *progressLine {
	if !report.IsTerminal(out) {
		return nil
	}
	return &progressLine{out: out, next: time.Now().Add(progressDelay)}
}

// of returns the callback for one stage of a run, such as "Checking".
func (p *progressLine) of(stage string) manifest.Progress {
	if p == nil {
		return nil
	}
	return func(done, total int) {
		p.mu.Lock()
		defer p.mu.Unlock()
		if now := time.Now(); !now.Before(p.next) {
			p.next, p.shown = now.Add(progressInterval), true
			_, _ = fmt.Fprintf(p.out, "%s%s %d of %d", eraseLine, stage, done, total)
		}
	}
}

func (p *progressLine) clear() {
	if p != nil && p.shown {
		_, _ = io.WriteString(p.out, eraseLine)
		p.shown = false
	}
}
