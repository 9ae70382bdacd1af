import os
import random
from dataclasses import replace
from urllib.parse import parse_qsl, urlsplit

from tests.bingo.portals.catalogue import Catalogue, configure, titles_by_path, truth
from tests.bingo.portals.commands import bingo, rows
from tests.webs import html, prose

HOSTS = int(os.environ.get("BINGO_TEST_HOSTS", "40"))


def filed(records, topic):
    return titles_by_path([record for record in records if record["topic"] == topic])


def test_portals_join_the_topics_that_fit_or_are_set_aside(tmp_path, serve):
    by_menu = Catalogue({"owls": 30, "bread": 30, "town": 200}, fielded=True)
    by_words, unrelated = Catalogue({"owls": 30, "football": 30}), Catalogue({"stars": 50})
    sites = [serve(each.pages) for each in (by_menu, by_words, unrelated)]
    start = [site.url("/") for site in sites]
    configure(tmp_path, sites, {"Owls": "owls", "Food/Bread": "bread"}, start)
    bingo(tmp_path, "crawl")

    portals = {portal["url"]: portal for portal in rows(tmp_path, "portal", "list", "--json")}
    first, second, third = (portals[site.url("/search")] for site in sites)
    assert [first["topics"], second["topics"], third["state"]] == [
        ["Food/Bread", "Owls"],
        ["Owls"],
        "off-topic",
    ]
    assert len(sites[2].requested) < 20
    assert {query.get("s") for query in by_menu.asked[1:]} == {"owls", "bread"}
    records = rows(tmp_path, "export", "records")
    of_first, of_second = ([each for each in records if each["portal"] == p["name"]] for p in (first, second))
    assert filed(of_first, "Food/Bread") == truth(by_menu, "bread")
    assert filed(of_second, "Owls") == truth(by_words, "owls")
    pages = {each["url"]: each["source"] for each in rows(tmp_path, "export", "documents")}
    assert pages[sites[0].url("/book/33")] == "portal"
    assert [each["name"] for each in rows(tmp_path, "portal", "list", "--topic", "Food", "--json")] == [
        first["name"]
    ]

    configure(tmp_path, sites, {"Owls": "owls", "Stars": "stars"}, start)
    bingo(tmp_path, "crawl")
    records = rows(tmp_path, "export", "records")
    assert filed(records, "Stars") == truth(unrelated)
    assert filed(records, "Food/Bread") == {}


def site_with_search(dice, subject, neighbours):
    """Twelve linked pages, each with a box that searches them."""
    box = '<form action="/find"><input name="q"><button>Search</button></form>'
    texts = {f"/{number or ''}": prose(dice, subject) for number in range(12)}
    paths = list(texts)

    def find(hit):
        word = dict(parse_qsl(urlsplit(hit.target).query)).get("q")
        hits = [(path, text) for path, text in texts.items() if word in text.split()]
        return box + "".join(
            f'<div><a href="{path}">Page {path}</a><p>{text[:150]}</p></div>' for path, text in hits
        )

    def page(at):
        links = [(path, "More") for path in paths[2 * at + 1 : 2 * at + 3]]
        links += [(url, subject) for url in neighbours if at == 0]
        return html(f"Page {at}", texts[paths[at]], links).replace("<body>", f"<body>{box}")

    return {path: page(at) for at, path in enumerate(paths)} | {"*": find}


def test_among_many_site_searches_the_one_database_is_surfaced(tmp_path, serve):
    dice, database = random.Random(0), Catalogue({"owls": 150})
    sites = [serve({}) for _ in range(HOSTS + 1)]
    for number, site in enumerate(sites):
        neighbours = [other.url("/") for other in sites[4 * number + 1 : 4 * number + 5]]
        site.pages |= site_with_search(
            dice, dice.choice(["owls", "town", "bread"]) if number else "owls", neighbours
        )
    hidden = sites[HOSTS * 3 // 4]  # it looks like any other site, but its box searches books
    hidden.pages["*"] = lambda hit: database.answer(
        replace(hit, target=hit.target.replace("/find", "/search"))
    )
    hidden.pages |= site_with_search(dice, "owls", []) | {"*": hidden.pages["*"]}
    configure(tmp_path, sites, {"Owls": "owls"}, [sites[0].url("/")])
    bingo(tmp_path, "crawl", "--max-pages", 5000)

    assert titles_by_path(rows(tmp_path, "export", "records")) == truth(database)
    wasted = sum(
        target.startswith("/find") for site in sites if site is not hidden for target in site.requested
    )
    total = sum(len(site.requested) for site in sites)
    assert total > HOSTS * 12
    assert wasted < 0.1 * total
    portals = rows(tmp_path, "portal", "list", "--json")
    assert len(portals) == HOSTS + 1
    assert sum("only pages that links reach" in (portal["note"] or "") for portal in portals) > 0.75 * HOSTS
