# shellcheck shell=bash
# ./run demo [PIPELINE OPTIONS]
source "$(dirname "${BASH_SOURCE[0]}")/runtime.sh"

ensure_pipeline
results=$root/results/demo
mkdir -p "$build/demo"
cd "$build/demo" || exit
"$NEXTFLOW" run "$root" -profile demo --outdir "$results" "$@"
printf '\nOpen the report: %s\n' "$results/report.html"
