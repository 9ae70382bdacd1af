"""A newer reader gives stored pages a new text, which is neither a change nor an outage."""

import random
from dataclasses import replace

import pytest

from bingo.crawl.revisits.rereading import really_differs
from bingo.model.document import StoredDocument
from bingo.model.frontier_entry import Source
from bingo.store.content import documents
from tests.bingo.crawl.birds import EXAMPLES, article, crawl, exported, logged
from tests.bingo.crawl.test_outages import AT_ONCE, BAD_NIGHTS, PAGES, healthy, night
from tests.stored import connected, stored_texts
from tests.webs import prose

FIRST = "Barn owls hunt voles over rough grassland at dusk, and they find them by ear alone."
SECOND = "A pair raises 4 to 6 young in a good year, mostly in barns and in hollow trees."
COMMENT = "What a lovely piece, thank you so much for writing it, I shall tell all my friends."


@pytest.mark.parametrize(
    ("text", "differs"),
    [
        (f"{FIRST}\n{SECOND}", False),
        (f"{FIRST} {SECOND.replace('4 to', '4to')}", False),
        (f"{FIRST}\nWingspan\t85 cm\nowl = Owl(name)\n{SECOND}", False),
        (f"{FIRST}\n{SECOND.replace('6', '9')}", True),
        (
            f"{FIRST}\n{SECOND}\nSince last winter the species has also been breeding on two of the islands.",
            True,
        ),
        ("This page has been withdrawn by its author", True),
    ],
)
def test_only_other_content_is_a_change(text, differs):
    old = StoredDocument(1, "http://a.test/", "Owls | Marsh", f"{FIRST}\n{SECOND}\n{COMMENT}", Source.LINK)
    assert really_differs(old, replace(old, title="Owls", text=text)) == differs


def as_an_older_reader(page):
    """It kept far more comments than there is text."""
    comments = prose(random.Random(page.id), "town", "football", length=900)
    return replace(page, title=f"{page.title} | Marsh", text=f"{page.text}\n{comments}", reader_version=0)


@pytest.fixture
def site(serve, tmp_path):
    site = serve(healthy())
    crawl(tmp_path, [site], EXAMPLES, **AT_ONCE)
    site.texts = stored_texts(tmp_path)
    with connected(tmp_path) as db:
        pages = documents.load(db, documents.page_ids(db)).values()
        documents.save(db, [as_an_older_reader(page) for page in pages], None)
    return site


def test_pages_are_read_again_in_full_and_only_real_changes_count(site, tmp_path):
    before = exported(tmp_path, site)
    site.pages = healthy(**{"7": article("another")})
    assert night(tmp_path) == []
    after, texts = exported(tmp_path, site), stored_texts(tmp_path)
    assert [path for path in before if after[path]["changed_at"] != before[path]["changed_at"]] == ["/7"]
    assert [url for url in texts if texts[url] != site.texts[url]] == [site.url("/7")]
    assert not any("Marsh" in row["title"] for row in after.values())
    assert sum(line["result"] == "unchanged" for line in logged(tmp_path, site).values()) == PAGES - 1

    night(tmp_path)
    assert {line["status"] for path, line in logged(tmp_path, site).items() if path in after} == {304}


@pytest.mark.parametrize("kind", [kind for kind in BAD_NIGHTS if "notice" in kind and "some" not in kind])
def test_a_notice_is_still_held_back(site, tmp_path, kind):
    texts, site.pages = stored_texts(tmp_path), BAD_NIGHTS[kind]
    assert night(tmp_path) != []
    assert stored_texts(tmp_path) == texts
