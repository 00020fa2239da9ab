"""The terminal's views of the event stream: NDJSON, and text for people."""

import re
import sys
import textwrap
from argparse import Namespace
from typing import TYPE_CHECKING

from sayso.events import Cancelled, Failed, Publish, Stamped, Started, as_launched
from sayso.wording import footer, progress_text
from sayso_agent.events import (
    Approval,
    Compacting,
    Rang,
    Result,
    Retrying,
    ServerFault,
    TeammateNews,
    Text,
    Thinking,
    ToolResult,
)
from sayso_speech.events import Listening, Notice, Progress, Transcript

if TYPE_CHECKING:
    from sayso.cli.live_markdown import LiveMarkdown

_BAR = 24
_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def output_for(arguments: Namespace) -> Publish:
    return print_json if arguments.json else TextOutput().show


def print_json(stamped: Stamped) -> None:
    if line := stamped.to_json():
        print(line.decode(), flush=True)


def harmless(text: str) -> str:
    """Text from a model or a tool must not drive the terminal."""
    return _CONTROLS.sub("", text)


class TextOutput:
    """The answer goes to standard output, and everything about it to standard error."""

    def __init__(self) -> None:
        self._prose: LiveMarkdown | None = None
        self._mid_line = self._mid_thought = self._has_status = False
        self._shown = ""
        self._logged_progress: object = None
        self._held: list[TeammateNews] | None = None  # During a turn, since it would break into the answer.

    def show(self, stamped: Stamped) -> None:
        match event := stamped.event:
            case Started():
                self._held = self._held or []
            case TeammateNews() if self._held is not None:
                self._held.append(event)
            case TeammateNews():
                self._news(event)
            case Listening(device):
                self._aside(f"Listening on {device}…")
            case Transcript(text, final=True):
                self._aside(f"“{text}”")
            case Transcript(text):
                self._status(text[-70:])
            case Progress():
                self._progress(event)
            case Notice(message, remedy):
                self._aside(f"{message} {as_launched(remedy)}".strip())
            case Retrying(message):
                self._aside(f"{message} Trying again…")
            case Compacting():
                self._aside("Summing up the conversation so far…")
            case ServerFault(server, message):
                self._aside(f"The MCP server {server} failed: {message}")
            case Rang():
                self._answer(f"⏰ {event.text}")
                self._shown = ""
            case Approval():
                asker = f"{event.asker} asks: " * bool(event.asker)
                self._aside(f"{asker}{event.question}\n{textwrap.indent(event.detail, '    ')}".strip())
            case Text(delta):
                self._stream(harmless(delta))
            case Thinking(delta):
                self._think(harmless(delta))
            case ToolResult(ok=True, summary=""):
                self._answer(event.text)
            case ToolResult():
                self._aside(f"{'✓' if event.ok else '✗'} {event.summary or event.text}")
            case Result():
                self._answer("" if self._shown else event.text)
                if sys.stderr.isatty() and event.ms:
                    print(f"\x1b[2m{footer(event)}\x1b[0m", file=sys.stderr)
            case Failed(code, message, remedy):
                self._aside("" if code == "tool_failed" else f"{message}\n{remedy}".strip())
            case Cancelled():
                self._aside("Cancelled.")
        if isinstance(event, Result | Failed | Cancelled):
            held, self._held, self._shown = self._held or [], None, ""
            for news in held:
                self._news(news)

    def settle(self) -> None:
        """Leaves the cursor at the start of a clean line."""
        self._status("")
        if self._prose:
            self._prose.close()
        if self._mid_line:
            print(flush=True)
        if self._mid_thought:
            print(file=sys.stderr, flush=True)
        self._prose, self._mid_line, self._mid_thought = None, False, False

    def _news(self, news: TeammateNews) -> None:
        if news.state == "idle":
            self._answer(f"{news.name} has finished: {news.text}")
            self._shown = ""
        elif news.text:
            self._aside(f"{news.name}{f' has {news.state}' * (news.state in ('failed', 'stopped'))}: {news.text}")

    def _think(self, delta: str) -> None:
        if not self._mid_thought:
            self.settle()
            delta, self._mid_thought = f"Thinking: {delta.lstrip()}", True
        print(f"\x1b[2;3m{delta}\x1b[0m" if sys.stderr.isatty() else delta, end="", file=sys.stderr, flush=True)

    def _stream(self, delta: str) -> None:
        if self._mid_thought:
            self.settle()
        self._shown = self._shown or delta
        if not sys.stdout.isatty():
            print(delta, end="", flush=True)
            self._mid_line = not delta.endswith("\n")
            return
        if self._prose is None:
            from sayso.cli.live_markdown import LiveMarkdown

            self.settle()
            self._prose = LiveMarkdown()
        self._prose.add(delta)

    def _answer(self, text: str) -> None:
        self.settle()
        if text:
            self._shown = text
            print(harmless(text), flush=True)

    def _aside(self, text: str) -> None:
        self.settle()
        if text:
            print(harmless(text), file=sys.stderr, flush=True)

    def _status(self, text: str) -> None:
        if sys.stderr.isatty() and (text or self._has_status):
            print(f"\r\x1b[K{harmless(text)}", end="", file=sys.stderr, flush=True)
            self._has_status = bool(text)

    def _progress(self, progress: Progress) -> None:
        share = progress.done / max(progress.total, 1)
        if sys.stderr.isatty():
            self._status(f"{'█' * round(share * _BAR):░<{_BAR}} {progress_text(progress)}" if share < 1 else "")
        elif (step := (progress.stage, int(share * 5))) != self._logged_progress and share < 1:
            self._logged_progress = step
            self._aside(progress_text(progress))
