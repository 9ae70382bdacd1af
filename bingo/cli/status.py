from collections.abc import Sequence
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

from bingo.cli.options import CWD, JsonOption, ProjectOption, read_project
from bingo.cli.output import print_json, print_table, say
from bingo.cli.portal import print_portal_status

if TYPE_CHECKING:
    from bingo.operations.status import Status

_RUN = ("id", "started_at", "ended_at", "phase", "requests", "outcome")


def status(json: JsonOption = False, project: ProjectOption = CWD) -> None:
    """Show the latest runs, the topics, the hosts, the frontier and the portals."""
    from bingo.operations.status import status as status_of

    summary = status_of(read_project(project))
    if json:
        print_json([status_row(summary)])
    elif summary.runs:
        for part in (_print_runs, _print_topics, _print_hosts, print_counts, _print_problems):
            part(summary)
        print_portal_status(summary.portals)
        for warning in summary.warnings:
            say(f"Warning: {warning}", "yellow")
    else:
        say("Nothing has been crawled yet. `bingo crawl` starts.")


def status_row(summary: "Status") -> dict[str, Any]:
    return asdict(summary) | {"runs": [{name: getattr(run, name) for name in _RUN} for run in summary.runs]}


def _print_runs(summary: "Status") -> None:
    rows = [(r.id, r.started_at, r.requests, r.outcome or f"not ended: {r.phase}") for r in summary.runs]
    print_table(["Run", "Started (UTC)", "Requests", "Outcome"], rows)


def _print_topics(summary: "Status") -> None:
    say()
    rows = [(one.topic, one.pages, one.records, _percentages(one.harvest_rate)) for one in summary.topics]
    print_table(["Topic", "Pages", "Records", "Harvest rate over the last run, in %"], rows)


def _percentages(rates: Sequence[float]) -> str:
    return " ".join(f"{100 * rate:3.0f}" for rate in rates)


def _print_hosts(summary: "Status") -> None:
    rows = [
        (one.host, one.urls, one.filed, one.failed, one.refused, next(iter(one.problems), None))
        for one in summary.hosts
    ]
    if rows:
        say()
        print_table(["Host in the last run", "URLs", "Filed", "Failed", "Refused", "Commonest problem"], rows)


def print_counts(summary: "Status") -> None:
    from bingo.tuning.explain import why_private

    say()
    for heading, counts in (("Last run", summary.results), ("All URLs", summary.urls)):
        say(f"{heading}: " + (", ".join(f"{n} {what}" for what, n in counts.items() if n) or "none"))
    for scope, count in summary.private.items():
        say(f"{count} filed but not shown to readers: {why_private(scope)}.")


def _print_problems(summary: "Status") -> None:
    for reason, count in summary.problems.items():
        say(f"{count:8}  {reason}")
    for host, reason in summary.put_off.items():
        say(f"{host} waits: {reason}")
