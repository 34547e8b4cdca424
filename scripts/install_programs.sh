# shellcheck shell=bash
# Builds the programs and puts them, stripped, in DIRECTORY/bin, for the container image.
source "$(dirname "${BASH_SOURCE[0]}")/toolchain.sh"

ensure_binaries
rm -rf "${1:?}"/{bin,share}
run_quietly cmake --install "$build" --prefix "$1" --component programs --strip
