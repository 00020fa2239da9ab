"""Whisper's tokens: the special ones, the prompt, and text."""

from collections.abc import Sequence
from pathlib import Path

import tokenizers
from faster_whisper.tokenizer import _LANGUAGE_CODES, Tokenizer
from faster_whisper.transcribe import get_suppressed_tokens

_ENGLISH_ONLY_END = 50256
_CONTEXT_TOKENS = 120  # Of the decoder's 448; the rest is for the speech.


class Tokens:
    def __init__(self, folder: Path) -> None:
        vocabulary = tokenizers.Tokenizer.from_file(str(folder / "tokenizer.json"))
        self._tokenizer = named = Tokenizer(vocabulary, multilingual=False)
        self.start: int = named.sot
        self.end: int = named.eot
        self.no_speech: int = named.no_speech
        self.first_timestamp: int = named.timestamp_begin
        self.suppressed: list[int] = [*get_suppressed_tokens(named, [-1]), named.no_timestamps]
        codes = [] if self.end == _ENGLISH_ONLY_END else _LANGUAGE_CODES
        self.languages: dict[str, int] = {
            code: token for code in codes if (token := vocabulary.token_to_id(f"<|{code}|>")) is not None
        }

    def prompt(self, language: str, context: str) -> list[int]:
        """The task is always to transcribe, never to translate."""
        named = self._tokenizer
        before = [named.sot_prev, *named.encode(f" {context}")[-_CONTEXT_TOKENS:]] if context else []
        task = [self.languages[language], named.transcribe] if self.languages else []
        return [*before, self.start, *task]

    def text(self, tokens: Sequence[int]) -> str:
        return str(self._tokenizer.decode(tokens)).strip()
