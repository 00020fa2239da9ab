"""What has rung. It has a window of its own, so that no request can push it away unseen."""

from PySide6.QtCore import QRect, QSize
from PySide6.QtWidgets import QVBoxLayout, QWidget

from sayso.ui.cards import alarm_card
from sayso.ui.floating import Floating, active_screen
from sayso.ui.remote import Remote
from sayso.ui.widgets import Scroller, announce, discard
from sayso_agent.events import Rang

_WIDTH, _MARGIN = 400, 16


class Alarms(Floating):
    def __init__(self, remote: Remote) -> None:
        super().__init__("Sayso alarm")
        self._remote = remote
        self._cards: dict[QWidget, int] = {}  # With their ids, which are all 0 while the disk is full.
        self._scroller = Scroller((8, 8, 8, 8), 8)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addWidget(self._scroller)

    def add(self, rang: Rang) -> None:
        card = alarm_card(rang, self._remote, lambda: self._remove(card))
        self._cards[card] = rang.id
        self._scroller.column.addWidget(card)
        card.show()
        announce(self, rang.text)
        self._fit()

    def settle(self, id: int) -> None:
        """The user has stopped or snoozed this one; 0 is the latest."""
        if cards := [card for card, rung in self._cards.items() if id in (0, rung)]:
            self._remove(cards[-1])

    def _remove(self, card: QWidget) -> None:
        del self._cards[card]
        discard(card)
        self._fit()

    def _fit(self) -> None:
        self._scroller.column.invalidate()
        screen = active_screen().availableGeometry()
        size = QSize(_WIDTH, self._scroller.column.totalHeightForWidth(_WIDTH)).boundedTo(screen.size() / 2)
        # Halfway down, since the system's own notification takes a corner.
        self.setGeometry(
            QRect(
                screen.right() - size.width() - _MARGIN,
                screen.center().y() - size.height() // 2,
                size.width(),
                size.height(),
            )
        )
        self.setVisible(bool(self._cards))
