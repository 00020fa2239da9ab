"""Stands in for Azure Speech's WebSocket service."""

import json
import re
import threading
from contextlib import suppress

from websockets.exceptions import ConnectionClosed
from websockets.sync.server import serve

_BYTES_S, _TICKS_S = 32_000, 10_000_000


class AzureSpeechServer:
    """`fault` is a status, "drop" or "silent". Each sentence of `text` is a phrase of its own."""

    def __enter__(self):
        self.text, self.fault = "Add oat milk to my shopping list.", None
        self.requests, self.messages, self.audio_bytes = [], [], 0
        self._server = serve(self._converse, "127.0.0.1", 0, process_request=self._greet, close_timeout=0.1)
        self.url = f"ws://127.0.0.1:{self._server.socket.getsockname()[1]}"
        threading.Thread(target=self._server.serve_forever, daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()

    def _greet(self, connection, request):
        self.requests.append(request)
        return connection.respond(self.fault, "No") if isinstance(self.fault, int) else None

    def _converse(self, connection):
        def send(path, **body):
            head = f"X-RequestId:{id}\r\nContent-Type:application/json; charset=utf-8\r\nPath:{path}"
            connection.send(f"{head}\r\n\r\n{json.dumps(body)}")

        received = hypotheses = 0
        with suppress(ConnectionClosed):
            for message in connection:
                if isinstance(message, str):
                    head, _, body = message.partition("\r\n\r\n")
                    self.messages.append((re.search(r"Path:\s*(\S+)", head)[1], body))
                    continue
                split = 2 + int.from_bytes(message[:2])
                id, audio = re.search(rb"X-RequestId:\s*(\w+)", message[:split])[1].decode(), message[split:]
                self.audio_bytes += len(audio)
                if self.fault == "drop":
                    connection.close_socket()
                    return
                if self.fault == "silent":
                    continue
                if not received:
                    send("turn.start", context={"serviceTag": "tag"})
                received += len(audio)
                ticks = received * _TICKS_S // _BYTES_S
                if audio and received > (hypotheses + 1) * _BYTES_S / 2:
                    hypotheses += 1
                    send(
                        "speech.hypothesis",
                        Text=" ".join(self.text.split()[: 2 * hypotheses]),
                        Offset=0,
                        Duration=ticks,
                    )
                if not audio:
                    for phrase in re.split(r"(?<=\.) ", self.text):
                        send("speech.phrase", RecognitionStatus="Success", DisplayText=phrase, Offset=0, Duration=ticks)
                    send("speech.phrase", RecognitionStatus="EndOfDictation", Offset=ticks, Duration=0)
                    send("turn.end")
