"""A keyring that lives in the test's home folder."""

import os
from pathlib import Path

from keyring.backend import KeyringBackend


class ScratchKeyring(KeyringBackend):
    priority = 0

    def _path(self, service, name):
        return Path(os.environ["SAYSO_HOME"], f"keyring.{service}.{name}")

    def get_password(self, service, username):
        path = self._path(service, username)
        return path.read_text() if path.exists() else None

    def set_password(self, service, username, password):
        self._path(service, username).write_text(password)
