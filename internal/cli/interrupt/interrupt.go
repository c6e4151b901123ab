// Package interrupt lets a signal end the program as usual, but never in the middle of writing a set of files.
package interrupt

import (
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/namesake/namesake/internal/atomicfile"
)

// Watch handles the signals that end a process. The program calls stop before it exits.
func Watch() (stop func()) {
	signals, done := make(chan os.Signal, 1), make(chan struct{})
	for _, s := range []os.Signal{os.Interrupt, syscall.SIGTERM, syscall.SIGHUP} {
		// Asking for an ignored signal would undo nohup.
		if !signal.Ignored(s) {
			signal.Notify(signals, s)
		}
	}
	go func() {
		defer close(done)
		if s, ok := <-signals; ok {
			atomicfile.Shutdown()
			signal.Stop(signals)
			raise(s)
		}
	}()
	return func() {
		signal.Stop(signals)
		close(signals)
		<-done
	}
}

// raise sends the signal again, so that the shell sees the usual cause of death.
func raise(s os.Signal) {
	if self, err := os.FindProcess(os.Getpid()); err == nil {
		_ = self.Signal(s) // Windows cannot send one.
	}
	// Delivery is asynchronous, and a command that handles the signal itself needs a moment to clean up.
	time.Sleep(2 * time.Second)
	os.Exit(130)
}
