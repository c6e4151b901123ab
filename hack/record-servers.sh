#!/bin/sh
# Puts the probes of internal/kube/differential to real API servers, and records their answers in its testdata.
# "make test" then holds the product to those answers without a server.
#
#	hack/record-servers.sh            every server that is recorded now, and the one in the Go libraries
#	hack/record-servers.sh 1.35.2     one more release, from conda-forge
#	hack/record-servers.sh DIRECTORY  the kube-apiserver and etcd in that directory
set -eu

root=$(CDPATH='' cd -- "$(dirname -- "$0")/.." && pwd)

record() {
	NAMESAKE_TEST_ASSETS=$1 go test -C "$root" -count 1 -timeout 30m ./internal/kube/differential -run TestModelAgreesWithRunningServer -record
}

if [ $# -eq 0 ]; then
	record ''
	set -- 1.29.4 1.30.3 1.31.4 1.32.3 1.33.4 1.34.3
fi
for server; do
	if [ -d "$server" ]; then
		assets=$(CDPATH='' cd -- "$server" && pwd)
	else
		assets=$("$root/hack/install-server.sh" "$server")
	fi
	record "$assets"
done
