import zipfile

import pytest

from ontology import RelationKind, WordNet, find_wordnet
from ontology.relations import words_of
from tests.commands import bingo
from tests.ontology.shared import real_wordnet


@pytest.mark.parametrize(
    ("name", "words"),
    [("Barn owls", ["Tyto alba", "bird of prey", "animal"]), ("geese", ["web-footed", "bird"])],
)
def test_a_description_holds_gloss_synonyms_and_hypernyms(name, words):
    assert all(word in real_wordnet().describe(name) for word in words)


@pytest.mark.parametrize("name", ["", "xyzzy", "?!", "owl " * 500])
def test_an_unknown_name_has_no_description(name):
    assert real_wordnet().describe(name) == ""


@pytest.mark.parametrize(
    ("name", "context", "gloss"),
    [
        ("crane", ["heron", "stork"], "wading bird"),
        ("crane", ["hoist", "machine"], "lifts and moves"),
        ("mouse", [], "rodents"),
        ("mouse", ["computer"], "cursor"),
        ("cast", ["actor", "film"], "actors in a play"),
    ],
)
def test_the_context_chooses_the_sense(name, context, gloss):
    assert gloss in real_wordnet().define(name, context)


def test_edges_have_kinds_and_synonyms_weigh_most():
    edges = {relation.other: relation for relation in real_wordnet().relations("city")}
    names = ["metropolis", "aachen", "state capital", "municipality"]
    assert [edges[name].kind for name in names] == [
        RelationKind.SYNONYM,
        RelationKind.INSTANCE,
        RelationKind.HYPONYM,
        RelationKind.HYPERNYM,
    ]
    assert 1 > edges["metropolis"].weight > edges["aachen"].weight > edges["municipality"].weight > 0


def test_widening_keeps_to_the_sense_and_leaves_out_the_given_words():
    related = real_wordnet().widen(["crane", "heron"])
    assert {"whooping crane", "egret"} <= set(related)
    assert not {"davit", "crane", "heron"} & set(related)


def test_glosses_follow_the_seed():
    wordnet = real_wordnet()
    assert wordnet.glosses(50, 1) == wordnet.glosses(50, 1) != wordnet.glosses(50, 2)
    assert len(wordnet.glosses(50, 1)) == 50


def test_an_archive_on_the_nltk_path_is_found_and_read(tmp_path, monkeypatch):
    source = real_wordnet()
    if source.path.suffix == ".zip":
        pytest.skip("every other test already reads an archive")
    (tmp_path / "corpora").mkdir()
    with zipfile.ZipFile(tmp_path / "corpora/wordnet.zip", "w") as archive:
        for name in ("index.noun", "data.noun", "noun.exc", "data.verb", "data.adj"):
            archive.write(source.path / name, f"wordnet/{name}")
    monkeypatch.setenv("NLTK_DATA", str(tmp_path))
    assert find_wordnet() == tmp_path / "corpora/wordnet.zip"
    assert find_wordnet(source.path) == source.path
    archived = WordNet(find_wordnet())
    assert archived.describe("owl") == source.describe("owl")
    assert archived.glosses(3, 0) == source.glosses(3, 0)


def test_fetch_leaves_an_installed_copy_alone(tmp_path):
    assert str(real_wordnet().path) in bingo(tmp_path, "ontology", "fetch").stdout


def test_the_glossary_finds_the_senses_that_nltk_finds():
    wordnet = real_wordnet()
    for word in set(words_of(" ".join(wordnet.glosses(60, seed=3)))):
        description, gloss = wordnet.describe(word), wordnet.define(word)
        assert bool(description) == bool(gloss)
        assert words_of(description)[:3][: len(words_of(gloss))] == words_of(gloss)[:3]


def test_a_word_is_not_widened_in_a_sense_that_no_neighbour_supports():
    related = real_wordnet().widen("authentication password security ssl privileges roles".split())
    assert "countersign" in related
    assert not {"function", "office", "hallmark", "shelter"} & related.keys()
