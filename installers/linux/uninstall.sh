#!/bin/sh
# Removes what install.sh added. Settings, data and speech models stay.
set -eu
target=$HOME/.local/lib/sayso
share=${XDG_DATA_HOME:-$HOME/.local/share}
id=app.sayso.Sayso

[ ! -x "$target/sayso" ] || "$target/sayso" quit >/dev/null 2>&1 || true
# Another installation may have taken these over.
[ "$(readlink "$HOME/.local/bin/sayso")" != "$target/sayso" ] || rm "$HOME/.local/bin/sayso"
for entry in "$share/applications/$id.desktop" "${XDG_CONFIG_HOME:-$HOME/.config}/autostart/$id.desktop"; do
    ! grep -qsF /.local/lib/sayso/sayso "$entry" || rm "$entry"
done
rm -rf "$target" "$share/icons/hicolor/scalable/apps/$id.svg"
echo "Sayso is removed. Your settings, lists and reminders are kept."
