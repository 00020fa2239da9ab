"""Beam search under Whisper's timestamp rules. It widens only where the model is unsure."""

from collections.abc import Callable

import numpy as np

from sayso_speech.whisper.engine import Floats, Reading
from sayso_speech.whisper.tokens import Tokens

# A beam this far behind the best, in log probability, is dropped.
MARGIN = 3.0
_LATEST_START = 50  # In timestamps of 20 ms.

# Takes each beam's new tokens and the row of the last step that it continues; gives each beam's logits.
Step = Callable[[list[list[int]], list[int]], Floats]


def search(step: Step, tokens: Tokens, prompt: list[int], beams: int, max_tokens: int) -> Reading:
    alive: list[tuple[float, list[int]]] = [(0.0, [])]
    finished: list[tuple[float, list[int]]] = []
    logits = step([prompt], [0])
    for length in range(max_tokens):
        options: list[tuple[float, int, int]] = []
        for row, (score, said) in enumerate(alive):
            odds = log_softmax(_lawful(logits[row], said, tokens))
            # Beams spent on when the speech starts would all say the same words.
            near = np.flatnonzero(odds >= odds.max() - (MARGIN if length else 0))
            best = near[np.argsort(-odds[near])[:beams]]
            if best[0] >= tokens.first_timestamp:
                best = best[:1]
            options += [(score + _worth(odds, int(token), tokens), row, int(token)) for token in best]
        options.sort(reverse=True)
        floor = max([options[0][0], *(score for score, _ in finished)]) - MARGIN
        kept = [option for option in options[:beams] if option[0] >= floor]
        finished += [(score, alive[row][1]) for score, row, token in kept if token == tokens.end]
        kept = [option for option in kept if option[2] != tokens.end]
        if not kept or len(finished) >= beams:
            break
        alive = [(score, [*alive[row][1], token]) for score, row, token in kept]
        logits = step([[token] for _, _, token in kept], [row for _, row, _ in kept])
    score, said = max(((score / (len(said) + 1), said) for score, said in finished or alive))
    return Reading(said, score, bool(finished))


def log_softmax(logits: Floats) -> Floats:
    shifted: Floats = logits - logits.max()
    shifted -= np.log(np.exp(shifted).sum())
    return shifted


def _worth(odds: Floats, token: int, tokens: Tokens) -> float:
    """A timestamp is worth all of them together, since it only matters that the phrase ends here."""
    if token < tokens.first_timestamp:
        return float(odds[token])
    return float(np.log(np.exp(odds[tokens.first_timestamp :]).sum()))


def _lawful(logits: Floats, said: list[int], tokens: Tokens) -> Floats:
    """Rules out what may not follow `said`: timestamps open and close each phrase, and only go forward."""
    first = tokens.first_timestamp
    logits[tokens.suppressed] = -np.inf
    if not said:
        logits[:first] = logits[first + _LATEST_START + 1 :] = -np.inf
        return logits
    latest = next(token for token in reversed(said) if token >= first)
    if said[-1] < first:
        logits[first : latest + 1] = -np.inf
    elif len(said) == 1 or said[-2] >= first:
        logits[first:] = -np.inf
    else:
        logits[: tokens.end] = logits[first:latest] = -np.inf
    odds = np.exp(logits - logits.max())
    if odds[first:].sum() > odds[:first].max():
        logits[:first] = -np.inf
    return logits
