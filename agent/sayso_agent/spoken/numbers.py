"""Number words to digits."""

import re

from text_to_num import alpha2digit


def with_digits(text: str) -> str:
    """In lower case, with single spaces and no commas between words."""
    text = re.sub(r"(?<=[a-z])-(?=[a-z])|(?<=\d)-(?=[a-z])|,(?!\d)", " ", text.casefold().replace("’", "'"))
    text = re.sub(r"(?<![\w.])\.(?=\d)", "0.", text)
    text = re.sub(r"\ba (?=hundred|thousand|million)", "one ", text)
    text = re.sub(r"\b(?:oh|o) (?=one|two|three|four|five|six|seven|eight|nine)", "zero ", text)
    # The library would read the unit as an ordinal, and "twenty second" as 22nd.
    parts = re.split(r"\b(seconds?)\b(?! of)", text)
    digits = (part if index % 2 else alpha2digit(part, "en", 0) for index, part in enumerate(parts))
    return " ".join("".join(digits).split()).rstrip(".!?")
