"""The language model, as the settings describe it. Choosing one opens no keyring and loads no SDK."""

import re
from functools import partial
from urllib.parse import urlsplit

from sayso.errors import SaysoError
from sayso.keys import find_key, has_key
from sayso.profiles import CLAUDE, Profile, is_web_address
from sayso.settings import Sources
from sayso_agent.models import claude
from sayso_agent.models.model import Model
from sayso_agent.store import Store

_OPENAI = "https://api.openai.com/v1"
_OPENAI_MODEL = "gpt-6.2-sol"


def make_model(sources: Sources, store: Store, name: str) -> Model:
    """`name` is a model, a provider or `provider:model`. An empty one means the configured model."""
    return Providers(sources).make(store, name)


class Providers:
    """Claude, the profiles in the settings, and the one that OpenAI's variables form."""

    def __init__(self, sources: Sources) -> None:
        self._sources, self._settings = sources, sources.settings()
        settings = self._settings
        self.profiles = dict(settings.profiles)
        self._implicit = None
        has_openai_key = has_key(sources, settings, "OPENAI_API_KEY")
        if "openai" not in self.profiles and (has_openai_key or settings.openai_base_url):
            models = (settings.model_id,) if settings.model_id else ()
            self._implicit = Profile(
                settings.openai_base_url or _OPENAI, "OPENAI_API_KEY", models, settings.openai_api_mode
            )
            self.profiles["openai"] = self._implicit

    def models(self) -> dict[str, tuple[str, ...]]:
        """The models that each provider is known to have, its default first."""
        listed = {name: each.models or (_OPENAI_MODEL,) * _is_openai(each) for name, each in self.profiles.items()}
        return {"claude": tuple(claude.LINES)} | listed

    def provider(self, name: str) -> str | None:
        """The provider that goes by this name."""
        name = name.strip().lower()
        return "claude" if name in CLAUDE else name if name in self.profiles else None

    def choose(self, name: str, current: str = "") -> tuple[str, str]:
        """A provider and its model. A name that nobody lists is the `current` provider's."""
        name, known = name.strip() or self._settings.model or self._default(), self.models()
        before, _, after = name.partition(":")  # Ollama's own names have colons too.
        here = self.provider(current)
        if name not in known.get(here or "", ()) and (named := self.provider(before)):
            is_listed = after and name in known[named]
            return named, name if is_listed else after.strip() or next(iter(known[named]), "")
        having = [provider for provider, models in known.items() if name in models]
        if here in having or len(having) == 1:
            return here if here and here in having else having[0], name
        if not having and (name.lower() in claude.LINES or name.startswith("claude-")):
            return "claude", name
        guess = here or self._default()
        # Only a gateway has other models than Claude's, and PROVIDER:MODEL may name a profile that has gone.
        is_foreign = guess == "claude" and (":" in name or not self._settings.anthropic_base_url)
        # A wrong guess would send the conversation to somebody whom the user did not choose.
        if having or is_foreign or (self._settings.profiles and not here):
            remedy = f"Write it as PROVIDER:MODEL. The providers are {', '.join(having or known)}."
            raise SaysoError("unknown_model", f"It is not clear whose model {name} is.", remedy)
        return guess, name

    def make(self, store: Store, name: str) -> Model:
        (provider, model), settings = self.choose(name), self._settings
        if provider == "claude":
            key = partial(find_key, self._sources, "ANTHROPIC_API_KEY")
            address = settings.anthropic_base_url or claude.ADDRESS
            alternative = "To use the OpenAI service that is set up instead, set MODEL_ID." * bool(
                self._implicit and self._default() == "claude"
            )
            return claude.Claude(
                claude.ClaudeConfig(key, model, address, settings.show_thinking, alternative=alternative), store
            )

        from sayso_agent.models.compatible import Compatible, CompatibleConfig

        profile = self.profiles[provider]
        if not is_web_address(profile.address):
            raise SaysoError("bad_settings", "OPENAI_BASE_URL is not a web address.", "Begin it with https://.")
        # Services often print the whole of an endpoint's address.
        address = re.sub(r"(/chat/completions|/responses)?/*$", "", profile.address, count=1)
        wants_responses = "/responses" in profile.address[len(address) :] or (
            _is_openai(profile) and "/chat/completions" not in profile.address
        )
        config = CompatibleConfig(
            partial(find_key, self._sources, profile.key) if profile.key else str,
            model,
            address,
            settings.show_thinking,
            provider=provider,
            api=profile.api if profile.api != "auto" else "responses" if wants_responses else "chat-completions",
            key_name=profile.key,
            needs_key=_is_openai(profile) or (bool(profile.key) and profile is not self._implicit),
            effort=profile.effort.lower(),
            context_tokens=profile.context,
            takes_sdk_headers=profile is self._implicit,
        )
        return Compatible(config, store)

    def _default(self) -> str:
        settings = self._settings
        if has_key(self._sources, settings, "ANTHROPIC_API_KEY"):
            return "claude"
        # A key and an address alone may be there for speech, and are no leave to send the conversation.
        if self._implicit and (settings.model_id or settings.openai_api_mode != "auto"):
            return "openai"
        return next(iter(settings.profiles), "claude")


def _is_openai(profile: Profile) -> bool:
    return is_web_address(profile.address) and urlsplit(profile.address).hostname == urlsplit(_OPENAI).hostname
