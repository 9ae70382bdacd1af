from collections.abc import Sequence
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

from bingo.cli.options import HERE, JsonOption, ProjectOption, read_project
from bingo.cli.output import print_json, print_table, say
from bingo.cli.portal import print_portal_status

if TYPE_CHECKING:
    from bingo.operations.status import Status

_RUN = ("id", "started_at", "ended_at", "phase", "requests", "outcome")


def status(json: JsonOption = False, project: ProjectOption = HERE) -> None:
    """Show the latest runs, the topics, the hosts, the frontier and the portals."""
    from bingo.operations.status import status as status_of

    now = status_of(read_project(project))
    if json:
        print_json([status_row(now)])
    elif now.runs:
        for part in (_print_runs, _print_topics, _print_hosts, print_counts, _print_problems):
            part(now)
        print_portal_status(now.portals)
        for warning in now.warnings:
            say(f"Warning: {warning}", "yellow")
    else:
        say("Nothing has been crawled yet. `bingo crawl` starts.")


def status_row(now: "Status") -> dict[str, Any]:
    return asdict(now) | {"runs": [{name: getattr(run, name) for name in _RUN} for run in now.runs]}


def _print_runs(now: "Status") -> None:
    rows = [(r.id, r.started_at, r.requests, r.outcome or f"not ended: {r.phase}") for r in now.runs]
    print_table(["Run", "Started (UTC)", "Requests", "Outcome"], rows)


def _print_topics(now: "Status") -> None:
    say()
    rows = [(one.topic, one.pages, one.records, _percentages(one.harvest_rate)) for one in now.topics]
    print_table(["Topic", "Pages", "Records", "Harvest rate over the last run, in %"], rows)


def _percentages(rates: Sequence[float]) -> str:
    return " ".join(f"{100 * rate:3.0f}" for rate in rates)


def _print_hosts(now: "Status") -> None:
    rows = [
        (one.host, one.urls, one.filed, one.failed, one.refused, next(iter(one.problems), None))
        for one in now.hosts
    ]
    if rows:
        say()
        print_table(["Host in the last run", "URLs", "Filed", "Failed", "Refused", "Commonest problem"], rows)


def print_counts(now: "Status") -> None:
    from bingo.tuning.explain import why_private

    say()
    for heading, counts in (("Last run", now.results), ("All URLs", now.urls)):
        say(f"{heading}: " + (", ".join(f"{n} {what}" for what, n in counts.items() if n) or "none"))
    for scope, count in now.private.items():
        say(f"{count} filed but not shown to readers: {why_private(scope)}.")


def _print_problems(now: "Status") -> None:
    for reason, count in now.problems.items():
        say(f"{count:8}  {reason}")
    for host, reason in now.put_off.items():
        say(f"{host} waits: {reason}")
