"""`sayso` with no command: runs the tray app, or raises the one that is running."""

import sys
import time
from argparse import Namespace

from sayso import control, paths
from sayso.cli import chat
from sayso.cli.options import options_of, sources_of
from sayso.errors import SaysoError
from sayso.platform.display import has_display, qt_arguments
from sayso_agent.locks import file_lock

_STARTING_S = 10


def run(arguments: Namespace) -> int:
    if not has_display():
        print(
            "There is no display, so this is the terminal chat. For the tray app, run Sayso on a desktop.",
            file=sys.stderr,
        )
        return chat.run(arguments)
    sources = sources_of(arguments)
    only_one = file_lock(paths.private(paths.data_folder() / "app.lock"))
    deadline = time.monotonic() + _STARTING_S
    while True:
        try:
            only_one.acquire(blocking=False)
            break
        except TimeoutError:
            try:
                list(control.send("show"))
            except SaysoError:  # It is still starting, or just ending.
                if time.monotonic() > deadline:
                    raise
                time.sleep(0.1)
            else:
                print("Sayso is already running.", file=sys.stderr)
                return 0
    qt = qt_arguments()
    from sayso.ui.desktop import run_desktop

    run_desktop(qt, sources, options_of(arguments))
    return 0
