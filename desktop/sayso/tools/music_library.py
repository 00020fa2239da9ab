"""The songs and playlists in the music folder."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

import msgspec

from sayso import paths

_PLAYLISTS = (".m3u", ".m3u8")
_SOUND = {".mp3", ".flac", ".ogg", ".opus", ".m4a", ".aac", ".wav", ".wma", ".aiff"}


class Track(msgspec.Struct, array_like=True):
    place: str  # A path, or in a playlist perhaps an address.
    title: str
    artist: str = ""
    album: str = ""
    number: int = 0
    changed: int = 0

    def __str__(self) -> str:
        return f"{self.title} by {self.artist}" if self.artist else self.title


def playlists_in(folder: Path) -> list[Path]:
    return [Path(place) for place, suffix in _files(folder) if suffix in _PLAYLISTS]


def _files(folder: Path) -> Iterator[tuple[str, str]]:
    for parent, _, names in os.walk(folder):
        for name in sorted(name for name in names if not name.startswith(".")):
            yield f"{parent}{os.sep}{name}", name[name.rfind(".") :].lower()


class Library:
    """Tags are read once for each file, and kept in an index that can be deleted at any time."""

    def __init__(self, folder: Path) -> None:
        index = paths.data_folder() / "music.json"
        known: list[Track] = []
        with suppress(OSError, msgspec.DecodeError):
            known = msgspec.json.decode(index.read_bytes(), type=list[Track])
        self._by_place = {track.place: track for track in known}
        self.tracks: list[Track] = []
        self.playlists: list[Path] = []
        for place, suffix in _files(folder):
            if suffix in _PLAYLISTS:
                self.playlists.append(Path(place))
            elif suffix in _SOUND:
                self.tracks.append(self._track(place))
        if self.tracks != known:
            with suppress(UnicodeEncodeError):  # A file name that is not text.
                paths.private(index).write_bytes(msgspec.json.encode(self.tracks))

    def playlist(self, file: Path) -> list[Track]:
        tracks, title = [], ""
        for line in map(str.strip, file.read_text(encoding="utf-8-sig", errors="replace").splitlines()):
            if line.startswith("#EXTINF"):
                title = line.partition(",")[2].strip()
            elif line.startswith(("http://", "https://")):
                tracks.append(Track(line, title or line))
            elif line and not line.startswith("#"):
                written = url2pathname(urlsplit(line).path) if line.startswith("file:") else line.replace("\\", "/")
                track = self._track(os.path.normpath(file.parent / written))
                tracks.append(track if track.artist or not title else Track(track.place, title))
            title = title if line.startswith("#") else ""
        return tracks

    def _track(self, place: str) -> Track:
        from tinytag import TinyTag, TinyTagException

        try:
            changed = os.stat(place).st_mtime_ns  # noqa: PTH116  (A Path for each of 50,000 songs would double the time.)
        except OSError:
            changed = 0
        if (track := self._by_place.get(place)) and track.changed == changed:
            return track
        artist, _, title = re.sub(r"^\d{1,3}[. _-]+(?=\S)", "", Path(place).stem).rpartition(" - ")
        with suppress(OSError, TinyTagException):
            tags = TinyTag.get(place, duration=False)
            return Track(place, tags.title or title, tags.artist or artist, tags.album or "", tags.track or 0, changed)
        return Track(place, title, artist, changed=changed)
