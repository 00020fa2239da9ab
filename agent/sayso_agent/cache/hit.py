"""What a lookup finds."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from sayso_agent.history import Call

Kind = Literal["routine", "exact", "phrase", "answer", "pattern"]


@dataclass(frozen=True)
class Hit:
    kind: Kind
    rule: str  # Its id in the ledger.
    says: str  # The wording that matched, with its slots in braces.
    calls: Sequence[Call] = ()
    answer: str = ""
    ends_in_slot: bool = False  # "Seven" may yet become "seven thirty".


@dataclass(frozen=True)
class Miss:
    reason: str


def rule_id(*parts: str) -> str:
    return hashlib.sha256("\0".join(parts).encode()).hexdigest()[:10]
