#!/bin/sh
# Installs Sayso for this user, with a launcher entry and the command `sayso`. It replaces an earlier version.
set -eu
here=$(CDPATH='' cd -P -- "$(dirname -- "$0")" && pwd)
target=$HOME/.local/lib/sayso
share=${XDG_DATA_HOME:-$HOME/.local/share}
id=app.sayso.Sayso

mkdir -p "$HOME/.local/lib" "$HOME/.local/bin" "$share/applications" "$share/icons/hicolor/scalable/apps"
# Copied beside the old version first, so that a full disk leaves that one working.
rm -rf "$target.new"
cp -RP "$here" "$target.new"
[ ! -x "$target/sayso" ] || "$target/sayso" quit >/dev/null 2>&1 || true
rm -rf "$target"
mv "$target.new" "$target"

ln -sf "$target/sayso" "$HOME/.local/bin/sayso"
cp "$target/$id.svg" "$share/icons/hicolor/scalable/apps/"
# shellcheck disable=SC2016 # The entry's own quoting, twice over: as an argument, then as a string.
quoted=$(printf '%s' "$target/sayso" | sed 's/["`$\\]/\\&/g; s/\\/\\\\/g; s/%/%%/g')
{
    grep -v '^Exec=' "$target/$id.desktop"
    printf 'Exec="%s"\n' "$quoted"
} >"$share/applications/$id.desktop"

echo "Sayso is installed. Open it from your launcher, or run $HOME/.local/bin/sayso."
echo "To remove it, run: sh $target/uninstall.sh"
