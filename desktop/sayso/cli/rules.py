"""`sayso rules`: what is always allowed."""

import json
from argparse import Namespace

from sayso.assembly import open_store
from sayso.errors import SaysoError
from sayso_agent import trust


def show(arguments: Namespace) -> int:
    rules = trust.standing_rules(open_store())
    for id, label in rules.items():
        print(json.dumps({"number": id, "allows": label}) if arguments.json else f"{id}: {label}")
    if not rules and not arguments.json:
        print("Nothing is always allowed.")
    return 0


def revoke(arguments: Namespace) -> int:
    if not trust.revoke_rule(open_store(), arguments.number):
        raise SaysoError("bad_command", f"There is no rule {arguments.number}.", "See `sayso rules list`.")
    print(json.dumps({"revoked": arguments.number}) if arguments.json else f"Revoked rule {arguments.number}.")
    return 0
