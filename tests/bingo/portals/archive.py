"""An archive of maps that changes from night to night, and harvests of it that run in this process."""

import asyncio
import random
from dataclasses import dataclass, field
from html import escape
from urllib.parse import parse_qsl, urlencode, urlsplit

import httpx

from bingo.fetch.budget import Budget
from bingo.fetch.errors import BudgetSpentError
from bingo.ingest.records import RecordWriter
from bingo.model.http import Reply
from bingo.portals import registry, reports
from bingo.portals.client import PortalClient
from bingo.portals.harvest.harvester import Harvester
from bingo.portals.harvest.upkeep import HarvestOptions
from bingo.portals.html.labelling import use_wrapper
from bingo.portals.kinds import SourceFactory
from bingo.project import Project
from portal_wrapping.wrappers import Sample, induce
from tests.bingo.portals.catalogue import add, configure
from tests.servers import Answer

_PLACES = "Aran Bute Coll Eigg Foula Gigha Hoy Iona Jura Lewis Mull Rum Skye Tiree Uist Yell".split()
_KINDS = ["Chart", "Survey", "Plan", "Atlas"]
_MAKERS = ["Blaeu", "Pont", "Roy", "Moll", "Adair", "Dorret", "Ainslie", "Thomson", "Gordon"]


def new_map(number):
    dice = random.Random(number)
    return {
        "title": f"{_KINDS[number // 16 % 4]} of {_PLACES[number % 16]}",
        "year": str(dice.randrange(1600, 1900)),
        "maker": dice.choice(_MAKERS),
        "price": f"£{dice.randrange(10, 90)}.50",
        "shelf": f"{dice.choice('KLMN')}-{dice.randrange(1000, 9999)}",
    }


@dataclass
class Archive:
    size: int = 23
    links: bool = True
    cap: int | None = None
    counts: bool = True
    columns: tuple = ("year", "maker", "price")
    extra: str = ""  # in the head of a map's own page
    maps: dict = field(default_factory=dict)
    asked: list = field(default_factory=list)

    def __post_init__(self):
        self.maps = {number: new_map(number) for number in range(self.size)}

    def answer(self, hit):
        target = urlsplit(hit.target)
        self.asked.append(hit.target)
        body = '<form action="/find"><input name="q"><button>Search</button></form>'
        if target.path == "/find":
            body += self.results(dict(parse_qsl(target.query)))
        elif target.path.startswith("/map/"):
            if not (one := self.maps.get(int(target.path[5:]))):
                return Answer("<h1>Not Found</h1>", 404)
            body = self.extra + body + self.own_page(one)
        return Answer(f"<!doctype html><title>Map room</title>{body}<p>Telephone: 555 0100</p>")

    def own_page(self, one):
        rows = {"Shelf mark": one["shelf"], "Drawn": f"4 May {one['year']}", "Price": one["price"]}
        pairs = "".join(f"<dt>{key}</dt><dd>{value}</dd>" for key, value in rows.items())
        return f"<h2>{one['title']}</h2><dl>{pairs}</dl>"

    def hits(self, words):
        return [n for n, one in self.maps.items() if words in f"{one['title']} {one['maker']}".lower()]

    def results(self, query):
        hits, page = self.hits(query.get("q", "")), int(query.get("page", 1))
        shown = hits[: self.cap][10 * (page - 1) :]
        count = f"<p>{len(hits)} results</p>" if self.counts or not hits else ""
        more = f'<a href="?{escape(urlencode(query | {"page": page + 1}))}">Next</a>' if shown[10:] else ""
        return f"{count}<ul>{''.join(map(self.item, shown[:10]))}</ul>{more}"

    def item(self, number):
        one = self.maps[number] | {"row": str(number + 100)}
        title = f'<a href="/map/{number}">{one["title"]}</a>' if self.links else one["title"]
        cells = (f'<div class="c{at}">{one[name]}</div>' for at, name in enumerate(self.columns))
        return f"<li><h3>{title}</h3>{''.join(cells)}</li>"


class _Fetcher:
    def __init__(self, http, budget):
        self._http, self._budget = http, budget

    async def fetch(self, request):
        if not self._budget.spend(request.kind):
            raise BudgetSpentError
        answer = self._http.request(
            request.method, request.url, content=request.body, headers=request.headers
        )
        headers = {name.title(): [value.encode()] for name, value in answer.headers.items()}
        return Reply(str(answer.url), answer.status_code, headers, answer.content)


class Harvests:
    """A project without topics. Scrapy's engine runs only once in a process, so httpx fetches here."""

    def __init__(self, folder, site, database="sqlite:///bingo.db"):
        configure(folder, [site], top={"database": database})
        self.folder, self.site, self.name = folder, site, add(folder, site)
        self.project = Project(folder)

    @property
    def portal(self):
        return registry.named(self.project, self.name)

    @property
    def note(self):
        return reports.summaries(self.project, [self.portal])[0].note

    def run(self, requests=200, **options):
        with httpx.Client(trust_env=False, follow_redirects=True, verify=False) as http:
            asyncio.run(
                self._run(_Fetcher(http, budget := Budget(requests)), budget, HarvestOptions(**options))
            )
        return self.records()

    def records(self, **options):
        return {each.id: each for each in reports.all_records(self.project, **options)}

    def label(self, path, records):
        html = httpx.get(self.site.url(path), trust_env=False, verify=False).text
        use_wrapper(self.project, self.portal, induce([Sample(html, records)]))

    async def _run(self, fetcher, budget, options):
        project, portal = self.project, self.portal
        source, client = (
            SourceFactory(project, fetcher).create(portal),
            PortalClient(project, fetcher, portal),
        )
        harvester = Harvester(source, client, RecordWriter(project, None), budget, None, options)
        while harvester.expected_gain is not None:
            await harvester.step()
        await harvester.close()


def shown(records, *names):
    return sorted(tuple(str(each.fields.get(name)) for name in names) for each in records.values())


def held(archive, *names):
    return sorted(tuple(one[name] for name in names) for one in archive.maps.values())
