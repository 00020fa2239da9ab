"""A private desktop with no screen: an X display, a window manager, a tray, D-Bus and two microphones."""

import json
import os
import signal
import subprocess
import tempfile
import threading
import time
from contextlib import ExitStack, closing, suppress
from pathlib import Path

from Xlib import X
from Xlib.display import Display
from Xlib.error import XError

from sayso_speech.audio import RATE, to_pcm
from tests.program import COMMAND, until

DESK, HEADSET = "Desk Microphone", "USB Headset"
_FEEDS = {DESK: "desk", HEADSET: "headset"}
_RATES = {DESK: 48_000, HEADSET: 44_100}


class Desk:
    def __init__(self, *, tray=True, size="1280x800"):
        self._has_tray, self._size = tray, size

    def __enter__(self):
        with ExitStack() as self._stack:
            # Not under pytest's folder: a socket's path holds only 107 bytes.
            self.folder = Path(self._stack.enter_context(tempfile.TemporaryDirectory(prefix="desk")))
            self.env = {
                "XDG_RUNTIME_DIR": str(self.folder),
                "XDG_CONFIG_HOME": str(self.folder / "config"),
                "PULSE_SERVER": f"unix:{self.folder}/pulse.sock",
                "DBUS_SESSION_BUS_ADDRESS": f"unix:path={self.folder}/bus",
            }
            self._start_display()
            self._start_sound()
            self._stack = self._stack.pop_all()
        return self

    def __exit__(self, *_):
        self._stack.close()

    def spawn(self, *command, env=None, **options):
        options = {"stdin": subprocess.DEVNULL, "stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL} | options
        process = subprocess.Popen(command, env=os.environ | self.env | (env or {}), start_new_session=True, **options)
        self._stack.callback(end, process)
        return process

    def run(self, *command, **options):
        done = subprocess.run(
            [*map(str, command)], env=os.environ | self.env, capture_output=True, timeout=90, **options
        )
        return done.stdout.decode().strip()

    def x(self, *arguments):
        return self.run("xdotool", *arguments)

    def window(self, title):
        return self.x("search", "--onlyvisible", "--name", f"^{title}$")

    def keys(self, *keys):
        self.x("key", "--delay", 150, *keys)

    def click(self, title, x, y):
        """At a point of a window that has come to rest. Negative numbers count from its far edges."""

        def place():
            before = self.geometry(until(lambda: self.window(title)))
            time.sleep(0.2)
            return before == self.geometry(self.window(title)) and before

        left, top, width, height = until(place)
        self.x("mousemove", left + x % width, top + y % height, "click", 1)

    def focus(self):
        time.sleep(0.2)  # A window manager takes a moment to move it, and until then any window would pass.
        return self.x("getactivewindow", "getwindowname")

    def await_focus(self, title):
        until(lambda: self.focus() == title)

    def has_menu(self):
        with closing(Display(self.env["DISPLAY"])) as display, suppress(XError):
            for window in display.screen().root.query_tree().children:
                facts = window.get_attributes()
                if facts.override_redirect and facts.map_state == X.IsViewable and window.get_geometry().height > 150:
                    return True
        return False

    def geometry(self, window):
        facts = dict(
            line.strip().split(":", 1) for line in self.run("xwininfo", "-id", window).splitlines() if ":" in line
        )
        return [int(facts[name]) for name in ("Absolute upper-left X", "Absolute upper-left Y", "Width", "Height")]

    def speak(self, samples, microphone=DESK):
        # With a short buffer, a busy machine would leave gaps in the words.
        options = ["--raw", "--format=s16le", "--channels=1", f"--rate={RATE}", "--latency-msec=4000"]
        self.run("paplay", *options, "-d", f"{_FEEDS[microphone]}_feed", input=to_pcm(samples))

    def plug(self, microphone):
        feed = _FEEDS[microphone]
        names = f"source_name={feed} source_properties=\"device.description='{microphone}'\""
        self._modules[microphone] = self.run(
            "pactl", "load-module", "module-remap-source", f"master={feed}_feed.monitor", names
        )

    def unplug(self, microphone):
        self.run("pactl", "unload-module", self._modules.pop(microphone))

    def is_recording(self):
        return "protocol-native" in self.run("pactl", "list", "short", "source-outputs")

    def screenshot(self, path, window="root"):
        self.run("import", "-window", window, path)

    def start_tray(self):
        self.spawn(
            "trayer", "--edge", "top", "--align", "right", "--widthtype", "pixel", "--width", "120", "--height", "32"
        )
        until(lambda: self.x("search", "--onlyvisible", "--class", "trayer"))

    def _start_display(self):
        screen = f"{self._size}x24"
        server = self.spawn(
            "Xvfb", "-displayfd", "1", "-screen", "0", screen, "-nolisten", "tcp", "-noreset", stdout=subprocess.PIPE
        )
        self.env["DISPLAY"] = f":{int(server.stdout.readline())}"
        self.spawn("dbus-daemon", "--session", "--nofork", f"--address={self.env['DBUS_SESSION_BUS_ADDRESS']}")
        # A window that is mapped before the manager has quite started can stay unmapped.
        self.spawn(
            "openbox",
            "--sm-disable",
            "--startup",
            f"touch {self.folder}/managed",
            env={"HOME": str(self.folder), "XDG_DATA_DIRS": "/usr/share"},
        )
        until((self.folder / "managed").exists)
        if self._has_tray:
            self.start_tray()

    def _start_sound(self):
        # With rewinds, an idle sink makes a recorder wait 2 s for its first sample.
        modules = [f"module-native-protocol-unix socket={self.folder}/pulse.sock auth-anonymous=1"]
        modules += ["module-null-sink sink_name=speakers norewinds=1"]
        modules += [
            f"module-null-sink sink_name={_FEEDS[m]}_feed rate={_RATES[m]} channels=1 norewinds=1" for m in _FEEDS
        ]
        options = ["-n", "--daemonize=no", "--exit-idle-time=-1", "--use-pid-file=no", "--realtime=no"]
        self.spawn("pulseaudio", *options, *(f"--load={module}" for module in modules), env={"HOME": str(self.folder)})
        until(lambda: "headset_feed" in self.run("pactl", "list", "short", "sinks"))
        self._modules = {}
        for microphone in _FEEDS:
            self.plug(microphone)
        self.run("pactl", "set-default-source", _FEEDS[DESK])
        self.run("pactl", "set-default-sink", "speakers")


class RunningApp:
    """The tray app on a desk, watched through `sayso watch`."""

    def __init__(self, desk, *arguments, env=None):
        self.desk, self.events, self._read = desk, [], 0
        self._errors = tempfile.TemporaryFile()  # noqa: SIM115
        self.process = desk.spawn(*COMMAND, *arguments, env=env, stderr=self._errors)
        until(Path(os.environ["SAYSO_HOME"], "app.json").exists, timeout_s=60)
        self._watch = desk.spawn(*COMMAND, "watch", stdout=subprocess.PIPE)
        threading.Thread(target=lambda: self.events.extend(map(json.loads, self._watch.stdout)), daemon=True).start()
        assert self.next("ready", timeout_s=90) is self.events[0]

    def next(self, *types, timeout_s=60, **fields):
        """The next event of one of these types."""

        def found():
            for index, event in list(enumerate(self.events))[self._read :]:
                if event["type"] in types and fields.items() <= event.items():
                    self._read = index + 1
                    return event
            return None

        try:
            return until(found, timeout_s)
        except AssertionError:
            raise AssertionError(f"no {types} in {self.events[self._read :]} {self.errors()}") from None

    def end_of_turn(self):
        return self.next("result", "error", "cancelled")

    def hold_and_say(self, samples, microphone=DESK):
        self.desk.x("keydown", "alt+m")
        listening = self.next("listening")
        self.desk.speak(samples, microphone)
        self.desk.x("keyup", "alt+m")
        return listening

    def command(self, name):
        self.desk.run(*COMMAND, name)

    def choose_from_menu(self, *keys):
        def opens():  # The icon may not be in the tray yet.
            self.desk.x("mousemove", 1268, 16, "click", 3)
            with suppress(AssertionError):
                return until(self.desk.has_menu, timeout_s=5)

        until(opens)
        self.desk.keys(*keys)

    def errors(self):
        self._errors.seek(0)
        return self._errors.read().decode()

    def close(self):
        end(self.process)
        end(self._watch)
        assert "Traceback" not in self.errors(), self.errors()


def end(process):
    if process.poll() is None:
        for number in (signal.SIGTERM, signal.SIGKILL):
            with suppress(ProcessLookupError, subprocess.TimeoutExpired):
                os.killpg(process.pid, number)
                process.wait(5)
                return
