# For the scripts that time a tool with hyperfine. Sourcing this file moves into a new temporary folder.
# BUILD names the build folder, and RUNS the number of timed runs of each command.
# shellcheck shell=bash disable=SC2034
set -euo pipefail

SOURCES=$(realpath "$(dirname "$0")/sources")
TOOLS=$(realpath "${BUILD:-$(dirname "$0")/../../build}")/tools
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
cd "$folder"

# compare [-n NAME COMMAND]...: fails if a command does.
compare() {
    hyperfine -N --warmup 1 --runs "${RUNS:-10}" "$@"
}
