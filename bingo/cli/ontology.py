"""`bingo ontology`: the word lists that match topics and queries to portals."""

from collections.abc import Callable, Coroutine
from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated, Any, TypeVar

import typer

from bingo.cli.options import CWD, JsonOption, ProjectOption, read_project
from bingo.cli.output import print_json, print_table, say, warn
from bingo.cli.portal_edits import open_portal

if TYPE_CHECKING:
    from bingo.portals.ontologies import Ontologies
    from bingo.project import Project

T = TypeVar("T")

app = typer.Typer(no_args_is_help=True, help="Fetch WordNet, and explain words and matches.")


@app.command()
def fetch(
    german: Annotated[bool, typer.Option("--german", help="OpenThesaurus, in place of WordNet.")] = False,
) -> None:
    """Install WordNet for this user, unless it is already there. Needs no project."""
    from bingo.operations.word_lists import fetch_thesaurus, fetch_wordnet
    from ontology import find_thesaurus, find_wordnet

    if german:
        say(f"OpenThesaurus is in {find_thesaurus() or fetch_thesaurus()}.")
    else:
        say(f"WordNet is in {find_wordnet() or fetch_wordnet()}.")


@app.command()
def explain(
    word: str,
    context: Annotated[list[str] | None, typer.Argument(help="Words that choose its sense.")] = None,
    limit: Annotated[int, typer.Option(min=1, metavar="N", help="How many related words.")] = 20,
    json: JsonOption = False,
    project: ProjectOption = CWD,
) -> None:
    """A word's related words, in the project's ontologies and in the index that its portals have built."""

    current, around = read_project(project), context or []
    found = with_ontologies(current, lambda ontologies: ontologies.explain(word, around))[:limit]
    if json:
        print_json(map(asdict, found))
        return
    if current.wordnet and (gloss := current.wordnet.define(word, around)):
        say(f"{word}: {gloss}\n")
    if found:
        print_table(["Related word", "Kind", "Similarity"], ((r.other, r.kind, r.weight) for r in found))
    else:
        warn(f'No ontology of this project relates "{word}" to another word.')


@app.command()
def match(
    portal: str,
    terms: Annotated[list[str], typer.Argument(metavar="TERM...")],
    json: JsonOption = False,
    project: ProjectOption = CWD,
) -> None:
    """Which of a portal's parameters each term names or is a value of, and why."""

    current, found = open_portal(project, portal)
    mapping = with_ontologies(current, lambda ontologies: ontologies.mapping(found))
    rows = [
        asdict(each) | {"term": term}
        for term in terms
        for each in filter(None, [mapping.parameter(term), mapping.value(term)])
    ]
    if json:
        print_json(rows)
    elif rows:
        print_table(["Term", "Parameter", "Value", "Similarity", "How"], (list(row.values()) for row in rows))
    for term in terms:
        if all(row["term"] != term for row in rows):
            warn(f'"{term}" matches no parameter, so it can only be sent as a search word.')


def with_ontologies(project: "Project", job: Callable[["Ontologies"], Coroutine[Any, Any, T]]) -> T:
    """Scrapy is started only where there is an ontology service to call."""
    import asyncio

    from bingo.model.urls import is_web
    from bingo.portals.ontologies import Ontologies

    if not any(map(is_web, project.settings.portals.ontologies)):
        return asyncio.run(job(Ontologies(project)))
    from spiders.runner import run_job

    return run_job(project, lambda _, fetcher: job(Ontologies(project, fetcher)))
