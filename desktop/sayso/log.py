"""The log file. It takes faults always, and with `--debug` the time of each stage; never words or keys."""

import logging
import traceback
from io import TextIOWrapper
from logging.handlers import RotatingFileHandler
from pathlib import Path

from sayso import paths

_PACKAGES = ("sayso", "sayso_agent", "sayso_speech")


def log_path() -> Path:
    return paths.data_folder() / "sayso.log"


def where_faults_go() -> str:
    """A program that embeds Sayso keeps its own log."""
    is_ours = any(getattr(each, "baseFilename", "") == str(log_path()) for each in logging.getLogger().handlers)
    return str(log_path()) if is_ours else "Python's log, under “sayso”"


class _PrivateLog(RotatingFileHandler):
    def _open(self) -> TextIOWrapper:
        paths.private(Path(self.baseFilename))
        return super()._open()

    def format(self, record: logging.LogRecord) -> str:
        """A library's message may quote a request or a header, so only where it arose is kept."""
        if record.name.partition(".")[0] not in _PACKAGES:
            lines = [f"{record.levelname} at {record.filename}:{record.lineno}"]
            if record.exc_info and record.exc_info[0]:
                frames = "".join(traceback.format_tb(record.exc_info[2]))
                lines += [f"Traceback:\n{frames}{record.exc_info[0].__name__}"]
            record = logging.makeLogRecord({"name": record.name, "msg": "\n".join(lines)})
        return super().format(record)


def start_log(*, debug: bool) -> None:
    handlers: list[logging.Handler] = [logging.StreamHandler()] if debug else []
    handlers.append(_PrivateLog(log_path(), maxBytes=1_000_000, backupCount=1, encoding="utf-8", delay=True))
    logging.basicConfig(format="%(asctime)s %(name)s %(message)s", handlers=handlers)
    logging.captureWarnings(True)
    logging.raiseExceptions = False  # A log that cannot be written is no reason for a traceback.
    # Only Sayso's own: the libraries' debug logs quote whole requests.
    for package in _PACKAGES:
        logging.getLogger(package).setLevel(logging.DEBUG if debug else logging.WARNING)
