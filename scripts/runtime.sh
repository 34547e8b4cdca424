# shellcheck shell=bash
# Everything that running the pipeline needs: our binaries, the imputers and Nextflow.
source "$(dirname "${BASH_SOURCE[0]}")/toolchain.sh"

# Installs the jars that scripts/nextflow/pom.xml pins, with a launcher beside them.
install_nextflow() (
    local home=$build/nextflow
    log_step "Installing Nextflow"
    command -v mvn >/dev/null || ensure_packages maven
    rm -rf "$home"
    mkdir -p "$home/warm_up"
    cd "$home/warm_up" || return
    run_quietly mvn --batch-mode --file "$root/scripts/nextflow/pom.xml" \
        dependency:copy-dependencies -DincludeScope=runtime -DoutputDirectory="$home/lib"
    ln -s "$(command -v java)" "$home/java"
    install "$root/scripts/nextflow/launcher.sh" "$home/nextflow"
    NXF_HOME=$PWD NXF_OPTS="-XX:SharedArchiveFile= -XX:ArchiveClassesAtExit=$home/classes.jsa" \
        run_quietly "$home/nextflow" run "$root/scripts/nextflow/warm_up.nf" \
        -with-trace -with-report -with-timeline
    rm -rf "$home/warm_up"
    cp -r "$root/scripts/nextflow" "$home/installed_from"
)

ensure_pipeline() {
    ensure_packages beagle minimac4 bcftools tabix plink2 procps
    has_min_version 25 java --version || install_from_conda openjdk=25
    ensure_binaries
    if [[ -z ${NEXTFLOW:-} ]]; then
        diff -r "$root/scripts/nextflow" "$build/nextflow/installed_from" &>/dev/null ||
            install_nextflow
        export NEXTFLOW=$build/nextflow/nextflow
    fi
}
