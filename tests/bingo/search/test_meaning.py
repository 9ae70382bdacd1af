"""Vectors, with a real model."""

import pytest

from bingo.errors import BingoError
from bingo.project import Project
from bingo.project.embeddings import embedder
from bingo.project.vectors import VectorWriter
from bingo.store.content import erasure
from bingo.store.search import vectors
from tests.bingo.search.directories import SampleDirectory, page
from tests.commands import bingo
from tests.projects import configure

LEARNING = {"embeddings": "Xenova/all-MiniLM-L6-v2"}
TEXTS = {
    "Physician": "A physician treats sick patients in the hospital.",
    "Surgeon": "Surgery and medicine heal illness.",
    "Loaf": "Knead the dough and bake the bread in an oven.",
    "Thesis": "The doctor of philosophy wrote on volcanoes.",
}


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    try:
        return embedder(SampleDirectory(tmp_path_factory.mktemp("model"), learning=LEARNING).project)
    except BingoError as error:
        pytest.skip(str(error))


def test_words_and_vectors_are_fused_and_the_vectors_follow_the_directory(
    tmp_path, database, model, monkeypatch
):
    monkeypatch.setattr("bingo.project.vectors._BATCH", 3)
    monkeypatch.setattr("bingo.search.retrievers.vectors.embedder", lambda _: model)
    sample = SampleDirectory(tmp_path, database, learning=LEARNING)
    physician, asked = (
        sample.put(*(page(*each) for each in TEXTS.items())),
        "how does a doctor cure a disease",
    )
    assert sample.ranked(asked, match="best") == ["Thesis"]
    assert VectorWriter(sample.project, model).step()
    writer = VectorWriter(sample.project, model)
    assert (writer.count_missing(), writer.step(), writer.step()) == (1, True, False)

    assert sample.found(asked, match="best") == ["Physician", "Surgeon", "Thesis"]
    for strict in ("-hospital -surgery", '"philosophy"'):
        assert sample.found(f"{asked} {strict}", match="best") == ["Thesis"]
    assert sample.found(asked, match="best", type="pdf") == sample.found(asked) == []
    assert sample.ranked(similar_to=physician.id)[0] == "Surgeon"

    sample.put(page("Loaf", "Nurses and clinics care for the ill, as a physician does in a hospital."))
    assert writer.count_missing() == 1 and writer.step()
    assert "Loaf" in sample.ranked(similar_to=physician.id)
    sample.project.store.retry_transaction(lambda db: erasure.erase(db, [physician.id]))
    assert "Physician" not in sample.found(asked, match="best")
    with sample.transaction() as db:
        assert len(vectors.ids_after(db, 0)) == 3
        vectors.use_model(db, "another")
    assert writer.count_missing() == 3
    sample.project.store.close()


def test_a_crawl_leaves_no_document_without_a_vector(tmp_path, serve, model):
    site = serve({f"/{title}": f"<title>{title}</title><p>{text}" for title, text in TEXTS.items()})
    topics, start = {"All": {"urls": [site.url("/*")]}}, [site.url(f"/{title}") for title in TEXTS]
    configure(tmp_path, [site], topics, top={"learning": LEARNING}, start=start)
    bingo(tmp_path, "crawl", "--max-pages", 5)
    with Project(tmp_path).store.transaction() as db:
        assert len(vectors.ids_after(db, 0)) == len(TEXTS)
    assert "New: 0." in bingo(tmp_path, "embed").stdout
