#!/usr/bin/env bash
# Runs the program $1 with the action's inputs. Each line of an input is one argument: nothing is split or expanded.
set -euo pipefail

case $NAMESAKE_COMMAND in
lint | diff | validate | test | scan | patch) ;;
*)
	echo "::error title=namesake::The input command must be lint, diff, validate, test, scan or patch."
	exit 2
	;;
esac
argv=("$1" "$NAMESAKE_COMMAND" "--format=$NAMESAKE_FORMAT")

add_lines() {
	local line
	while read -r line; do
		if [ -n "$line" ]; then
			argv+=("$line")
		fi
	done <<<"${1//$'\r'/}"
}

if [ "$NAMESAKE_COMMAND" = diff ] && [ -n "$NAMESAKE_BASE" ]; then
	argv+=("--base=$NAMESAKE_BASE")
fi
add_lines "$NAMESAKE_ARGS"
argv+=(--)
add_lines "$NAMESAKE_PATHS"

if [ -n "$NAMESAKE_OUTPUT_FILE" ]; then
	exec >"$NAMESAKE_OUTPUT_FILE"
fi
exec "${argv[@]}"
