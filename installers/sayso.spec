# What PyInstaller puts in a packaged Sayso, on every system. build.py runs it.
import re
import sys
from importlib.util import find_spec
from pathlib import Path

from PyInstaller.utils.hooks import collect_data_files, collect_dynamic_libs, collect_submodules, copy_metadata

sys.path.insert(0, SPECPATH)
import pack_linux
import pack_macos
from product import ROOT, icon

from sayso import __version__

FOLDERS = [ROOT / name for name in ("speech", "agent", "desktop", "assets")]
# Many are imported by name, or run as programs.
modules = [
    ".".join(path.relative_to(folder).with_suffix("").parts).removesuffix(".__init__")
    for folder in FOLDERS
    for path in folder.rglob("*.py")
]
modules += ["azure.cognitiveservices.speech", "opentelemetry.context.contextvars_context"]
# These load their parts when they are first asked for.
for package in ("caldav", "huggingface_hub", "Xlib", "pynput", "winrt"):
    if find_spec(package):
        modules += collect_submodules(package)
if sys.platform == "win32":
    modules += ["user_path", "tzdata"]
elif sys.platform == "darwin":
    modules += ["Quartz", "HIServices"]

analysis = Analysis(
    [str(ROOT / "installers/entry.py")],
    pathex=[SPECPATH, *map(str, FOLDERS)],
    hiddenimports=modules,
    binaries=collect_dynamic_libs("azure.cognitiveservices.speech"),
    datas=[
        *collect_data_files("sayso_assets"),
        *collect_data_files("faster_whisper"),
        # Libraries look up versions and plug-ins in it, and it holds their licences.
        *copy_metadata("sayso", recursive=True),
        *copy_metadata("opentelemetry-exporter-otlp-proto-http", recursive=True),
    ],
    excludes=["PySide6.QtNetwork", "setuptools", "tkinter", "readline", "mypy", "pytest", "piper", "torch"],
)

# Qt's hook imports Qt for every command, and sets variables that would break the Qt apps that Sayso opens.
scripts = [script for script in analysis.scripts if script[0] not in ("pyi_rth_pyside6", "pyi_rth_multiprocessing")]

UNUSED = re.compile(
    r"Qt6?(Qml|Quick|Pdf|Network|VirtualKeyboard|EglFS|EglFs|WlShell)|opengl32sw|PySide6/(Qt/)?translations/"
    r"|plugins/(egldeviceintegrations|generic|networkinformation|tls|xcbglintegrations|wayland-graphics[^/]*)/"
    r"|q(eglfs|linuxfb|minimal|vkkhrdisplay|vnc|direct2d|gtk3|pdf|tga|tiff|wbmp|tvirtualkeyboard)[^/]*$"
    r"|lib(wl|ivi|qt|fullscreen)-shell|Speech\.extension\.(kws|codec)"
)


def used(entries):
    return [entry for entry in entries if not UNUSED.search(Path(entry[0]).as_posix())]


binaries, datas = used(analysis.binaries), used(analysis.datas)
if sys.platform == "linux":
    binaries = [entry for entry in binaries if pack_linux.is_carried(Path(entry[1]))]

code = PYZ(analysis.pure)


def program(name, **options):
    return EXE(code, scripts, exclude_binaries=True, name=name, upx=False, **options)


if sys.platform == "win32":
    from PyInstaller.utils.win32 import versioninfo as info

    # Task Manager and the microphone's privacy page show the description.
    facts = {"FileDescription": "Sayso", "ProductName": "Sayso", "ProductVersion": __version__}
    table = info.StringTable("040904B0", [info.StringStruct(*fact) for fact in facts.items()])
    version = info.VSVersionInfo(
        info.FixedFileInfo(), [info.StringFileInfo([table]), info.VarFileInfo([info.VarStruct("Translation", [1033, 1200])])]
    )
    look = {"icon": str(icon("ico", 256)), "version": version}
    programs = [program("sayso", **look), program("saysow", console=False, **look)]
else:
    programs = [program("sayso", console=sys.platform != "darwin")]

folder = COLLECT(*programs, binaries, datas, name="sayso", upx=False)
if sys.platform == "darwin":
    facts = pack_macos.FACTS
    BUNDLE(
        folder,
        name="Sayso.app",
        icon=str(icon("icns", 512)),
        bundle_identifier=facts["CFBundleIdentifier"],
        version=__version__,
        info_plist=facts,
    )
