# shellcheck shell=bash
# ./run build
source "$(dirname "${BASH_SOURCE[0]}")/runtime.sh"

ensure_pipeline
log_step "The programs are in $IMPUTIQ_BIN"
