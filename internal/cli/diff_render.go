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

	"github.com/namesake/namesake/internal/gitrev"
	"github.com/namesake/namesake/internal/yaml/manifest"
)

// renderBoth runs a command in the two directories or, given a base, in a copy of that and in the work tree.
func renderBoth(ctx context.Context, command string, base *gitrev.Revision, dirs []string) (old, next []*manifest.File, err error) {
	// An interrupt must not leave the copy behind.
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM)
	defer stop()
	names := dirs
	if base != nil {
		scratch, tempErr := os.MkdirTemp("", "namesake-")
		if tempErr != nil {
			return nil, nil, tempErr
		}
		defer func() { err = errors.Join(err, os.RemoveAll(scratch)) }()
		dir, err := base.Export(ctx, scratch)
		if err != nil {
			return nil, nil, fmt.Errorf("--base: %w", err)
		}
		dirs, names = []string{dir, "."}, []string{base.Name, "the work tree"}
	}
	var files [2]*manifest.File
	for i, side := range []string{"old", "new"} {
		text, err := render(ctx, command, dirs[i])
		if err != nil {
			return nil, nil, fmt.Errorf("--render failed in %s: %w", names[i], err)
		}
		files[i] = manifest.FromBytes("<rendered "+side+">", text)
	}
	return files[:1], files[1:], nil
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
