#!/usr/bin/env bash
# Builds the action's own source with the runner's Go, which it leaves as it is for the rest of the job.
set -euo pipefail

cd "$GITHUB_ACTION_PATH"
# The job's settings are for its own module. An older Go fetches the version that go.mod names.
GOTOOLCHAIN=auto GOWORK=off GOFLAGS='' GOOS='' GOARCH='' go build -buildvcs=false -o "$RUNNER_TEMP/namesake-bin/" ./cmd/...
