"""One directory in many languages, and queries that do not say theirs."""

from datetime import date

import pytest

from bingo.api import Directory
from bingo.ingest.incoming import as_stored
from bingo.model.directives import Directives
from bingo.model.document import Metadata, ParsedDocument
from bingo.search import Query, search
from bingo.store.content import erasure
from tests.stored import everything, views
from tests.texts import OWLS

FINDS = {  # a query, with the language that it finds and what is highlighted
    "nests": ("en", "nesting"),
    "Turm": ("de", "Türmen"),
    '"alter Turm"': ("de", "alten Türmen"),
    "prairie": ("fr", "prairies"),
    "coeur universite": ("fr", "cœur université"),
    "anidar": ("es", "anida"),
    "vecchio paesi": ("it", "vecchie paese"),
    "kerkuilen": ("nl", "kerkuil"),
    "morkt traeer": ("da", "mørkt træer"),
    "plomykowka kosciolow": ("pl", "Płomykówka kościołów"),
    "istanbul kule": ("tr", "İstanbul kulelerde"),
    "башня": ("ru", "башнях"),
    "κουκουβαγια": ("el", "κουκουβάγια"),
    "किताब": ("hi", "किताबों"),
    "ทำรัง": ("th", "ทำรัง"),
    "古老的钟楼": ("zh", "古老的钟楼"),
    "鸮": ("zh", "鸮"),
    "python记录": ("zh", "Python 记录"),
    "フクロウ 子育て": ("ja", "フクロウ 子育て"),
    "올빼미": ("ko", "올빼미"),
}


def read(name, text, **more):
    return as_stored(ParsedDocument(f"http://example.org/{name}", "text/html", name, text, **more))


def marked(hit):
    return " ".join(hit.snippet[start:end] for start, end in hit.highlights)


@pytest.mark.parametrize("rank", ["bm25", "new"])
def test_words_find_their_page_in_any_language_and_spelling(sample, rank):
    sample.put(*(read(f"p{number}", text) for number, text in enumerate(OWLS.values())))
    for typed, expected in FINDS.items():
        hits = search(sample.project, Query(typed, rank=rank)).hits
        assert [(hit.document.language, marked(hit)) for hit in hits] == [expected], typed
    for typed in (
        "钟楼古老",
        "草地多年",
        "鸮 -钟楼",
        '"Türme alt"',
        "Wiese -Turm",
        "prairie -universite",
        "ताब",
    ):
        assert sample.found(typed, rank=rank) == [], typed


def test_hits_of_all_languages_are_ranked_together(sample):
    sample.put(
        read("both", f"{OWLS['en']} The war of the radio."),
        read("often", f"{OWLS['de']} Es war im Radio, Radio, Radio."),
        read("once", f"{OWLS['fr']} {OWLS['fr']} La radio."),
    )
    assert sample.ranked("radio") == ["often", "both", "once"]
    assert sample.ranked("war radio") == ["both", "often"]  # in German, "war" is a stop word
    assert sample.found("radio -tour -church") == ["often"]


def test_similar_pages_are_sought_in_the_page_s_language(sample):
    model = sample.put(read("a", OWLS["fr"]), read("b", OWLS["fr"] + " Les aigles."), read("c", OWLS["en"]))
    assert sample.found(similar_to=model.id) == ["b"]


def test_a_snippet_without_spaces_shows_the_match(sample):
    sample.put(read("long", OWLS["zh"] * 20 + "第 3 章讲的是田鼠。" + OWLS["zh"] * 20))
    (hit,) = search(sample.project, Query("田鼠")).hits
    assert marked(hit) == "田鼠" and len(hit.snippet) > 100


@pytest.mark.parametrize(
    ("limits", "shown"),
    [
        ({}, "Quokkas at dusk?"),
        ({"max_snippet": 7}, "Quokkas"),
        ({"max_snippet": 0}, None),
        ({"noarchive": True}, None),
    ],
)
def test_what_a_page_says_of_itself_is_shown_within_its_limits_and_erased_with_it(sample, limits, shown):
    said = Metadata(date(2019, 5, 4), ("Marsh Society",), "Quokkas at dusk\ud83d")
    page = sample.put(read("owl", OWLS["de"], metadata=said, directives=Directives(**limits)))
    with Directory(sample.project.folder) as directory:
        found = directory.document(page.id)
    assert (found.language, found.published, found.values["author"]) == ("de", said.published, [*said.author])
    assert found.values.get("description") == shown
    (row,) = views(sample.project.folder)["bingo_documents"]
    assert "Marsh Society" in row and ("Quokkas" in row) == bool(shown)

    sample.project.store.retry_transaction(lambda db: erasure.erase(db, [page.id]))
    erasure.scrub(sample.project.store)
    assert "marsh society" not in everything(sample.project.folder)
