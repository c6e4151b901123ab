#!/bin/sh
# Installs namesake and namesake-gen into a directory:
#
#	sh install.sh [--no-build] VERSION DIRECTORY
#
# VERSION is a tag such as v1.2.3, or "latest". The release for this platform is downloaded, and checked against the
# release's checksums. Where there is none, the go command builds that version; with --no-build, the exit code is 3 instead.
# After any failure, the directory is as it was. NAMESAKE_RELEASES names a mirror of the releases page.
set -eu

releases=${NAMESAKE_RELEASES:-https://github.com/namesake/namesake/releases}

fail() {
	echo "Cannot install Namesake: $1" >&2
	exit "${2:-1}"
}

build=yes
if [ "${1:-}" = --no-build ]; then
	build=no
	shift
fi
[ $# -eq 2 ] || fail "give a version and a directory, as in: sh $0 v1.2.3 bin" 2
version=$1 directory=$2
case $version in
'' | -* | *[!A-Za-z0-9.+_-]*) fail "\"$version\" is not a version" 2 ;;
latest) release=$releases/latest/download ;;
*) release=$releases/download/$version ;;
esac

os=$(uname -s | tr '[:upper:]' '[:lower:]') extension=tar.gz
case $os in
mingw* | msys* | cygwin*) os=windows extension=zip ;;
esac
arch=$(uname -m | sed 's/x86_64/amd64/; s/aarch64/arm64/')

# The files are gathered inside the directory, so that a rename puts each in its place whole.
[ -d "$directory" ] && created=no || created=yes
mkdir -p -- "$directory"
directory=$(CDPATH='' cd -- "$directory" && pwd)
work=$(mktemp -d "$directory/.namesake.XXXXXX")
trap 'rm -rf "$work"; [ $created = no ] || rmdir "$directory" 2>/dev/null || true' EXIT
trap 'exit 130' INT TERM HUP
mkdir "$work/programs"

# download NAME fetches a file of the release, and returns 1 if the release has no such file.
download() {
	status=$(curl --silent --show-error --location --retry 2 --output "$work/$1" --write-out '%{http_code}' "$release/$1") ||
		fail "the download of $release/$1 failed"
	[ "$status" = 200 ] || [ "$status" = 404 ] || fail "$release/$1 answered with status $status"
	[ "$status" = 200 ]
}

if download checksums.txt && entry=$(grep "^[0-9a-f]*  namesake_[^/]*_${os}_$arch\.$extension\$" "$work/checksums.txt"); then
	archive=${entry#*  }
	download "$archive" || fail "the release lists $archive, but does not have it"
	actual=$(if command -v sha256sum >/dev/null; then sha256sum; else shasum -a 256; fi <"$work/$archive")
	[ "${actual%% *}" = "${entry%% *}" ] || fail "$archive does not have the checksum that the release lists"
	if [ "$os" = windows ]; then
		unzip -q "$work/$archive" namesake.exe namesake-gen.exe -d "$work/programs"
	else
		tar -xzf "$work/$archive" -C "$work/programs" namesake namesake-gen
	fi || fail "$archive does not hold both programs"
elif [ $build = no ]; then
	exit 3
else
	command -v go >/dev/null || fail "there is no release $version for $os/$arch, and no go command to build it"
	echo "There is no release $version of Namesake for $os/$arch. Building it from source takes a few minutes." >&2
	# The caller's settings are for its own module.
	GOBIN=$work/programs GOFLAGS='' GOOS='' GOARCH='' go install "github.com/namesake/namesake/cmd/...@$version" ||
		fail "the build of $version failed"
fi

# An interrupt must not part the two programs.
trap '' INT TERM HUP
mv -f "$work"/programs/* "$directory/"
