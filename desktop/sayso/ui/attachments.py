"""Files and pictures that are dropped, pasted or chosen, as a model can take them."""

import base64
from pathlib import Path

from PySide6.QtCore import QBuffer, QMimeData, Qt
from PySide6.QtGui import QImage, QImageReader

from sayso.errors import SaysoError
from sayso_agent.history import LARGEST_IMAGE, Attachment, Image
from sayso_agent.requests import LONGEST_REQUEST

_LONGEST_SIDE = 2000  # Models see no more detail than this, and refuse much larger pictures.
_PICTURES = (b"png", b"jpeg", b"gif", b"webp", b"bmp", b"tiff", b"heic")


def files_in(data: QMimeData) -> list[Path]:
    return [Path(url.toLocalFile()) for url in data.urls() if url.isLocalFile()]


def has_attachments(data: QMimeData) -> bool:
    """Cells copied from a spreadsheet come as a picture too, but their text is what is meant."""
    return bool(files_in(data)) or (data.hasImage() and (data.hasUrls() or not data.text().strip()))


def from_file(path: Path) -> Attachment:
    try:
        if not path.is_file():
            raise _refused(f"{path.name} is not a file.", "Attach the files in a folder one by one.")
        reader = QImageReader(str(path))
        reader.setDecideFormatFromContent(True)
        reader.setAutoTransform(True)
        if reader.format().data() in _PICTURES and not (picture := reader.read()).isNull():
            return from_picture(path.name, picture)
        with path.open(encoding="utf-8-sig") as file:
            text = file.read(LONGEST_REQUEST + 1)
    except OSError as error:
        raise _refused(f"{path.name} cannot be read: {error.strerror}.", "Check its permissions.") from error
    except UnicodeDecodeError:
        text = "\0"
    if "\0" in text:
        raise _refused(
            f"{path.name} is neither a picture nor UTF-8 text.", "Save it as one of those, or paste its text."
        )
    if len(text) > LONGEST_REQUEST:
        raise _refused(f"{path.name} has over {LONGEST_REQUEST:,} characters.", "Attach a part of it.")
    return Attachment(path.name, text)


def from_picture(name: str, picture: QImage) -> Attachment:
    if max(picture.width(), picture.height()) > _LONGEST_SIDE:
        fit, smooth = Qt.AspectRatioMode.KeepAspectRatio, Qt.TransformationMode.SmoothTransformation
        picture = picture.scaled(_LONGEST_SIDE, _LONGEST_SIDE, fit, smooth)
    for kind in ("png", "jpeg"):
        buffer = QBuffer()
        picture.save(buffer, kind)  # type: ignore[call-overload]
        if 0 < buffer.size() <= LARGEST_IMAGE:
            return Attachment(name, image=Image(f"image/{kind}", base64.b64encode(buffer.data().data()).decode()))
    raise _refused(f"{name} is empty or too large.", "Attach another picture.")


def _refused(message: str, remedy: str) -> SaysoError:
    return SaysoError("bad_attachment", message, remedy)
