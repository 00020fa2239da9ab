import pytest

from sayso_speech.audio import FRAME_S, frames_in
from sayso_speech.endpointer import Ending, Endpointer, Meaning, Patience
from sayso_speech.meaning import meaning_of
from sayso_speech.segmenter import Segmenter, Span


def speech(seconds):
    return [0.95] * frames_in(seconds)


def quiet(seconds):
    return [0.02] * frames_in(seconds)


def run(probabilities, meaning=Meaning.PLAIN, held=False, release_s=None, **patience):
    """How the request ends, and how many seconds in."""
    segmenter = Segmenter()
    endpointer = Endpointer(segmenter, Patience(**patience), held=held)
    for probability in probabilities:
        segmenter.push(probability)
        endpointer.understand(meaning, segmenter.spoken_to)
        if release_s is not None and segmenter.frames == frames_in(release_s):
            endpointer.release()
        if ending := endpointer.ending():
            return ending, segmenter.frames * FRAME_S
    return None, None


@pytest.mark.parametrize(
    ("meaning", "wait_s"),
    [(Meaning.COMPLETE, 0.47), (Meaning.PLAIN, 0.6), (Meaning.UNKNOWN, 1.12), (Meaning.UNFINISHED, 1.9)],
)
def test_the_wait_depends_on_what_the_words_mean(meaning, wait_s):
    assert run(speech(1.024) + quiet(3), meaning) == (Ending.FINISHED, pytest.approx(1.024 + wait_s, abs=0.04))


def test_the_wait_can_be_adjusted():
    assert run(speech(1.024) + quiet(3), wait_s=2)[1] == pytest.approx(2.98, abs=0.04)


def test_one_short_word_ends_as_promptly_as_any_request():
    assert run(speech(0.16) + quiet(3), Meaning.COMPLETE) == (Ending.FINISHED, pytest.approx(0.63, abs=0.04))


def test_a_speaker_who_has_hesitated_is_given_longer():
    _, at_s = run(speech(1) + quiet(0.4) + speech(1) + quiet(1.2) + speech(1) + quiet(3))
    assert at_s > 4.6


def test_words_from_before_the_latest_speech_do_not_shorten_the_wait():
    segmenter = Segmenter()
    endpointer = Endpointer(segmenter, Patience(), held=False)
    endpointer.understand(Meaning.COMPLETE, frames_in(0.5))
    for probability in speech(1) + quiet(0.9):
        segmenter.push(probability)
    assert endpointer.ending() is None


def test_silence_never_ends_a_held_request():
    assert run(quiet(20) + speech(1) + quiet(20), held=True) == (None, None)


def test_a_release_that_never_comes_meets_the_cap():
    assert run(speech(1) + quiet(700), held=True) == (Ending.TOO_LONG, pytest.approx(600))


def test_a_release_after_the_words_ends_at_once():
    assert run(speech(1) + quiet(2), held=True, release_s=1.312)[1] == pytest.approx(1.312)


def test_a_release_on_the_last_syllable_waits_for_it():
    assert 1.2 < run(speech(1.2) + quiet(2), held=True, release_s=1)[1] < 1.35


def test_a_release_ends_the_request_although_the_room_talks_on():
    assert run(speech(9), held=True, release_s=1)[1] < 1.5


def test_clicks_are_not_speech():
    assert run((speech(0.07) + quiet(0.5)) * 2 + quiet(9))[0] is Ending.NO_SPEECH


def test_a_dip_within_a_word_is_not_a_pause():
    segmenter = Segmenter()
    for probability in [0, 0.4, 0.6, 0.9, 0.4, 0.9, 0.9, 0.1, 0.1, 0.6, 0.6]:
        segmenter.push(probability)
    assert segmenter.spans == [Span(2, 7), Span(9, 11)]


@pytest.mark.parametrize(
    ("text", "spoken_s", "meaning"),
    [
        ("Pause the music.", 1, Meaning.COMPLETE),
        ("Turn the lights off.", 1.1, Meaning.PLAIN),
        ("What is this for?", 1, Meaning.PLAIN),
        ("Count to 100.", 1.5, Meaning.PLAIN),
        ("今天天气怎么样？", 1.5, Meaning.PLAIN),
        ("Set a timer for.", 1, Meaning.UNFINISHED),
        ("Can you set a timer for?", 1, Meaning.UNFINISHED),
        ("Add milk and", 1, Meaning.UNFINISHED),
        ("Open, um.", 1, Meaning.UNFINISHED),
        ("Remind me...", 1, Meaning.UNFINISHED),
        ("Tell me when.", 2.5, Meaning.HALTING),
        ("The printer is broken.", 1.2, Meaning.UNKNOWN),
    ],
)
def test_what_words_say_about_whether_more_will_follow(text, spoken_s, meaning):
    assert meaning_of(text, spoken_s, lambda words: words == "Pause the music.") is meaning
