import contextlib
import os
import shlex
import shutil
import sys
import threading
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from bingo.cli import crawl
from bingo.cli.options import open_project
from bingo.cli.output import print_table, say
from bingo.cli.search import print_hits

if TYPE_CHECKING:
    from bingo.project import Project

_RECORDS = 6
_TITLES = 5
_WORDS = "owl feathers"


def demo(
    folder: Annotated[Path, typer.Argument(metavar="[DIR]")] = Path("bingo-demo"),
    sites: Annotated[
        int | None,
        typer.Option(
            min=1, max=65534, metavar="PORT", help="Only serve its sites, on this port and the next."
        ),
    ] = None,
) -> None:
    """Crawl a small web that bingo serves itself, and show the result."""
    if sites:
        _serve_sites(sites)
    else:
        _show(folder)


def _serve_sites(port: int) -> None:
    from bingo.demo import sites

    with sites(port) as (paper, library), contextlib.suppress(KeyboardInterrupt):
        say(f"The newspaper is at {paper} and the library at {library} until you press Ctrl-C.")
        threading.Event().wait()


def _show(folder: Path) -> None:
    from bingo.demo import demo_project
    from bingo.portals.reports import all_records
    from bingo.search import Query, search

    os.environ.pop("BINGO_DATABASE", None)  # the demo must not end up in a real project's database
    with demo_project(folder):
        project = open_project(folder)
        _heading("Crawling a newspaper and a library on this machine, from three examples for each topic")
        crawl.print_summary(crawl.run(project))
    _heading("The directory")
    _print_directory(project)
    _heading("The library's search form, as a service")
    service = _print_services(project)
    _heading("Records from behind that form, which no link reaches")
    records = islice((record for record in all_records(project) if record.topic), _RECORDS)
    print_table(["Title", "Topic", "URL"], [(one.fields["title"], one.topic, one.url) for one in records])
    _heading(f"A search for: {_WORDS}")
    print_hits(search(project, Query(_WORDS), limit=3).hits)
    _heading("Next")
    here = f"--project {shlex.quote(str(folder))}"
    say(f"  bingo {here} search telescope --topic Science\n  bingo {here} status")
    say(f"  bingo {here} topic show Baking\n  bingo {here} portal wsdl {service}")
    say("  bingo init my-project      starts a project of your own")
    _heading("The site")
    say(f"  {_command()} serve {here}")
    say("  and open http://127.0.0.1:8000/ in your browser. The sites behind its hits end with this demo.")


def _command() -> str:
    """After `make demo`, bingo is not on the PATH."""
    return "bingo" if shutil.which("bingo") else shlex.quote(sys.argv[0])


def _heading(text: str) -> None:
    say(f"\n{text}\n", "bold underline")


def _print_services(project: "Project") -> str:
    """Returns the last portal's name."""
    from bingo.portals import reports

    portals, name = reports.look_up(project), "NAME"
    for portal, summary in zip(portals, reports.summaries(project, portals), strict=True):
        name, inputs = portal.name, ", ".join(f"{one.name}: {one.type}" for one in portal.service.inputs)
        say(f"  {name}({inputs}) calls {summary.method.upper()} {summary.url}")
        say(f"  It gave {summary.records} records, and serves {', '.join(summary.topics)}.")
    return name


def _print_directory(project: "Project") -> None:
    from bingo.store.content import directory

    with project.store.transaction() as db:
        found = [page for page in directory.all_pages(db, filed_only=True) if page.source != "example"]
    for topic in project.tree.topics:
        if titles := [page.title for page in found if page.topic == topic]:
            more = f" and {len(titles) - _TITLES} more" if len(titles) > _TITLES else ""
            say(f"  {topic}: {'; '.join(titles[:_TITLES])}{more}")
