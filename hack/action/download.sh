#!/usr/bin/env bash
# Installs the release that the action's own revision, NAMESAKE_REF, belongs to. The step's output says whether there is one.
# If not, it has the key under which a build of the action's source is cached.
set -euo pipefail

bin=$RUNNER_TEMP/namesake-bin
repository=${NAMESAKE_REPOSITORY:-https://github.com/namesake/namesake}
release_tag='^v[0-9]+\.[0-9]+\.[0-9]+(-[0-9A-Za-z.]+)?$'

# A workflow may name a release by its commit, or by a tag or branch that moves, such as v1.
release_of_ref() {
	if [[ $NAMESAKE_REF =~ $release_tag ]]; then
		echo "$NAMESAKE_REF"
		return
	fi
	local refs id name commit=$NAMESAKE_REF
	refs=$(git ls-remote --heads --tags -- "$repository")
	# An annotated tag has a second line, which ends in ^{} and has the commit.
	while read -r id name; do
		case ${name%'^{}'} in
		"refs/heads/$NAMESAKE_REF" | "refs/tags/$NAMESAKE_REF") commit=$id ;;
		esac
	done <<<"$refs"
	while read -r id name; do
		name=${name%'^{}'}
		if [[ $id = "$commit" && ${name#refs/tags/} =~ $release_tag ]]; then
			echo "${name#refs/tags/}"
			return
		fi
	done <<<"$refs"
}

# The ref is empty where a workflow uses the action from a directory.
version=$([ -z "$NAMESAKE_REF" ] || release_of_ref)
status=3
if [ -n "$version" ]; then
	status=0
	NAMESAKE_RELEASES=${NAMESAKE_RELEASES:-$repository/releases} sh "$GITHUB_ACTION_PATH/internal/setup/install.sh" --no-build "$version" "$bin" || status=$?
fi
if [ "$status" = 0 ]; then
	echo "released=true" >>"$GITHUB_OUTPUT"
	exit 0
elif [ "$status" != 3 ]; then
	exit "$status"
fi

if ! command -v go >/dev/null; then
	echo "::error title=namesake::This revision of the action is no release, and Go is not on PATH to build it. Add actions/setup-go before this step."
	exit 2
fi
cd "$GITHUB_ACTION_PATH"
# The source is part of the key because the ref may move, and Go's version because scan reads only the Go that built it.
source=$(find go.mod go.sum cmd generator internal markers -type f | LC_ALL=C sort | tr '\n' '\0' | xargs -0 cat | git hash-object --stdin)
go_version=$(GOTOOLCHAIN=auto GOWORK=off go env GOVERSION)
echo "cache-key=namesake-$RUNNER_OS-$RUNNER_ARCH-${go_version%% *}-$source" >>"$GITHUB_OUTPUT"
