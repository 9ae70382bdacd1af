"""An administrator labels a harvested portal in Chromium, and every record is compared with its source."""

from types import SimpleNamespace
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from bingo.project import Project
from bingo.web.admin.access import LOGIN_COOKIE
from tests import servers
from tests.bingo.portals.catalogue import Catalogue, add, configure, harvest
from tests.bingo.portals.commands import bingo
from tests.bingo.web.admin.administrator import new_login, set_password
from tests.webs import html

GENRES = ["Drama", "Comedy", "Western", None, "Science Fiction"]


def genre(book):
    return GENRES[book.year % 5]


def year(book):
    return None if book.path == "/book/7" else str(book.year)


def shelf(book):
    return f"{book.author[:2].upper()}-{book.year * 7}"


def articles(books):
    """Where the genre is missing, the text takes its place."""
    return "".join(
        f'<article><h3><a href="{link}">{book.title}</a> <small>{year(book) or ""}</small></h3>'
        f"{f'<p>{genre(book)}</p>' if genre(book) else ''}<p>{book.text}</p></article>"
        for book, link in books
    )


class Library(Catalogue):
    def answer(self, hit):
        if book := next((book for book in self.books if book.path == urlsplit(hit.target).path), None):
            facts = (
                f"<table><tr><th>Author</th><td>{book.author}</td></tr><tr><th>Copies</th><td>{book.year % 9}"
            )
            page = html(book.title, book.text)
            return page.replace("</body>", f"{facts}</table><p>Ask for <b>{shelf(book)}</b>.</p></body>")
        return super().answer(hit)


@pytest.fixture(scope="module")
def library(tmp_path_factory, start_site):
    folder, catalogue = tmp_path_factory.mktemp("library"), Library({"owls": 24}, template=articles)
    with servers.serve(catalogue.pages) as site:
        configure(folder, [site])
        name = add(folder, site)
        before = by_path(harvest(folder, "--details", "--max-pages", 70))
        project = Project(folder)
        set_password(project)
        project.store.close()
        address = f"{start_site(folder)}/admin/portal/label?name={name}"
        yield SimpleNamespace(folder=folder, books=catalogue.books, name=name, before=before, address=address)


@pytest.fixture
def tab(page, library):
    scope = {"domain": urlsplit(library.address).hostname, "path": "/admin"}
    page.context.add_cookies([{"name": LOGIN_COOKIE, "value": new_login(library.folder), **scope}])
    page.goto(library.address)
    return page


def by_path(records):
    found = {urlsplit(record["url"]).path: record["fields"] for record in records}
    assert len(found) == len(records), "a record is stored twice"
    return found


def press(tab, button):
    tab.get_by_role("button", name=button, exact=True).click()


def add_field(tab, name):
    tab.get_by_label("Another field").fill(name)
    press(tab, "Add the field")


def labelled(tab, field):
    return tab.locator("#labels").get_by_label(field, exact=True)


def test_three_clicks_give_every_record_a_field_and_leave_the_others(tab, library):
    assert len(library.before) == len(library.books)
    add_field(tab, "kind")
    articles = tab.frame_locator("iframe").locator("div:has(> h3):has(p + p)")
    for number in range(3):
        articles.nth(number).locator("p data").first.click()
    expect(labelled(tab, "kind")).to_have_count(3)
    press(tab, "Save the wrapper")
    expect(tab.get_by_role("status")).to_contain_text("The wrapper is saved")

    tab.get_by_role("link", name="Label a record").click()
    add_field(tab, "shelf")
    tab.frame_locator("iframe").locator("p > b data").click()
    expect(tab.locator("#preview th", has_text="shelf")).to_have_count(8)
    press(tab, "Save the wrapper")
    expect(tab.get_by_role("status")).to_contain_text("The wrapper is saved")

    after = by_path(harvest(library.folder, "--details", "--max-pages", 70))
    for book in library.books:
        fields = after[book.path]
        own = book.title, book.text, year(book), genre(book), book.author, shelf(book)
        assert tuple(map(fields.get, ("title", "snippet", "year", "kind", "author", "shelf"))) == own
        assert fields.keys() >= library.before[book.path].keys()
    assert len(after) == len(library.books)


def test_a_click_replaces_a_wrong_value_and_a_version_can_be_restored(tab, library):
    expect(tab.locator("#preview tbody tr").first).to_contain_text("The year is missing.")
    add_field(tab, "year")
    stored = tab.frame_locator("iframe")
    first = stored.locator("div:has(> h3)").first
    right = first.locator("small data").inner_text()
    first.locator("p data").last.click()  # a mistake
    first.locator("small data").click()
    expect(labelled(tab, "year")).to_have_value(right)

    tab.get_by_role("button", name="Correct these").last.click()
    expect(labelled(tab, "title")).to_have_count(10)
    first.locator("p data").last.click()
    expect(tab.locator("#verdict")).to_contain_text("the wrapper does not give the year")
    expect(tab.locator("#labels li").first.get_by_label("year", exact=True)).to_have_count(1)

    first.locator("small data").click()
    tab.get_by_text("Remove fields").click()
    tab.get_by_label("Remove snippet").check()
    press(tab, "Save the wrapper")
    expect(tab.get_by_role("status")).to_contain_text("The wrapper is saved")
    tab.goto(library.address)
    press(tab, "Restore version 1")
    expect(tab.get_by_role("status")).to_contain_text("Version 1 is restored")
    *_, saved, restored = bingo(library.folder, "portal", "wrapper", library.name).stdout.splitlines()
    assert ["snippet" in line for line in (saved, restored)] == [False, True]
    assert "restored from version 1" in restored
