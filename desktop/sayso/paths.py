"""Where Sayso keeps things."""

import os
from contextlib import suppress
from pathlib import Path

import platformdirs


def _home() -> Path | None:
    home = os.environ.get("SAYSO_HOME")
    return Path(home).expanduser().absolute() if home else None


def config_folder() -> Path:
    return _home() or platformdirs.user_config_path("sayso", appauthor=False)


def data_folder() -> Path:
    return _home() or platformdirs.user_data_path("sayso", appauthor=False)


def models_folder() -> Path:
    return platformdirs.user_cache_path("sayso", appauthor=False) / "models"


def private(path: Path) -> Path:
    """Makes sure that the file exists, and that only its owner may read it."""
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    path.touch(mode=0o600)
    with suppress(OSError):  # Some file systems have no modes.
        path.chmod(0o600)
    return path
