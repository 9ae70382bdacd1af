import contextlib
from types import SimpleNamespace

import pytest
import requests
import zeep

from tests import servers
from tests.bingo.portals.catalogue import Catalogue, add, configure
from tests.browser import serving
from tests.commands import bingo, rows


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    folder = tmp_path_factory.mktemp("served")
    catalogues = {method: Catalogue(method=method, fielded=True) for method in ("get", "post")}
    for catalogue in catalogues.values():
        catalogue.books[6].title = "<script>]]>&amp; 6"
    with contextlib.ExitStack() as stack:
        sites = {
            method: stack.enter_context(servers.serve(each.pages)) for method, each in catalogues.items()
        }
        sites["waiting"] = stack.enter_context(
            servers.serve({"/": '<form action="/x"><input name="code"></form>'})
        )
        configure(
            folder,
            sites.values(),
            top={"site": {"live_search": True, "live_per_minute": 100}},
            approve="search",
            ontologies="own.txt",
        )
        (folder / "own.txt").write_text("author = scribbler")
        names = {method: add(folder, site) for method, site in sites.items()}
        with serving(folder) as url:
            yield SimpleNamespace(url=url, folder=folder, catalogues=catalogues, sites=sites, names=names)


@pytest.fixture
def http():
    with requests.Session() as session:
        session.trust_env = False  # no proxy
        yield session


def client(http, wsdl):
    return zeep.Client(wsdl, transport=zeep.Transport(session=http, operation_timeout=60)).service


@pytest.mark.parametrize("method", ["get", "post"])
def test_zeep_calls_a_portal_given_only_its_wsdl(served, http, method):
    registry = {entry["name"]: entry["wsdl"] for entry in http.get(f"{served.url}/services").json()}
    portal = client(http, registry[served.names[method]])
    records = portal.search(author="Austen", subject="Owls", year={"min": 1985})
    books = [
        book for book in served.catalogues[method].books[:25] if book.author == "Austen" and book.year >= 1985
    ]
    assert [(each.title, each.url) for each in records] == [
        (b.title, served.sites[method].url(b.path)) for b in books
    ]
    assert {field.name: field.value for field in records[0].field}["snippet"] == books[0].text
    with pytest.raises(zeep.exceptions.Fault, match="It offers: Owls, Bread"):
        portal.search(subject="Cats")

    assert portal.search(subject="Bread"), "the first WSDL stays valid"
    typed = client(http, registry[served.names[method]]).search(subject="Owls")
    assert [each["values"].author for each in typed] == [
        b.author for b in served.catalogues[method].books[:10]
    ]


def test_the_printed_wsdl_is_the_served_one(served, http):
    printed = bingo(served.folder, "portal", "wsdl", served.names["get"], "--server", served.url).stdout
    assert printed == http.get(f"{served.url}/services/{served.names['get']}?wsdl").text


def test_what_the_server_refuses(served, http):
    address, xml = f"{served.url}/services/{served.names['get']}", {"Content-Type": "text/xml"}
    assert (
        http.post(f"{served.url}/services/{served.names['waiting']}", "<x/>", headers=xml).status_code == 404
    )
    assert http.post(address, "<x/>", headers={"Content-Type": "text/plain"}).status_code == 415
    assert http.post(address, "x" * 70_000, headers=xml).status_code == 413
    assert "not well-formed" in http.post(address, "<x", headers=xml).text
    assert http.get(address, headers={"Host": "other.test"}).status_code == 400


def test_a_refusal_reaches_a_soap_client_as_a_fault(served, http):
    portal = client(http, f"{served.url}/services/{served.names['get']}")
    with pytest.raises(zeep.exceptions.Fault, match="larger than the limit"):
        portal.search(author="x" * 70_000)


def test_the_ontology_is_a_service_that_another_project_registers(served, http, tmp_path):
    relations = client(http, f"{served.url}/ontology").related(word=["author"])
    assert ("synonym", "scribbler", 0.95) in [(each.kind, each.other, each.weight) for each in relations]

    site, server = served.sites["get"], SimpleNamespace(host=served.url.removeprefix("http://"))
    configure(tmp_path, [site, server], top={"language": "german"}, ontologies=f"{served.url}/ontology")
    [match] = rows(tmp_path, "ontology", "match", add(tmp_path, site), "scribbler", "--json")
    assert match["parameter"] == "author"
