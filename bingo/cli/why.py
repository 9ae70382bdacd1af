"""`bingo why`"""

from dataclasses import asdict
from typing import TYPE_CHECKING

from bingo.cli.classify import print_decision
from bingo.cli.common import HERE, JsonOption, ProjectOption, print_json, say
from bingo.cli.operations import log_row, log_text
from bingo.errors import InputError

if TYPE_CHECKING:
    from bingo.store.frontier import Standing


def why(url: str, json: JsonOption = False, project: ProjectOption = HERE) -> None:
    """Say how the crawl came to a URL and what became of it, or why it was not fetched."""
    from bingo.explain import decide, history, trail
    from bingo.learning.learner import stored_filer
    from bingo.project import Project
    from bingo.urls import normalize

    opened, address = Project(project), normalize(url)
    if address is None:
        raise InputError(f'"{url}" is not a URL that starts with http:// or https://.')
    found = trail(opened, address)
    filer = stored_filer(opened) if found and found.document else None
    decision = decide(filer, found.document) if filer and found and found.document else None
    state = found.standing.place.state if found else "unknown"
    reason = (
        _fate(found.standing) if found else "No page that was fetched links to it, or only with nofollow."
    )
    if found and found.put_off:
        reason += f" Its host is put off: {found.put_off}."
    steps = found.steps if found else []
    lines = history(opened, address)
    if json:
        path, filing = list(map(asdict, steps)), decision and asdict(decision)
        print_json(
            [
                {
                    "url": address,
                    "state": state,
                    "reason": reason,
                    "path": path,
                    "filing": filing,
                    "log": [log_row(*line) for line in lines],
                }
            ]
        )
        return
    for number, step in enumerate(steps, 1):
        filed = f"  [{step.topic or 'not filed'}]" if step.title is not None else ""
        say(f"{number:2}. {step.url}{filed}\n    {step.reached}")
    for line in lines:
        say(log_text(*line))
    say(reason, "bold")
    if decision:
        print_decision(decision)
    elif found and found.document:
        say("The topics have changed since. After `bingo retrain`, its filing is explained here.")


def _fate(standing: "Standing") -> str:
    place = standing.place
    return {
        "queued": f"It waits in the frontier with a priority of {standing.priority:.3f},"
        f" at depth {place.depth} and behind {place.tunnel} off-topic pages in a row.",
        "fetched": f"It was fetched on {standing.visited_at or standing.found_at:%Y-%m-%d at %H:%M} UTC.",
        "watched": "It is a sitemap or a feed, and waits among the revisits.",
        "redirected": f"It was requested, and {place.outcome}.",
        "postponed": f"It was not fetched: {place.outcome}. Later runs try it again.",
    }.get(place.state, f"It was not fetched: {place.outcome}.")
