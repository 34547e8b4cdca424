# shellcheck shell=bash
# Paths and installers that every ./run command shares.
set -euo pipefail

root=$(dirname "$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")")
build=$root/build
export JOBS=${JOBS:-$(nproc)}
mkdir -p "$build"

log_step() { printf '==> %s\n' "$*" >&2; }

exit_with_error() {
    printf 'run: error: %s\n' "$*" >&2
    exit 2
}

run_as_root() {
    if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

# Shows a command's output only if it fails.
run_quietly() {
    local output
    output=$("$@" 2>&1) && return
    printf '%s\n' "$output" >&2
    return 1
}

# Each argument is a dependency in Debian's syntax, so 'a | b' accepts either package.
ensure_packages() {
    local dependencies
    dependencies=$(printf '%s, ' "$@")dpkg-dev
    dpkg-checkbuilddeps -I -d "$dependencies" /dev/null 2>/dev/null && return
    command -v apt-get >/dev/null ||
        exit_with_error "./run needs Debian or Ubuntu, to install: $dependencies"
    log_step "Installing $dependencies"
    # One unreachable third-party repository must not stop the installation.
    run_as_root apt-get -qq update >&2 || true
    run_quietly run_as_root env DEBIAN_FRONTEND=noninteractive apt-get -o DPkg::Lock::Timeout=600 \
        satisfy -y --no-install-recommends "$dependencies"
}

# install_from_conda PACKAGE[=VERSION]: puts a program that Debian lacks first on PATH.
install_from_conda() {
    local prefix=$build/conda/$1
    PATH=$prefix/bin:$PATH
    [[ -f $prefix/installed ]] && return
    command -v micromamba >/dev/null ||
        exit_with_error "${1/=/ } is needed: install it, or install micromamba,
with which ./run fetches it from conda-forge into build/"
    ensure_packages ca-certificates
    log_step "Installing $1"
    rm -rf "$prefix"
    run_quietly micromamba create --yes --prefix "$prefix" --channel conda-forge "$1"
    touch "$prefix/installed"
}

# has_min_version MIN_VERSION COMMAND...: compares the first version that COMMAND prints.
has_min_version() {
    [[ $("${@:2}" 2>/dev/null) =~ [0-9]+(\.[0-9]+)* ]] &&
        printf '%s\n' "$1" "${BASH_REMATCH[0]}" | sort --version-sort --check=quiet
}

# Puts a virtual environment with scripts/requirements/NAME.txt first on PATH.
ensure_python() {
    local requirements=$root/scripts/requirements/$1.txt installed=$build/venv/$1.txt version
    version=$(<"$root/.python-version")
    if [[ ! -x $build/venv/bin/pip ]] ||
        ! has_min_version "$version" "$build/venv/bin/python" -V; then
        ensure_packages python3-venv ca-certificates
        has_min_version "$version" python3 --version || install_from_conda "python=$version"
        python3 -m venv --clear "$build/venv"
    fi
    if ! cmp -s "$requirements" "$installed"; then
        log_step "Installing Python packages for $1"
        run_quietly "$build/venv/bin/python" -m pip install --requirement "$requirements"
        cp "$requirements" "$installed"
    fi
    PATH=$build/venv/bin:$PATH
}

get_project_version() {
    sed -nE 's/^project\(imputiq VERSION ([0-9.]+).*/\1/p' "$root/CMakeLists.txt"
}
