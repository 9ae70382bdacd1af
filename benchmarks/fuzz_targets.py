"""What fuzz.py feeds: for each parser a way through it, its clean errors, and a few seeds."""

import json
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from lxml import etree

from bingo import extract, wrappers
from bingo.errors import InputError
from bingo.extract.markup import parse
from bingo.files import decode
from bingo.portals.offers import offers
from bingo.search import Query, syntax
from bingo.search.field_syntax import in_arguments
from bingo.search.matching import matcher_of
from bingo.search.readings import QueryReader
from bingo.tuning.imports import parse_topics
from classifiers.terms import Analyzer
from ontology import ConceptGraph
from portal_wrapping.forms import read_forms
from portal_wrapping.matching import Mapping, matches
from portal_wrapping.paging import pagers
from portal_wrapping.queries import Vocabulary, slicing
from portal_wrapping.results import claimed_total
from portal_wrapping.service import Service, ServiceError
from portal_wrapping.submission import submit
from portal_wrapping.wrappers import Sample, Wrapper, WrapperError
from portal_wrapping.wsdl import interface, write_wsdl

URL = "http://portal.test/books/find?q=owl"
FORM = """<base href="/books/"><form action="find?x=1" method="post" accept-charset="latin1" id="f">
<input type="hidden" name="csrf" value="t1"><label for="a">Author</label><input id="a" name="a">
<b>Genre</b><select name="g"><option value="">All<option selected>Horror<option disabled>Crime</select>
Year <input name="year_from"> to <input name="year_to"> Added <input type="date" name="d">
<input type="checkbox" name="lend" checked> On the shelf <input type="radio" name="r" value="1"> One
<button name="do" value="go">Search</button><button name="p" value="2">Next</button></form>"""
RESULTS = """<form enctype="multipart/form-data"><input type="search" name="q" form="f">
Hits per page <input name="n" value="20"> Price <select name="min"><option>10<option>20<option>30</select>
to <select name="max"><option>20</select><input type="image" name="go" alt="Find"></form>
<p>1 - 10 of 1,200 results <a href="?q=owl&amp;page=2" rel="next">2</a>"""
BIRDS = "<ul>{}</ul>".format(
    "".join(
        f'<li class="bird"><a href="/{name}">{name}</a> <i>({year})</i><br>Eats <u>{food}</u>, <u>seed</u>'
        for name, year, food in [("Owl", 1990, "mice"), ("Jay", 1985, "nuts"), ("Tit", 2001, "flies")]
    )
)
LABELS = [
    {"name": "Owl", "url": "/Owl", "seen": {"year": 1990}, "food": ["mice", "seed"]},
    {"name": "Jay", "url": "/Jay", "seen": {"year": 1985}, "food": ["nuts", "seed"]},
]
BOOK = "<h1>Tides</h1><table><tr><th>By:<td><a>Ada</a>, <a>Bo</a><tr><th>Title:<td>Tides</table>"
BOOKMARKS = """<!DOCTYPE NETSCAPE-Bookmark-file-1><DL><p><DT><H3 PERSONAL_TOOLBAR_FOLDER="true">Bar</H3>
<DL><DT><H3>Birds &amp; bats</H3><DL><DT><A HREF="https://example.org/owl?a=1#b">Owl</A></DL></DL></DL>"""
ARTICLE = """<meta charset="utf-8"><meta name="robots" content="noindex"><title>Owls</title><base href="/a/">
<meta http-equiv="refresh" content="0; url=/b"><link rel="canonical" href="http://example.org:80/owls">
<nav><a href="..">Up</a></nav><main lang="en"><h1>Owls</h1><p>They hunt <a href="mice">mice</a>.</main>"""
STORY = """<title>Owls | The club</title><meta property="og:type" content="article"><script
type="application/ld+json">{"@graph":[{"@type":"Article","author":[{"@id":"a"}],"datePublished":"2019-05-04"}]}
</script><article><h1>Owls</h1><p>By Ada Lo, <time datetime="2019-05-04">4 May 2019</time><pre>a\n b</pre><ul>
<li><a href="/a">Barn</a></ul><dl><dt><a href="/b">Tawny</a><dd>Brown</dl><div class="comments">Nice</div>"""
FEED = """<?xml version="1.0" encoding="utf-8"?><rss><channel><title>Owls</title><item><title>Barn</title>
<link>http://example.org/barn</link><description>&lt;b>Pale</description></item></channel></rss>"""
SITEMAP = '<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9"><url><loc>/a</loc></url></urlset>'

ANALYZERS = [Analyzer("english"), Analyzer("german")]
CATALOGUE = offers(extract.read(URL, FORM.encode(), "text/html"))[0].service
MAPPING = Mapping(CATALOGUE, matches(CATALOGUE, ConceptGraph()))
WRAPPERS = [
    wrappers.induce([Sample(BIRDS, LABELS)]),
    wrappers.induce([Sample(BIRDS, LABELS)], "window"),
    wrappers.induce([Sample(BOOK, [{"title": "Tides", "author": "Ada"}])]),
]


@dataclass(frozen=True)
class Target:
    read: Callable[[bytes], None]
    clean: tuple[type[Exception], ...]
    seeds: Sequence[str]


def read_form(data: bytes) -> None:
    """From a page to its services, their WSDL documents, their requests and the next page."""
    page = extract.read(URL, b"<html>" + data, "text/html")
    claimed_total(decode(data)[1], None, 1)
    for offer in offers(page):
        service = Service.from_json(offer.service.to_json())
        assert service == offer.service
        etree.XMLSchema(etree.fromstring(write_wsdl(interface("portal", service), URL)).find(".//{*}schema"))
        Mapping(service, matches(service, ConceptGraph()))
        asked = submit(service)
        tree = parse(page.markup)
        pagers(tree, URL, partial(read_forms, page.markup, URL), asked, "owl", 1)
        for values in _queries(service):
            with suppress(ServiceError):
                sent = submit(service, values)
                assert isinstance(sent.url, str) and isinstance(sent.body, bytes)


def _queries(service: Service) -> list[tuple[tuple[str, str], ...]]:
    numbers = Vocabulary(["7 19 1985 1990 2001"]).numbers
    typed = [((each.name, value),) for each in service.inputs[:8] for value in ("Käuzchen €", "1", "1..9")]
    return [(), *typed, *slicing.by_range(service, (), numbers), *slicing.by_choice(service, (), numbers)[:8]]


def read_labels(data: bytes) -> None:
    """From a label file to a saved wrapper."""
    folder = Path("json" if data.lstrip()[:1] in b"[{" else "csv")
    folder.mkdir(exist_ok=True)
    (folder / "page.html").write_text(BIRDS)
    (folder / f"page.{folder.name}").write_bytes(data)
    sample = wrappers.read_sample(folder / "page.html")
    wrapper = wrappers.induce([sample])
    wrappers.review(wrapper, [sample])
    wrappers.save(wrapper, "wrapper.json")
    assert wrappers.load("wrapper.json") == wrapper


def read_wrapper_or_page(data: bytes) -> None:
    text = decode(data)[1]
    if not text.startswith("{"):
        for wrapper in WRAPPERS:
            wrapper.apply(text)
            wrapper.drift(text)
        return
    wrapper = Wrapper.from_json(text)
    wrapper.describe().encode()
    wrapper.renamed({}).to_json().encode()
    for page in (BIRDS, BOOK):
        wrapper.apply(page)
        wrapper.drift(page)


def read_query(data: bytes) -> None:
    """Lines are arguments, decoded as those of a command are."""
    typed, fields = in_arguments(data.decode(errors="surrogateescape").split("\n"), bool)
    for analyzer in ANALYZERS:
        words = QueryReader(analyzer, is_strict=False).read(Query(typed).texts)
        words.excludes("Barn owls hunt at dusk", analyzer)
        list(matcher_of(words, analyzer).matches("Schleiereule"))
    for name, value in (*fields, ("author", syntax.plain_words(typed))):
        MAPPING.value(value)
        if match := MAPPING.parameter(name):
            assert isinstance(submit(CATALOGUE, ((match.parameter, value),)).body, bytes)


def read_bookmarks(data: bytes) -> None:
    parse_topics("the file", decode(data)[1])


def read_document(data: bytes) -> None:
    if not data.lstrip().startswith(b"%PDF-"):
        for content_type in ("text/html", "application/xml", "text/plain", None):
            with suppress(extract.UnreadableError):
                page = extract.read(URL, data, content_type)
                "".join([page.title, page.text, *(link.url for link in page.links)]).encode()


TARGETS = {
    "forms": Target(read_form, (extract.UnreadableError,), [FORM, RESULTS]),
    "labels": Target(
        read_labels,
        (InputError, WrapperError),
        [
            json.dumps({"records": LABELS}),
            'Birds\n\nname;seen.year;food;food\n"Owl";1990;mice;seed\nJay;1985;;',
        ],
    ),
    "wrappers": Target(
        read_wrapper_or_page,
        (WrapperError,),
        [BIRDS, BOOK, *(json.dumps(json.loads(wrapper.to_json())) for wrapper in WRAPPERS)],
    ),
    "queries": Target(
        read_query,
        (InputError, ServiceError),
        [
            '"barn owl" -mice e-mail „Eule“',
            "owl\nauthor=Ada Lo\nyear=1985..1990\ngenre=horror\nadded=1990-12-31",
        ],
    ),
    "bookmarks": Target(
        read_bookmarks,
        (InputError,),
        [
            BOOKMARKS,
            'topic;url;note\nScience/Birds;https://example.org/owl;"a; b"\nBats;http://[::1]:80/%7e;',
        ],
    ),
    "documents": Target(
        read_document, (), [ARTICLE, STORY, FEED, SITEMAP, "Owls\n\nSee http://example.org/owls."]
    ),
}
