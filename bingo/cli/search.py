"""`bingo search`"""

import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated

import typer

from bingo.cli.common import HERE, JsonOption, ProjectOption, print_json, say, warn

if TYPE_CHECKING:
    from bingo.project import Project
    from bingo.search import Hit


def search(
    words: Annotated[list[str], typer.Argument(help="A hit has all of them.")],
    topic: Annotated[
        list[str] | None, typer.Option(help="Only in or below this topic. Repeat to intersect.")
    ] = None,
    limit: Annotated[int, typer.Option(min=1, max=10_000, metavar="N", help="How many hits.")] = 10,
    live: Annotated[
        bool, typer.Option("--live", help="Also ask the portals; takes FIELD=VALUE too.")
    ] = False,
    wait: Annotated[float, typer.Option(min=0.1, metavar="SECONDS", help="For each portal.")] = 15,
    json: JsonOption = False,
    project: ProjectOption = HERE,
) -> None:
    """Search the directory."""
    from bingo.project import Project
    from bingo.search import search as find

    if live:
        _search_live(Project(project), words, topic or [], limit, wait, json)
    else:
        _print(find(Project(project), " ".join(words), topic or [], limit), json)


def _search_live(
    project: "Project", words: list[str], topics: list[str], limit: int, wait: float, json: bool
) -> None:
    from bingo.crawl.engine import errand
    from bingo.portals.live import Question, ask_portals
    from bingo.search import search as find

    question, paths = Question.of(words), list(map(project.topic, topics))
    stored = find(project, question.text, paths, limit) if project.analyzer.terms(question.text) else []
    _print(stored, json)
    sys.stdout.flush()
    answer = errand(project, lambda web: ask_portals(web, question, paths, wait))
    if fresh := answer.beyond(stored)[:limit]:
        warn("From the portals:")
        _print(fresh, json)
    for problem in answer.problems:
        warn(problem)


def _print(hits: Sequence["Hit"], json: bool) -> None:
    if json:
        print_json(map(_row, hits))
    else:
        print_hits(hits)


def _row(hit: "Hit") -> dict[str, object]:
    listed = {name: getattr(hit.listing, name) for name in ("url", "title", "kind", "topic", "topics")}
    return listed | {"snippet": hit.snippet, "score": hit.score}


def print_hits(hits: Sequence["Hit"]) -> None:
    for number, hit in enumerate(hits, 1):
        listing = hit.listing
        say(f"{number:2}. {listing.title}", "bold")
        facts = [listing.url, *listing.topics, "a portal's record" if listing.kind == "record" else None]
        say("    " + " | ".join(filter(None, facts)), "cyan")
        say(f"    {hit.snippet}")
    if not hits:
        warn("Nothing in the directory has all these words.")
