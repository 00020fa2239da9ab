"""What is known about the speaker before they speak."""

import re
from dataclasses import dataclass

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

    def prompt_after(self, said: str) -> str:
        """For a Whisper model, which reads it as earlier speech: what fits of the vocabulary, then of `said`."""
        terms = ", ".join([*self.vocabulary, ""])[:_PROMPT_CHARACTERS].rpartition(", ")[0]
        return f"{terms and terms + '.'} {said[-_PROMPT_CHARACTERS // 2 :]}".strip()

    def is_echo(self, text: str) -> bool:
        """Given a noise, a model may read its hint back. One or two of the terms may well be a request."""
        terms = [_bare(term) for term in self.vocabulary]
        heard = _bare(text)
        runs = ("".join(terms[start : start + _ECHO_TERMS]) for start in range(len(terms) - _ECHO_TERMS + 1))
        return heard in "".join(terms) and any(run in heard for run in runs)


def _bare(text: str) -> str:
    return re.sub(r"\W", "", text.casefold())
