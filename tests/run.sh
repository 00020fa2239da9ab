#!/bin/sh
# Installs the test tools, and runs every check. Any arguments go to pytest.
set -eu
ROOT=$(CDPATH='' cd -- "$(dirname -- "$0")/.." && pwd)
. "$ROOT/installers/setup.sh"
cd "$ROOT"

install_sayso test
PATH="$VENV/bin:$VENV/node_modules/.bin:$PATH"

# These need nothing more, so they run while the rest is installed.
(ruff check . && ruff format --check . && mypy --strict && lint-imports --no-logo) &
static_checks=$!

missing=$(missing_libraries desktop)
if [ "$(uname)" = Linux ]; then
    for pair in Xvfb:xvfb xdotool:xdotool openbox:openbox trayer:trayer xwininfo:x11-utils setxkbmap:x11-xkb-utils \
        dbus-daemon:dbus pulseaudio:pulseaudio pactl:pulseaudio-utils git:git mpv:mpv xclip:xclip npm:npm \
        espeak-ng:espeak-ng gio:libglib2.0-bin xset:x11-xserver-utils xz:xz-utils import:imagemagick curl:curl; do
        has "${pair%:*}" || missing="$missing ${pair#*:}"
    done
    [ -e /etc/mpv/scripts/mpris.so ] || missing="$missing mpv-mpris"
    [ -e /usr/share/glib-2.0/schemas/org.gnome.settings-daemon.plugins.media-keys.gschema.xml ] ||
        missing="$missing gnome-settings-daemon-common"
    [ -z "$missing" ] || missing="$missing fonts-dejavu-core libasound2-plugins"
fi
# Without them the tests of the desktop are skipped, which CI must never do.
install_packages "The virtual desktop" $missing || [ -z "${CI:-}" ]

if has npm && ! has mcp-server-everything; then
    npm install --silent --prefix "$VENV" --ignore-scripts @modelcontextprotocol/server-filesystem@2026.8.31 \
        @modelcontextprotocol/server-everything@2026.8.31
fi

wait $static_checks
# Most tests wait for a program or a sound, so there are more workers than the two cores that CI has.
pytest -n 3 --dist loadfile "$@"
