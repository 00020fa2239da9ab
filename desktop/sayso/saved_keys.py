"""Where each key is, without opening the keyring; and removing one that Sayso keeps."""

from sayso import paths
from sayso.keys import remove_from_keyring
from sayso.settings import KEYS, Settings, Sources
from sayso.settings_files import read_env, save_env


def places(sources: Sources, settings: Settings) -> tuple[dict[str, str], set[str]]:
    """Where each key that counts is; and which are kept by Sayso, and so will be there when it next starts."""
    names = [*KEYS, *(profile.key for profile in settings.profiles.values())]
    found = dict.fromkeys(settings.keys_in_keyring, "the system keyring")
    found |= {name: given[1] for name in names if (given := sources.find(name))}
    return found, {*settings.keys_in_keyring, *_own_file()} & set(found)


def forget(sources: Sources, name: str) -> None:
    if name in _own_file():
        save_env(name, "")
    remove_from_keyring(sources, name)


def _own_file() -> dict[str, str]:
    return read_env(paths.config_folder() / ".env")
