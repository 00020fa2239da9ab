"""API keys: from the environment, `.env` or the system keyring."""

import re
from contextlib import suppress

from sayso.errors import SaysoError
from sayso.settings import PASSWORDS, Settings, Sources
from sayso.settings_files import save_env, save_setting

_SERVICE = "sayso"


def find_key(sources: Sources, name: str) -> str:
    """Empty if there is none."""
    if found := sources.find(name):
        return _checked(name, found[0], f"{name} in {found[1]}")
    # Opening a keyring is slow and may prompt for a password, so it is opened only for a key that was put there.
    if name not in sources.settings().keys_in_keyring:
        return ""
    import keyring.errors

    try:
        return keyring.get_password(_SERVICE, name) or ""
    except keyring.errors.KeyringError as error:
        message = f"{name} is in the system keyring, which could not be opened."
        raise SaysoError("keyring_locked", message, f"Unlock it, or set {name}.", retryable=True) from error


def has_key(sources: Sources, settings: Settings, name: str) -> bool:
    """Without opening the keyring."""
    return name in settings.keys_in_keyring or sources.find(name) is not None


def unwrapped(name: str, pasted: str) -> str:
    """A key is often copied with its name or its quotes."""
    return pasted.strip("\r\n") if name in PASSWORDS else pasted.strip().removeprefix(f"{name}=").strip("'\"")


def store_key(sources: Sources, name: str, key: str) -> str:
    """Says where it went."""
    import keyring.errors

    key = _checked(name, unwrapped(name, key), "That")
    try:
        keyring.set_password(_SERVICE, name, key)
    except keyring.errors.KeyringError:
        report = f"No system keyring could be opened, so {name} is in {save_env(name, key)}, which only you can read."
    else:
        save_setting("keys_in_keyring", sorted({*sources.settings().keys_in_keyring, name}))
        report = f"{name} is in the system keyring."
    if (found := sources.find(name)) and found[0] != key:
        report += f" Another value in {found[1]} wins over it until you remove that."
    return report


def remove_from_keyring(sources: Sources, name: str) -> None:
    if name not in (kept := sources.settings().keys_in_keyring):
        return
    import keyring.errors

    try:
        with suppress(keyring.errors.PasswordDeleteError):  # It had gone already.
            keyring.delete_password(_SERVICE, name)
    except keyring.errors.KeyringError as error:
        raise SaysoError("keyring_locked", "The system keyring could not be opened.", "Unlock it.") from error
    save_setting("keys_in_keyring", [other for other in kept if other != name])


def _checked(name: str, key: str, what: str) -> str:
    """An HTTP library would quote a malformed key in its error."""
    if not re.fullmatch(".+" if name in PASSWORDS else r"[!#-&(-\[\]-~]+", key):
        message = f"{what} is not a key: it is empty, or has spaces, quotes or unusual characters."
        raise SaysoError("bad_key", message, "Copy the key again, with nothing around it.")
    return key
