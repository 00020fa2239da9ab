"""A Messages API with a script for each speaker: the lead, the researcher, and teammates by name."""

import json
import re
import threading
from collections import defaultdict

from tests.servers.claude import ClaudeServer, Reply


def speaker(request):
    system = " ".join(part["text"] for part in request["system"])
    named = re.search(r"Your name is ([\w-]+),", system)
    return named[1] if named else "researcher" if "You research one question" in system else "lead"


class TeamServer(ClaudeServer):
    def __init__(self):
        self.scripts, self._asking = defaultdict(list), threading.local()
        super().__init__()

    @property
    def script(self):
        return self.scripts[getattr(self._asking, "speaker", "lead")]

    @script.setter
    def script(self, steps):
        self.scripts["lead"] = steps

    def has(self, name, *blocks, **options):
        self.scripts[name].append(Reply(list(blocks), **options))

    def sent_by(self, name):
        return [request for request in self.requests if speaker(request) == name]

    def answer(self, exchange):
        self._asking.speaker = speaker(json.loads(exchange.body)) if exchange.body else "lead"
        return super().answer(exchange)
