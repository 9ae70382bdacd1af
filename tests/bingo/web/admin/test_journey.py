"""A full session in Chromium, under a proxy's prefix, from an empty project to a labelled wrapper."""

import random
import re
import subprocess

from playwright.sync_api import expect

from bingo.model.urls import url_key
from bingo.portals import registry, reports
from bingo.portals.html import labelling
from bingo.project import Project
from bingo.store.content import directory
from tests import webs
from tests.bingo.portals.catalogue import Catalogue
from tests.bingo.web.admin.administrator import PASSWORD
from tests.commands import BINGO, environment

WEB = webs.encyclopedia({"birds+owls": 15, "birds+gulls": 24, "stars": 15, "town": 10})
OWLS, STARS = map(WEB.about, ("owls", "stars"))
SETTINGS = """
[site]
url = "http://127.0.0.1/directory"

[crawl]
contact = ""  # a comment that must stay
allowed_hosts = ["127.0.0.1:1"]
allow_private_addresses = true
"""


def go(page, section):
    page.locator("header").get_by_role("link", name=section).click()


def press(page, button):
    page.get_by_role("button", name=button, exact=True).click()


def filed(project, url):
    with project.store.transaction() as db:
        return directory.listings(db, [url_key(url)])[0].topic


def test_from_an_empty_project_to_a_labelled_wrapper(page, start_site, serve, tmp_path):
    catalogue = Catalogue({"owls": 25}, method="post")
    site, portal = serve(WEB.pages), serve(catalogue.pages)
    (tmp_path / "bingo.toml").write_text(SETTINGS)
    url = start_site(tmp_path)
    project = Project(tmp_path)

    log_in(page, url, tmp_path)
    set_parameters(page, [site, portal])
    assert "# a comment that must stay" in (tmp_path / "bingo.toml").read_text()
    add_topics(page, site)
    crawl(page)
    assert {filed(project, site.url(path)) for path in OWLS} == {"Nature/Birds"}
    assert {filed(project, site.url(path)) for path in STARS} == {"Stars"}
    correct(page, project, [site.url(path) for path in WEB.pages])
    name = approve_portal(page, portal, catalogue)
    assert "mailto:admin@example.org" in portal.hits[-1].headers["User-Agent"]
    label(page, catalogue)

    wrapper = labelling.present_wrapper(project, registry.named(project, name))
    assert set(wrapper.fields) == {"title", "url", "author"}
    page.get_by_label("keywords").fill("the")
    press(page, "Ask the portal")
    expect(page.get_by_role("heading", name="10 records")).to_be_visible()
    stored = {record.fields["title"]: record.fields["author"] for record in reports.all_records(project)}
    assert stored.items() >= {(book.title, book.author) for book in catalogue.books[:10]}
    assert page.url.startswith(f"{url}/admin") and url.endswith("/directory")
    project.store.close()


def log_in(page, url, folder):
    page.goto(f"{url}/admin")
    expect(page.get_by_text("there is no default password")).to_be_visible()
    command = [BINGO, "admin", "password"]
    subprocess.run(command, cwd=folder, env=environment(), input=f"{PASSWORD}\n", text=True, check=True)
    page.get_by_label("Name").fill("admin")
    page.get_by_label("Password").fill(PASSWORD)
    page.keyboard.press("Enter")
    press(page, "Start the crawl")
    expect(page.get_by_role("alert")).to_contain_text("contact")


def set_parameters(page, sites):
    page.get_by_role("link", name="Give a contact").click()
    page.get_by_label("Contact").fill("mailto:admin@example.org")
    page.get_by_label("Allowed hosts").fill("\n".join(site.host for site in sites))
    page.get_by_label("Time for a crawl").fill("2m")
    page.get_by_label("Delay").fill("none")
    press(page, "Save the settings")
    expect(page.get_by_role("alert")).to_contain_text('crawl.delay is "none"')
    page.get_by_label("Delay").fill("0")
    press(page, "Save the settings")


def add_topics(page, site):
    page.get_by_role("link", name="Add topics").click()
    page.get_by_label("Name").fill("Nature/Birds")
    page.get_by_label("URLs").fill("\n".join(map(site.url, OWLS[:6])))
    note = webs.prose(random.Random(0), "owls").encode()
    page.get_by_label("Files").set_input_files({"name": "note.txt", "mimeType": "text/plain", "buffer": note})
    press(page, "Add the topic")
    marks = "".join(f'<DT><A HREF="{site.url(path)}">A star</A>' for path in STARS[:6])
    export = f"<DL><DT><H3>Stars</H3><DL>{marks}</DL></DL>".encode()
    page.get_by_label("Bookmarks").set_input_files(
        {"name": "b.html", "mimeType": "text/html", "buffer": export}
    )
    press(page, "Import")
    expect(page.get_by_role("row")).to_have_text(
        [re.compile("Topic"), *map(re.compile, ("Nature", r"Birds\s+7", r"Stars\s+6"))]
    )


def crawl(page):
    go(page, "Crawl")
    page.get_by_label("Requests").fill("100")
    press(page, "Start the crawl")
    expect(page.get_by_text("No crawl is running. Run 1")).to_be_visible()
    expect(page.get_by_role("img", name="Harvest rate")).to_be_visible()


def correct(page, project, urls):
    """All examples were owls, so that gulls are doubtful birds."""
    go(page, "Topics")
    page.get_by_role("link", name="Birds").click()
    expect(page.get_by_text("Telling words")).to_be_visible()
    page.get_by_role("link", name="Worth labelling").click()
    expect(page.locator("article").first).to_be_focused()
    doubtful = [link.get_attribute("href") for link in page.locator("article h2 a").all()]
    page.keyboard.press("n")
    expect(page.get_by_text("Marked wrong")).to_be_visible()
    assert filed(project, doubtful[0]) is None
    page.keyboard.press("k")
    for _ in doubtful:
        page.keyboard.press("y")
    page.get_by_role("link", name="Mark more pages").click()
    expect(page.locator("article").first).to_be_focused()
    for _ in page.locator("article").all():
        page.keyboard.press("y")
    page.keyboard.press("Enter")  # on "See what would move"

    expect(page.get_by_role("heading", name="What would move")).to_be_visible()
    foreseen = int(page.get_by_text("into Nature/Birds").inner_text().split()[0])
    assert {filed(project, each) for each in doubtful} == {"Nature/Birds"}
    outside = [each for each in urls if not filed(project, each)]
    press(page, "Accept and refile")
    expect(page.get_by_text("What the last retraining moved")).to_be_visible()
    assert sum(filed(project, each) == "Nature/Birds" for each in outside) == foreseen


def approve_portal(page, portal, catalogue):
    go(page, "Portals")
    page.get_by_label("A page with a search form").fill(portal.url("/"))
    press(page, "Add the portal")
    expect(page.get_by_text("candidate", exact=True)).to_be_visible()
    assert catalogue.asked == []
    press(page, "Approve")
    name = page.get_by_role("heading", level=1).inner_text()
    page.get_by_role("link", name="WSDL").click()
    expect(page.locator("pre")).to_contain_text(f"/directory/services/{name}")
    for word in ("vole", "the"):
        page.get_by_role("link", name="Form", exact=True).click()
        page.get_by_label("keywords").fill(word)
        press(page, "Label this query's page")
    return name


def label(page, catalogue):
    stored, (first, second, *_) = page.frame_locator("iframe"), catalogue.books
    stored.get_by_text(first.title, exact=True).click()
    stored.get_by_text(second.title, exact=True).press("Enter")
    page.get_by_label("Another field").fill("author")
    press(page, "Add the field")
    stored.get_by_text(second.author).first.click()
    stored.get_by_text(first.text).click()  # a mistake
    page.get_by_role("button", name="Remove this author").first.click()
    stored.get_by_text(first.author).first.click()

    on_other_page = [
        book for book in catalogue.books if "vole" in f"{book.title} {book.text}".lower().split()
    ][:10]
    expected = [cell for book in on_other_page for cell in (book.title, f"{book.path}?for=vole", book.author)]
    expect(page.locator("#preview section").first.locator("td")).to_have_text(expected)
    page.reload()
    page.get_by_role("button", name="Correct these").first.click()
    expect(stored.locator("[data-label=author]")).to_have_text([book.author for book in on_other_page])
    press(page, "Save the wrapper")
    expect(page.get_by_role("status")).to_contain_text("The wrapper is saved")
