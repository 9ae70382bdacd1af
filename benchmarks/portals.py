"""Coverage against requests on five real portals, beside a to z, and what WordNet adds.

    BINGO_TEST_DATA=DIR python benchmarks/portals.py [NAME...]

The scripts that start the portals lie in DIR/../portals. They install their software on first use.
"""

import contextlib
import json
import lzma
import multiprocessing
import os
import socket
import string
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import parse_qsl, unquote, urlsplit

from bingo.errors import BingoError
from bingo.fetch.http import HttpFetcher
from bingo.portals import registry
from bingo.portals.caller import PortalCaller
from bingo.portals.reports import all_records
from bingo.project import Project
from bingo.store import now
from bingo.store.content import documents
from bingo.store.portals import portal_records
from ontology import ConceptGraph, Ontology, WordNet, find_wordnet
from portal_wrapping.matching import index, matches
from portal_wrapping.queries.sources import text_fields
from portal_wrapping.service import Service
from spiders.runner import run_job

PORTALS = {
    "omega": ("/cgi-bin/omega", 200),
    "namazu": ("/cgi-bin/namazu.cgi", 200),
    "films": ("/", 600),
    "datasette": ("/films/movies", 100),
    "trac": ("/search", 400),
}
SHARES = (0.25, 0.5, 0.75, 1.0)


@contextlib.contextmanager
def running(script: Path) -> Iterator[tuple[str, set[str]]]:
    """The portal's host, and the keys of all its records."""
    home = Path(tempfile.gettempdir(), "bingo-portals", script.stem)
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    command = ["sh", str(script), str(home), str(port)]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as server:
        try:
            while not answers(port):
                if server.poll() is not None:
                    sys.exit(f"{script} failed.")
                time.sleep(0.2)
            yield f"127.0.0.1:{port}", set((home / "truth.txt").read_text().split())
        finally:
            server.terminate()


def answers(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def bingo(folder: Path, *arguments: object) -> str:
    command = [str(Path(sys.executable).with_name("bingo")), *map(str, arguments)]
    return subprocess.run(command, cwd=folder, check=True, stdout=subprocess.PIPE, text=True).stdout


def new_project(folder: Path, host: str, page: str) -> str:
    """Returns the name of the page's portal."""
    folder.mkdir()
    (folder / "bingo.toml").write_text(
        f'[crawl]\ncontact = "mailto:benchmark@example.org"\nallowed_hosts = ["{host}"]\n'
        'allow_private_addresses = true\ndelay = 0\n[portals]\napprove = "search"\n'
    )
    added = map(json.loads, bingo(folder, "portal", "add", f"http://{host}{page}", "--json").splitlines())
    return next(str(portal["name"]) for portal in added if portal["state"] == "approved")


def a_to_z(folder: Path, name: str, budget: int) -> None:
    """Each letter in the first text box, paged to its end, with the same wrapper and page size."""
    project = Project(folder)
    portal = registry.named(project, name)

    async def job(_: Project, fetcher: HttpFetcher) -> None:
        caller = PortalCaller(project, fetcher)
        for letter in string.ascii_lowercase:
            with contextlib.suppress(BingoError):
                await caller.call(portal, ((text_fields(portal.service)[0].name, letter),), budget)

    run_job(project, job, budget)


def row(folder: Path, name: str, truth: set[str], budget: int) -> str:
    """Each record knows the request that first brought it. One more went to the form's page."""
    project = Project(folder)
    portal = registry.named(project, name)
    with project.store.transaction() as db:
        records = documents.load(db, portal_records.ids(db, portal.id)).values()
    cells = []
    for share in SHARES:
        urls = [urlsplit(record.url or "") for record in records if record.request < share * budget]
        keys = {key for url in urls for key in (unquote(url.path), *dict(parse_qsl(url.query)).values())}
        cells.append(f"{100 * len(keys & truth) / len(truth):.1f}")
    return " | ".join([*cells, str(portal.requests + 1)])


def refreshed(folder: Path, name: str, budget: int) -> str:
    """The share of records that a refresh sees again, and how many it takes for edited or missing."""
    project, start, since = Project(folder), time.time(), now()
    portal = registry.named(project, name)
    before = project.store.retry_transaction(lambda db: portal_records.ids(db, portal.id))
    bingo(folder, "portal", "harvest", "--refresh", "--max-pages", budget)
    rows = project.store.retry_transaction(lambda db: portal_records.load(db, before))
    seen = sum(row.checked_at >= start and not row.misses for row in rows.values())
    wrong = sum(each.id in rows for each in all_records(project, since))
    return f"{100 * seen / len(rows):.1f} | {wrong + sum(row.misses for row in rows.values())}"


def measure(script: Path, scratch: Path) -> Service:
    page, budget = PORTALS[script.stem]
    ours, baseline = scratch / "ours", scratch / "baseline"
    with running(script) as (host, truth):
        name = new_project(ours, host, page)
        bingo(ours, "portal", "harvest", "--max-pages", budget - 1)
        bingo(ours, "portal", "wrapper", name, "--output", scratch / "wrapper.json")
        bingo(
            baseline,
            "portal",
            "wrapper",
            new_project(baseline, host, page),
            "--use",
            scratch / "wrapper.json",
        )
        process = multiprocessing.get_context("spawn").Process(
            target=a_to_z, args=(baseline, name, budget - 1)
        )
        process.start()  # the engine runs once in a process
        process.join()
        first = row(ours, name, truth, budget)
        again = refreshed(ours, name, budget)
    print(f"| {script.stem} | {len(truth)} | {budget} | bingo | {first} | {again} |")
    print(f"| | | | a to z | {row(baseline, name, truth, budget)} | | |", flush=True)
    return registry.named(Project(ours), name).service


def wordnet_gain(data: Path, form: Service, wordnet: WordNet) -> None:
    """On the film portal's form, and on its plots, which are matched here as the portal matches them."""
    for label, sources in (("without", []), ("with", [wordnet])):
        found = list(matches(form, ConceptGraph(index(form, Ontology(sources)))))
        names, values = (
            {each.term for each in found if (each.value is None) == kind} for kind in (True, False)
        )
        print(f"{label} WordNet: {len(names)} words name a parameter, {len(values)} are values")
    with lzma.open(data / "films.jsonl.xz", "rt", encoding="utf-8") as lines:
        films = [film for film in map(json.loads, lines) if 1985 <= film["year"] <= 1994]
    genres = [genre for genre, _ in Counter(g for film in films for g in film["genres"]).most_common(20)]
    for extra in (0, 5, 20):
        right = given = wanted = 0
        for genre in genres:
            words = [genre.lower(), *list(wordnet.widen([genre]))[:extra]]
            hits = [film for film in films if any(word in film["extract"].lower() for word in words)]
            right += sum(genre in film["genres"] for film in hits)
            given += len(hits)
            wanted += sum(genre in film["genres"] for film in films)
        print(f"name and {extra} related words: recall {right / wanted:.3f}, precision {right / given:.3f}")


def main() -> None:
    if not os.environ.get("BINGO_TEST_DATA"):
        print("Skipped: BINGO_TEST_DATA is not set.")
        return
    os.environ.pop("BINGO_DATABASE", None)
    data = Path(os.environ["BINGO_TEST_DATA"]).resolve()
    print("| Portal | Records | Budget | Queries | 25% | 50% | 75% | 100% | Requests | Refreshed | Wrong |")
    services = {}
    for name in sys.argv[1:] or PORTALS:
        with tempfile.TemporaryDirectory() as scratch:
            services[name] = measure(data.parent / "portals" / f"{name}.sh", Path(scratch))
    if "films" in services and (path := find_wordnet()):
        wordnet_gain(data, services["films"], WordNet(path))


if __name__ == "__main__":
    main()
