"""`sayso key set`. The key is never an argument, which other users and the shell's history would see."""

import getpass
import sys
from argparse import Namespace

from sayso.cli.options import sources_of
from sayso.errors import SaysoError
from sayso.keys import store_key
from sayso.settings import KEYS, PASSWORDS


def run(arguments: Namespace) -> int:
    given = arguments.name.upper().replace("-", "_").replace("CLAUDE", "ANTHROPIC")
    name = next((key for key in KEYS + PASSWORDS if key in (given, f"{given}_KEY", f"{given}_API_KEY")), None)
    if name is None:
        remedy = f"Name one of {', '.join(KEYS)} or CALDAV_PASSWORD. The key itself is asked for afterwards."
        raise SaysoError("bad_key", "That is not the name of a key.", remedy)
    key = getpass.getpass(f"{name} (it will not be shown): ") if sys.stdin.isatty() else sys.stdin.readline()
    print(store_key(sources_of(arguments), name, key))
    return 0
