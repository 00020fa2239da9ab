"""Any error as the event that tells the user of it."""

import errno
import logging
from pathlib import Path

from sayso import paths
from sayso.errors import EXPLAINED, SaysoError
from sayso.events import Failed
from sayso.log import where_faults_go

_MEANWHILE = "Meanwhile, lists, timers, reminders and playback need no key: try “add oat milk to my shopping list”."

_log = logging.getLogger(__name__)


def explain(error: BaseException) -> Failed:
    if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
        return Failed("store_failed", "The disk is full.", "Make room on it, and try again.")
    if not isinstance(error, EXPLAINED):
        _log.error("Unexpected fault", exc_info=error)
        remedy = f"The details are in {where_faults_go()}."
        return Failed("internal", f"Sayso hit a fault ({type(error).__name__}).", remedy)
    if error.code == "no_model_key":
        here = Path(".env").is_file() and Path.cwd() != paths.config_folder()
        unread = " This folder's .env is read only if you add `--env-file .env`." if here else ""
        error = SaysoError(error.code, error.message, f"{error.remedy}{unread} {_MEANWHILE}")
    return Failed.of(error)
