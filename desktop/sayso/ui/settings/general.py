"""The hotkeys, sounds and look, and Sayso's place on the system."""

import asyncio
from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QUrl
from PySide6.QtGui import QDesktopServices

from sayso import paths
from sayso.app import App
from sayso.hotkeys import gnome
from sayso.platform import launcher
from sayso.settings_files import settings_path
from sayso.ui.controls import Switch
from sayso.ui.form import Form, Row
from sayso.ui.remote import Remote
from sayso.ui.widgets import button

_THEMES = {"system": "As the system", "light": "Light", "dark": "Dark"}


def page(remote: Remote) -> Form:
    form = Form(remote, "General")
    form.group(
        "Hotkeys",
        talk_key(form),
        form.hotkey("dictation_key", "Dictate", "Types your words into the app that you are in."),
        form.hotkey("window_key", "Open the window", "To type, and to see the conversation."),
        *gnome_shortcuts(form),
    )
    form.group("System", *residence(form), form.picker("theme", "Appearance", "", _THEMES))
    form.group(
        "Sound",
        form.switch("cue_sounds", "Cue sounds", "At the start and end of listening."),
        form.switch("lower_music", "Turn music down while listening"),
        form.switch("spoken_replies", "Speak replies", "The talk key stops them."),
        form.text("voice", "Voice", "", "The system’s"),
    )
    edit = button("Open", lambda: open_file(settings_path()), "plain", "settings.toml")
    form.group("", Row("All settings", str(settings_path()), edit, is_foreign=True))
    return form


def open_file(path: Path) -> None:
    QDesktopServices.openUrl(QUrl.fromLocalFile(paths.private(path)))


def talk_key(form: Form) -> Row:
    return form.hotkey("talk_key", "Talk", "Hold it and speak, or tap it and let silence end the request.")


def gnome_shortcuts(form: Form) -> list[Row]:
    async def work(app: App) -> str:
        await asyncio.to_thread(gnome.register_shortcuts, app.sources.settings())
        return "They are in GNOME’s keyboard settings."

    def register() -> None:
        form.remote.fetch(work, lambda report: row.note.say(report, "good"), row.note.complain)

    if not gnome.is_gnome():
        return []
    hint = "If the hotkeys do nothing, GNOME can run them for Sayso."
    row = Row("GNOME shortcuts", hint, button("Register", register, "plain", "GNOME shortcuts"))
    return [row]


def residence(form: Form) -> list[Row]:
    """The rows that keep Sayso there tomorrow. Nothing changes until one is pressed."""

    def show(state: tuple[bool, bool]) -> None:
        add.setText("Added" if state[0] else "Add")
        add.setEnabled(not state[0])
        at_login.setChecked(state[1])

    def refresh(_: object = None) -> None:
        form.fetch(lambda _: (launcher.has_launcher(), launcher.starts_at_login()), show)

    def do(action: Callable[[], None], row: Row) -> None:
        form.remote.fetch(lambda _: action(), row.note.say, row.note.complain)
        refresh()

    add = button("Add", lambda: do(launcher.add_launcher, entry), "plain", "launcher entry")
    at_login = Switch(lambda on: do(lambda: launcher.start_at_login(on), login))
    entry = Row("Launcher entry", "Puts Sayso among your other apps.", add)
    login = Row("Start at login", "Timers and reminders ring only while Sayso runs.", at_login)
    form.follow(refresh)
    return [entry, login]
