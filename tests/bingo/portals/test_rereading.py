"""A new wrapper reaches every record, and a changed page overwrites none."""

import pytest
from sqlalchemy import text

from tests.bingo.portals.archive import Archive, held, new_map, shown


def label(harvests, archive, with_links=True, **names):
    records = [{new: one[old] for new, old in names.items()} for one in list(archive.maps.values())[:10]]
    links = [{"url": f"/map/{number}"} if archive.links and with_links else {} for number in range(10)]
    harvests.label("/find?q=", [one | link for one, link in zip(records, links, strict=True)])


@pytest.mark.parametrize(("links", "later_links"), [(False, False), (False, True)])
def test_records_keep_their_ids_while_a_new_wrapper_reads_them_all(harvests_of, links, later_links):
    archive = Archive(size=23, links=later_links)
    harvests = harvests_of(archive)
    if links != later_links:
        label(harvests, archive, links, title="title", maker="maker")
    first = harvests.run()
    label(harvests, archive, title="title", drawn="year")
    assert "23 of its records" in harvests.note
    harvests.run(3)
    assert ": 3 of its records" in harvests.note
    later = harvests.run()
    assert shown(later, "title", "drawn") == held(archive, "title", "year")
    assert {id_: one.fields["title"] for id_, one in later.items()} == {
        id_: one.fields["title"] for id_, one in first.items()
    }
    assert {tuple(one.values) for one in later.values()} == {("title", "drawn")}
    assert harvests.note is None and all(bool(one.url) == later_links for one in later.values())
    assert harvests.run(refresh=True) == later


def test_a_wrapper_that_finds_another_title_keeps_the_ids(harvests_of):
    archive = Archive(size=12, links=False, columns=("shelf", "year", "maker"))
    harvests = harvests_of(archive)
    first = harvests.run()
    label(harvests, archive, title="shelf", name="title")
    later = harvests.run()
    assert {id_: one.fields["name"] for id_, one in later.items()} == {
        id_: one.fields["title"] for id_, one in first.items()
    }


def test_records_from_before_hits_were_kept_are_read_again_too(harvests_of):
    archive = Archive(size=16, cap=10)
    harvests = harvests_of(archive)
    harvests.run()
    with harvests.project.store.transaction() as db:
        db.execute(text("DELETE FROM record_hits"))
        db.execute(text("UPDATE portal_queries SET progress = json_remove(progress, '$.round')"))
    label(harvests, archive, title="title", drawn="year")
    assert shown(harvests.run(), "title", "drawn") == held(archive, "title", "year")


@pytest.mark.parametrize("links", [True, False])
def test_columns_that_swap_are_followed(harvests_of, links):
    archive = Archive(size=12, links=links, columns=("row", "year", "maker"))
    harvests = harvests_of(archive)
    first = harvests.run()
    archive.columns, archive.maps[50] = ("year", "row", "maker"), new_map(50)
    later = harvests.run(refresh=True)
    assert shown(later, "title", "year") == held(archive, "title", "year")
    assert later.keys() > first.keys() and harvests.note is None


def test_a_column_that_is_replaced_needs_labels_and_nothing_is_stored(harvests_of):
    archive = Archive(size=12)
    harvests = harvests_of(archive)
    first = harvests.run()
    archive.columns, archive.maps[50] = ("row", "maker", "price"), new_map(50)
    for _ in range(2):
        assert harvests.run(refresh=True) == first
        assert "needs labels: its pages have changed: year differs in" in harvests.note
    label(harvests, archive, title="title", maker="maker")
    assert shown(harvests.run(), "title", "maker") == held(archive, "title", "maker")


def test_new_prices_and_counts_for_all_are_edits(harvests_of):
    archive = Archive(size=12, columns=("price", "views"))
    for number, one in archive.maps.items():
        one["views"] = str(7 * number**2)
    harvests = harvests_of(archive)
    harvests.run()
    for one in archive.maps.values():
        one["price"], one["views"] = one["price"].replace(".50", ".95"), str(3 * int(one["views"]) + 40)
    assert shown(harvests.run(refresh=True), "title", "price", "number") == held(
        archive, "title", "price", "views"
    )


def test_namesakes_keep_their_links_under_a_wrapper_that_reads_none(harvests_of):
    archive = Archive(size=14)
    archive.maps[12] |= {
        "title": archive.maps[2]["title"],
        "maker": "Herman Moll and his many heirs in London",
    }
    harvests = harvests_of(archive)
    first = harvests.run()
    label(harvests, archive, False, title="title", drawn="year")
    assert {id_: (one.url, one.values["drawn"]) for id_, one in harvests.run().items()} == {
        id_: (one.url, one.values["year"]) for id_, one in first.items()
    }
