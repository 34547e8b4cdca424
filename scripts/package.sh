# shellcheck shell=bash
# ./run package
source "$(dirname "${BASH_SOURCE[0]}")/toolchain.sh"

ensure_binaries
ensure_packages file
run_quietly cpack --config "$build/CPackConfig.cmake" -B "$build"
ls "$build/imputiq"[-_]"$(get_project_version)"[-_]*.{tar.gz,deb}
