"""Changes to the settings and keys from within the app, which are checked, saved and take effect at once."""

import asyncio
from collections.abc import Callable

from sayso import saved_keys
from sayso.choices import Choices, current_choices
from sayso.chores import Chores
from sayso.errors import EXPLAINED, SaysoError
from sayso.events import Event
from sayso.hearing import Hearing
from sayso.hotkeys import gnome
from sayso.hotkeys.chords import Chord, Shortcut, chords_of
from sayso.hotkeys.holding import Hotkeys
from sayso.keys import store_key
from sayso.pipeline import Pipeline
from sayso.settings import Settings, Sources, variable
from sayso.settings_files import read_toml, save_setting
from sayso.speech_providers import PROVIDER_KEYS
from sayso.talking import Talking

# By the starts of their names. Any other setting is read afresh wherever it is used.
_FOR_HEARING = ("azure_", "openai_", "speech_sdk_", "whisper_")
_FOR_THE_AGENT = ("anthropic_", "openai_", "model", "workspace", "show_thinking")


class Preferences:
    def __init__(
        self, sources: Sources, pipeline: Pipeline, talking: Talking, chores: Chores, announce: Callable[[Event], None]
    ) -> None:
        self._sources, self._pipeline, self._talking = sources, pipeline, talking
        self._chores, self._announce = chores, announce
        self.on_change: Callable[[], None] = lambda: None

    async def choices(self) -> Choices:
        return await current_choices(self._sources, self._talking.hearing)

    def change(self, name: str, value: object) -> str:
        """Gives what the user should know of it, if anything. A value that is refused changes nothing."""
        options = self._sources.options
        before = dict(options)
        self._sources.settings()  # A fault that was there already is not this value's.
        options[name] = value
        try:
            checked = getattr(self._checked(name, value), name)
            self._apply(name)
            if value != "" or name in read_toml():
                save_setting(name, list(checked) if isinstance(checked, tuple) else value if value == "" else checked)
        except EXPLAINED:
            options.clear()
            options.update(before)
            self._chores.do(lambda: self._apply(name))
            raise
        finally:
            self.on_change()
        if (rival := self._sources.find(variable(name))) is None:
            del options[name]  # So that the file can still be edited by hand.
        return f"{variable(name)} in {rival[1]} will win over this when Sayso next starts." if rival else ""

    async def rebind(self, name: str, chord: str) -> str:
        """Changes a hotkey, if the new one can be had."""
        self._talking.release_keys()
        sources = Sources(self._sources.options | {name: chord}, self._sources.env_file)
        trial = Hotkeys(sources, on_trial=True)
        try:
            settings, shortcut = sources.settings(), Shortcut(name)
            if chord != "none":
                wanted, (chords, _) = Chord.parse(chord), chords_of(self._sources.settings())
                if any(wanted == held for other, held in chords.items() if other != shortcut):
                    raise SaysoError("bad_settings", f"Sayso already uses {chord}.", "Press another combination.")
                bindings = await trial.bind(lambda *_: None)
                # Where no hotkey can be had, the system's own shortcuts still follow this setting.
                if not bindings[shortcut].ok and any(binding.ok for binding in bindings.values()):
                    raise SaysoError("no_hotkey", bindings[shortcut].text, "Press another combination.")
            report = self.change(name, chord)
            registered = await asyncio.to_thread(gnome.registered_shortcuts) if gnome.is_gnome() else {}
            if registered:
                await asyncio.to_thread(gnome.register_shortcuts, settings)
            return report
        finally:
            trial.close()
            self._talking.bind_keys()

    def learn(self, terms: list[str]) -> None:
        """They go first, since the speech hint takes only as many terms as fit."""
        new = {term.casefold(): term for term in terms}
        known = self._sources.settings().vocabulary
        self.change("vocabulary", [*new.values(), *(term for term in known if term.casefold() not in new)])

    async def save_key(self, name: str, key: str) -> str:
        """Says where it went."""
        report = await asyncio.to_thread(store_key, self._sources, name, key)
        self.take_up_keys()
        return report

    async def forget_key(self, name: str) -> str:
        await asyncio.to_thread(saved_keys.forget, self._sources, name)
        if PROVIDER_KEYS.get(name) == self._talking.hearing.pinned and not self._sources.find(name):
            self.change("speech_provider", "local")  # Not "auto": a pin means that the sound goes nowhere else.
        self.take_up_keys()
        return "It has been removed."

    def take_up_keys(self) -> None:
        self._pipeline.reconfigure()
        self._renew_hearing(keep_local=True)
        self.on_change()

    def _checked(self, name: str, value: object) -> Settings:
        try:
            return self._sources.settings()
        except SaysoError as error:  # Its message speaks of an option.
            raise SaysoError(error.code, f"“{value}” cannot be used.", error.remedy) from error

    def _apply(self, name: str) -> None:
        if name == "speech_provider":
            self._talking.hearing.pin(self._sources.settings().speech_provider)
            self._chores.start(self._prepare(self._talking.hearing))
        if name.startswith(_FOR_THE_AGENT):
            self._pipeline.reconfigure()
        if name.startswith(_FOR_HEARING):
            self._renew_hearing(keep_local=name not in ("whisper_model", "whisper_device"))

    def _renew_hearing(self, *, keep_local: bool) -> None:
        old, new = self._talking.hearing, Hearing(self._sources, self._announce)
        if keep_local:  # It takes seconds to load.
            new.available["local"] = old.available.pop("local")
            new.pin(new.pinned)
        self._talking.hearing = new
        self._chores.start(self._prepare(new))
        self._chores.start(old.close())

    async def _prepare(self, hearing: Hearing) -> None:
        await hearing.prepare()
        await hearing.providers.stand_by()
