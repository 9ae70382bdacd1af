import re
from datetime import date
from pathlib import Path
from string import Formatter

import pytest
from babel.messages.extract import DEFAULT_KEYWORDS, extract_from_file
from babel.messages.pofile import read_po
from jinja2.ext import babel_extract

from bingo.project import Project
from bingo.web import rendering
from bingo.web.filters import link
from bingo.web.guards import RateLimit
from bingo.web.languages import LANGUAGES, LOCALES, accepted_languages
from bingo.web.results import branches
from tests.projects import configure

TRANSLATED = sorted(LANGUAGES.keys() - {"en"})
# The functions that take a message, each with the message's position if it is not the first.
KEYWORDS = DEFAULT_KEYWORDS | {"QueryError": None, "HTTPException": (2,), "_error_response": (3,)}


def messages():
    """Those of the public templates, and of the errors that readers can meet. SOAP faults stay English."""
    for path in (rendering.FOLDER / "templates").glob("*.html"):
        options = {"extensions": "jinja2.ext.do", "silent": "false"}
        yield from (found[1] for found in extract_from_file(babel_extract, path, options=options))
    for path in [*rendering.FOLDER.glob("*.py"), *Path(rendering.FOLDER.parent, "search").rglob("*.py")]:
        if path.name != "services.py":
            yield from (found[1] for found in extract_from_file("python", path, KEYWORDS))


def placeholders(text):
    return {name for _, name, *_ in Formatter().parse(text) if name}


@pytest.mark.parametrize("code", TRANSLATED)
def test_every_message_has_a_translation_with_the_same_placeholders(code):
    with (LOCALES / f"{code}.po").open("rb") as file:
        entries, found = [entry for entry in read_po(file, abort_invalid=True) if entry.id], set(messages())
    assert len(found) > 100
    assert found == {entry.id for entry in entries if not entry.fuzzy}
    for entry in entries:
        forms = zip(entry.id, entry.string, strict=True) if entry.pluralizable else [(entry.id, entry.string)]
        for english, translated in forms:
            assert translated and placeholders(english) == placeholders(translated), english


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("en", ["One result", "12,345 results", "5 Sep 2026", "Next", "{unknown}", ""]),
        ("de", ["Ein Treffer", "12.345 Treffer", "05.09.2026", "Weiter", "{unknown}", ""]),
    ],
)
def test_plurals_numbers_and_dates_follow_the_language(code, expected):
    language = LANGUAGES[code]
    counts = [language.ngettext("One result", "{count} results", count) for count in (1, 12345)]
    texts = map(language.gettext, ["Next", "{unknown}", ""])
    assert [*counts, language.day(date(2026, 9, 5)), *texts] == expected


@pytest.mark.parametrize("address", ["javascript:alert(1)", " http://a/", "data:text/html,<b>", "//a/", None])
def test_an_address_that_is_not_of_the_web_is_only_text(address):
    assert link(address, "<i>") == "&lt;i&gt;"


def test_an_address_cannot_leave_its_attribute():
    assert re.match(r'<a href="http://a/&#34;&gt;" ', link('http://a/">'))


def test_the_rate_limit_counts_each_client_and_all_together():
    limit = RateLimit()
    assert [limit.wait("a", 2, now) for now in (0, 10, 20, 60, 61)] == [0, 0, 40, 0, 9]
    waits = [limit.wait(str(client), 2, 200) for client in range(21)]
    assert waits == [0] * 20 + [60]


def test_the_rate_limit_forgets_old_clients_and_keeps_no_refused_ones():
    limit = RateLimit()
    for client in range(10_000):
        limit.wait(str(client), 2, client / 10)
    assert len(limit._calls) <= 20


def test_a_click_on_a_topic_keeps_the_choice_in_other_hierarchies(tmp_path):
    topics = {path: [] for path in ("Trade/Baker/Cakes", "Trade/Smith", "Step/Work", "Step/Billing")}
    project = Project(configure(tmp_path, [], topics, top={"hierarchies": ["Step"]}))
    leads = {
        one.path: one.selection
        for one in branches(
            project, ["Trade/Baker"], dict.fromkeys(set(project.tree.topics) - {"Step/Billing"}, 1)
        )
    }
    assert leads == {
        "Step": ["Trade/Baker", "Step"],
        "Step/Work": ["Trade/Baker", "Step/Work"],
        "Trade": ["Trade"],
        "Trade/Baker": ["Trade/Baker"],
        "Trade/Baker/Cakes": ["Trade/Baker/Cakes"],
    }
    of_the_best = branches(project, [], {"Trade": 2}, is_complete=False)
    assert {one.path: one.count for one in of_the_best if "/" not in one.path} == {"Step": None, "Trade": 2}


def test_the_browser_s_languages_are_taken_in_the_order_of_their_weights():
    assert accepted_languages("en;q=0.5, fr-CH, DE-de;q=0.9,it;q=0, *;q=0.1,x;q=nan,,") == ["fr", "de", "en"]
