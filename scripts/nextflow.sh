# shellcheck shell=bash
# ./run nextflow ARGS
source "$(dirname "${BASH_SOURCE[0]}")/runtime.sh"

ensure_pipeline
exec "$NEXTFLOW" "$@"
