# Sourced by installers/run.sh and tests/run.sh, with ROOT set. It talks on standard error only,
# so that the program's own output stays clean.

VENV="$ROOT/.venv"

say() { printf '%s\n' "$*" >&2; }
has() { command -v "$1" >/dev/null 2>&1; }

# install_packages PURPOSE PACKAGE...
install_packages() {
    purpose=$1
    shift
    [ $# -gt 0 ] || return 0
    say "$purpose needs these system packages: $*"
    as_root=
    [ "$(id -u)" = 0 ] || as_root=sudo
    if ! has apt-get || ! has "${as_root:-true}"; then
        say "Install them, or your system's equivalents of these Debian names, and run this again."
        return 1
    fi
    say "Installing them with ${as_root:+sudo }apt-get."
    $as_root apt-get update -qq >&2 </dev/null || true # One dead source should not stop the rest.
    # apt's own report runs to hundreds of lines. Its errors come on standard error.
    $as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "$@" >/dev/null </dev/null
}

make_venv() {
    if has uv; then
        uv venv --quiet --python '>=3.11,<3.15' "$VENV" >&2
        return
    fi
    has python3 || ! has apt-get || install_packages "Sayso" python3-venv
    for python in python3 python3.14 python3.13 python3.12 python3.11 python; do
        if "$python" -c 'import sys; sys.exit(not (3, 11) <= sys.version_info < (3, 15))' 2>/dev/null; then
            # Debian leaves pip out of Python's own venv module.
            if "$python" -c 'import ensurepip' 2>/dev/null; then
                "$python" -m venv "$VENV"
            elif "$python" -m pip --version >/dev/null 2>&1; then
                "$python" -m venv --without-pip "$VENV"
                "$python" -m pip --python "$VENV/bin/python" install --quiet pip >&2
            else
                install_packages "Python" "$python-venv"
                "$python" -m venv "$VENV"
            fi
            return
        fi
    done
    say "Sayso needs Python 3.11 to 3.14, or uv. Install either, and run this again."
    return 1
}

# The tests use pynput, which on Linux brings evdev, the one package that comes with no wheel.
missing_compiler() {
    [ "$(uname)" = Linux ] || return 0
    has gcc || echo gcc
    [ -e /usr/include/linux/input.h ] || echo libc6-dev
    "$VENV/bin/python" -c 'import os, sysconfig as s
os.path.exists(s.get_path("include") + "/Python.h") or print(f"python{s.get_python_version()}-dev")'
}

# install_sayso [EXTRA]. It does nothing until the checkout moves or its dependencies change.
install_sayso() {
    wanted="$ROOT $(cat "$ROOT/pyproject.toml" "$ROOT/constraints.txt" | cksum)"
    stamp="$VENV/installed${1:+-$1}"
    if [ -x "$VENV/bin/python" ] && [ "$(cat "$stamp" 2>/dev/null)" = "$wanted" ]; then
        return
    fi
    say "Installing Sayso${1:+ and its $1 tools} in $VENV. This takes a minute or two, once."
    if [ ! -x "$VENV/bin/python" ] || [ "$(cat "$VENV/made-in" 2>/dev/null)" != "$ROOT" ]; then
        rm -rf "$VENV"
        make_venv
        printf '%s\n' "$ROOT" >"$VENV/made-in"
    fi
    [ "${1:-}" != test ] || install_packages "Building the test tools" $(missing_compiler) || true
    if has uv; then
        (cd "$ROOT" && uv pip install -q --python "$VENV" --compile-bytecode -c constraints.txt -e ".${1:+[$1]}")
    else
        (cd "$ROOT" && "$VENV/bin/python" -m pip install -q -c constraints.txt -e ".${1:+[$1]}")
    fi >&2 </dev/null
    # An editable install is not compiled, and where Python may not write bytecode, each start would compile it again.
    (cd "$ROOT" && "$VENV/bin/python" -m compileall -q speech agent desktop assets) >&2 || true
    printf '%s\n' "$wanted" >"$stamp"
}

# missing_libraries desktop|microphone
missing_libraries() { "$VENV/bin/python" -P -m sayso.platform.libraries "$1"; }
