import ast
import re
from pathlib import Path
from string import Formatter

import pytest
from jinja2 import nodes

from bingo.project import Project
from bingo.web import rendering
from bingo.web.filters import link
from bingo.web.guards import RateLimit
from bingo.web.languages import LANGUAGES
from bingo.web.results import branches
from tests.projects import configure


def sentences():
    """Of the readers' templates, and of the errors that readers can meet."""
    for path in (rendering.FOLDER / "templates").glob("*.html"):
        for call in rendering.environment.parse(path.read_text("utf-8")).find_all(nodes.Call):
            if getattr(call.node, "name", "") == "_" and isinstance(call.args[0], nodes.Const):
                yield call.args[0].value
    for path in [*rendering.FOLDER.glob("*.py"), *Path(rendering.FOLDER.parent, "search").glob("*.py")]:
        for call in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(call, ast.Call) and getattr(call.func, "id", "") == "QueryError":
                yield call.args[0].value


def test_every_sentence_has_its_german_with_the_same_values():
    german, found = LANGUAGES["de"].sentences, set(sentences())
    assert len(found) > 100
    assert found - german.keys() == set()
    for english, translated in german.items():
        [theirs, ours] = (
            {name for _, name, *_ in Formatter().parse(t) if name} for t in (english, translated)
        )
        assert theirs == ours, english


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


def test_a_click_on_a_topic_keeps_the_choice_in_other_hierarchies(tmp_path):
    topics = {path: [] for path in ("Trade/Baker/Cakes", "Trade/Smith", "Step/Work", "Step/Billing")}
    project = Project(configure(tmp_path, [], topics, top={"hierarchies": ["Step"]}))
    leads = {one.path: one.leads_to for one in branches(project, ["Trade/Baker"], {"Step/Billing": 0})}
    assert leads == {
        "Step": ["Trade/Baker", "Step"],
        "Step/Work": ["Trade/Baker", "Step/Work"],
        "Trade": ["Trade"],
        "Trade/Baker": ["Trade/Baker"],
        "Trade/Baker/Cakes": ["Trade/Baker/Cakes"],
    }
