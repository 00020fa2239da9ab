#!/bin/sh
# Installs the test tools, and runs every check. Any arguments go to pytest.
set -eu
ROOT=$(CDPATH='' cd -- "$(dirname -- "$0")/.." && pwd)
. "$ROOT/installers/setup.sh"
cd "$ROOT"

install_sayso test

missing=$(missing_libraries desktop)
if [ "$(uname)" = Linux ]; then
    for pair in Xvfb:xvfb xdotool:xdotool openbox:openbox trayer:trayer xwininfo:x11-utils setxkbmap:x11-xkb-utils \
        dbus-daemon:dbus pulseaudio:pulseaudio pactl:pulseaudio-utils git:git mpv:mpv xclip:xclip npm:npm; do
        has "${pair%:*}" || missing="$missing ${pair#*:}"
    done
    [ -e /etc/mpv/scripts/mpris.so ] || missing="$missing mpv-mpris"
    [ -z "$missing" ] || missing="$missing fonts-dejavu-core libasound2-plugins"
fi
# Without them the tests of the desktop are skipped, which CI must never do.
install_packages "The virtual desktop" $missing || [ -z "${CI:-}" ]

PATH="$VENV/bin:$VENV/node_modules/.bin:$PATH"
if has npm && ! has mcp-server-everything; then
    npm install --silent --prefix "$VENV" --ignore-scripts @modelcontextprotocol/server-filesystem@2026.8.31 \
        @modelcontextprotocol/server-everything@2026.8.31
fi

ruff check .
ruff format --check .
mypy --strict
lint-imports
pytest "$@"
