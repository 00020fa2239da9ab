"""Run by the Windows installer with `add` or `remove`: puts Sayso's folder on the user's PATH, or takes it off.

NSIS cannot do it safely, since it cuts a string at 1,024 characters.
"""

import sys
from contextlib import suppress
from pathlib import Path, PureWindowsPath


def edited(path: str, folder: str, *, add: bool) -> str:
    others = [entry for entry in path.split(";") if PureWindowsPath(entry) != PureWindowsPath(folder)] if path else []
    return ";".join([*others, folder] if add else others)


if sys.platform == "win32" and __name__ == "__main__":
    import winreg

    with winreg.CreateKey(winreg.HKEY_CURRENT_USER, "Environment") as key:
        path, kind = "", winreg.REG_EXPAND_SZ
        with suppress(FileNotFoundError):
            path, kind = winreg.QueryValueEx(key, "Path")
        winreg.SetValueEx(
            key, "Path", 0, kind, edited(path, str(Path(sys.executable).parent), add=sys.argv[1] == "add")
        )
