# shellcheck shell=bash
# ./run image [oci]. BASE_IMAGE=NAME starts from that image, and not from one made here.
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"

image=localhost/imputiq:$(get_project_version)
archive=$build/imputiq-image.tar

# A minimal Debian from its packages, so that building needs no image registry.
ensure_base_image() {
    buildah inspect --type image "$1" &>/dev/null && return
    ensure_packages mmdebstrap debian-archive-keyring
    log_step "Making a Debian base image"
    run_quietly run_as_root mmdebstrap --variant=apt --dpkgopt='path-exclude=/usr/share/locale/*' \
        --keyring=/usr/share/keyrings/debian-archive-keyring.gpg bookworm "$build/base.tar"
    local container
    container=$(buildah from scratch)
    run_quietly buildah add "$container" "$build/base.tar" /
    run_quietly buildah commit --rm "$container" "$1"
    rm -f "$build/base.tar"
}

build_oci_image() {
    ensure_packages buildah podman runc uidmap fuse-overlayfs
    bash "$root/scripts/install_programs.sh" "$build/programs"
    local base=${BASE_IMAGE:-localhost/imputiq-base:bookworm}
    [[ -n ${BASE_IMAGE:-} ]] || ensure_base_image "$base"
    log_step "Building $image"
    run_quietly buildah build --isolation chroot --layers --format docker --tag "$image" \
        --build-arg BASE_IMAGE="$base" --build-context programs="$build/programs" \
        --label org.opencontainers.image.version="$(get_project_version)" \
        --file containers/Dockerfile .
    rm -f "$archive"
    run_quietly buildah push "$image" "docker-archive:$archive:$image"
    log_step "Podman has $image. For Docker: docker load --input $archive"
}

# Debian does not package Apptainer; conda-forge does.
ensure_apptainer() {
    apptainer=$(command -v apptainer || command -v singularity) && return
    install_from_conda apptainer
    apptainer=apptainer
}

build_apptainer_image() {
    local id
    id=$(podman image inspect --format '{{.Id}}' "$image")
    if [[ ! -f $build/imputiq.sif || $id != "$(cat "$build/imputiq.sif.source")" ]]; then
        ensure_apptainer
        log_step "Converting it for Apptainer"
        run_quietly "$apptainer" build --force "$build/imputiq.sif" containers/imputiq.def
        echo "$id" >"$build/imputiq.sif.source"
    fi
    log_step "Apptainer and Singularity use $build/imputiq.sif"
}

[[ ${1:-oci} == oci ]] || exit_with_error "./run image takes no argument but 'oci'"
cd "$root" || exit
build_oci_image
(($# > 0)) || build_apptainer_image
