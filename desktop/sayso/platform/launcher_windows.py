"""A shortcut in the Start menu, and a value under the registry's Run key."""

import os
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

from sayso.platform.launcher import SUMMARY, own_command

assert sys.platform == "win32"
import winreg  # noqa: E402

_RUN = r"Software\Microsoft\Windows\CurrentVersion\Run"
_APPROVED = r"Software\Microsoft\Windows\CurrentVersion\Explorer\StartupApproved\Run"


class WindowsLauncher:
    def __init__(self) -> None:
        self._link = Path(os.environ["APPDATA"], "Microsoft/Windows/Start Menu/Programs/Sayso.lnk")

    def exists(self) -> bool:
        return self._link.exists()

    def add(self) -> None:
        import comtypes
        from comtypes.persist import IPersistFile
        from comtypes.shelllink import IShellLinkW, ShellLink

        program, *arguments = own_command()
        self._link.parent.mkdir(parents=True, exist_ok=True)
        comtypes.CoInitialize()  # Each thread must.
        try:
            link = comtypes.CoCreateInstance(ShellLink._reg_clsid_, IShellLinkW)
            link.SetPath(program)
            link.SetArguments(subprocess.list2cmdline(arguments))
            link.SetDescription(SUMMARY)
            link.QueryInterface(IPersistFile).Save(str(self._link), True)
        except comtypes.COMError as error:
            raise OSError(error.hresult, error.text, str(self._link)) from error

    def starts_at_login(self) -> bool:
        # Task Manager switches an entry off with an odd first byte under a key of its own.
        return bool(_value(_RUN)) and not (_value(_APPROVED) or b"\0")[0] % 2

    def start_at_login(self, on: bool) -> None:
        for path in (_RUN, _APPROVED):
            with suppress(FileNotFoundError), winreg.CreateKey(winreg.HKEY_CURRENT_USER, path) as key:
                winreg.DeleteValue(key, "Sayso")
        if on:
            with winreg.CreateKey(winreg.HKEY_CURRENT_USER, _RUN) as key:
                winreg.SetValueEx(key, "Sayso", 0, winreg.REG_SZ, subprocess.list2cmdline(own_command()))


def _value(path: str) -> bytes:
    with suppress(FileNotFoundError), winreg.OpenKey(winreg.HKEY_CURRENT_USER, path) as key:
        value = winreg.QueryValueEx(key, "Sayso")[0]
        return value if isinstance(value, bytes) else str(value).encode()
    return b""
