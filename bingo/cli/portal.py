"""`bingo portal`: finding, reviewing and calling portals."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from bingo.cli import portal_edits
from bingo.cli.common import (
    HERE,
    JsonOption,
    MaxPagesOption,
    ProjectOption,
    print_json,
    print_table,
    say,
    warn,
)
from bingo.cli.portal_edits import NameArgument, opened, pairs
from bingo.errors import BingoError, InputError

if TYPE_CHECKING:
    from bingo.fetch.http import HttpFetcher
    from bingo.model.document import ParsedDocument
    from bingo.portals.reports import Summary
    from bingo.store.portals.portals import Portal

_IN_STATUS = 10

app = typer.Typer(no_args_is_help=True, help="Find, review, call and harvest search forms.")
app.add_typer(portal_edits.app)


@app.command()
def inspect(
    pages: Annotated[list[str], typer.Argument(metavar="URL|FILE...")],
    json: JsonOption = False,
    project: ProjectOption = HERE,
) -> None:
    """Say of each form whether it searches, and why. Nothing is submitted; files need no project."""
    from bingo import files
    from bingo.extract.readers.html import read_html
    from bingo.model.urls import is_web

    def inspect_file(page: str) -> None:
        encoding, markup = files.decode(files.read_bytes(Path(page)))
        _print_forms(page, read_html("http://localhost/", markup, encoding), json)

    async def job(_: "Project", fetcher: "HttpFetcher") -> None:
        from bingo.cli.classify import read_page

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
            row = {
                "page": page,
                "searchable": verdict.searchable,
                **asdict(verdict),
                "method": service.method,
            }
            print_json([row | {"parameters": list(map(asdict, service.parameters))}])
        else:
            inputs = ", ".join(f"{each.name}: {each.type}" for each in service.inputs)
            say(f"{page}: {verdict.purpose}, since {verdict.reason}. {service.method} ({inputs})")
    if not found:
        warn(f"{page} has no form.")


@app.command()
def add(url: str, json: JsonOption = False, project: ProjectOption = HERE) -> None:
    """Register a page's search forms, under the rule portals.approve. A known form is read again."""
    from bingo.cli.classify import read_page
    from bingo.model.urls import is_web
    from bingo.portals.discovery import add_portals
    from bingo.portals.reports import summaries
    from bingo.project import Project
    from spiders.runner import run_job

    async def job(_: "Project", fetcher: "HttpFetcher") -> "list[Portal]":
        return await add_portals(current, fetcher, await read_page(fetcher, url))

    if not is_web(url):
        raise InputError(f'"{url}" is not a URL that starts with http:// or https://.')
    current = Project(project)
    print_portals(summaries(current, run_job(current, job)), json)


@app.command("list")
def list_(
    topic: Annotated[str | None, typer.Option(help="Only those that serve this topic or one below.")] = None,
    concept: Annotated[str | None, typer.Option(help="Only those with such a parameter or value.")] = None,
    json: JsonOption = False,
    project: ProjectOption = HERE,
) -> None:
    """The registry, by the confidence and authority of each form's page."""
    from bingo.portals import registry, reports
    from bingo.project import Project

    current = Project.for_reading(project)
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
    """A count of all portals, and a table of the few that give records or need attention."""
    if listed:
        states = Counter(portal.state for portal in listed)
        say("\nPortals: " + ", ".join(f"{count} {state}" for state, count in states.items()))
    telling = [portal for portal in listed if portal.records or portal.needs_labels or _has_failed(portal)]
    if telling := sorted(telling, key=lambda each: (not each.needs_labels, -each.records))[:_IN_STATUS]:
        print_portals(telling)
    for portal in telling:
        if portal.wrapper and not portal.needs_labels:
            say(f"{portal.name}: its wrapper was {portal.wrapper}")


def _has_failed(portal: "Summary") -> bool:
    return "failed: " in (portal.note or "")


@app.command()
def show(name: NameArgument, json: JsonOption = False, project: ProjectOption = HERE) -> None:
    """A portal's state and parameters."""
    from bingo.portals.reports import summaries

    current, portal = opened(project, name)
    [summary], parameters = summaries(current, [portal]), portal.service.parameters
    if json:
        facts = {
            "page": portal.service.page,
            "reason": portal.reason,
            "parameters": list(map(asdict, parameters)),
        }
        print_json([asdict(summary) | facts])
        return
    print_portals([summary])
    say(f"\nThe form is on {portal.service.page}; {portal.reason}.")
    say(f"Wrapper: {summary.wrapper or 'none yet'}.\n")
    rows = (
        (
            p.name,
            p.type,
            p.role,
            ", ".join(p.fields),
            p.concept or None,
            p.fixed,
            ", ".join(o.label for o in p.options)[:200],
        )
        for p in parameters
    )
    print_table(["Parameter", "Type", "Role", "Fields", "Concept", "Fixed", "Options"], rows)


@app.command()
def wsdl(
    name: NameArgument,
    server: Annotated[
        str, typer.Option(metavar="URL", help="Where `bingo serve` is reached.")
    ] = "http://127.0.0.1:8000",
    project: ProjectOption = HERE,
) -> None:
    """Print a portal's WSDL 1.1 document."""
    from portal_wrapping.wsdl import interface, write_wsdl

    portal = opened(project, name)[1]
    typer.echo(write_wsdl(interface(name, portal.service), f"{server.rstrip('/')}/services/{name}"), nl=False)


@app.command()
def query(
    name: NameArgument,
    arguments: Annotated[list[str] | None, typer.Argument(metavar="KEY=VALUE...")] = None,
    pages: Annotated[int, typer.Option(min=1, metavar="N", help="How many result pages to read.")] = 1,
    json: JsonOption = False,
    project: ProjectOption = HERE,
) -> None:
    """Call a portal once, and print and store its records. A range is written 1985..1990."""
    from bingo.portals.caller import PortalCaller
    from bingo.portals.registry import callable_named
    from bingo.project import Project
    from spiders.runner import run_job

    current, values = Project(project), tuple(pairs(arguments or []).items())
    portal = callable_named(current, name)
    caught = run_job(current, lambda _, fetcher: PortalCaller(current, fetcher).call(portal, values, pages))
    for each in caught:
        if json:
            print_json([{"portal": name, "url": each.stored.url, "fields": each.fields, "topic": each.topic}])
        else:
            say(each.stored.title, "bold")
            say("    " + " | ".join(filter(None, [each.stored.url, each.topic])), "cyan")
            say(f"    {each.snippet[:300]}")
    if not caught:
        warn("The portal found nothing.")


@app.command()
def harvest(
    name: Annotated[str | None, typer.Argument(help="Only this portal.")] = None,
    max_pages: MaxPagesOption = None,
    json: JsonOption = False,
    project: ProjectOption = HERE,
) -> None:
    """Only query the approved portals. It takes what fits the topics, or everything if there are none."""
    from bingo.learning.thread import exit_if_training
    from bingo.portals import registry, reports
    from bingo.project import Project
    from bingo.run.loop import RunLoop
    from spiders.runner import run_job

    current = Project(project)
    only = registry.callable_named(current, name) if name else None
    asked = run_job(current, lambda _, fetcher: RunLoop(current, fetcher).harvest(only), max_pages)
    print_portals(reports.summaries(current, asked), json)
    exit_if_training()
    if not asked:
        raise InputError("No approved portal is there to harvest. `bingo portal list` shows their states.")
    if all(portal.problem for portal in asked):
        raise BingoError(f"No portal answered. {asked[0].name}: {asked[0].problem}.")
