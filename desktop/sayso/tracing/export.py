"""Sends finished traces to a collector. OpenTelemetry is loaded, and runs, only on a thread of its own."""

import asyncio
import logging
import queue
import threading
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from sayso import __version__

if TYPE_CHECKING:
    from opentelemetry.context import Context
    from opentelemetry.sdk.trace import TracerProvider
    from opentelemetry.trace import Tracer

_FLUSH_S = 2  # The most that a collector that is down may hold up the end of the program.

_log = logging.getLogger(__name__)


@dataclass
class Span:
    name: str
    start: float
    attributes: dict[str, Any] = field(default_factory=dict)
    end: float = 0
    error: str = ""
    is_remote: bool = False
    children: list["Span"] = field(default_factory=list)


@dataclass(frozen=True)
class Collector:
    address: str
    service: str
    headers: str = field(repr=False)


class Exporter:
    def __init__(self, collector: Collector) -> None:
        self._collector = collector
        self._traces: queue.SimpleQueue[Span | None] = queue.SimpleQueue()
        self._thread = threading.Thread(target=self._run, name="sayso-traces", daemon=True)
        self._loaded = threading.Event()

    def send(self, root: Span) -> None:
        if self._thread.ident is None:
            self._thread.start()
        if self._thread.is_alive():
            self._traces.put(root)

    async def close(self) -> None:
        if self._thread.is_alive():
            self._traces.put(None)
            await asyncio.to_thread(self._loaded.wait)
            await asyncio.to_thread(self._thread.join, _FLUSH_S)

    def _run(self) -> None:
        try:
            provider = _provider(self._collector)
        except Exception:
            _log.exception("Cannot start tracing")
            return
        finally:
            self._loaded.set()
        tracer = provider.get_tracer("sayso", __version__)
        for root in iter(self._traces.get, None):
            _record(tracer, root, None)
        provider.shutdown()


def _provider(collector: Collector) -> "TracerProvider":
    """Never made the global one, which would gather other libraries' spans too, and the words in them."""
    from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
    from opentelemetry.sdk.resources import Resource
    from opentelemetry.sdk.trace import TracerProvider
    from opentelemetry.sdk.trace.export import BatchSpanProcessor
    from opentelemetry.util.re import parse_env_headers

    resource = Resource.create({"service.name": collector.service or "sayso", "service.version": __version__})
    provider = TracerProvider(resource=resource, shutdown_on_exit=False)
    exporter = OTLPSpanExporter(collector.address, headers=parse_env_headers(collector.headers, liberal=True))
    provider.add_span_processor(BatchSpanProcessor(exporter))
    return provider


def _record(tracer: "Tracer", span: Span, parent: "Context | None") -> None:
    from opentelemetry.trace import SpanKind, StatusCode, set_span_in_context

    kind = SpanKind.CLIENT if span.is_remote else SpanKind.INTERNAL
    made = tracer.start_span(span.name, parent, kind, span.attributes, start_time=round(span.start * 1e9))
    if span.error:
        made.set_attribute("error.type", span.error)
        made.set_status(StatusCode.ERROR)
    for child in span.children:
        _record(tracer, child, set_span_in_context(made))
    made.end(round(span.end * 1e9))
