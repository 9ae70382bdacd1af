"""An administrator's edits in Chromium, including stale tabs and undone changes."""

import random
import re
import shutil
from types import SimpleNamespace
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect

from bingo.project import Project
from bingo.web.admin.access import LOGIN_COOKIE
from tests import webs
from tests.bingo.web.admin.administrator import new_login, set_password
from tests.browser import client, serving
from tests.commands import rows
from tests.projects import configure
from tests.stored import everything
from tests.waiting import wait_for


@pytest.fixture(scope="module")
def site(crawled, tmp_path_factory):
    """Each test edits a part of the project that the others leave alone."""
    folder = shutil.copytree(crawled.folder, tmp_path_factory.mktemp("edited"), dirs_exist_ok=True)
    with serving(folder) as url, client(url) as reader:
        yield SimpleNamespace(**vars(crawled) | {"folder": folder, "url": url, "reader": reader})


@pytest.fixture
def visit(page, site):
    page.context.add_cookies([{"name": LOGIN_COOKIE, "value": new_login(site.folder), "url": site.url}])

    def go(path, tab=page, **query):
        tab.goto(f"{site.url}{path}?{urlencode(query)}")
        return tab

    return go


def press(within, button):
    within.get_by_role("button", name=button).first.click()


def add_topic(visit, path, urls="", upload=None):
    page = visit("/admin/topics")
    form = page.locator("form[action*='topics/add']")
    form.locator("[name=path]").fill(path)
    form.locator("[name=urls]").fill(urls)
    if upload:
        form.locator("[type=file]").set_input_files(
            {"name": "a.txt", "mimeType": "text/plain", "buffer": upload}
        )
    form.locator("button").click()
    return page


def rename(visit, old, new):
    page = visit("/admin/topic", topic=old)
    page.get_by_label("New name").fill(new)
    press(page, re.compile("^Move$"))
    expect(page.get_by_text(f"Moved to {new}")).to_be_visible()


def retrain(visit):
    """The moves that the dry run shows, and those that accepting it makes."""
    page = visit("/admin/retrain")
    page.locator("form[action*='retrain/try'] button").click()
    expect(page.get_by_role("heading", name="What would move")).to_be_visible()
    shown = page.locator(".move summary").all_inner_texts()
    press(page, "Accept and refile")
    expect(page.get_by_role("heading", name="What the last retraining moved")).to_be_visible()
    return shown, page.locator(".move summary").all_inner_texts()


def test_accepting_after_a_mark_was_taken_back_moves_what_was_shown(visit, site):
    retrain(visit)
    page = visit("/admin/topic/review", topic="Birds")
    item = page.locator("#review article").first
    with page.expect_response("**/mark*"):
        press(item, "Wrong here" if "filed under Birds" in item.inner_text() else "Right here")
    press(visit("/admin/topic", topic="Birds"), "Take back")
    shown, made = retrain(visit)
    assert shown == made and len(shown) == 1 and shown[0].startswith("1 page")


def test_a_removed_topic_takes_its_badges_and_uploads_and_frees_its_name(visit, site):
    text = f"{webs.prose(random.Random(0), 'town')} zygote"
    add_topic(visit, "Town", "\n".join(site.town[:5]), text.encode())
    add_topic(visit, "Sport", site.town[6])
    expect(add_topic(visit, "TOWN").get_by_role("alert")).to_contain_text("differs only in case")
    retrain(visit)
    assert "topic=Town" in site.reader.get("/search?q=council").text and "zygote" in everything(site.folder)

    page = visit("/admin/topic", topic="Town")
    page.get_by_label("Remove it with its subtopics").check()
    press(page, "Remove the topic")
    expect(page.get_by_text("Removed Town")).to_be_visible()
    assert "topic=Town" not in site.reader.get("/search?q=council").text
    assert "zygot" not in everything(site.folder) and not list(site.folder.glob("uploads/*/*"))
    rename(visit, "Sport", "Town")


def test_feedback_follows_a_rename_and_promises_only_what_happens(visit, site):
    def card(text):
        return visit("/admin/feedback").locator("article", has_text=text).first

    rename(visit, site.topic, "Sky")
    press(card("Wrong topic"), "Refile")
    assert {row["url"]: row["topic"] for row in rows(site.folder, "export", "documents")}[
        site.owls[9]
    ] == "Sky"

    for target in (site.owls[8], site.sites[0].url("/new*")):
        press(visit("/admin/remove", target=target), "Remove for good")
    for remark, verb, cause in (
        ("Rated useful", "Count it", "no longer in the directory"),
        ("/new", "Add the source", "crawl.exclude"),
    ):
        press(item := card(remark), verb)
        expect(item.get_by_role("alert")).to_contain_text(cause)


def test_an_earlier_settings_tab_keeps_a_removal_whose_preview_names_the_examples(page, visit, site):
    earlier = visit("/admin/settings", page.context.new_page())
    expect(visit("/admin/remove", target=site.owls[0]).locator("#losses")).to_contain_text(
        "Birds loses 1 example"
    )
    press(page, "Remove for good")
    expect(page.get_by_text("No crawl fetches it again")).to_be_visible()
    box = earlier.get_by_label("Never these URLs")
    box.fill(f"{box.input_value()}\n*.pdf")
    press(earlier, "Save the settings")
    expect(earlier.get_by_text("Saved.")).to_be_visible()
    assert {site.owls[0], "*.pdf"} <= set(Project(site.folder).settings.crawl.exclude)


def test_a_search_finds_as_much_after_the_language_is_changed(visit, site):
    def total():
        return site.reader.get("/api/search?q=colony").json()["total"]

    before = total()
    for language in ("german", "english"):
        page = visit("/admin/settings")
        page.get_by_label("Language").select_option(language)
        press(page, "Save the settings")
        expect(page.get_by_text("Saved.")).to_be_visible()
        assert total() == before > 0


def test_removing_a_counterexample_keeps_the_example(visit, site):
    page = visit("/admin/topic", topic="Birds")
    form = page.locator("form[action*='examples/add']")
    form.locator("[name=urls]").fill(site.owls[1])
    form.get_by_label("These do not belong here").check()
    form.locator("button").click()
    page.locator("form:has([name=counter][type=hidden][value=yes]) button").click()
    expect(page.get_by_text("teaches this topic no more")).to_be_visible()
    birds = Project(site.folder).settings.topic[0]
    assert site.owls[1] in birds.examples and birds.counterexamples == []


def test_stop_ends_a_crawl(visit, site, serve, tmp_path):
    web = webs.encyclopedia({"owls": 2000})
    pages = serve(web.pages)
    configure(
        tmp_path,
        [pages],
        {"Owls": [pages.url(path) for path in web.about("owls")[:5]]},
        delay=0.05,
        max_pages=2000,
    )
    set_password(project := Project(tmp_path))
    project.store.close()
    with serving(tmp_path) as url:
        page = visit("/admin")
        page.context.add_cookies([{"name": LOGIN_COOKIE, "value": new_login(tmp_path), "url": url}])
        page.goto(f"{url}/admin")
        page.locator("form[action*='crawl/start'] button").click()
        wait_for(lambda: len(pages.hits) > 20)  # when the first round of training is due
        press(page, "Stop")
        expect(page.locator("form[action*='crawl/start'] button")).to_be_visible()
    assert rows(tmp_path, "status", "--json")[0]["runs"][0]["outcome"] == "stopped"


def test_a_topic_gets_rules_when_it_is_added_and_keeps_them_after_a_mistake(visit, site):
    page = visit("/admin/topics")
    page.get_by_label("Name", exact=True).fill("Ruled")
    page.get_by_label("URL rules").fill("https://example.org/docs/*\n*.pdf")
    press(page, "Add the topic")
    expect(page.get_by_role("row", name="Ruled")).to_contain_text("2 rules")
    page = visit("/admin/topic", topic="Ruled")
    page.get_by_label("URL rules").fill("example.org/docs")
    press(page, "Save")
    expect(page.get_by_text("write a URL with * for any text")).to_be_visible()
    (topic,) = (topic for topic in Project(site.folder).settings.topic if topic.path == "Ruled")
    assert topic.urls == ["https://example.org/docs/*", "*.pdf"]
    page.get_by_label("Remove it with its subtopics").check()
    press(page, "Remove the topic")
