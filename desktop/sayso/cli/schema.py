"""`sayso schema`."""

import json
from argparse import Namespace

from sayso.protocol import events_schema, messages_schema


def run(arguments: Namespace) -> int:
    schema = events_schema() if arguments.of == "events" else messages_schema()
    print(json.dumps(schema, indent=None if arguments.json else 2))
    return 0
