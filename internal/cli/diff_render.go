package cli

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"runtime"
	"syscall"
	"time"

	"github.com/namesake/namesake/internal/yaml/manifest"
)

// renderSide runs a command in a side's directory. A revision is copied to a temporary directory for that.
func renderSide(ctx context.Context, command string, side diffSide) (text []byte, err error) {
	if side.revision != nil && side.revision.IsEmpty() {
		return nil, nil
	}
	// An interrupt must not leave the copy behind.
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM)
	defer stop()
	dir, name := side.path, side.path
	if side.revision != nil {
		scratch, tempErr := os.MkdirTemp("", "namesake-")
		if tempErr != nil {
			return nil, tempErr
		}
		defer func() { err = errors.Join(err, os.RemoveAll(scratch)) }()
		name = side.revision.Name
		dir, err = side.revision.Export(ctx, scratch, side.path)
		if err != nil {
			return nil, fmt.Errorf("--render needs a directory that both sides have: %w", err)
		}
	} else if dir == "." {
		name = "the working directory"
	}
	text, err = render(ctx, command, dir)
	if err != nil {
		return nil, fmt.Errorf("--render failed in %s: %w", name, err)
	}
	return text, nil
}

func render(ctx context.Context, command, dir string) ([]byte, error) {
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		return nil, errors.New("it is not a directory")
	}
	cmd := exec.CommandContext(ctx, "sh", "-c", command)
	if _, err := exec.LookPath("sh"); err != nil && runtime.GOOS == "windows" {
		cmd = exec.CommandContext(ctx, "cmd", "/C", command)
	}
	var out cappedBuffer
	var complaints bytes.Buffer
	cmd.Dir, cmd.Stdout, cmd.Stderr, cmd.WaitDelay = dir, &out, &complaints, time.Second
	switch err := cmd.Run(); {
	case out.full:
		return nil, errTooMuchOutput
	case err != nil:
		return nil, fmt.Errorf("%w\n%s", err, complaints.Bytes())
	}
	return out.data, nil
}

var errTooMuchOutput = fmt.Errorf("it printed more than %d MiB", manifest.MaxFileSize>>20)

// cappedBuffer fails once it holds more than a file may, which ends the command that writes to it.
type cappedBuffer struct {
	data []byte
	full bool
}

func (b *cappedBuffer) Write(p []byte) (int, error) {
	if b.full = len(b.data)+len(p) > manifest.MaxFileSize; b.full {
		return 0, errTooMuchOutput
	}
	b.data = append(b.data, p...)
	return len(p), nil
}
