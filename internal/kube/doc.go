// Package kube answers as the API server would, without one running.
//
// It is the only caller of the server's libraries, and the home of every difference between server
// versions. Where the server's code is exported, this package calls it. The naming controller's is not,
// so names.go models it. The package knows nothing of files, positions or findings.
package kube
