"""What is stored follows the portal from night to night, and only on evidence."""

from datetime import datetime

import pytest

from bingo.store import now
from bingo.store.search import changes
from tests.bingo.portals.archive import Archive, held, new_map, shown
from tests.servers import Answer


def feed(harvests, after=0):
    with harvests.project.store.transaction() as db:
        return {(one.document_id, one.removed) for one in changes.after(db, after, 1000)}, changes.latest(db)


def id_of(records, title):
    return next(id_ for id_, each in records.items() if each.fields["title"] == title)


def test_dropped_and_edited_records_reach_the_feed_and_a_record_may_come_back(harvests_of, database):
    archive = Archive(links=False)
    harvests = harvests_of(archive, database)
    first, (_, mark), start = harvests.run(), feed(harvests), now()
    assert harvests.run(refresh=True) == first and feed(harvests, mark)[0] == set()

    dropped = archive.maps.pop(3)
    archive.maps[4]["year"], archive.maps[5]["maker"] = "1999", "Mercator"
    gone, edited = id_of(first, dropped["title"]), {id_of(first, archive.maps[n]["title"]) for n in (4, 5)}
    assert harvests.run(refresh=True).keys() == first.keys(), "one night proves nothing"
    assert shown(harvests.run(refresh=True), "title", "year") == held(archive, "title", "year")
    assert feed(harvests, mark)[0] == {(gone, True), *((id_, False) for id_ in edited)}
    since = harvests.records(since=start)
    assert since.keys() == {gone, *edited} and isinstance(since[gone].gone_at, datetime)

    archive.maps[3] = dropped
    assert harvests.run(refresh=True).keys() == first.keys()


def test_a_missing_page_confirms_a_miss_at_once_and_a_dead_link_alone_does_not(harvests_of):
    archive = Archive()
    harvests = harvests_of(archive)
    harvests.site.pages["/map/9"] = Answer("<h1>Not Found</h1>", 404)
    harvests.run(details=True)
    del archive.maps[3]
    assert shown(harvests.run(refresh=True, details=True), "title") == held(archive, "title")
    assert shown(harvests.run(details=True), "title") == held(archive, "title")


@pytest.mark.parametrize("counts", [True, False])
def test_under_a_cap_a_dropped_record_is_gone_and_one_that_is_pushed_past_it_is_not(harvests_of, counts):
    archive = Archive(size=14, links=False, cap=10, counts=counts)
    harvests = harvests_of(archive)
    first = harvests.run()
    archive.maps = {number: new_map(number) for number in range(40, 46)} | archive.maps
    del archive.maps[3]
    assert harvests.run(refresh=True).keys() >= first.keys()
    assert first.keys() - harvests.run(refresh=True).keys() == {id_of(first, new_map(3)["title"])}


@pytest.mark.parametrize(("title", "finds_others"), [("Chart of Lewis", False), ("Roy's Isles", True)])
def test_a_search_that_may_not_find_a_title_shows_no_record_gone(harvests_of, title, finds_others):
    archive = Archive(size=10, links=False, cap=10)
    archive.maps[9]["title"], hits = title, archive.hits
    archive.hits = lambda words: hits(words) if not words or (finds_others and " of " in words) else []
    harvests = harvests_of(archive)
    first = harvests.run()
    archive.maps = {40: new_map(40)} | archive.maps
    harvests.run(refresh=True)
    assert harvests.run(refresh=True).keys() > first.keys()


def test_records_that_share_a_link_on_different_pages_stay_apart(harvests_of):
    archive = Archive(size=14)
    item, archive.item = archive.item, lambda number: item(number).replace("/map/12", "/map/1")
    archive.maps[12]["title"] = "Western Isles"
    harvests = harvests_of(archive)
    first = harvests.run()
    assert shown(first, "title", "year") == held(archive, "title", "year")
    archive.maps = dict(reversed(archive.maps.items()))
    assert harvests.run(refresh=True) == first


@pytest.mark.parametrize("parameter", ["search=a{asked}f00d5", "hit=8-{place}"])
def test_a_link_that_names_the_search_or_a_place_makes_no_other_record(harvests_of, parameter):
    def linked(number):
        own = parameter.format(asked=len(archive.asked), place=list(archive.maps).index(number))
        return item(number).replace(f'/map/{number}"', f'/map/{number}?{own}"')

    archive = Archive(size=8)
    item, archive.item = archive.item, linked
    archive.hits = lambda words: [] if words else list(archive.maps)
    harvests = harvests_of(archive)
    first = harvests.run()
    archive.maps = dict(reversed(archive.maps.items()))
    assert harvests.run(refresh=True).keys() == first.keys() and len(first) == 8


def test_a_hits_relevance_makes_no_other_record(harvests_of):
    archive = Archive(size=8, links=False)
    item = archive.item
    archive.item = lambda n: item(n).replace("</li>", f"<p>Score: {n + 9 * len(archive.asked)}</p></li>")
    harvests = harvests_of(archive)
    first = harvests.run()
    assert shown(first, "title") == held(archive, "title")
    assert harvests.run(refresh=True) == first


def test_a_record_that_an_edit_takes_out_of_its_query_is_found_by_its_title(harvests_of):
    archive = Archive(links=False)
    all_hits = archive.hits
    archive.hits = lambda words: [n for n in all_hits(words) if n != hidden or " of " in words]
    harvests, hidden = harvests_of(archive), None
    first, hidden = harvests.run(), 7
    for _ in range(2):
        assert harvests.run(refresh=True).keys() == first.keys()


def test_an_outage_after_the_first_page_misses_no_record(harvests_of):
    archive = Archive(links=False, counts=False)
    harvests = harvests_of(archive)
    first, results = harvests.run(), archive.results
    archive.results = lambda query: "Back soon." if "page" in query else results(query)
    for _ in range(2):
        assert harvests.run(refresh=True) == first


def test_namesakes_without_links_stay_apart(harvests_of):
    archive = Archive(size=14, links=False)
    archive.maps[2]["title"] = archive.maps[12]["title"] = archive.maps[1]["title"]
    harvests = harvests_of(archive)
    first = harvests.run()
    archive.maps = {99: archive.maps[1] | {"year": "1950"}} | archive.maps
    archive.maps[6]["title"] += ", revised"
    later = harvests.run(refresh=True)
    assert shown(later, "title", "year") == held(archive, "title", "year")
    assert later.keys() > first.keys()


def test_a_refresh_asks_for_each_page_once(harvests_of):
    archive = Archive()
    harvests = harvests_of(archive)
    harvests.run()
    archive.asked.clear()
    harvests.run(refresh=True)
    assert len(archive.asked) == 1 + 3, "the check of the wrapper, and the blank query"


def test_twins_on_a_page_do_not_keep_a_query_from_being_whole(harvests_of):
    archive = Archive(size=14, links=False)
    archive.maps[1] = archive.maps[0]
    harvests = harvests_of(archive)
    first = harvests.run()
    archive.hits = lambda words: [] if words else [n for n in archive.maps if n != 12]
    harvests.run(refresh=True)
    assert len(harvests.run(refresh=True)) == len(first) - 1
