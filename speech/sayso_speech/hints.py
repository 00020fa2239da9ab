"""What is known about the speaker before they speak."""

import re
from dataclasses import dataclass
from itertools import accumulate

_WHISPER_CODES = {"nb": "no", "fil": "tl"}
_ECHO_TERMS = 3
_PROMPT_CHARACTERS = 240  # Every token of a prompt is decoded on every pass.


@dataclass(frozen=True)
class Hints:
    languages: tuple[str, ...] = ("en",)  # Such as "fr" or "pt-BR", the main one first.
    vocabulary: tuple[str, ...] = ()  # The most important first.

    @property
    def language_codes(self) -> list[str]:
        codes = (language.partition("-")[0] for language in self.languages)
        return list(dict.fromkeys(_WHISPER_CODES.get(code, code) for code in codes))

    @property
    def _prompted(self) -> list[str]:
        """What fits, with the most important last: the model takes its spelling and style most from there."""
        lengths = accumulate(len(term) + 2 for term in self.vocabulary)
        return [term for term, length in zip(self.vocabulary, lengths, strict=True) if length <= _PROMPT_CHARACTERS][
            ::-1
        ]

    def prompt_after(self, said: str) -> str:
        """For a Whisper model, which reads it as earlier speech: what fits of the vocabulary, then of `said`."""
        terms = ", ".join(self._prompted)
        return f"{terms and terms + '.'} {said[-_PROMPT_CHARACTERS // 2 :]}".strip()

    def is_echo(self, text: str) -> bool:
        """Given a noise, a model may read its hint back. One or two of the terms may well be a request."""
        return any(_is_run(_bare(text), [*map(_bare, terms)]) for terms in (self.vocabulary, self._prompted))


def _is_run(heard: str, terms: list[str]) -> bool:
    runs = ("".join(terms[start : start + _ECHO_TERMS]) for start in range(len(terms) - _ECHO_TERMS + 1))
    return heard in "".join(terms) and any(run in heard for run in runs)


def _bare(text: str) -> str:
    return re.sub(r"\W", "", text.casefold())
