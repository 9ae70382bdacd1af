"""Records' own pages."""

import contextlib
import csv
from datetime import date

import pytest

from bingo import settings
from bingo.model.urls import url_key
from bingo.project import Project
from bingo.store.crawl import schedules
from bingo.store.portals import portal_wrappers
from bingo.store.portals.portal_wrappers import PageKind
from portal_wrapping.wrappers import Sample, induce
from tests import projects
from tests.bingo.portals.archive import Archive, held, shown
from tests.bingo.portals.commands import bingo, rows
from tests.servers import Answer


@pytest.fixture
def archive():
    return Archive(size=12)


def test_details_are_typed_exported_and_erased_with_their_portal(harvests_of, archive, database):
    harvests, one = harvests_of(archive, database), archive.maps[0]
    folder, name = harvests.folder, harvests.name
    one["shelf"] = "=K-1"
    record = next(each for each in harvests.run(details=True).values() if each.url.endswith("/map/0"))
    assert record.values == {
        "title": "Chart of Aran",
        "year": int(one["year"]),
        "category": one["maker"],
        "price": float(one["price"][1:]),
        "shelf_mark": "=K-1",
        "drawn": f"{one['year']}-05-04",
    }
    archive.asked.clear()
    harvests.run(details=True)
    assert not any("/map/" in target for target in archive.asked)
    table = csv.DictReader(bingo(folder, "export", "records", "--format", "csv").stdout.splitlines())
    assert {row["title"]: (row["year"], row["shelf_mark"]) for row in table}[one["title"]] == (
        one["year"],
        "'=K-1",
    )

    assert "no name for a portal" in bingo(folder, "portal", "rename", name, "Map Room", code=2).stderr
    bingo(folder, "portal", "rename", name, "maps")
    assert "--remove-records" in bingo(folder, "portal", "reject", "maps").stdout
    assert {row["portal"] for row in rows(folder, "export", "records")} == {"maps"}
    bingo(folder, "portal", "reject", "maps", "--remove-records")
    assert rows(folder, "export", "records", "--all") == []
    with harvests.project.store.transaction() as db:
        for table in ("record_hits", "field_values", "portal_samples", "portal_queries"):
            assert not db.exec_driver_sql(f"SELECT * FROM {table}").all()


def test_details_outlast_an_outage_and_follow_a_new_template_and_an_edit(harvests_of, archive):
    harvests = harvests_of(archive)
    first = harvests.run(details=True)
    archive.own_page = lambda one: "Back soon."
    assert harvests.run(details=True, refresh=True) == first
    assert harvests.note == "failed: its records' own pages fail"

    archive.own_page = lambda one: (
        f"<h2>{one['title']}</h2><b>Shelf:</b> {one['shelf']}<br><b>Price:</b> {one['price']}"
    )
    assert shown(harvests.run(details=True, refresh=True), "shelf") == held(archive, "shelf")
    archive.maps[2]["price"] = "£5.00"
    assert shown(harvests.run(refresh=True), "shelf", "price") == held(archive, "shelf", "price")


def test_a_labelled_wrapper_takes_the_place_of_the_induced_one(harvests_of, archive):
    harvests = harvests_of(archive)
    harvests.run(details=True)
    with harvests.project.store.transaction() as db:
        pages = portal_wrappers.detail_pages(db, harvests.portal.id)[:3]
        maps = [archive.maps[int(page.url.rpartition("/")[2])] for page in pages]
        labels = [[{"date": f"4 May {one['year']}"}] for one in maps]
        data = induce([Sample(page.html, one) for page, one in zip(pages, labels, strict=True)]).to_json()
        portal_wrappers.add(db, harvests.portal.id, data, "labelled", labelled=True, kind=PageKind.DETAILS)
    records = harvests.run(details=True).values()
    assert sorted(one.published for one in records) == [date(int(y), 5, 4) for (y,) in held(archive, "year")]
    assert not any("shelf_mark" in one.values for one in records)


@pytest.mark.parametrize(("directive", "records"), [("noindex", 0), ("noarchive", 12)])
def test_a_pages_limits_hold_for_its_fields(harvests_of, archive, directive, records):
    archive.extra = f'<meta name="robots" content="{directive}">'
    harvests = harvests_of(archive)
    harvests.run(details=True)
    assert shown(harvests.run(refresh=True), "shelf_mark") == [("None",)] * records


def test_pages_that_are_all_missing_take_no_record_with_them(harvests_of, archive):
    harvests = harvests_of(archive)
    first = harvests.run()
    harvests.site.pages |= {f"/map/{number}": Answer("<h1>Not Found</h1>", 404) for number in archive.maps}
    assert harvests.run(details=True) == first


def test_a_crawl_adds_the_fields_of_the_pages_it_fetches_and_drops_a_record_with_its_page(
    tmp_path, serve, archive
):
    site = serve({"*": archive.answer})
    projects.configure(tmp_path, [site], {}, approve="get", start=[site.url("/")])
    with settings.edit(tmp_path) as document:
        document["topic"] = [{"path": "Maps", "query": "chart of year drawn price shelf"}]
    bingo(tmp_path, "crawl")
    marks = sorted(row["values"]["shelf_mark"] for row in rows(tmp_path, "export", "records"))
    assert marks == sorted(one["shelf"] for one in archive.maps.values())
    del archive.maps[3]
    with contextlib.closing(Project(tmp_path).store) as store, store.transaction() as db:
        schedules.make_due(db, [url_key(site.url(f"/map/{number}")) for number in (2, 3, 4)])
    bingo(tmp_path, "crawl")
    assert len(rows(tmp_path, "export", "records")) == 11
