"""An OpenTelemetry collector, on OTLP/HTTP."""

from types import SimpleNamespace

from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest

from tests.servers.loopback import LoopbackServer


class Collector(LoopbackServer):
    def __init__(self):
        self.spans, self.received, self.headers = [], b"", {}

    def answer(self, exchange):
        if exchange.path != "/v1/traces":
            return exchange.reply(404)
        self.received, self.headers = self.received + exchange.body, exchange.headers
        for batch in ExportTraceServiceRequest.FromString(exchange.body).resource_spans:
            service = _plain(batch.resource.attributes)["service.name"]
            for span in (span for scope in batch.scope_spans for span in scope.spans):
                self.spans.append(
                    SimpleNamespace(name=span.name, raw=span, service=service, has=_plain(span.attributes))
                )
        return exchange.reply(200, b"", {"Content-Type": "application/x-protobuf"})

    def traces(self):
        """The spans of each, in the order in which they began."""
        traces = {}
        for span in sorted(self.spans, key=lambda span: (span.raw.start_time_unix_nano, span.name != "turn")):
            traces.setdefault(span.raw.trace_id, []).append(span)
        return list(traces.values())


def _plain(attributes):
    return {each.key: getattr(each.value, each.value.WhichOneof("value")) for each in attributes}
