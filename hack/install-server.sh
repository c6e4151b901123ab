#!/bin/sh
# Installs kube-apiserver, kube-controller-manager, etcd and kubectl of one Kubernetes version, and helm,
# from conda-forge into .cache/, unless they are there already. Standard output is their directory alone:
#
#	NAMESAKE_TEST_ASSETS=$(hack/install-server.sh 1.34.3) go test ./internal/kube/...
set -eu

version=${1:-}
if [ $# -ne 1 ] || ! expr "x$version" : 'x1\.[0-9][0-9]*\.[0-9][0-9]*$' >/dev/null; then
	echo "usage: $0 VERSION, such as 1.34.3" >&2
	exit 2
fi

prefix=$(CDPATH='' cd -- "$(dirname -- "$0")/.." && pwd)/.cache/kubernetes-$version

# Written last, so that an interrupted installation is made again.
stamp=$prefix/.complete

if [ ! -e "$stamp" ]; then
	installer=$(command -v micromamba || command -v mamba || command -v conda) || {
		cat >&2 <<-MESSAGE
			$0: cannot install Kubernetes $version: none of micromamba, mamba and conda is on PATH.
			Install one of them and run this again. Or get kube-apiserver, kube-controller-manager and etcd
			some other way, put them in one directory, and run: make test-cluster KUBEBUILDER_ASSETS=DIRECTORY
		MESSAGE
		exit 1
	}
	rm -rf "$prefix"
	"$installer" create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge \
		"kubernetes-server=$version" "kubernetes-client=$version" etcd kubernetes-helm >&2 || {
		echo "$0: could not install Kubernetes $version. To list the versions: $installer search -c conda-forge kubernetes-server" >&2
		exit 1
	}
	: >"$stamp"
fi
echo "$prefix/bin"
