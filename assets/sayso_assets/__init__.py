"""Icons, styles and the sample recording."""

from pathlib import Path

FOLDER = Path(__file__).parent
SAMPLE = FOLDER / "sample.wav"


def recording_path(given: Path) -> Path:
    """`sample` names the recording that ships with Sayso, unless there is a file of that name."""
    return SAMPLE if str(given) == "sample" and not given.is_file() else given
