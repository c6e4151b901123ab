//go:build unix

package bench

import "testing"

// BenchmarkColdBuild compiles namesake-gen and controller-gen on an empty build cache, as a fresh CI runner does.
// Each is built once, because that takes minutes. It fails if ours takes more than twice as long.
func BenchmarkColdBuild(b *testing.B) {
	const maxRatio = 2
	build := func(program string) float64 {
		b.Setenv("GOCACHE", b.TempDir())
		seconds, _ := runner{dir: "../..", args: []string{"go", "build", "-o", b.TempDir(), program}}.run(b)
		return seconds
	}
	var ours, peer float64
	for b.Loop() {
		if ours == 0 {
			ours, peer = build("./cmd/namesake-gen"), build("sigs.k8s.io/controller-tools/cmd/controller-gen")
		}
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(ours, "ours-s")
	b.ReportMetric(peer, "peer-s")
	b.ReportMetric(ours/peer, "time-ratio")
	if ours > maxRatio*peer {
		b.Errorf("it took %.0f s, over %d times controller-gen's %.0f s", ours, maxRatio, peer)
	}
}
