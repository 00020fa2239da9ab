"""Questions for the user, and the standing rules that answer some of them."""

import time
import unicodedata
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass

from sayso_agent.events import Approval
from sayso_agent.store import Store


@dataclass(frozen=True)
class Rule:
    key: str  # Compared whole, and never as a prefix or a pattern.
    label: str


@dataclass(frozen=True)
class Question:
    text: str
    detail: str
    rules: Sequence[Rule] = ()  # Any one of them allows the call, and the user may choose one for good.


@dataclass(frozen=True)
class Verdict:
    allowed: bool
    always: int | None = None  # Which of the question's rules to keep.


Approver = Callable[[Approval], Awaitable[Verdict]]


def is_allowed(store: Store, question: Question) -> bool:
    return any(store.row("SELECT 1 FROM rules WHERE key = ?", rule.key) for rule in question.rules)


def keep_rule(store: Store, rule: Rule) -> None:
    store.rows("INSERT OR IGNORE INTO rules (key, label, time) VALUES (?, ?, ?)", rule.key, rule.label, time.time())


def standing_rules(store: Store) -> dict[int, str]:
    return {row["id"]: visible(row["label"]) for row in store.rows("SELECT id, label FROM rules ORDER BY id")}


def revoke_rule(store: Store, id: int) -> bool:
    return bool(store.rows("DELETE FROM rules WHERE id = ? RETURNING id", id))


def visible(text: str) -> str:
    """Spells out the characters that could hide or reorder part of a command."""
    hidden = {c for c in set(text) - {"\n", "\t"} if unicodedata.category(c) in ("Cc", "Cf", "Zl", "Zp")}
    return text.translate({ord(c): c.encode("unicode_escape").decode() for c in hidden})
