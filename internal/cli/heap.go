package cli

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// minHeadroom is how many bytes the process may use beyond its live heap, however small that is.
const minHeadroom = 224 << 20

// collectLessOften suits a process that keeps little and allocates much: at the default, lint on a large set spends
// over a third of its time collecting. A higher GOGC would do the same, but multiply the memory of a run that keeps a lot.
func collectLessOften() {
	if os.Getenv("GOGC") == "" && os.Getenv("GOMEMLIMIT") == "" {
		followLiveHeap()
		debug.SetGCPercent(-1)
	}
}

// followLiveHeap sets the memory limit at which the next collection starts, and runs again after each one.
// If it runs late, the limit is too low for a moment, which costs a collection and no memory.
func followLiveHeap() {
	sample := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(sample)
	live := int64(sample[0].Value.Uint64())
	debug.SetMemoryLimit(live + max(live*3/2, minHeadroom))
	// The next collection frees this value. It holds a pointer because small values without one share an allocation.
	runtime.AddCleanup(new(*byte), func(struct{}) { followLiveHeap() }, struct{}{})
}
