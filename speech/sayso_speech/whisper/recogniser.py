"""One piece of speech to text: on a short window, and again on the full one if that reads badly."""

import math
import re

import numpy as np
from faster_whisper.feature_extractor import FeatureExtractor
from threadpoolctl import ThreadpoolController

from sayso_speech.audio import RATE, Samples
from sayso_speech.hints import Hints
from sayso_speech.whisper.engine import Engine, Interrupt, Reading, Window
from sayso_speech.whisper.language import choose_language
from sayso_speech.whisper.tokens import Tokens

FULL_WINDOW_S = 30
# Whisper was trained on 30 s. It copes with less only if plenty of silence follows the speech.
_SHORT_WINDOW_S = 10
_SILENCE_S = 4
_BEAMS = 5
_MAX_TOKENS = 224
_LOW_SCORE = -1.0
_NO_SPEECH = 0.6

# The whole text, or a phrase of three words or more, said twice over; or anything said four times.
_REPETITION = re.compile(r"\b((?:\w+ ){3,})\1|(\w.{0,30}?)\2{3}|^(.+ )\3$")
# What Whisper makes of noise. When these are really said, it is sure of their language.
_FILLER = re.compile(
    r"^\W*(thank you|thanks|you|oh|so|bye|merci|danke|vielen dank|gracias|obrigad[oa])( very much)?\W*$"
    r"|for watching|amara\.org|untertitel|sous-titr|subtítulos|ご視聴|字幕",
    re.IGNORECASE,
)


class Recogniser:
    def __init__(self, engine: Engine, tokens: Tokens) -> None:
        self.engine, self._tokens = engine, tokens
        self._features = FeatureExtractor(feature_size=engine.mel_bins)
        self._numpy_threads = ThreadpoolController().select(user_api="blas")

    def recognise(
        self, audio: Samples, hints: Hints, interrupt: Interrupt, *, before: str = "", rough: bool = False
    ) -> str:
        """`before` is the text of the speech that led up to this. A `rough` pass is only for show."""
        seconds = len(audio) / RATE
        window_s = min(FULL_WINDOW_S, max(_SHORT_WINDOW_S, math.ceil(seconds + _SILENCE_S)))
        window = self._encode(audio, window_s, interrupt)
        odds = window.languages() if self._tokens.languages else {"en": 1.0}
        language = choose_language(odds, hints.language_codes, seconds)
        prompt = self._tokens.prompt(language, hints.prompt_after(before))
        reading = window.read(prompt, 1 if rough else _BEAMS, min(_MAX_TOKENS, round(20 + 15 * seconds)))
        if self._is_doubtful(reading):
            if rough:
                return ""
            # A prompt can itself set off a repetition, so the second try has none.
            window = self._encode(audio, FULL_WINDOW_S, interrupt)
            reading = window.read(self._tokens.prompt(language, ""), _BEAMS, _MAX_TOKENS)
            if self._is_doubtful(reading) and window.no_speech() > _NO_SPEECH:
                return ""
        text = self._tokens.text(reading.tokens)
        if _FILLER.search(text) and (odds[language] < 0.5 or window.no_speech() > _NO_SPEECH):
            return ""
        return re.sub(r"(^| )[^ ]{1,20}$", "", text) if rough else text  # Its last word was cut short.

    def _encode(self, audio: Samples, window_s: int, interrupt: Interrupt) -> Window:
        padded = np.pad(audio, (0, window_s * RATE - len(audio)))
        # After this one small product, NumPy's threads would spin on the cores that the encoder needs.
        with self._numpy_threads.limit(limits=1):
            features = self._features(padded, padding=0)
        return self.engine.encode(features, interrupt)

    def _is_doubtful(self, reading: Reading) -> bool:
        return not reading.finished or reading.score < _LOW_SCORE or repeats(self._tokens.text(reading.tokens))


def repeats(text: str) -> bool:
    words = re.findall(r"\w+", re.sub(r"\d{4,}", "0", text.casefold()))
    return not words or bool(_REPETITION.search(" ".join(words) + " "))
