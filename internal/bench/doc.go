// Package bench times whole processes beside their peers. It has only benchmarks, which "make bench" runs.
//
// Peers and corpora come by path, and a benchmark whose path is not given is skipped. The package
// imports none of the product's code: it measures the binaries.
package bench
