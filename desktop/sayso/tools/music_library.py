"""The songs and playlists in the music folder."""

import os
import re
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from urllib.parse import urlsplit

import msgspec

from sayso import paths
from sayso_agent.tools.naming import name_words

_PLAYLISTS = (".m3u", ".m3u8")
_SOUND = (".mp3", ".flac", ".ogg", ".opus", ".m4a", ".aac", ".wav", ".wma", ".aiff")
_TICK_NS = 2 * 10**9  # Some disks keep times no finer, so a second change this soon would not show.


class Track(msgspec.Struct, array_like=True, gc=False):
    place: str  # A path, or in a playlist perhaps an address.
    title: str
    artist: str = ""
    album: str = ""
    number: int = 0
    changed: int = 0
    letters: str = ""  # Those of its names, for a quick first look.

    def __str__(self) -> str:
        return f"{self.title} by {self.artist}" if self.artist else self.title


class _Folder(msgspec.Struct, array_like=True, gc=False):
    changed: int
    folders: list[str]
    playlists: list[str]
    tracks: msgspec.Raw  # Decoded only if `letters` may hold what is looked for.
    letters: str | None = None  # None until its songs have been read.


_decode_tracks = msgspec.msgpack.Decoder(list[Track]).decode
_NO_TRACKS = msgspec.Raw(msgspec.msgpack.encode([]))


class Library:
    """Only folders that have changed are read again. The rest are in an index, which can be deleted at any time."""

    def __init__(self, folder: Path) -> None:
        self._index = paths.data_folder() / "music.index"
        known: dict[str, _Folder] = {}
        with suppress(OSError, ValueError):
            known = msgspec.msgpack.decode(self._index.read_bytes(), type=dict[str, _Folder])
        self._folders: dict[str, _Folder] = {}
        places, has_news = [str(folder)], False
        for place in places:
            found = known.get(place)
            if (changed := _changed(place)) and found and found.changed == changed:
                self._folders[place] = found
            elif changed:
                self._folders[place], has_news = _listed(place, changed, found), True
            places += self._folders[place].folders if changed else []
        self.playlists = [Path(file) for each in self._folders.values() for file in each.playlists]
        if has_news:
            self._save()

    def songs(self, name: str, *, afresh: bool = False) -> list[Track]:
        """At least those whose title, artist or album has these words.

        Editing a song's tags leaves its folder as it was, so only `afresh` notices that.
        """
        unread = [(place, each) for place, each in self._folders.items() if afresh or each.letters is None]
        if sum(_read_songs(place, each) for place, each in unread):
            self._save()
        words, folders = name_words(name), list(self._folders.values())
        for word in words:
            folders = [each for each in folders if word in (each.letters or "")]
        tracks = (track for each in folders for track in _decode_tracks(each.tracks))
        return [track for track in tracks if all(word in track.letters for word in words)]

    def playlist(self, file: Path) -> list[Track]:
        from urllib.request import url2pathname

        tracks, title = [], ""
        for line in map(str.strip, file.read_text(encoding="utf-8-sig", errors="replace").splitlines()):
            if line.startswith("#EXTINF"):
                title = line.partition(",")[2].strip()
            elif line.startswith(("http://", "https://")):
                tracks.append(Track(line, title or line))
            elif line and not line.startswith("#"):
                written = url2pathname(urlsplit(line).path) if line.startswith("file:") else line.replace("\\", "/")
                place = os.path.normpath(file.parent / written)
                folder = self._folders.get(place.rpartition(os.sep)[0])
                known = _decode_tracks(folder.tracks) if folder else []
                track = _track(place, next((each for each in known if each.place == place), None))
                tracks.append(track if track.artist or not title else Track(track.place, title))
            title = title if line.startswith("#") else ""
        return tracks

    def _save(self) -> None:
        """Music plays without it, on a full disk or with a file name that is not text."""
        with suppress(OSError, UnicodeEncodeError), tempfile.TemporaryDirectory(dir=self._index.parent) as drafts:
            draft = paths.private(Path(drafts, self._index.name))
            draft.write_bytes(msgspec.msgpack.encode(self._folders))
            draft.replace(self._index)


def _changed(place: str) -> int:
    try:
        return os.stat(place).st_mtime_ns or 1  # noqa: PTH116  (A Path for each of 50,000 would double the time.)
    except OSError:
        return 0


def _entries(place: str) -> list[os.DirEntry[str]]:
    with suppress(OSError), os.scandir(place) as entries:
        # A name that is not text could be neither said nor written in a queue.
        usable = (each for each in entries if each.name.isascii() or not re.search("[\ud800-\udfff]", each.name))
        return sorted((each for each in usable if not each.name.startswith(".")), key=lambda each: each.name)
    return []


def _listed(place: str, changed: int, before: _Folder | None) -> _Folder:
    entries = _entries(place)
    return _Folder(
        changed if abs(time.time_ns() - changed) > _TICK_NS else 0,
        [each.path for each in entries if each.is_dir(follow_symlinks=False)],
        [each.path for each in entries if each.name.lower().endswith(_PLAYLISTS)],
        before.tracks if before else _NO_TRACKS,
    )


def _read_songs(place: str, folder: _Folder) -> bool:
    """Says whether there was news."""
    before = _decode_tracks(folder.tracks)
    known = {track.place: track for track in before}
    tracks = [_track(each.path, known.get(each.path)) for each in _entries(place) if each.name.lower().endswith(_SOUND)]
    if folder.letters is not None and tracks == before:
        return False
    folder.tracks = msgspec.Raw(msgspec.msgpack.encode(tracks))
    folder.letters = " ".join(track.letters for track in tracks)
    return True


def _track(place: str, known: Track | None) -> Track:
    changed = _changed(place)
    if known and known.changed == changed:
        return known
    from tinytag import TinyTag, TinyTagException

    artist, _, title = re.sub(r"^\d{1,3}[. _-]+(?=\S)", "", Path(place).stem).rpartition(" - ")
    track = Track(place, title, artist, changed=changed)
    with suppress(OSError, TinyTagException):
        tags = TinyTag.get(place, duration=False)
        track = Track(place, tags.title or title, tags.artist or artist, tags.album or "", tags.track or 0, changed)
    names = (track.title, track.artist, track.album, str(track))
    track.letters = " ".join("".join(name_words(name)) for name in names)
    return track
