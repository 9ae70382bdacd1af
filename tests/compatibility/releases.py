"""What each release has left for the later ones, and the web that its project crawls."""

import contextlib
import json
import lzma
import random
import shutil
import subprocess
import tempfile
from pathlib import Path

import sqlalchemy
from filelock import FileLock
from lxml import etree

from bingo.portals import ontology_service
from bingo.portals.reports import look_up
from bingo.project import Project
from portal_wrapping.wsdl import interface, write_wsdl
from tests import servers, webs
from tests.bingo.portals.catalogue import Catalogue
from tests.commands import bingo, rows

RELEASES = Path(__file__).with_name("releases")
PORT = 18471  # the databases know their pages by URL, so it never changes
PAGES = 60
PASSWORD = "kept across releases"

_SUBJECTS = ("birds", "stars", "town")
_READINGS = ("export documents --all", "export records", "portal list", "topic list", "admin list", "log")
_WORDS = ("feather", "telescope", '"nest egg" -star')


def page(number):
    """Each leads to the next three, so that a crawl with a small budget leaves a frontier."""
    dice, onward = random.Random(number), range(number + 1, min(number + 4, PAGES))
    links = [(f"/page/{n}", webs.prose(dice, _SUBJECTS[n % 3], length=3)) for n in onward]
    return webs.html(f"Page {number}", webs.prose(dice, _SUBJECTS[number % 3]), links)


@contextlib.contextmanager
def web(books):
    pages = {f"/page/{number}": page(number) for number in range(PAGES)} | Catalogue({"birds": books}).pages
    with (
        FileLock(Path(tempfile.gettempdir(), f"bingo-port-{PORT}.lock")),
        servers.serve(pages, port=PORT) as site,
    ):
        yield site


def restore(release, folder, database):
    """The release's project, on the database that the release itself wrote for this engine."""
    shutil.copytree(release / "project", folder, dirs_exist_ok=True)
    if database.startswith("sqlite"):
        (folder / "bingo.db").write_bytes(lzma.decompress((release / "bingo.db.xz").read_bytes()))
    else:
        dump = lzma.decompress((release / "mariadb.sql.xz").read_bytes())
        subprocess.run(client("mariadb", database), input=dump, check=True)
        settings = folder / "bingo.toml"
        settings.write_text(settings.read_text().replace("sqlite:///bingo.db", database))


def client(program, database, *options):
    url = sqlalchemy.make_url(database)
    return [program, "--no-defaults", "-uroot", f"-h{url.host}", f"-P{url.port}", *options, url.database]


def contents(folder):
    """What users can read of a project, by the public ways. None of it trains or fetches."""
    found = {words: rows(folder, *words.split(), "--json") for words in _READINGS}
    for words in _WORDS:
        hits = rows(folder, "search", "--json", "--limit", 100, "--", words)
        found[f"search {words}"] = [{name: hit[name] for name in ("id", "url", "topic")} for hit in hits]
    project = Project(folder)
    with project.store.transaction() as db:
        for view in sqlalchemy.inspect(db).get_view_names():
            found[view] = [_row(row) for row in db.exec_driver_sql(f"SELECT * FROM {view}").mappings()]
    project.store.close()
    return json.loads(json.dumps(found | {"settings": project.settings.model_dump(exclude={"database"})}))


def _row(row):
    """The engines' drivers give times and JSON in different forms."""
    plain = {name: str(value)[:19] if name.endswith("_at") else value for name, value in row.items()}
    return plain | ({"fields": json.loads(row["fields"])} if "fields" in row else {})


def output_names(folder):
    """The names in what commands and services give to programs, where the values may change."""
    url = f"http://127.0.0.1:{PORT}/page/0"
    readings = ("status", "doctor", "search feather", "classify notes/owl.txt", f"why {url}")
    readings += ("topic show Nature/Birds", "prune --older-than 36500d")
    printed = {words: rows(folder, *words.split(), "--json")[0] for words in readings}
    names = {f"{words}: {name}" for words, row in printed.items() for name in row}
    kinds = (line.split() for line in bingo(folder, "metrics").stdout.splitlines())
    names |= {f"metrics: {words[2]}" for words in kinds if words[1] == "TYPE"}
    return sorted(names.union(_soap_elements(folder)))


def _soap_elements(folder):
    """Each element of each service's messages, with its namespace and type."""
    project = Project(folder)
    portals = [interface(portal.name, portal.service) for portal in look_up(project, None, None)]
    project.store.close()
    for service in (*portals, ontology_service.INTERFACE):
        for element in etree.fromstring(write_wsdl(service, "http://127.0.0.1/")).iter("{*}element"):
            path = "/".join(element.xpath("ancestor-or-self::*[local-name() = 'element']/@name"))
            kind, most = element.get("type", "complex"), element.get("maxOccurs", 1)
            yield f"soap {service.namespace}: {path} {kind} {most}"
