"""`bingo portal`: finding, reviewing and calling portals."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from bingo.cli import portal_edits
from bingo.cli.classify import read_page
from bingo.cli.examples import PagesArgument
from bingo.cli.options import (
    CWD,
    JsonOption,
    MaxPagesOption,
    MaxTimeOption,
    ProjectOption,
    open_project,
    read_project,
)
from bingo.cli.output import print_json, print_table, say, warn
from bingo.cli.portal_edits import NameArgument, open_portal, parse_pairs
from bingo.errors import BingoError, InputError

if TYPE_CHECKING:
    from bingo.fetch.rendering import RenderingFetcher
    from bingo.model.document import ParsedDocument
    from bingo.portals.reports import Summary
    from bingo.project import Project
    from bingo.store.portals.portals import Portal

_IN_STATUS = 10

app = typer.Typer(no_args_is_help=True, help="Find, review, call and harvest search forms.")
app.add_typer(portal_edits.app)


@app.command()
def inspect(pages: PagesArgument, json: JsonOption = False, project: ProjectOption = CWD) -> None:
    """Say of each form whether it searches, and why. Nothing is submitted; files need no project."""
    from bingo import files
    from bingo.extract.readers.html import read_html
    from bingo.model.urls import is_web

    def inspect_file(page: str) -> None:
        encoding, markup = files.decode(files.read_bytes(Path(page)))
        _print_forms(page, read_html("http://localhost/", markup, encoding), json)

    async def job(_: "Project", fetcher: "RenderingFetcher") -> None:
        for page in pages:
            if is_web(page):
                _print_forms(page, await read_page(fetcher, page), json)
            else:
                inspect_file(page)

    if any(map(is_web, pages)):
        from bingo.project import Project
        from spiders.runner import run_job

        run_job(Project.for_reading(project), job)
    else:
        for page in pages:
            inspect_file(page)


def _print_forms(page: str, document: "ParsedDocument", json: bool) -> None:
    from bingo.portals.offers import offers

    found = offers(document)
    for offer in found:
        service, verdict = offer.service, offer.verdict
        if json:
            form = {"method": service.method, "parameters": list(map(asdict, service.parameters))}
            print_json([{"page": page, "searchable": verdict.searchable} | asdict(verdict) | form])
        else:
            inputs = ", ".join(f"{each.name}: {each.type}" for each in service.inputs)
            say(f"{page}: {verdict.purpose}, since {verdict.reason}. {service.method} ({inputs})")
    if not found:
        warn(f"{page} has no form.")


@app.command()
def add(url: str, json: JsonOption = False, project: ProjectOption = CWD) -> None:
    """Register a page's searches, or an OAI-PMH repository. A known portal is read again."""
    from bingo.model.urls import is_web
    from bingo.portals.discovery import add_portals
    from bingo.portals.reports import summaries
    from spiders.runner import run_job

    async def job(_: "Project", fetcher: "RenderingFetcher") -> "list[Portal]":
        return await add_portals(current, fetcher, url)

    if not is_web(url):
        raise InputError(f'"{url}" is not a URL that starts with http:// or https://.')
    current = open_project(project)
    print_portals(summaries(current, run_job(current, job)), json)


@app.command("list")
def list_(
    topic: Annotated[str | None, typer.Option(help="Only those that serve this topic or one below.")] = None,
    concept: Annotated[str | None, typer.Option(help="Only those with such a parameter or value.")] = None,
    json: JsonOption = False,
    project: ProjectOption = CWD,
) -> None:
    """The registry, by the confidence and authority of each form's page."""
    from bingo.portals import registry, reports

    current = read_project(project)
    if concept:
        from bingo.cli.ontology import with_ontologies

        with_ontologies(current, lambda ontologies: ontologies.mappings(registry.ranked(current)))
    print_portals(reports.summaries(current, reports.look_up(current, topic, concept)), json)


def print_portals(listed: Sequence["Summary"], json: bool = False) -> None:
    if json:
        print_json(map(asdict, listed))
    elif not listed:
        warn("No portals. A crawl registers the search forms that it meets, as does `bingo portal add`.")
    else:
        rows = (
            (p.name, p.method, p.state, p.records, p.requests, ", ".join(p.topics), p.url) for p in listed
        )
        print_table(["Portal", "Method", "State", "Records", "Requests", "Topics", "URL"], rows)
        for portal in listed:
            if portal.note:
                say(f"{portal.name}: {portal.note}")


def print_portal_status(listed: Sequence["Summary"]) -> None:
    """Print a count of all portals, and a table of the few that give records or need attention."""
    if listed:
        states = Counter(portal.state for portal in listed)
        say("\nPortals: " + ", ".join(f"{count} {state}" for state, count in states.items()))
    notable = [one for one in listed if one.records or one.needs_labels or "failed: " in (one.note or "")]
    if notable := sorted(notable, key=lambda each: (not each.needs_labels, -each.records))[:_IN_STATUS]:
        print_portals(notable)
    for portal in notable:
        if portal.wrapper and not portal.needs_labels:
            say(f"{portal.name}: its wrapper was {portal.wrapper}")


@app.command()
def show(name: NameArgument, json: JsonOption = False, project: ProjectOption = CWD) -> None:
    """A portal's state and parameters."""
    from bingo.portals.reports import summaries, typed_fields

    current, portal = open_portal(project, name)
    [summary], parameters = summaries(current, [portal]), portal.service.parameters
    kinds = {each.name: each.type.kind for each in typed_fields(portal)}
    if json:
        form = {
            "kind": portal.service.kind,
            "page": portal.service.page,
            "reason": portal.reason,
            "values": kinds,
        }
        print_json([asdict(summary) | form | {"parameters": list(map(asdict, parameters))}])
        return
    print_portals([summary])
    say(f"\nKind: {portal.service.kind}, on {portal.service.page}; {portal.reason}.")
    if portal.service.needs_wrapper:
        say(f"Wrapper: {summary.wrapper or 'none yet'}.")
    say(f"Values: {', '.join(f'{field} ({kind})' for field, kind in kinds.items()) or 'none yet'}.\n")
    rows = []
    for one in parameters:
        fields, options = ", ".join(one.fields), ", ".join(option.label for option in one.options)[:200]
        rows.append((one.name, one.type, one.role, fields, one.concept or None, one.fixed, options))
    print_table(["Parameter", "Type", "Role", "Fields", "Concept", "Fixed", "Options"], rows)


@app.command()
def wsdl(
    name: NameArgument,
    server: Annotated[
        str, typer.Option(metavar="URL", help="Where `bingo serve` is reached.")
    ] = "http://127.0.0.1:8000",
    project: ProjectOption = CWD,
) -> None:
    """Print a portal's WSDL 1.1 document."""
    from bingo.portals.reports import web_service
    from portal_wrapping.wsdl import write_wsdl

    portal = open_portal(project, name)[1]
    typer.echo(write_wsdl(web_service(portal), f"{server.rstrip('/')}/services/{name}"), nl=False)


@app.command()
def query(
    name: NameArgument,
    arguments: Annotated[list[str] | None, typer.Argument(metavar="KEY=VALUE...")] = None,
    pages: Annotated[int, typer.Option(min=1, metavar="N", help="How many result pages to read.")] = 1,
    json: JsonOption = False,
    project: ProjectOption = CWD,
) -> None:
    """Call a portal once, and print and store its records. A range is written 1985..1990."""
    from bingo.portals.caller import PortalCaller
    from bingo.portals.registry import callable_named
    from spiders.runner import run_job

    current, values = open_project(project), tuple(parse_pairs(arguments or []).items())
    portal = callable_named(current, name)
    records = run_job(current, lambda _, fetcher: PortalCaller(current, fetcher).call(portal, values, pages))
    for each in records:
        if json:
            row = {"portal": name, "url": each.stored.url, "fields": each.fields, "topic": each.topic}
            print_json([row | {"values": each.stored.values}])
        else:
            say(each.stored.title, "bold")
            say("    " + " | ".join(filter(None, [each.stored.url, each.topic])), "cyan")
            say(f"    {each.snippet[:300]}")
    if not records:
        warn("The portal found nothing.")


@app.command()
def harvest(
    name: Annotated[str | None, typer.Argument(help="Only this portal.")] = None,
    max_pages: MaxPagesOption = None,
    max_time: MaxTimeOption = None,
    details: Annotated[bool, typer.Option("--details", help="Also read each record's own page.")] = False,
    refresh: Annotated[bool, typer.Option("--refresh", help="Ask again now what is not yet due.")] = False,
    json: JsonOption = False,
    project: ProjectOption = CWD,
) -> None:
    """Only query the approved portals. It takes what fits the topics, or everything if there are none."""
    from bingo.learning.thread import exit_if_training
    from bingo.portals import registry, reports
    from bingo.portals.harvest.upkeep import HarvestOptions
    from bingo.run.loop import RunLoop
    from bingo.settings import typed_seconds
    from spiders.runner import run_job

    current = open_project(project)
    options = HarvestOptions(registry.callable_named(current, name) if name else None, details, refresh)
    limit = max_time or current.settings.crawl.max_time
    seconds = typed_seconds("--max-time", limit) if limit else None
    asked = run_job(
        current, lambda _, fetcher: RunLoop(current, fetcher, seconds=seconds).harvest(options), max_pages
    )
    print_portals(listed := reports.summaries(current, asked), json)
    exit_if_training()
    if not asked:
        raise InputError("No approved portal is there to harvest. `bingo portal list` shows their states.")
    if all(portal.problem for portal in asked):
        raise BingoError(f"No portal answered. {asked[0].name}: {asked[0].problem}.")
    setbacks = (portal.setback(summary.records) for portal, summary in zip(asked, listed, strict=True))
    if message := " ".join(filter(None, setbacks)):
        raise BingoError(message)
