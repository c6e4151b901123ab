#!/bin/sh
# Builds the release archives and their checksums into dist/, which it replaces once all are built.
#
#	hack/dist.sh [OS/ARCH]...
#
# VERSION defaults to what git describes. BUILD_FLAGS and CGO_ENABLED default to a static build that
# holds no path of this machine.
set -eu

cd "$(dirname -- "$0")/.."
[ $# -gt 0 ] || set -- linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64 windows/arm64

fail() {
	echo "$0: $1" >&2
	exit 2
}

version=${VERSION:-$(git describe --tags --always --dirty)} || fail "git cannot name this tree: set VERSION"
case $version in
*[!A-Za-z0-9.+_-]*) fail "VERSION may hold only letters, digits and . + _ -" ;;
esac
known=$(go tool dist list)
for platform; do
	printf '%s\n' "$known" | grep -qxF -- "$platform" || fail "Go does not know the platform \"$platform\": write linux/amd64, for example"
	case $platform in
	windows/*) command -v zip >/dev/null || fail "the archive for $platform needs zip on PATH" ;;
	esac
done

mkdir -p .cache
work=$(mktemp -d "$PWD/.cache/dist.XXXXXX")
trap 'rm -rf "$work"' EXIT
trap 'exit 130' INT TERM HUP
mkdir "$work/dist"

for platform; do
	os=${platform%/*} arch=${platform#*/}
	name=namesake_${version}_${os}_$arch
	echo "$name" >&2
	# shellcheck disable=SC2086 # BUILD_FLAGS is a list of words.
	CGO_ENABLED=${CGO_ENABLED:-0} GOOS=$os GOARCH=$arch go build ${BUILD_FLAGS--trimpath} -o "$work/$name/" \
		-ldflags "-s -w -X $(go list -m)/internal/version.release=$version" ./cmd/namesake ./cmd/namesake-gen
	for file in README.md LICENSE docs; do
		[ ! -e "$file" ] || cp -R "$file" "$work/$name/"
	done
	if [ "$os" = windows ]; then
		(cd "$work" && zip -qrX "dist/$name.zip" "$name")
	else
		# The variable keeps the tar of macOS from adding a file of attributes beside each.
		COPYFILE_DISABLE=1 tar -C "$work" -czf "$work/dist/$name.tar.gz" "$name"
	fi
	rm -r "${work:?}/$name"
done

(
	cd "$work/dist"
	if command -v sha256sum >/dev/null; then sha256sum namesake_*; else shasum -a 256 namesake_*; fi >checksums.txt
)
rm -rf dist
mv "$work/dist" dist
cat dist/checksums.txt
