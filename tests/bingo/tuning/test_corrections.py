"""What a correction teaches, and what it leaves alone."""

import pytest

from bingo.model.document import StoredDocument
from bingo.model.frontier_entry import Source
from bingo.project import Project
from bingo.store.content import directory, documents, topics
from bingo.store.search import index
from bingo.tuning.corrections import move_page, reject_page
from tests.projects import configure

PAGE = 1


@pytest.fixture
def project(tmp_path):
    tree = {path: {"query": "word"} for path in ("Birds/Owls", "Stars", "Places/Coast")}
    opened = Project(configure(tmp_path, [], tree, top={"hierarchies": ["Places"]}))
    with opened.store.transaction() as db:
        documents.save(db, [StoredDocument(PAGE, "http://a.test/", "Owl", "An owl", Source.LINK)], None)
    yield opened
    opened.store.close()


def page_state(project):
    """Where the page is filed, whether a search finds it, and what it is an example or counterexample of."""
    with project.store.transaction() as db:
        labels = {one.topic: one.positive for one in topics.labels(db)}
        return directory.listings(db, [PAGE])[0].topics, bool(index.indexed(db, [PAGE])), labels


def test_a_page_that_moves_down_is_no_counterexample_of_the_parent(project):
    move_page(project, PAGE, "Birds")
    move_page(project, PAGE, "Birds/Owls")
    filed, _, labels = page_state(project)
    assert (filed, labels) == (["Birds/Owls"], {"Birds/Owls": True})


def test_moving_a_page_below_a_topic_overrules_its_rejection_there(project):
    reject_page(project, PAGE, None)
    move_page(project, PAGE, "Birds/Owls")
    assert page_state(project) == (
        ["Birds/Owls"],
        True,
        {"Birds/Owls": True, "Places": False, "Stars": False},
    )


def test_a_page_is_found_until_it_is_rejected_in_its_last_hierarchy(project):
    move_page(project, PAGE, "Stars")
    move_page(project, PAGE, "Places/Coast")
    reject_page(project, PAGE, "Stars")
    assert page_state(project)[:2] == (["Places/Coast"], True)
    reject_page(project, PAGE, "Places")
    assert page_state(project)[:2] == ([], False)
