"""Text that arrives a few words at a time: a model's answer, and its thinking."""

from collections.abc import Callable

from sayso.ui import markup, pieces
from sayso.ui.text_block import TextBlock
from sayso.ui.widgets import Flow

_GROUPED = 8  # Qt asks each piece for its height at each redraw, but remembers the height of a finished group.
_THOUGHT_CHARACTERS = 160


class Prose:
    """It is drawn one piece at a time, however fast the words come."""

    def __init__(self, place: Callable[[Flow], None]) -> None:
        self._place = place
        self._group: Flow | None = None
        self._block: TextBlock | None = None
        self._rest = ""  # All that is not in a finished piece.

    @property
    def is_drawn(self) -> bool:
        return not self._rest.strip() or (self._block is not None and self._block.text == self._rest)

    def add(self, delta: str) -> None:
        self._rest += delta

    def break_off(self) -> None:
        """What comes next stands below something else."""
        self._group, self._block, self._rest = None, None, ""

    def draw(self) -> None:
        if self._block is None:
            if self._group is None or self._group.column.count() == _GROUPED:
                self._group = Flow((0, 0, 0, 0), 10)
                self._place(self._group)
            self._block = TextBlock(form=markup.markdown)
            self._group.column.addWidget(self._block)
            self._block.show()
        piece, rest = pieces.cut(self._rest)
        self._block.set(piece)
        if self._group:
            self._group.updateGeometry()  # Or it would keep its old height until Qt next lays it out.
        if rest:
            self._block, self._rest = None, rest


class Thought(TextBlock):
    """Only its latest words."""

    def __init__(self) -> None:
        super().__init__(name="small")
        self._tail = ""

    def add(self, delta: str) -> None:
        self._tail = (self._tail + delta)[-2 * _THOUGHT_CHARACTERS :]

    def draw(self) -> None:
        words = " ".join(self._tail.split())
        is_long = len(words) > _THOUGHT_CHARACTERS
        self.set(f"… {words[-_THOUGHT_CHARACTERS:].partition(' ')[2]}" if is_long else words)
