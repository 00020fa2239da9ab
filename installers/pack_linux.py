"""The Debian package, which declares its system libraries, and the archive, which carries the less common ones."""

import platform
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from product import HERE, ICON, ROOT
from sayso import __version__
from sayso.platform.launcher import APP_ID, SUMMARY
from sayso.platform.libraries import DESKTOP, MICROPHONE

# Python needs these, and their versions differ between systems.
_PYTHON = re.compile(r"lib(python3|ssl|crypto|sqlite3|ffi|lzma|bz2|mpdec|expat|uuid|zstd)[.\d]*\.so")
# Many desktops lack these. The rest, such as the graphics drivers' and ALSA, must be the system's own.
_UNCOMMON = re.compile(r"lib(portaudio|jack|db-[.\d]+|xcb-(cursor|icccm|image|keysyms|render-util|util))\.so")
_ALSO_NEEDED = ["ca-certificates", "libstdc++6", "libwayland-client0", "libwayland-cursor0", "zlib1g"]


def is_carried(library: Path) -> bool:
    is_the_systems = library.is_absolute() and not library.is_relative_to(sys.prefix)
    is_pythons = "lib-dynload" in library.parts or _PYTHON.match(library.name)
    return bool(not is_the_systems or is_pythons or _UNCOMMON.match(library.name))


def pack(frozen: Path, dist: Path, quick: bool) -> list[Path]:
    with tempfile.TemporaryDirectory(dir=frozen) as scratch:
        level = 0 if quick else 6
        return [make(frozen / "sayso", Path(scratch, make.__name__), dist, level) for make in (_deb, _archive)]


def _deb(program: Path, stage: Path, dist: Path, level: int) -> Path:
    shutil.copytree(
        program, stage / "opt/sayso", symlinks=True, ignore=lambda _, names: list(filter(_UNCOMMON.match, names))
    )
    _put(stage / f"usr/share/applications/{APP_ID}.desktop", _entry())
    _put(stage / f"usr/share/icons/hicolor/scalable/apps/{APP_ID}.svg", ICON.read_text())
    _put(stage / "usr/share/doc/sayso/copyright", (ROOT / "LICENSE").read_text())
    (stage / "usr/bin").mkdir()
    (stage / "usr/bin/sayso").symlink_to("/opt/sayso/sayso")
    architecture = subprocess.check_output(["dpkg", "--print-architecture"], text=True).strip()
    needs = [f"libc6 (>= {platform.libc_ver()[1]})", *sorted([*MICROPHONE.values(), *DESKTOP.values(), *_ALSO_NEEDED])]
    control = {
        "Package": "sayso",
        "Version": __version__,
        "Architecture": architecture,
        "Maintainer": "Sayso",
        "Installed-Size": sum(path.lstat().st_size for path in stage.rglob("*")) // 1024,
        "Depends": ", ".join(needs),
        "Suggests": "espeak-ng, wl-clipboard, wtype",
        "Section": "utils",
        "Priority": "optional",
        "Description": f"voice-first desktop assistant\n {SUMMARY}.",
    }
    _put(stage / "DEBIAN/control", "".join(f"{name}: {value}\n" for name, value in control.items()))
    _open_to_all(stage)
    deb = dist / f"sayso_{__version__}_{architecture}.deb"
    subprocess.run(["dpkg-deb", "--root-owner-group", "-Zxz", f"-z{level}", "--build", stage, deb], check=True)
    return deb


def _archive(program: Path, stage: Path, dist: Path, level: int) -> Path:
    folder = stage / f"sayso-{__version__}"
    shutil.copytree(program, folder, symlinks=True)
    for path in (HERE / "linux/install.sh", HERE / "linux/uninstall.sh", ROOT / "LICENSE"):
        shutil.copy(path, folder)
    _put(folder / f"{APP_ID}.desktop", _entry())
    shutil.copy(ICON, folder / f"{APP_ID}.svg")
    _open_to_all(stage)
    archive = dist / f"{folder.name}-linux-{platform.machine()}.tar.xz"
    options = ["--owner=0", "--group=0", f"--use-compress-program=xz -T0 -{level}"]
    subprocess.run(["tar", *options, "-cf", archive, "-C", stage, folder.name], check=True)
    return archive


def _entry() -> str:
    return (HERE / "linux/sayso.desktop").read_text()


def _put(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


def _open_to_all(stage: Path) -> None:
    """Whatever the builder's umask was."""
    subprocess.run(["chmod", "-R", "u+w,go=rX", stage], check=True)
