"""Markdown rendered in the terminal as it streams."""

from rich.live import Live
from rich.markdown import Markdown


class LiveMarkdown:
    def __init__(self) -> None:
        self._text = ""
        self._live = Live(get_renderable=lambda: Markdown(self._text), refresh_per_second=12)
        self._live.start()

    def add(self, delta: str) -> None:
        self._text += delta

    def close(self) -> None:
        self._live.stop()
