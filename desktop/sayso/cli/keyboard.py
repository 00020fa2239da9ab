"""The keyboard of the terminal chat."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from prompt_toolkit import PromptSession
from prompt_toolkit.completion import WordCompleter
from prompt_toolkit.history import FileHistory
from prompt_toolkit.input.typeahead import store_typeahead
from prompt_toolkit.key_binding import KeyBindings, KeyPress
from prompt_toolkit.keys import Keys
from prompt_toolkit.patch_stdout import patch_stdout

from sayso import paths
from sayso.slash import COMMANDS, VOICE


class Keyboard:
    def __init__(self) -> None:
        keys = KeyBindings()
        keys.add("escape", "m")(lambda event: event.app.exit(result=VOICE[0]))
        self._prompt: PromptSession[str] = PromptSession(
            history=FileHistory(paths.private(paths.data_folder() / "chat-history")),
            completer=WordCompleter([*COMMANDS, VOICE[0], "/exit"], sentence=True),
            complete_while_typing=False,
            key_bindings=keys,
            interrupt_exception=EOFError,
        )
        self._is_leaving = False

    async def line(self) -> str | None:
        """None when the user leaves."""
        try:
            with patch_stdout(raw=True):  # An alarm may ring while they type.
                return None if self._is_leaving else await self._prompt.prompt_async("› ")
        except EOFError:
            return None

    @contextmanager
    def during_turn(self, stop: Callable[[], object]) -> Iterator[None]:
        """Esc stops the turn, and Ctrl+C the chat too. Other keys wait for the next prompt."""
        source, typed = self._prompt.input, list[KeyPress]()

        def read() -> None:
            for press in [*source.read_keys(), *source.flush_keys()]:
                if press.key in (Keys.Escape, Keys.ControlC):
                    self._is_leaving = press.key == Keys.ControlC
                    stop()
                else:
                    typed.append(press)

        with source.raw_mode(), source.attach(read):
            yield
        store_typeahead(source, typed)  # Only now, so that they can never answer a question.
