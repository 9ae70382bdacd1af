"""`bingo status`"""

from collections.abc import Sequence
from dataclasses import asdict

from bingo.cli.common import HERE, JsonOption, ProjectOption, print_json, print_table, say
from bingo.cli.crawl import print_counts
from bingo.cli.portal import print_portal_status


def status(json: JsonOption = False, project: ProjectOption = HERE) -> None:
    """Show the latest runs, the topics, the frontier and the portals."""
    from bingo.project import Project
    from bingo.status import status as status_of

    now = status_of(Project(project))
    if json:
        print_json([asdict(now)])
        return
    if not now.runs:
        say("Nothing has been crawled yet. `bingo crawl` starts.")
        return
    print_table(
        ["Run", "Started (UTC)", "Phase", "Requests", "Outcome"],
        [
            (run.id, f"{run.started_at:%Y-%m-%d %H:%M}", run.phase, run.requests, run.outcome or "not ended")
            for run in now.runs
        ],
    )
    say()
    print_table(
        ["Topic", "Pages", "Records", "Harvest rate over the last run, in %"],
        [(one.topic, one.pages, one.records, _percentages(one.harvest_rate)) for one in now.topics],
    )
    print_counts(now)
    for reason, count in now.problems.items():
        say(f"{count:8}  {reason}")
    for host, reason in now.put_off.items():
        say(f"{host} waits: {reason}")
    print_portal_status(now.portals)
    for warning in now.warnings:
        say(f"Warning: {warning}", "yellow")


def _percentages(rates: Sequence[float]) -> str:
    return " ".join(f"{100 * rate:3.0f}" for rate in rates)
