package cli

import (
	"bytes"
	"testing"
	"time"
)

func TestProgressLine(t *testing.T) {
	var out bytes.Buffer
	if newProgressLine(&out).of("Checking") != nil {
		t.Error("progress is shown on what is not a terminal")
	}
	line := &progressLine{out: &out, next: time.Now().Add(time.Hour)}
	line.of("Checking")(1, 3)
	line.clear()
	line.next = time.Time{}
	line.of("Checking")(2, 3)
	line.clear()
	if want := eraseLine + "Checking 2 of 3" + eraseLine; out.String() != want {
		t.Errorf("got %q", out.String())
	}
}
