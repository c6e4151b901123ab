#!/usr/bin/env bash
# Prints the action's cache key: a digest of its source, since the ref that a workflow names may move.
set -euo pipefail

cd "$GITHUB_ACTION_PATH"
digest=$(find go.mod go.sum cmd generator internal markers -type f | LC_ALL=C sort | tr '\n' '\0' | xargs -0 cat | git hash-object --stdin)
echo "digest=$digest"
