"""Playing the user's own music by name."""

import asyncio
from pathlib import Path
from typing import Annotated, Literal
from urllib.parse import quote

from msgspec import Meta

from sayso import paths
from sayso.platform.apps import open_with_default
from sayso.platform.player import system_player
from sayso.tools.media import send
from sayso.tools.media_phrases import RESUME
from sayso.tools.music_library import Library, Track
from sayso_agent.cache.words import Words, word_set
from sayso_agent.errors import ToolError
from sayso_agent.spoken.durations import counted
from sayso_agent.tools.naming import named, the_one
from sayso_agent.tools.replies import numbered
from sayso_agent.tools.tool import Arguments, Context, Outcome, Phrases, Scene, Tool, tool

Kind = Literal["any", "song", "artist", "album", "playlist"]

SERVICES = {
    "youtube-music": ("YouTube Music", "https://music.youtube.com/search?q="),
    "spotify": ("Spotify", "https://open.spotify.com/search/"),
    "apple-music": ("Apple Music", "https://music.apple.com/search?term="),
    "deezer": ("Deezer", "https://www.deezer.com/search/"),
    "tidal": ("Tidal", "https://listen.tidal.com/search?q="),
}
_PLAYLIST = ["(play|start|put on) (my|the) {name} playlist", "(play|start|put on) [my|the] playlist {name}"]
# "Play the news" and "play Adele on shuffle" have the wording of a request for a name, and are something else.
_NO_NAMES = word_set(
    """music song songs track tracks tune tunes album playlist news radio station fm podcast podcasts episode audiobook
    video movie film game games shuffle shuffled random repeat loop louder quieter quietly softly favourite favourites
    favorite favorites"""
)


def _is_a_name(_: Scene, arguments: Arguments) -> bool:
    return _NO_NAMES.isdisjoint(Words.of(arguments.get("name", "")).folded)


def music_tools(folder: Path, service: str) -> list[Tool]:
    def playlist(_: Scene, slots: dict[str, str]) -> Arguments | None:
        found = named(slots["name"], Library(folder).playlists, lambda file: file.stem, exactly=True)
        return slots | {"kind": "playlist"} if len(found) == 1 else None

    @tool(phrases=[RESUME, Phrases(_PLAYLIST, playlist)], learns="any text", takes=_is_a_name)
    async def media_play(
        context: Context, name: str = "", kind: Kind = "any", track: Annotated[int, Meta(ge=1)] = 1
    ) -> Outcome:
        """Play a song (“title” or “title by artist”), artist, album or playlist from the music folder, from this
        `track` on; failing that, search the user's music service for it. With no name, resume."""
        if not name.strip():
            return await send(context, "Play")

        def work() -> Outcome:
            library = Library(folder)
            what, tracks = _look_up(library, name, kind)
            if not tracks and kind != "playlist":
                what, tracks = _look_up(library, name, kind, afresh=True)
            if not tracks:
                label, address = SERVICES[service]
                open_with_default(address + quote(name, safe=""), context.surroundings.environment)
                return Outcome(f"“{name}” is not in your music folder, so a search for it is open in {label}.")
            if track > len(tracks):
                raise ToolError(f"{what} has only {counted(len(tracks), 'track')}.")
            queue = paths.private(paths.data_folder() / "queue.m3u")
            queue.write_text("#EXTM3U\n" + "".join(f"{each.place}\n" for each in tracks[track - 1 :]), encoding="utf-8")
            what += f", from {tracks[track - 1]}" * (len(tracks) > 1)
            if system_player(context.surroundings.environment).open(queue):
                return Outcome(f"Playing {what}.")
            open_with_default(str(queue), context.surroundings.environment)
            return Outcome(f"Opened {what} in your music player.")

        return await asyncio.to_thread(work)

    @tool(phrases=[Phrases(["(show|list) [me] my playlists", "what playlists do i have"])], reads_only=True)
    async def playlist_show(_: Context, name: str = "") -> Outcome:
        """Show a playlist's tracks by number, or with no name, which playlists there are."""
        library = await asyncio.to_thread(Library, folder)
        if not library.playlists:
            return Outcome(f"There is no playlist in {folder}.")
        if not name.strip():
            return Outcome(numbered("Your playlists:", sorted(file.stem for file in library.playlists)))
        file = the_one(name.casefold().removesuffix(" playlist"), library.playlists, lambda file: file.stem, "playlist")
        return Outcome(numbered(f"{file.stem}:", [str(track) for track in library.playlist(file)]))

    return [media_play, playlist_show]


def _look_up(library: Library, name: str, kind: Kind, *, afresh: bool = False) -> tuple[str, list[Track]]:
    """A whole name of any kind beats a part of one."""
    songs = [] if kind == "playlist" else library.songs(name, afresh=afresh)
    songs.sort(key=lambda track: (track.album, track.number))
    shelves: dict[Kind, dict[str, list[Track]]] = {"playlist": {}, "artist": {}, "album": {}, "song": {}}
    for song in songs:
        shelves["artist"].setdefault(song.artist, []).append(song)
        shelves["album"].setdefault(song.album, []).append(song)
        shelves["song"].setdefault(str(song), [song])
    playlists = {file.stem: file for file in library.playlists}
    shelves["playlist"] = {stem: [] for stem in playlists}
    for exactly in (True, False):
        for shelf_kind, shelf in shelves.items():
            if kind not in ("any", shelf_kind):
                continue
            spoken = name.casefold().removesuffix(" playlist") if shelf_kind == "playlist" else name
            found = (
                named(spoken, shelf, lambda key: shelves["song"][key][0].title, exactly=True)
                if shelf_kind == "song"
                else []
            )
            found = found or named(spoken, shelf, str, exactly=exactly)
            if len(found) > 1:
                raise ToolError(numbered(f"Say which {shelf_kind}:", found[:20]))
            if found:
                return found[0], shelf[found[0]] or library.playlist(playlists[found[0]])
    return name, []
