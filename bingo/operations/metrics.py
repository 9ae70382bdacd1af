"""The state of a project in Prometheus's text format."""

from collections import Counter
from collections.abc import Mapping
from datetime import UTC

from prometheus_client import CollectorRegistry, Gauge, generate_latest

from bingo.operations.status import Status
from bingo.run.progress import EndReason

_SUCCESSES = (EndReason.BUDGET, EndReason.TIME, EndReason.EXHAUSTED, EndReason.HARVESTED)


def metrics(status: Status) -> str:
    registry = CollectorRegistry()

    def gauge(name: str, meaning: str, value: float) -> None:
        Gauge(f"bingo_{name}", meaning, registry=registry).set(value)

    def gauges(name: str, meaning: str, label: str, values: Mapping[str, float]) -> None:
        family = Gauge(f"bingo_{name}", meaning, [label], registry=registry)
        for key, value in values.items():
            family.labels(key).set(value)

    gauges("pages", "Pages filed under a topic", "topic", {t.topic: t.pages for t in status.topics})
    gauges("records", "Records filed under a topic", "topic", {t.topic: t.records for t in status.topics})
    gauges("urls", "Known URLs", "state", {str(state): count for state, count in status.urls.items()})
    gauges("portals", "Registered portals", "state", Counter(str(portal.state) for portal in status.portals))
    for run in status.runs[:1]:
        started = run.started_at.replace(tzinfo=UTC)
        gauge("run_start_timestamp_seconds", "When the last run began", started.timestamp())
        gauge("run_duration_seconds", "How long it has taken", run.seconds)
        gauge("run_ended", "1 if it has ended", run.outcome is not None)
        gauge("run_success", "1 if it came to its planned end", run.outcome in _SUCCESSES)
        gauge("run_requests", "Its requests", run.requests)
        gauge("run_bytes", "The bytes that it fetched", status.bytes)
        gauge("run_warnings", "Its warnings", len(status.warnings))
        gauges("run_urls", "Its URLs", "result", {str(result): n for result, n in status.results.items()})
    return generate_latest(registry).decode()
