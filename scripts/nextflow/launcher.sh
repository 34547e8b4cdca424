#!/usr/bin/env bash
# Starts the pinned Nextflow from its jars. ./run build installs this file beside them.
set -euo pipefail
home=$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")

# Without these, -resume cannot read its cache and silently repeats every task.
jvm_options=()
for package in java.{lang,io,nio,net,util,util.regex,util.concurrent.{atomic,locks},nio.file.spi} \
    sun.nio.{ch,fs} jdk.internal.{misc,vm} sun.net.www.protocol.{http,https,ftp,file}; do
    jvm_options+=("--add-opens=java.base/$package=ALL-UNNAMED")
done

# Java would warn, in every run, of what Nextflow's terminal and cache libraries call.
jvm_options+=(--enable-native-access=ALL-UNNAMED --sun-misc-unsafe-memory-access=allow)

# Nextflow mostly waits for tasks, so startup time matters more than throughput.
startup_options=(-XX:TieredStopAtLevel=1 -XX:+UseSerialGC -XX:-UsePerfData
    "-XX:SharedArchiveFile=$home/classes.jsa" '-Xlog:cds*=off')
read -ra user_options <<<"${NXF_OPTS:-}"

export LC_ALL=C.UTF-8 # paths may hold accents
export NXF_CLI="nextflow $*"
exec "$home/java" "${jvm_options[@]}" "${startup_options[@]}" "${user_options[@]}" \
    -cp "$home/lib/*" nextflow.cli.Launcher "$@"
