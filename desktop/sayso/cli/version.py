"""`sayso version`."""

import json
from argparse import Namespace

from sayso import __version__
from sayso.events import PROTOCOL


def run(arguments: Namespace) -> int:
    print(json.dumps({"version": __version__, "protocol": PROTOCOL}) if arguments.json else f"sayso {__version__}")
    return 0
