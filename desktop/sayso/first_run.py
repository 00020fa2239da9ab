"""What the first run has to know and do, so that Sayso works as well tomorrow, from a launcher, as it does now."""

from collections.abc import Iterable

from sayso.keys import find_key, store_key
from sayso.settings import Settings, Sources, variable
from sayso.settings_files import save_setting
from sayso_agent.store import Store

_FACT = "welcomed"
# A key that was kept without its address would be sent to the wrong host.
_COMPANIONS = ("anthropic_", "azure_", "openai_", "speech_sdk_", "speech_provider", "model_id")


def is_due(store: Store) -> bool:
    return store.fact(_FACT) is None


def finish(store: Store) -> None:
    store.set_fact(_FACT, "yes")


def keep_keys(sources: Sources, names: Iterable[str]) -> str:
    """Those that came from a terminal's environment or `--env-file`. Says where they went."""
    settings = sources.settings()
    for name in Settings.__struct_fields__:
        if name.startswith(_COMPANIONS) and sources.find(variable(name)):
            save_setting(name, getattr(settings, name))
    return " ".join(store_key(sources, name, find_key(sources, name)) for name in names)
