"""Questions, slips and suggestions, on SQLite and on MariaDB."""

import random

import pytest

from bingo.search import Query, search, suggest, vocabulary
from bingo.search.retrievers import words as by_words
from bingo.store.search import index
from tests import mariadb
from tests.bingo.search.directories import SampleDirectory, page
from tests.bingo.search.test_languages import marked, read
from tests.ontology.shared import real_wordnet
from tests.texts import OWLS


def best(sample, words, **more):
    return search(sample.project, Query(words, match="best", **more))


def lacking(sample, words, **more):
    return [(hit.document.title, *hit.missing) for hit in best(sample, words, **more).hits]


def test_all_words_come_first_and_the_others_say_what_they_lack(sample):
    sample.put(
        page("Far", f"A barn stands here. {'Hay lies about. ' * 30} An owl calls."),
        page("Near", f"A barn owl calls here. {'Hay lies about. ' * 30}"),
        page("Barn owl", f"It calls here. {'Hay lies about. ' * 30}"),
        page("Owls", "Owl after owl hunts mice."),
        page("Gulls", "They call."),
    )
    assert lacking(sample, "barn owl") == [("Barn owl",), ("Near",), ("Far",), ("Owls", "barn")]
    assert lacking(sample, "what do owls hunt in Xqzzy?")[0] == ("Owls", "xqzzy")
    assert lacking(sample, 'mice "barn owl" -"owl calls"') == [("Barn owl", "mice")]
    assert lacking(sample, "mice gull", within=["barn owl"])[0] == ("Owls", "barn", "gull")
    assert sample.found("mice gull", within=["barn owl"], match="best") == ["Owls"]
    assert sample.found("barn owl", match="best", rank="new") == ["Barn owl", "Far", "Near"]
    assert sample.found("mice gull", match="best", rank="new") == ["Gulls", "Owls"]
    assert sample.found("mice gull") == sample.found("mice gull", match="best", type="pdf") == []


def test_or_prefixes_and_technical_words(sample):
    texts = {
        "c": "Written in C, with asyncio. We gather the configuration.",
        "plus": "Written in C++17: await asyncio.gather(*tasks) in a happy way.",
        "sharp": "Written in C#. Read pg_stat_activity to configure it.",
        "parts": "The pg stat activity of a conference.",
    }
    sample.put(*(page(title + "1", text) for title, text in texts.items()))
    for typed, expected in {
        "C++": "plus",
        "c#": "sharp",
        '"in C" gather -c++': "c",
        "F#": "",
        "asyncio.gather": "plus",
        "pg_stat_activity": "sharp",
        "pg_stat*": "sharp",
        "stat_activity": "parts sharp",
        "conf*": "c parts sharp",
        "configura*": "c sharp",
        "happy* OR conference": "parts plus",
        '"stat activity" OR "activity stat" OR tasks -read': "parts plus",
    }.items():
        for match in ("all", "best"):
            assert [title[:-1] for title in sample.found(typed, match=match)] == expected.split(), typed


def test_the_ontology_gives_synonyms(tmp_path):
    (tmp_path / "words.txt").write_text("film = movie, motion picture\nsci fi = science fiction")
    sample = SampleDirectory(tmp_path, portals={"ontologies": ["words.txt"]})
    sample.put(page("A", "a movie"), page("B", "a film"), page("C", "a motion picture"), page("D", "sci fi"))
    sample.put(page("E", "a picture of a firm"), page("F", "a car"))
    assert lacking(sample, "films") == [("B",), ("A",), ("C",)]
    assert lacking(sample, "science fiction") == [("D",)]
    sample.put(page("G", "", values={"motion_picture": "Jaws"}))
    assert sample.found("film=jaws") == ["G"]
    assert sample.found("film") == sample.found('"film"', match="best") == ["B"]
    if sample.project.wordnet:
        assert lacking(sample, "automobile") == [("F",)]


@pytest.mark.parametrize("sampled", [5000, 0])
def test_slips_are_corrected_from_what_is_published(sample, monkeypatch, sampled):
    monkeypatch.setattr(vocabulary, "MAX_DOCUMENTS", sampled)
    monkeypatch.setattr(vocabulary, "_MIN_SECONDS_TO_KEEP", -1)
    monkeypatch.setattr(vocabulary, "_REST", 10**9)
    leaving = sample.put(page("Leaving", "The quetzalcoatl"), page("Owls", "Feathers of pg_stat_activity"))
    sample.put(page("Secret", "The platypus", private_scope="intranet.test"))
    sample.put(page("Unshown", "The wolverine", noarchive=True))
    for typed, expected in {
        'Feathres -owsl "feathrs"': 'feathers -owsl "feathrs"',
        "pg_stat_activty?": "pg_stat_activity?",
        "quetzalcoat": "quetzalcoatl",
        "feathered owl": None,
        "platypuz wolverime": None,
    }.items():
        assert best(sample, typed).corrected == expected
    assert lacking(sample, "fethers") == [("Owls",)]
    assert lacking(sample, "fethers", correct=False) == sample.found("fethers") == []
    assert suggest(sample.project, "owl fe") == ["owl feathers"]
    assert suggest(sample.project, "quetz") == ["quetzalcoatl"]
    assert suggest(sample.project, "pg_st") == ["pg_stat_activity"]
    assert suggest(sample.project, "fethers") == ["feathers"]
    sample.project.store.retry_transaction(lambda db: index.remove(db, [leaving.id]))
    assert best(sample, "quetzalcoat").corrected is None
    assert [suggest(sample.project, each) for each in ("quetz", "platy", "wolve", "", "owl ")] == [[]] * 5


def test_a_word_is_first_completed_as_it_follows_the_one_before(tmp_path):
    sample = SampleDirectory(tmp_path)
    sample.put(page("A", "A barn swallow swims"), page("B", "It swims near the barn"), page("C", "A swan"))
    assert suggest(sample.project, "Barn sw") == ["Barn swallow", "Barn swims", "Barn swan"]


def test_two_slips_and_a_missing_space(tmp_path):
    sample = SampleDirectory(tmp_path)
    sample.put(page("Barn owls", "Their plumages, in a form and from a farm"), page("Other", "from"))
    typed = ["plummagez", "barnowls", "frmo owls", "frmo", "xqzzy"]
    assert [best(sample, each).corrected for each in typed] == [
        "plumages",
        "barn owls",
        "from owls",
        None,
        None,
    ]


def test_a_noun_of_the_dictionary_is_only_taken_for_a_likely_slip(tmp_path):
    real_wordnet()
    sample = SampleDirectory(tmp_path)
    sample.put(page("Heroes", "A hero is born under a full moon, at the coast."))
    typed = ["gull", "heron", "barn", "cost", "vull"]
    assert [best(sample, each).corrected for each in typed] == [None, None, None, "coast", "full"]


def test_accents_and_scripts_without_spaces(sample):
    french = read("fr", f"{OWLS['fr']} Le maïs de la qualité supérieure.")
    sample.put(french, read("zh", OWLS["zh"]), read("en", OWLS["en"]), read("de", f"{OWLS['de']} How do I"))
    assert sample.found("mais") == sample.found('"qualite superieure"') == ["fr"]
    assert marked(best(sample, "le mais").hits[0]) == "maïs"
    assert lacking(sample, "钟楼古老") == [("zh",)]
    assert lacking(sample, "钟楼电脑") == [("zh", "电脑")]
    assert lacking(sample, "how do I find the nests") == [("en", "find")]


def test_both_databases_give_the_same_first_page(tmp_path, mariadb_port, monkeypatch):
    """There are more matches than are ranked, and the commonest words are too common to search by."""
    monkeypatch.setattr("bingo.search.engine.DEPTH", 100)
    monkeypatch.setattr(by_words, "MAX_MATCHES", 300)
    dice, words = random.Random(0), [f"w{number}" for number in range(400)]
    weights = [1 / (rank + 5) for rank in range(len(words))]
    texts = [dice.choices(words, weights, k=dice.randint(10, 60)) for _ in range(300)]
    found = []
    for name, database in {"a": "sqlite:///bingo.db", "b": mariadb.new_database(mariadb_port)}.items():
        (tmp_path / name).mkdir()
        sample = SampleDirectory(tmp_path / name, database)
        sample.put(*(page(f"t{number}", " ".join(text)) for number, text in enumerate(texts)))
        asked = [" ".join(text[: 1 + number % 10]) for number, text in enumerate(texts[:20])]
        asked.append("w0 w1 w2 w3")
        found.append([lacking(sample, words) for words in asked])
        sample.project.store.close()
    assert found[0] == found[1]
    assert found[0][9][0] == ("t9",)
