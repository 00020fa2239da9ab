"""A picture of the screen, at a size that a model can take."""

import asyncio
import io
import subprocess
import tempfile
from collections.abc import Mapping
from fractions import Fraction
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit

import av
import numpy as np

from sayso.errors import SaysoError
from sayso.platform.display import session_kind

_LONGEST_SIDE = 1568  # Claude would shrink a larger one itself.


async def take_screenshot(environment: Mapping[str, str]) -> bytes:
    """As a JPEG."""
    match session_kind(environment):
        case "x11":
            frame = await asyncio.to_thread(_on_x11)
        case "wayland":
            frame = await _on_wayland()
        case "win32":
            frame = await asyncio.to_thread(_first_frame, "desktop", "gdigrab")
        case "darwin":
            frame = await asyncio.to_thread(_on_macos, environment)
        case _:
            raise _failed("there is no desktop", "Run Sayso on a desktop.")
    return await asyncio.to_thread(_as_jpeg, frame)


def _on_x11() -> Any:
    """Only the monitor that has the pointer."""
    from Xlib import X

    from sayso.platform.x11 import connection

    with connection() as display:
        root = display.screen().root
        pointer, whole = root.query_pointer(), root.get_geometry()
        monitors = display.xinerama_query_screens().screens if display.has_extension("XINERAMA") else []
        pointed = (m for m in monitors if 0 <= pointer.root_x - m.x < m.width and 0 <= pointer.root_y - m.y < m.height)
        area = next(pointed, whole)
        image = root.get_image(area.x, area.y, area.width, area.height, X.ZPixmap, 0xFFFFFFFF)
    if image.depth not in (24, 32):
        raise _failed(f"the screen has {image.depth}-bit colour", "Attach a picture to the request instead.")
    return av.VideoFrame.from_ndarray(np.frombuffer(image.data, np.uint8).reshape(area.height, area.width, 4), "bgra")


async def _on_wayland() -> Any:
    from sayso.platform.portal import Declined, PortalError, open_portal

    try:
        async with open_portal("Screenshot") as portal:
            file = Path(unquote(urlsplit((await portal.ask("Screenshot", "s", ""))["uri"]).path))
    except Declined:
        raise _failed("the desktop did not allow it", "Allow screenshots in its privacy settings.") from None
    except PortalError as error:
        raise _failed("this desktop has no portal for it", "Install its xdg-desktop-portal package.") from error
    try:
        return await asyncio.to_thread(_first_frame, io.BytesIO(file.read_bytes()))
    finally:
        file.unlink(missing_ok=True)  # The portal made it for this request, among the user's own pictures.


def _on_macos(environment: Mapping[str, str]) -> Any:
    from sayso.platform.macos import Quartz
    from sayso.platform.permissions import no_screen_recording

    if not Quartz.CGRequestScreenCaptureAccess():  # Without it, the picture would show only the wallpaper.
        raise no_screen_recording()
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run(["screencapture", "-x", "-m", f"{folder}/screen.png"], env=environment, timeout=10)
        return _first_frame(f"{folder}/screen.png")


def _first_frame(source: str | io.BytesIO, kind: str | None = None) -> Any:
    try:
        with av.open(source, "r", kind) as container:
            return next(container.decode(video=0))
    except av.FFmpegError as error:
        raise _failed(str(error.strerror), "Attach a picture to the request instead.") from error


def _as_jpeg(frame: Any) -> bytes:
    scale = min(1, _LONGEST_SIDE / max(frame.width, frame.height))
    encoder: Any = av.CodecContext.create("mjpeg", "w")
    encoder.width, encoder.height = round(frame.width * scale), round(frame.height * scale)
    encoder.pix_fmt, encoder.time_base = "yuvj444p", Fraction(1)  # Full colour, or small coloured text would blur.
    encoder.qmin = encoder.qmax = 3
    small = frame.reformat(encoder.width, encoder.height, encoder.pix_fmt, interpolation="AREA")
    return b"".join(map(bytes, [*encoder.encode(small), *encoder.encode(None)]))


def _failed(cause: str, remedy: str) -> SaysoError:
    return SaysoError("no_screenshot", f"No screenshot could be taken: {cause}.", remedy)
