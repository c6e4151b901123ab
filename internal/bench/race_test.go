//go:build unix

package bench

import (
	"bytes"
	"flag"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"syscall"
	"testing"
	"time"
)

var bin = flag.String("bin", "", "the directory of namesake and namesake-gen")

// runner is a command to time.
type runner struct {
	name string
	dir  string
	args []string
	// exit is the highest code that the command may exit with.
	exit int
}

func ours(b *testing.B, program string, args ...string) runner {
	b.Helper()
	need(b, bin)
	return runner{name: "ours", args: append([]string{filepath.Join(*bin, program)}, args...)}
}

func need(b *testing.B, paths ...*string) {
	b.Helper()
	if slices.ContainsFunc(paths, func(path *string) bool { return *path == "" }) {
		b.Skip("a path is not given: see docs/performance.md")
	}
}

func (r runner) run(b *testing.B) (seconds, megabytes float64) {
	b.Helper()
	cmd := exec.CommandContext(b.Context(), r.args[0], r.args[1:]...)
	var stderr bytes.Buffer
	cmd.Dir, cmd.Stderr = r.dir, &stderr
	start := time.Now()
	err := cmd.Run()
	seconds = time.Since(start).Seconds()
	if code := cmd.ProcessState.ExitCode(); code < 0 || code > r.exit {
		b.Fatalf("%v: %v\n%.2000s", r.args, err, stderr.String())
	}
	megabytes = float64(cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss) / 1024
	if runtime.GOOS == "darwin" {
		megabytes /= 1024
	}
	return seconds, megabytes
}

// race runs the commands in turns after one warm-up each, so that a slow moment of the machine hits them alike.
// It reports each one's median wall time and greatest memory, and the ratios of the first to the second.
func race(b *testing.B, runners ...runner) {
	b.Helper()
	times, memory := make([][]float64, len(runners)), make([]float64, len(runners))
	for _, r := range runners {
		r.run(b)
	}
	for b.Loop() {
		for i, r := range runners {
			seconds, megabytes := r.run(b)
			times[i], memory[i] = append(times[i], seconds), max(memory[i], megabytes)
		}
	}
	median := func(i int) float64 { return slices.Sorted(slices.Values(times[i]))[len(times[i])/2] }
	b.ReportMetric(0, "ns/op")
	for i, r := range runners {
		b.ReportMetric(median(i), r.name+"-s")
		b.ReportMetric(memory[i], r.name+"-MB")
	}
	if len(runners) > 1 {
		b.ReportMetric(median(0)/median(1), "time-ratio")
		b.ReportMetric(memory[0]/memory[1], "memory-ratio")
	}
}
