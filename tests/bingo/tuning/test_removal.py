"""Removing for good, and the hosts' figures, on both databases."""

import pytest

from bingo.errors import InputError
from bingo.model.document import StoredDocument, Withheld
from bingo.model.frontier_entry import FrontierEntry, Source, UrlState
from bingo.model.urls import url_key
from bingo.project import Project, publishing
from bingo.store.content import directory, documents, topics
from bingo.store.crawl import frontier, host_reports
from bingo.store.crawl.host_reports import HostReport
from bingo.store.search import index
from bingo.tuning import corrections, removal
from tests.projects import configure

PAGES = [
    "http://a.test/owl",
    "http://a.test/OWL",
    "http://a.test/100%25_owl?b=2&a=1",
    "https://a.test/shop/owl",
    "http://www.a.test/owl",
    "http://b.test/?from=http://a.test/",
]


@pytest.fixture
def project(database, tmp_path):
    """All pages are filed, indexed and examples. /old redirects to the first, and /gone has failed."""
    opened = Project(configure(tmp_path, [], {"Owls": {"query": "owl"}}, top={"database": database}))
    pages = [StoredDocument(url_key(url), url, "Owl", "An owl", Source.LINK) for url in PAGES]
    others = [
        FrontierEntry("http://b.test/old", state=UrlState.REDIRECTED, redirect_id=pages[0].id),
        FrontierEntry("http://b.test/gone", state=UrlState.FAILED, outcome="404"),
    ]
    with opened.store.transaction() as db:
        frontier.save_outcomes(db, [*(FrontierEntry(url, state=UrlState.FETCHED) for url in PAGES), *others])
        frontier.add(db, [FrontierEntry("http://a.test/next")])
        documents.save(db, pages, None)
    for page in pages:
        corrections.move_page(opened, page.id, "Owls")
    yield opened
    opened.store.close()


@pytest.mark.parametrize(
    ("target", "lost"),
    [
        ("http://a.test/owl#top", [0]),
        ("http://a.test/100%25_owl?a=1&b=2", [2]),
        ("http://b.test/old", [0]),
        ("https://a.test/shop/*", [3]),
        (" A.test ", [0, 1, 2, 3]),
    ],
)
def test_only_what_is_named_goes_and_it_leaves_no_trace(project, target, lost):
    ids = {url_key(url) for url in PAGES}
    kept = ids - {url_key(PAGES[at]) for at in lost}
    assert removal.plan(project, target) == removal.remove(project, target)
    with project.store.transaction() as db:
        assert documents.load(db, ids).keys() == index.indexed(db, ids) == kept
        assert (
            {one.id for one in directory.listings(db, ids)}
            == {e.document_id for e in topics.labels(db)}
            == kept
        )
        assert {
            id_ for id_, place in frontier.load(db, ids).items() if place.state is UrlState.FETCHED
        } == kept
    refusal = Project(project.folder).settings.crawl.refusal
    assert [at for at, url in enumerate(PAGES) if "crawl.exclude" in refusal(url)] == lost


def test_no_correction_files_a_page_that_asks_not_to_be_indexed(project):
    with project.store.transaction() as db:
        publishing.withdraw(db, url_key(PAGES[0]), Withheld.NOINDEX)
    with pytest.raises(InputError, match="marked noindex"):
        corrections.move_page(project, url_key(PAGES[0]), "Owls")


def test_hosts_are_counted_by_what_came_of_their_pages(project):
    with project.store.transaction() as db:
        assert host_reports.busiest(db, 2) == [
            HostReport("a.test", 4, 1, 0, 4),
            HostReport("b.test", 1, 0, 1, 1),
        ]
        assert [(one.url, one.reason) for one in host_reports.latest_failures(db, 5)] == [
            ("http://b.test/gone", "404")
        ]


@pytest.mark.parametrize("target", ["", "*", "https://*/*", "http*", "owls", "a.test/page", "ftp://a.test/*"])
def test_what_is_unclear_or_would_take_everything_is_refused(tmp_path, target):
    project = Project(configure(tmp_path, [], {}))
    with pytest.raises(InputError, match="Write a host"):
        removal.remove(project, target)
    assert Project(tmp_path).settings.crawl.exclude == []
