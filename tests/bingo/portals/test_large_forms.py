"""Pages with very many forms, and forms with very large values."""

import asyncio
from contextlib import closing

import pytest

from bingo import extract
from bingo.portals import registry
from bingo.portals.offers import offers
from bingo.portals.ontologies import Ontologies
from bingo.project import Project
from bingo.store.portals import portal_queries, portals
from portal_wrapping.matching import concepts
from portal_wrapping.queries import PortalQuery, QueryProgress
from portal_wrapping.submission import Submission
from tests.bingo.crawl.birds import EXAMPLES, article, articles, crawl
from tests.projects import configure

BOX = '<form action="/find"><input name="q"><button>Search</button></form>'


def form(name, inner, method="get"):
    return f'<form action="/{name}" method="{method}">{inner}<button>Search</button></form>'


def fields(count):
    return "".join(f'<input name="field{number}">' for number in range(count))


def menus(count, options):
    listed = ("".join(f"<option>{menu} {n}</option>" for n in range(options)) for menu in range(count))
    return "".join(f'<select name="menu{menu}">{each}</select>' for menu, each in enumerate(listed))


def hidden(value):
    return f'<input name="q"><input type="hidden" name="state" value="{value}">'


def offered(html):
    return offers(extract.read("http://127.0.0.1:1/", html.encode(), "text/html; charset=utf-8"))


def registered(folder):
    """The last step of each portal's action."""
    with closing(Project(folder).store) as store:
        return {portal.service.action.rpartition("/")[2] for portal in store.retry_transaction(portals.load)}


@pytest.mark.parametrize("inner", [fields(998), menus(2, 500)], ids=["fields", "menus"])
def test_of_many_large_forms_few_are_read_but_the_search_box_is(inner):
    *large, box = offered("".join(form(number, inner) for number in range(100)) + BOX)
    assert box.verdict.searchable
    assert 1 <= sum(bool(offer.service.parameters) for offer in large) <= 5


@pytest.mark.parametrize("inner", [fields(900), menus(5, 200)], ids=["fields", "menus"])
def test_only_so_many_words_of_a_form_are_looked_up(inner):
    (offer,) = offered(form("large", inner))
    assert 40 <= len(concepts(offer.service)) <= 250


def test_the_ontologies_are_asked_about_a_page_of_many_words_over_several_runs(tmp_path):
    project = Project(configure(tmp_path, [], {}, top={"language": "german"}))
    registry.register(project, offered(form("a", menus(2, 100)) + form("b", menus(2, 100))))
    for finished in (1, 2):
        mappings = asyncio.run(Ontologies(project).mappings(project.store.retry_transaction(portals.load)))
        assert all(mapping.value("1 99") for mapping in mappings)
        assert (
            sum(bool(portal.mapped) for portal in project.store.retry_transaction(portals.load)) == finished
        )


def test_a_host_gets_twenty_portals_over_all_runs(serve, tmp_path):
    def page(name):
        return article(name, foot="".join(form(f"{name}{number}", fields(3)) for number in range(30)) + BOX)

    site = serve(articles(5) | {"/1": page("first"), "/later": page("later")})
    crawl(tmp_path, [site], EXAMPLES)
    found = registered(tmp_path)
    assert len(found) == 20 and "find" in found
    crawl(tmp_path, [site], (*EXAMPLES, "/later"))
    assert "/later" in site.requested and registered(tmp_path) == found


@pytest.mark.parametrize("database", ["mariadb"], indirect=True)
def test_values_too_large_to_store_do_not_break_a_crawl(serve, tmp_path, database):
    long = "x" * 100_000
    forms = [
        form("packet", hidden("\x7f" * 3_000_000), "post"),
        form("url", hidden(long)),
        form("option", f'<select name="genre"><option>All<option value="{long}">Owls</select>'),
        f'<form action="/button"><input name="q"><input type="submit" class="search" name="{long}"></form>',
        form("state", hidden(3 * long), "post"),
    ]
    site = serve(articles(5) | {"/1": article("/1", foot="".join(forms)), "*": "Nothing was found."})
    crawl(tmp_path, [site], EXAMPLES, top={"database": database}, approve="search", max_pages=15)
    assert registered(tmp_path) == {"state"}
    assert "/state" in site.requested


def test_large_portals_and_queries_are_read_back_in_order(tmp_path, database):
    """MySQL 8 ran out of sort memory."""

    def progress(word, size):
        following = Submission("POST", "http://127.0.0.1:1/a", (("state", "x" * size),))
        return QueryProgress(PortalQuery((("q", word),), "test"), pages=1, following=following)

    project = Project(configure(tmp_path, [], {}, top={"database": database}))
    with closing(project.store) as store:
        for name in "ba":
            (portal,) = registry.register(project, offered(form(name, hidden("x" * 300_000), "post")))
        saved = [progress("owl", 300_000), progress("gull", 10), progress("tern", 17 * 2**20)]
        with store.transaction() as db:
            for each in saved:
                portal_queries.save(db, portal.id, [each])
            assert [each.service.action[-1] for each in portals.load(db)] == ["b", "a"]
            history = [each for each, _ in portal_queries.history(db, portal.id)]
    assert history[:2] == saved[:2]
    assert history[2].is_finished
