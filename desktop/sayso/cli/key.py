"""`sayso key set`. The key is never an argument, which other users and the shell's history would see."""

import getpass
import json
import sys
from argparse import Namespace

from sayso.cli.options import sources_of
from sayso.errors import SaysoError
from sayso.keys import store_key
from sayso.profiles import Profile
from sayso.settings import KEYS, PASSWORDS


def run(arguments: Namespace) -> int:
    sources = sources_of(arguments)
    name = _variable(arguments.name, sources.settings().profiles)
    key = getpass.getpass(f"{name} (it will not be shown): ") if sys.stdin.isatty() else sys.stdin.readline()
    report = store_key(sources, name, key)
    print(json.dumps({"name": name, "text": report}) if arguments.json else report)
    return 0


def _variable(given: str, profiles: dict[str, Profile]) -> str:
    if profile := profiles.get(given.lower()):
        if not profile.key:
            remedy = "Name its variable in the profile first, as key = 'SOME_API_KEY'."
            raise SaysoError("bad_key", f"The profile {given} takes no key.", remedy)
        return profile.key
    known = list(dict.fromkeys([*KEYS, *(profile.key for profile in profiles.values() if profile.key)]))
    given = given.upper().replace("-", "_")
    given = given if given in known else given.replace("CLAUDE", "ANTHROPIC")
    name = next((key for key in (*known, *PASSWORDS) if key in (given, f"{given}_KEY", f"{given}_API_KEY")), None)
    if name is None:
        remedy = (
            f"Name a profile, or one of {', '.join(known)} or CALDAV_PASSWORD. The key itself is asked for afterwards."
        )
        raise SaysoError("bad_key", "That is not the name of a key.", remedy)
    return name
