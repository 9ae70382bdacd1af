import sys
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from typing import TYPE_CHECKING, Annotated, Any, cast

import typer

from bingo.cli.options import CWD, JsonOption, ProjectOption, read_project
from bingo.cli.output import print_json, say, warn
from bingo.errors import InputError

if TYPE_CHECKING:
    from bingo.project import Project
    from bingo.search import Hit, Query

# So that "-barn" is a word to leave out.
SETTINGS = {"ignore_unknown_options": True}

_MAX_VALUE = 60  # characters that are shown of a field
_RANKS = 'relevance, bm25, cosine, confidence, authority, feedback, modified, new, mix, or "bm25=2,new=1".'


def _text(metavar: str, description: str, *names: str) -> Any:
    return typer.Option(*names, metavar=metavar, help=description)


def _day(description: str) -> Any:
    return typer.Option(formats=["%Y-%m-%d"], metavar="YYYY-MM-DD", help=description)


def search(
    words: Annotated[
        list[str] | None,
        typer.Argument(help="""Also '"a phrase"', OR, prefix*, -unwanted and FIELD=VALUE."""),
    ] = None,
    topic: Annotated[list[str] | None, _text("PATH", "In or below this topic. Repeat to intersect.")] = None,
    rank: Annotated[str | None, _text("NAME", _RANKS)] = None,
    sort: Annotated[str | None, _text("FIELD", "By a field, or descending by -FIELD.")] = None,
    match: Annotated[str, _text("best|all", "Whether a hit may lack words, or needs all.")] = "best",
    correct: Annotated[bool, typer.Option(help="Correct slips, unless --match is all.")] = True,
    host: Annotated[str | None, _text("NAME", "From this host or its subdomains.")] = None,
    type_: Annotated[str | None, _text("NAME", "A format, such as html or pdf, or record.", "--type")] = None,
    source: Annotated[str | None, _text("NAME", "example, link or portal.")] = None,
    since: Annotated[datetime | None, _day("Last modified on or after this day.")] = None,
    until: Annotated[datetime | None, _day("Last modified on or before this day.")] = None,
    new_since: Annotated[datetime | None, _day("First seen or changed on or after this day.")] = None,
    new_until: Annotated[datetime | None, _day("First seen or changed on or before this day.")] = None,
    language: Annotated[str | None, _text("CODE", "In this language, such as en.")] = None,
    year: Annotated[int | None, _text("YEAR", "With this year, or else published in it.", "--year")] = None,
    similar_to: Annotated[str | None, _text("URL", "Like this page, or the hit with this id.")] = None,
    linking_to: Annotated[str | None, _text("URL", "Its predecessors.")] = None,
    linked_from: Annotated[str | None, _text("URL", "Its successors.")] = None,
    limit: Annotated[int, typer.Option(min=1, max=10_000, metavar="N", help="How many hits.")] = 10,
    live: Annotated[bool, typer.Option("--live", help="Also ask the portals.")] = False,
    wait: Annotated[float, typer.Option(min=0.1, metavar="SECONDS", help="For each portal.")] = 15,
    json: JsonOption = False,
    project: ProjectOption = CWD,
) -> None:
    """Search the directory."""
    from bingo.search import Query
    from bingo.search import search as find

    if mistyped := next((word for word in words or () if word.startswith("--")), None):
        raise InputError(f"No such option: {mistyped}. `bingo search --help` lists them.")
    query = Query(
        topics=topic or (),
        host=host,
        type=cast(Any, type_ and type_.lower()),
        source=cast(Any, source and source.lower()),
        since=since.date() if since else None,
        until=until.date() if until else None,
        similar_to=_document_id(similar_to),
        linking_to=_document_id(linking_to),
        linked_from=_document_id(linked_from),
        new_since=new_since.date() if new_since else None,
        new_until=new_until.date() if new_until else None,
        language=language,
        year=year,
        rank=rank,
        sort=sort,
    )
    if not any(words or ()) and query == Query():
        raise InputError("Give words to search for, or a filter such as --topic.")
    current = read_project(project)
    typed, fields = _words_and_fields(current, words or ())
    query = replace(query, words=typed, fields=fields, match=cast(Any, match.lower()), correct=correct)
    results = find(current, query, limit)
    if results.corrected:
        warn(f"Showing results for: {results.corrected}\nAdd --no-correct to search for what you typed.")
    for name in results.unknown_fields:
        warn(f"""No document has the field "{name}". To search for these words, write '"{name}=..."'.""")
    hits = results.hits
    print_hits(hits, json)
    if live:
        _ask_portals(current, query, hits, limit, wait, json)


def _words_and_fields(project: "Project", arguments: Sequence[str]) -> tuple[str, list[tuple[str, str]]]:
    from bingo.search import field_syntax, fields

    with project.store.transaction() as db:
        return field_syntax.in_arguments(arguments, lambda name: bool(fields.known(project, db, name)))


def _document_id(given: str | None) -> int | None:
    from bingo.model.urls import normalize, url_key

    if given is None:
        return None
    return int(given) if given.removeprefix("-").isdecimal() else url_key(normalize(given) or given)


def _ask_portals(
    project: "Project", query: "Query", shown: Sequence["Hit"], limit: int, wait: float, json: bool
) -> None:
    from bingo.portals.live import LiveSearch
    from spiders.runner import run_job

    sys.stdout.flush()
    answer = run_job(project, lambda _, fetcher: LiveSearch(project, fetcher).ask(query, wait))
    if new := answer.excluding(shown)[:limit]:
        warn("From the portals:")
        print_hits(new, json)
    for problem in answer.problems:
        warn(problem)


def print_hits(hits: Sequence["Hit"], json: bool = False) -> None:
    from bingo.model.values import as_text
    from bingo.search.fields import brief_fields
    from bingo.search.json_rows import HitRow

    if json:
        print_json(HitRow.of(hit).model_dump() for hit in hits)
        return
    for number, hit in enumerate(hits, 1):
        found = hit.document
        say(f"{number:2}. {found.title}", "bold")
        facts = [
            hit.section_url or found.url,
            *found.topics,
            f"a record of {found.portal}" if found.kind == "record" else None,
        ]
        if not found.fields:  # those follow below
            facts += [as_text(found.values.get(name, "")) for name in ("author", "published")]
        say("    " + " | ".join(filter(None, facts)), "cyan")
        say(f"    {hit.snippet}")
        if hit.missing:
            say(f"    Lacks: {', '.join(hit.missing)}", "yellow")
        if fields := brief_fields(found.fields):
            say("    " + " | ".join(f"{name}: {_brief(value)}" for name, value in fields.items()))
    if not hits:
        warn("Nothing in the directory fits this search.")


def _brief(value: str) -> str:
    return value if len(value) <= _MAX_VALUE else f"{value[:_MAX_VALUE].rstrip()}…"
