"""An action is a request's calls less the values that came from its words. A slot says where such a value goes.

Both are kept as text, which serves as a key in memory and in the store.
"""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from sayso_agent.history import Call

Path = tuple[int | str, ...]  # The call's place among the calls, the argument's name, and on down.


@dataclass(frozen=True)
class Slot:
    paths: tuple[Path, ...]
    form: str  # "text", "int", "float", or a format for a number, such as "{} minutes".

    @property
    def token(self) -> str:
        return f"{{{json.dumps([self.paths, self.form])}"

    @property
    def name(self) -> str:
        return next(step for step in reversed(self.paths[0]) if isinstance(step, str))

    @property
    def arguments(self) -> list[tuple[int, str]]:
        return [(int(path[0]), str(path[1])) for path in self.paths]


def is_slot(token: str) -> bool:
    return token.startswith("{[")


@lru_cache(4096)
def slot_of(token: str) -> Slot:
    paths, form = json.loads(token[1:])
    return Slot(tuple(map(tuple, paths)), form)


def wording_text(wording: Sequence[str]) -> str:
    return " ".join(f"{{{slot_of(token).name}}}" if is_slot(token) else token for token in wording)


def leaves(tree: Any, path: Path = ()) -> Iterator[tuple[Path, Any]]:
    """An empty list or object within a call's arguments is one too."""
    if isinstance(tree, dict | list) and (tree or len(path) < 2):
        for step, branch in tree.items() if isinstance(tree, dict) else enumerate(tree):
            yield from leaves(branch, (*path, step))
    else:
        yield path, tree


def action_of(tools: Sequence[tuple[str, str]], constants: Mapping[Path, Any]) -> str:
    """`tools` are names with their fingerprints."""
    return json.dumps([tools, sorted(constants.items(), key=str)])


@lru_cache(4096)
def tools_of(action: str) -> list[tuple[str, str]]:
    return [(name, fingerprint) for name, fingerprint in json.loads(action)[0]]


@lru_cache(4096)
def has_chosen_constants(action: str) -> bool:
    """Whether the model has picked from a schema's values, perhaps for the sake of the other arguments."""
    return any(value and not isinstance(value, bool) for _, value in json.loads(action)[1])


def calls_of(action: str, values: Mapping[str, Any]) -> list[Call]:
    """`values` are by slot."""
    tools, constants = json.loads(action)
    tree: dict[Any, Any] = {}
    for path, value in [*constants, *((path, values[slot]) for slot in values for path in slot_of(slot).paths)]:
        branch = tree
        for step in path[:-1]:
            branch = branch.setdefault(step, {})
        branch[path[-1]] = value
    return [Call("", name, _with_lists(tree.get(place, {}))) for place, (name, _) in enumerate(tools)]


def _with_lists(tree: Any) -> Any:
    if not isinstance(tree, dict):
        return tree
    if any(isinstance(step, int) for step in tree):
        return [_with_lists(tree[step]) for step in sorted(tree)]
    return {step: _with_lists(branch) for step, branch in tree.items()}


def calls_text(calls: Sequence[Call]) -> str:
    def text(call: Call) -> str:
        given = (f"{name}={json.dumps(value, ensure_ascii=False)}" for name, value in call.arguments.items())
        return f"{call.name}({', '.join(given)})"

    return "; ".join(map(text, calls))
