"""Where each key is, without opening the keyring; and removing one that Sayso keeps."""

from contextlib import suppress

from sayso import paths
from sayso.errors import SaysoError
from sayso.keys import _SERVICE
from sayso.settings import KEYS, Settings, Sources
from sayso.settings_files import read_env, save_env, save_setting


def places(sources: Sources, settings: Settings) -> tuple[dict[str, str], set[str]]:
    """Where each key that counts is; and which are kept by Sayso, and so will be there when it next starts."""
    names = [*KEYS, *(profile.key for profile in settings.profiles.values())]
    found = dict.fromkeys(settings.keys_in_keyring, "the system keyring")
    found |= {name: given[1] for name in names if (given := sources.find(name))}
    return found, {*settings.keys_in_keyring, *_own_file()} & set(found)


def forget(sources: Sources, name: str) -> None:
    import keyring.errors

    if name in _own_file():
        save_env(name, "")
    if name in (kept := sources.settings().keys_in_keyring):
        try:
            with suppress(keyring.errors.PasswordDeleteError):  # It had gone already.
                keyring.delete_password(_SERVICE, name)
        except keyring.errors.KeyringError as error:
            raise SaysoError("keyring_locked", "The system keyring could not be opened.", "Unlock it.") from error
        save_setting("keys_in_keyring", [other for other in kept if other != name])


def _own_file() -> dict[str, str]:
    return read_env(paths.config_folder() / ".env")
