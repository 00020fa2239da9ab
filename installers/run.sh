#!/bin/sh
# Installs whatever is missing, and runs `sayso` with these arguments.
set -eu
ROOT=$(CDPATH='' cd -- "$(dirname -- "$0")/.." && pwd)
. "$ROOT/installers/setup.sh"

install_sayso

case "${1:-} $* " in
    *" --help "* | *" -h "*) ;;
    "devices "* | "ask "*" --mic "*) install_packages "The microphone" $(missing_libraries microphone) ;;
    " "* | -*) [ -z "${DISPLAY:-}${WAYLAND_DISPLAY:-}" ] || install_packages "The desktop" $(missing_libraries desktop) ;;
esac

[ ! -f "$ROOT/.env" ] || export SAYSO_ENV_FILE="${SAYSO_ENV_FILE:-$ROOT/.env}"
export SAYSO_COMMAND="sh $0"
exec "$VENV/bin/sayso" "$@"
