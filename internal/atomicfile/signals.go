package atomicfile

import (
	"os"
	"os/signal"
	"syscall"
	"time"
)

// heldSignals keeps back the signals that would end the process between two steps of a write.
type heldSignals chan os.Signal

func holdSignals() heldSignals {
	held := make(heldSignals, 1)
	for _, s := range []os.Signal{os.Interrupt, syscall.SIGTERM, syscall.SIGHUP} {
		// Asking for an ignored signal would undo nohup.
		if !signal.Ignored(s) {
			signal.Notify(held, s)
		}
	}
	return held
}

func (h heldSignals) arrived() bool { return len(h) > 0 }

// release sends a signal that was kept back again, so that the shell sees the usual cause of death.
func (h heldSignals) release() {
	signal.Stop(h)
	if !h.arrived() {
		return
	}
	self, err := os.FindProcess(os.Getpid())
	if err != nil || self.Signal(<-h) != nil {
		// Windows cannot send one.
		os.Exit(130)
	}
	// Delivery is asynchronous. The wait ends only in a program that handles the signal itself.
	time.Sleep(time.Second)
}
