"""Crawled and typed text stays text. The browser ignores the policy here, so that escaping must hold."""

import pytest
from playwright.sync_api import expect

from bingo.web.admin.access import LOGIN_COOKIE
from tests.bingo.web.admin.administrator import ATTACK


@pytest.fixture
def tab(browser, served, admin):
    mishaps = []
    with browser.new_context(bypass_csp=True, viewport={"width": 360, "height": 740}) as context:
        context.add_cookies([{"name": LOGIN_COOKIE, "value": admin.secret, "url": served.url}])
        page = context.new_page()
        page.on("pageerror", lambda error: mishaps.append(error))
        page.on("dialog", lambda dialog: (mishaps.append(dialog.message), dialog.dismiss()))
        page.on("request", lambda request: request.url.startswith(served.url) or mishaps.append(request.url))
        yield page
    assert mishaps == []


def shows_it_as_text(page, text=ATTACK):
    assert text in page.locator("main").text_content(), page.url
    for frame in page.frames:
        assert (
            frame.locator("#planted, script:not([src]), [href^=javascript], [onerror], [style]").count() == 0
        )
    assert page.evaluate("document.documentElement.scrollWidth") <= 360, f"{page.url} is too wide for a phone"


def test_every_page_shows_script_as_text(tab, served, admin):
    portal, topic = {"name": served.portal}, {"topic": served.topic}
    for path, query, text in [
        ("", {}, served.topic),
        ("/topics", {}, served.topic),
        ("/topic", topic, ATTACK),
        ("/topic/review", topic, ATTACK),
        ("/topic/clusters", {"topic": "Birds"}, ATTACK),
        ("/feedback", {}, ATTACK),
        ("/remove", {"target": served.sites[0].host}, ATTACK),
        ("/remove", {"target": ATTACK}, ATTACK),
        ("/portals", {"state": ATTACK}, "none"),
        ("/portal", portal, ATTACK[:60]),
        ("/portal/wsdl", portal, "onerror=alert(1)"),
        ("/topic", {"topic": ATTACK.replace("/", "")}, "onerror=alert(1)"),
    ]:
        tab.goto(
            served.url
            + str(admin.http.build_request("GET", f"/admin{path}", params=query).url.raw_path, "ascii")
        )
        shows_it_as_text(tab, text)


def test_typed_text_and_a_portals_answer_stay_text(tab, served):
    tab.goto(f"{served.url}/admin/settings")
    tab.get_by_label("Start pages").fill(ATTACK)
    tab.get_by_label("Delay").fill(ATTACK)
    tab.keyboard.press("Enter")
    expect(tab.get_by_role("alert")).to_be_focused()
    shows_it_as_text(tab)
    assert {tab.get_by_label(name).input_value() for name in ("Start pages", "Delay")} == {ATTACK}

    tab.goto(f"{served.url}/admin/portal?name={served.portal}")
    tab.get_by_label("keywords").fill("the")
    tab.keyboard.press("Enter")
    expect(tab.locator("#records li").first).to_contain_text(ATTACK)
    shows_it_as_text(tab)


def test_the_stored_page_runs_nothing_and_loads_nothing(tab, served, admin):
    tab.goto(f"{served.url}/admin/portal/label?name={served.portal}")
    stored = tab.frame_locator("iframe")
    stored.get_by_text("Help").click()
    tab.get_by_role("button", name="Clear this page").click()
    for number in range(2):
        stored.get_by_text(ATTACK).nth(number).click()
    expect(tab.locator("#verdict")).to_contain_text("Learned from your labels")
    expect(tab.locator("#preview td").first).to_contain_text(ATTACK)
    shows_it_as_text(tab)
    assert tab.locator("iframe").get_attribute("sandbox") == "allow-same-origin"

    alone = tab.goto(tab.frames[1].url)  # without the frame's sandbox
    assert alone.headers["content-security-policy"].startswith(
        "sandbox allow-same-origin; default-src 'none'"
    )
    assert tab.locator("[src], [href]:not(head > link), [onclick], [style], script, style, form").count() == 0
    assert served.outside.hits == []
