"""Where a packaged Sayso starts. It stands in for Python, and keeps its libraries from the programs that it runs."""

import os
import sys
from collections.abc import MutableMapping


def main() -> None:
    restore_environment(os.environ)
    if sys.platform == "win32":
        _keep_dlls_private()
    elif sys.platform == "linux":
        _use_own_portaudio()
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:  # The windowless app has no streams, and libraries write to them regardless.
            setattr(sys, name, open(os.devnull, mode, encoding="utf-8"))  # noqa: PTH123, SIM115

    # Sayso starts its children, and its launcher entries, as `python -P -m MODULE`.
    if len(sys.argv) > 3 and sys.argv[1:3] == ["-P", "-m"]:
        import runpy

        del sys.argv[:3]
        runpy.run_module(sys.argv[0], run_name="__main__", alter_sys=True)
    else:
        from sayso.cli.main import main as run

        sys.exit(run())


def restore_environment(environment: MutableMapping[str, str]) -> None:
    """As it was before PyInstaller's loader. Else a shell command or an opened app would load Sayso's libraries."""
    for name in [name for name in environment if name.startswith("_PYI_")]:
        del environment[name]
    if sys.platform == "linux":
        environment.pop("LD_LIBRARY_PATH", None)
        if "LD_LIBRARY_PATH_ORIG" in environment:
            environment["LD_LIBRARY_PATH"] = environment.pop("LD_LIBRARY_PATH_ORIG")


def _own_folder() -> str:
    return os.path.dirname(__file__)  # noqa: PTH120


def _keep_dlls_private() -> None:
    """Children inherit the folder that the loader set, but not one that is added this way."""
    if sys.platform == "win32":
        import ctypes

        os.add_dll_directory(_own_folder())
        ctypes.windll.kernel32.SetDllDirectoryW(None)


def _use_own_portaudio() -> None:
    """sounddevice asks only the system's list of libraries, which lacks the copy in the archive."""
    own = f"{_own_folder()}/libportaudio.so.2"
    if os.path.exists(own):  # noqa: PTH110
        import ctypes.util

        find = ctypes.util.find_library
        ctypes.util.find_library = lambda name: find(name) or (own if name == "portaudio" else None)


if __name__ == "__main__":
    main()
