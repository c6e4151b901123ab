package cli

import "os"

// heapSlack is how much garbage may pile up between collections, beyond the usual share of what is live.
const heapSlack = 192 << 20

// ballast is never touched, so it takes address space and no memory.
var ballast []byte

// collectLessOften suits a process that keeps little and allocates much: at the default, lint on a large set spends
// a quarter of its time collecting. A higher GOGC would do the same, but multiply the memory of a run that keeps a lot.
func collectLessOften() {
	if ballast == nil && os.Getenv("GOGC") == "" && os.Getenv("GOMEMLIMIT") == "" {
		ballast = make([]byte, heapSlack)
	}
}
