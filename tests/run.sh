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
        dbus-daemon:dbus pulseaudio:pulseaudio pactl:pulseaudio-utils git:git; do
        has "${pair%:*}" || missing="$missing ${pair#*:}"
    done
    [ -z "$missing" ] || missing="$missing fonts-dejavu-core libasound2-plugins"
fi
# Without them the tests of the desktop are skipped, which CI must never do.
install_packages "The virtual desktop" $missing || [ -z "${CI:-}" ]

PATH="$VENV/bin:$PATH"
ruff check .
ruff format --check .
mypy --strict
lint-imports
pytest "$@"
