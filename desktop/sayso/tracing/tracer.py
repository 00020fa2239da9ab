"""Whether turns are traced. Nothing more is loaded unless they are."""

from collections.abc import Callable
from importlib.util import find_spec
from typing import TYPE_CHECKING

from sayso.settings import Sources
from sayso_speech.events import Notice

if TYPE_CHECKING:
    from sayso.tracing.spans import Tracer


def open_tracer(sources: Sources, announce: Callable[[Notice], None]) -> "Tracer | None":
    def variable(name: str) -> str:
        found = sources.find(f"OTEL_{name}")
        return found[0] if found else ""

    if not (endpoint := variable("EXPORTER_OTLP_ENDPOINT")) or variable("SDK_DISABLED").lower() == "true":
        return None
    if not endpoint.startswith(("http://", "https://")):
        remedy = "Give the collector's HTTP address, such as http://localhost:4318."
        announce(Notice("OTEL_EXPORTER_OTLP_ENDPOINT is not an address, so nothing is traced.", remedy))
        return None
    if not _is_installed():
        remedy = 'Install it from Sayso\'s folder with `pip install ".[otel]"`.'
        announce(Notice("OTEL_EXPORTER_OTLP_ENDPOINT is set, but tracing needs the otel extra.", remedy))
        return None
    from sayso.tracing.export import Collector, Exporter
    from sayso.tracing.spans import Tracer

    address = variable("EXPORTER_OTLP_TRACES_ENDPOINT") or f"{endpoint.rstrip('/')}/v1/traces"
    return Tracer(Exporter(Collector(address, variable("SERVICE_NAME"), variable("EXPORTER_OTLP_HEADERS"))))


def _is_installed() -> bool:
    try:
        return find_spec("opentelemetry.exporter.otlp.proto.http") is not None
    except ModuleNotFoundError:
        return False
