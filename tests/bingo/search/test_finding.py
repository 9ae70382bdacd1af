"""Each test runs on SQLite and on MariaDB."""

import random
from datetime import date, datetime

import pytest

from bingo.extract import READERS
from bingo.model.frontier_entry import Source
from bingo.search import Query, QueryError, facets_of, search, topic_counts
from bingo.store.content import documents
from bingo.store.crawl import links
from tests.bingo.search.directories import SampleDirectory, page


def test_the_engine_finds_what_a_look_at_every_text_finds(sample):
    """Among the words are some that InnoDB would drop, and some that a collation would take for one."""
    dice, words = random.Random(0), "eu com www 7 owl ŋ n かき カキ 𠀀 𠀁 да".split()
    texts = {f"t{n}": f" {' '.join(dice.choices(words, k=dice.randint(1, 14)))} " for n in range(60)}
    sample.put(*(page(title, text) for title, text in texts.items()))
    sizes = []
    for _ in range(120):
        wanted, unwanted = (
            [" ".join(dice.choices(words, k=dice.choice([1, 1, 2]))) for _ in range(dice.randint(least, 2))]
            for least in (1, 0)
        )
        typed = " ".join([*(f'"{each}"' for each in wanted), *(f'-"{each}"' for each in unwanted)])
        expected = [
            title
            for title, text in texts.items()
            if all(f" {each} " in text for each in wanted)
            and not any(f" {each} " in text for each in unwanted)
        ]
        assert sample.found(typed, rank=dice.choice(["bm25", "new"])) == sorted(expected), typed
        sizes.append(len(expected))
    assert sum(map(bool, sizes)) > 60


def test_a_phrase_does_not_run_from_the_title_into_the_text(sample):
    sample.put(page("Barn owls", "Nests of straw"))
    assert sample.found('"barn owl" "nest of straw"') == ["Barn owls"]
    assert sample.found('"owls nests"') == sample.found('"owls barn"') == []


def test_german_words_are_found_and_left_out_within_compounds(tmp_path, database):
    sample = SampleDirectory(tmp_path, database, language="german")
    sample.put(page("A", "Entsorgung von Elektroschrott"), page("B", "Entsorgung beim Schrotthändler"))
    sample.put(page("C", "Entsorgung von Müll"))
    assert sample.found("Schrott") == ["A", "B"]
    assert sample.found("entsorgung -schrott") == sample.found("Muell") == ["C"]
    [hit] = search(sample.project, Query("schrott elektro")).hits
    assert [hit.snippet[start:end] for start, end in hit.highlights] == ["Elektroschrott"]


def test_each_office_format_is_a_type(sample):
    for name in ("doc", "docx", "xls"):
        media_type = READERS[name].media_types[0]
        sample.put(
            page(name, "oven", f"http://example.org/{name}", media_type=media_type), under=["Trade/Baker"]
        )
    assert [sample.found("oven", type=name) for name in ("docx", "xls", "odt")] == [["docx"], ["xls"], []]


def test_filters_narrow_with_words_and_without(sample):
    old = {"modified_at": datetime(2020, 5, 17, 23, 59, 59)}
    sample.put(page("A", "oven", "http://www.example.org:8080/a"), under=["Trade/Baker", "Step/Work"], **old)
    sample.put(
        page("B", "oven", "https://example.org/b", media_type="application/pdf"), under=["Trade/Smith"]
    )
    sample.put(
        page("C", "oven", "http://myexample.org/www.example.org/", Source.EXAMPLE), under=["Step/Work"]
    )
    sample.record("D", "http://library.test/d", snippet="oven")
    for expected, filters in [
        ("ABD", {"topics": ["Trade"]}),
        ("A", {"topics": ["Trade", "Step/Work"]}),
        ("", {"topics": ["Step/Billing"]}),
        ("AB", {"host": "Example.org"}),
        ("A", {"host": "http://www.example.org:8080/x"}),
        ("B", {"type": "pdf"}),
        ("AC", {"type": "html"}),
        ("D", {"type": "record"}),
        ("C", {"source": "example"}),
        ("A", {"since": date(2020, 5, 17), "until": date(2020, 5, 17)}),
        ("BCD", {"since": date(2020, 5, 18), "until": date.max}),
    ]:
        assert sample.found("oven", **filters) == sample.found(**filters) == list(expected), filters
    assert topic_counts(sample.project, Query(topics=["Step"])) == {
        **dict.fromkeys(sample.project.tree.topics, 0),
        "Step": 2,
        "Step/Work": 2,
        "Trade": 1,
        "Trade/Baker": 1,
    }


def test_neighbours_are_found_through_redirects(sample):
    hub, owl, gull = (sample.put(page(name, "bird")) for name in ("Hub", "Owl", "Gull"))
    sample.link(hub, "http://example.org/old", redirect=owl)
    sample.link(hub, gull.url)
    sample.link(gull, owl.url)
    for words in ("", "bird"):
        assert sample.found(words, linking_to=owl.id) == ["Gull", "Hub"]
        assert sample.found(words, linked_from=hub.id) == ["Gull", "Owl"]
        assert sample.found(words, linked_from=owl.id) == []


def test_the_pages_that_link_to_one_are_found_in_every_volume(sample, monkeypatch):
    monkeypatch.setattr(links, "PAGES_PER_VOLUME", 3)
    owl, titles = sample.put(page("Owl", "bird")), [f"Hub {number:02}" for number in range(20)]
    for number, title in enumerate(titles):
        hub = sample.put(page(title, "bird"))
        sample.link(hub, *([owl.url] if number % 2 else ["http://example.org/old", owl]))
    with sample.transaction() as db:
        assert 3 <= db.exec_driver_sql("SELECT count(DISTINCT volume) FROM citations").scalar() <= 12
    assert sample.found(linking_to=owl.id) == sample.found("bird", linking_to=owl.id) == titles


def test_sqlite_finds_them_without_reading_all_links(tmp_path):
    sample = SampleDirectory(tmp_path)
    sample.link(page("Hub"), page("Owl").url)
    with sample.transaction() as db:
        query = links.leading_to(db, page("Owl").id).compile(compile_kwargs={"literal_binds": True})
        step, of_source = (row[-1] for row in db.exec_driver_sql(f"EXPLAIN QUERY PLAN {query}"))
    assert "(volume=? AND target_id=?)" in step and "PRIMARY KEY" in of_source


def test_a_page_replaces_its_record_and_shows_its_fields(sample):
    book = sample.put(page("The book", "owls at dusk"))
    sample.record("The record", book.url, author="Achebe", snippet="owls")
    for words in ("owls", ""):
        results = search(sample.project, Query(words))
        [found] = (hit.document for hit in results.hits)
        assert (found.id, found.portal, found.fields["author"]) == (book.id, "library", "Achebe")
        assert results.total == facets_of(sample.project, results).topic["Trade"] == 1
    assert sample.found("achebe") == sample.found(type="record") == ["The record"]
    assert sample.found(similar_to=book.id) == []


def test_a_page_that_is_not_in_the_directory_leads_nowhere(sample):
    with sample.transaction() as db:
        documents.save(db, [page("Secret", "owl")], None)
    for id_ in (page("Secret").id, 2**64):
        with pytest.raises(QueryError, match="not in the directory"):
            sample.found(similar_to=id_)
