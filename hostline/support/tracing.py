"""Exports LiveKit's OpenTelemetry traces, when the operator has named a collector."""

from typing import TYPE_CHECKING

from hostline.support.settings import Settings

if TYPE_CHECKING:
    from opentelemetry.sdk.trace import TracerProvider


def start_tracing(settings: Settings) -> "TracerProvider | None":
    """Shut the provider down at exit to send the last spans."""
    if not settings.otel_exporter_otlp_endpoint:
        return None
    from livekit.agents.telemetry import set_tracer_provider
    from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
    from opentelemetry.sdk.resources import SERVICE_NAME, Resource
    from opentelemetry.sdk.trace import TracerProvider
    from opentelemetry.sdk.trace.export import BatchSpanProcessor

    provider = TracerProvider(resource=Resource.create({SERVICE_NAME: "hostline"}))
    set_tracer_provider(provider, allow_pii=False)
    endpoint = f"{settings.otel_exporter_otlp_endpoint.rstrip('/')}/v1/traces"
    provider.add_span_processor(BatchSpanProcessor(OTLPSpanExporter(endpoint=endpoint)))
    return provider
