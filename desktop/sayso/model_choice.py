"""The language model, as the settings describe it."""

from functools import partial

from sayso.keys import find_key
from sayso.settings import Sources
from sayso_agent.models import claude
from sayso_agent.models.model import Model
from sayso_agent.store import Store


def make_model(sources: Sources, store: Store, name: str) -> Model:
    """An empty `name` means the configured model."""
    settings = sources.settings()
    name, address = name or settings.model, settings.anthropic_base_url or claude.ADDRESS
    return claude.Claude(claude.ClaudeConfig(partial(find_key, sources, "ANTHROPIC_API_KEY"), name, address), store)
