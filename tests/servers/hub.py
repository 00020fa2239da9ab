"""Stands in for the Hugging Face hub, on a bad line if need be."""

import hashlib

from tests.servers.loopback import LoopbackServer

_COMMIT = "a" * 40


class HubServer(LoopbackServer):
    def __init__(self, files):
        self.files = files
        self.budget = None  # Bytes that it will send before the line goes dead.
        self.corruptions = 0
        self.stalls = False
        self.starts = []

    def answer(self, exchange):
        name = exchange.path.rpartition("/")[2]
        if "/api/models/test/" in exchange.path:
            return exchange.reply(
                200, {"id": "test/x", "sha": _COMMIT, "siblings": [{"rfilename": n} for n in self.files]}
            )
        if name not in self.files:
            return exchange.reply(404, {"error": "Repository not found"}, {"X-Error-Code": "RepoNotFound"})
        data = self.files[name]
        if exchange.command == "HEAD":
            return exchange.reply(200, data, {"ETag": hashlib.sha256(data).hexdigest(), "X-Repo-Commit": _COMMIT})
        start = int(exchange.headers["Range"].removeprefix("bytes=").rstrip("-"))
        self.starts.append((name, start))
        if self.stalls:
            self.closing.wait()
        data = data[start:]
        if self.corruptions and name == "model.bin":
            self.corruptions -= 1
            data = data[:-1] + bytes([data[-1] ^ 1])
        exchange.begin(206, {"Content-Length": len(data)})
        exchange.wfile.write(data[: self.budget])
        if self.budget is not None:
            self.budget = max(0, self.budget - len(data))
            exchange.drop()
        return None
