"""OAI-PMH and OpenSearch, against servers that keep strictly to the protocols."""

from html import escape
from urllib.parse import parse_qsl, urlencode, urlsplit

import pytest

from bingo.errors import BingoError
from tests.bingo.portals.commands import bingo, rows
from tests.projects import configure
from tests.servers import Answer

OWLS = "The owl hunts at night, with silent feathers, and nests in the forest."
SHIPS = "The ship carries cargo under sail, from the harbour across the ocean."
XML = "text/xml"


class Repository:
    """Ten records a page. A token holds its list's arguments, and the night on which it was given."""

    def __init__(self, size=30, deletions="persistent", granularity="YYYY-MM-DD"):
        self.deletions, self.granularity, self.today, self.night = deletions, granularity, "2024-03-01", 0
        self.works = {
            n: {"title": f"Work {n}", "day": f"2021-{1 + n % 12:02}-05", "set": ("owls", "ships")[n % 2]}
            for n in range(size)
        }
        self.asked = []

    def __call__(self, hit):
        if urlsplit(hit.target).path != "/oai":
            return Answer("Not found", 404)
        self.asked.append(arguments := dict(parse_qsl(urlsplit(hit.target).query, True)))
        verbs = {"Identify": self.identify, "ListSets": self.sets, "ListRecords": self.records}
        body = verbs.get(arguments.get("verb"), lambda _: '<error code="badVerb"/>')(arguments)
        head = f"<responseDate>{self.today}T12:00:00Z</responseDate>"
        return Answer(
            f'<OAI-PMH xmlns="http://www.openarchives.org/OAI/2.0/">{head}{body}</OAI-PMH>', 200, XML
        )

    def identify(self, _):
        facts = {"repositoryName": "Works", "earliestDatestamp": "2021-01-01"}
        facts |= {"deletedRecord": self.deletions, "granularity": self.granularity}
        return f"<Identify>{''.join(f'<{k}>{v}</{k}>' for k, v in facts.items())}</Identify>"

    def sets(self, arguments):
        name, token = ("ships", "") if "resumptionToken" in arguments else ("owls", "more")
        one = f"<set><setSpec>{name}</setSpec><setName>{name.title()}</setName></set>"
        return f"<ListSets>{one}<resumptionToken>{token}</resumptionToken></ListSets>"

    def records(self, arguments):
        if "resumptionToken" in arguments:
            assert arguments.keys() == {"verb", "resumptionToken"}
            arguments = dict(parse_qsl(arguments["resumptionToken"]))
            if arguments["night"] != str(self.night):
                return '<error code="badResumptionToken"/>'
        if {len(arguments[end]) for end in ("from", "until") if end in arguments} - {len(self.granularity)}:
            return '<error code="badArgument">wrong granularity</error>'
        found = [
            self.record(number, work)
            for number, work in self.works.items()
            if arguments.get("from", "")[:10] <= work["day"] <= arguments.get("until", "9")[:10]
            and arguments.get("set", work["set"]) == work["set"]
        ]
        end = int(arguments.get("start", 0)) + 10
        token = escape(urlencode(arguments | {"start": end, "night": self.night})) * (end < len(found))
        page = f"{''.join(found[end - 10 : end])}<resumptionToken>{token}</resumptionToken>"
        return f"<ListRecords>{page}</ListRecords>" if found else '<error code="noRecordsMatch"/>'

    def record(self, number, work):
        header = f"<identifier>oai:works:{number}</identifier></header>"
        if work.get("deleted"):
            return f'<record><header status="deleted">{header}</record>'
        values = [("title", work["title"]), ("description", OWLS if work["set"] == "owls" else SHIPS)]
        values += [("creator", "Doe, Jane"), ("date", "2020-06-01"), ("date", "1999-02-03")]
        values += [("identifier", "urn:x"), ("identifier", work.get("url", f"https://example.org/{number}"))]
        fields = "".join(f"<dc:{name}>{value}</dc:{name}>" for name, value in values)
        dc = f'<dc xmlns:dc="http://purl.org/dc/elements/1.1/">{fields}</dc>'
        return f"<record><header>{header}<metadata>{dc}</metadata></record>"

    @property
    def titles(self):
        return {work["title"] for work in self.works.values() if not work.get("deleted")}


@pytest.fixture
def added(serve, jobs_for):
    def add(repository, **settings):
        site = serve({"*": repository})
        jobs = jobs_for(site, **settings)
        jobs.add(site.url("/oai"))
        return jobs

    return add


@pytest.mark.parametrize(
    ("granularity", "since"), [("YYYY-MM-DD", "2024-02-29"), ("YYYY-MM-DDThh:mm:ssZ", "2024-03-01T11:59:59Z")]
)
def test_a_repository_is_read_whole_and_then_by_its_changes(added, granularity, since):
    jobs = added(repository := Repository(granularity=granularity))
    first = jobs.harvest()
    assert first.keys() == repository.titles and first["Work 3"].url == "https://example.org/3"
    assert first["Work 3"].values["creator"] == ["Doe, Jane"]
    assert first["Work 3"].values["date"] == "1999-02-03"
    for number in range(12):  # a whole page of deletions, which must not end the list
        repository.works[number] |= {"day": "2024-03-02", "deleted": True}
    for number in range(12, 18):
        repository.works[number] |= {"day": "2024-03-02", "title": f"Recut {number}", "url": "http://x.test/"}
    repository.asked, repository.today = [], "2024-03-03"
    second = jobs.harvest()
    assert second.keys() == repository.titles and second["Recut 12"].id == first["Work 12"].id
    assert [each.get("from") for each in repository.asked] == [None, since, None]


def test_a_list_that_outlasts_its_tokens_is_read_in_spans(added):
    jobs = added(repository := Repository(60))
    for repository.night in range(12):
        found = jobs.harvest(requests=5)
    assert found.keys() == repository.titles and jobs.summary.note is None


def test_a_run_goes_on_from_the_token_of_the_one_before(added):
    jobs = added(repository := Repository())
    assert len(jobs.harvest(requests=3)) == 20
    repository.asked = []
    assert len(jobs.harvest()) == 30 and len(repository.asked) == 2


@pytest.mark.parametrize("refusal", [Answer("No such session", 500), Answer("<p>Please start again")])
def test_a_stale_token_is_given_up_whatever_it_is_answered_with(serve, jobs_for, refusal):
    repository = Repository()
    site = serve(
        {"*": lambda hit: refusal if repository.night and "night%3D0" in hit.target else repository(hit)}
    )
    (jobs := jobs_for(site)).add(site.url("/oai"))
    assert len(jobs.harvest(requests=3)) == 20
    repository.night = 1
    assert len(jobs.harvest()) == 30 and jobs.summary.note is None


def test_what_is_deleted_without_a_trace_is_gone_after_two_whole_passes(added):
    jobs = added(repository := Repository(deletions="no"))
    jobs.harvest()
    del repository.works[4]
    assert [len(jobs.harvest(refresh=refresh)) for refresh in (False, True, True)] == [30, 30, 29]
    repository.works = {}
    assert [len(jobs.harvest(refresh=True)) for _ in range(2)] == [29, 29]


def test_a_call_takes_a_set_by_its_name_and_days(added):
    found = added(Repository()).query(set="Ships", changed_from="2021-11-01")
    assert {each.stored.title for each in found} == {"Work 11", "Work 23"}


@pytest.mark.parametrize(
    ("listing", "note"),
    [
        ('<error code="cannotDisseminateFormat"/>', "it is the error cannotDisseminateFormat"),
        ('<error code="noRecordsMatch"/>', "it lists no records"),
        ("<ListRecords><resumptionToken>again</resumptionToken></ListRecords>", "lead in a circle"),
        ("<ListRecords><record>", "not well-formed XML"),
    ],
)
def test_a_repository_that_cannot_be_used_says_why(added, listing, note):
    jobs = added(repository := Repository())
    repository.records = lambda _: listing
    assert jobs.harvest() == {} and note in jobs.summary.note


def test_a_base_url_is_recognised_though_it_answers_with_an_error_page(serve, jobs_for):
    site = serve({"/oai": Answer("Illegal verb", 400), "*": Repository()})
    assert jobs_for(site).add(site.url("/oai"))[0].name == "works"
    with pytest.raises(BingoError, match="404"):
        jobs_for(site).add(site.url("/other"))


def test_a_crawl_registers_a_repository_and_reads_the_set_of_its_topic(serve, tmp_path):
    home = f'<title>Owls</title><p>{OWLS * 5} <a href="/oai?verb=Identify">Owl works</a>'
    site = serve({"/": home, "*": (repository := Repository())})
    configure(tmp_path, [site], {"Owls": [site.url("/")]}, approve="get")
    bingo(tmp_path, "crawl")
    records = rows(tmp_path, "export", "records")
    assert [each["topic"] for each in records] == ["Owls"] * 15
    assert {each.get("set") for each in repository.asked if "metadataPrefix" in each} == {"owls"}


ENTRIES = {
    "atom": '<entry><title>Map {0}</title><link href="/map/{0}"/><author><name>Jane Doe</name></author>'
    '<summary type="html">&lt;p&gt;The &lt;b&gt;coast&lt;/b&gt;&lt;/p&gt;</summary></entry>',
    "rss": "<item><title>Map {0}</title><link>/map/{0}</link><author>Jane Doe</author>"
    "<description>The coast</description></item>",
}


@pytest.mark.parametrize(("kind", "paging"), [("atom", "startIndex?"), ("rss", "startPage")])
def test_an_opensearch_feed_is_paged_by_its_template(serve, jobs_for, kind, paging):
    def search(hit):
        asked = dict(parse_qsl(urlsplit(hit.target).query))
        hits = range(25 if asked.get("q") == "the" else 0)
        start = (int(asked["at"]) - 1) * (10 if paging == "startPage" else 1)
        body = f'<totalResults xmlns="urn:os">{len(hits)}</totalResults>'
        body += "".join(map(ENTRIES[kind].format, hits[start : start + 10]))
        return Answer(f"<feed>{body}</feed>" if kind == "atom" else f"<rss><channel>{body}</channel></rss>")

    urls = '<Url type="text/html" template="/html?q={searchTerms}"/>'
    urls += f'<Url type="application/{kind}+xml" template="/feed?q={{searchTerms}}&amp;at={{{paging}}}"/>'
    description = Answer(f"<OpenSearchDescription>{urls}</OpenSearchDescription>", 200, XML)
    site = serve({"/search.xml": description, "/robots.txt": "", "*": search})
    jobs = jobs_for(site)
    jobs.add(site.url("/search.xml"))
    found = jobs.harvest()
    assert {each.url for each in found.values()} == {site.url(f"/map/{n}") for n in range(25)}
    assert found["Map 7"].values == {"title": "Map 7", "description": "The coast", "author": ["Jane Doe"]}
    assert len(jobs.query(pages=9, query="the")) == 25 and jobs.query(query="none") == []
