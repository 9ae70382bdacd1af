"""The directory and the queries of `benchmarks.search`."""

import json
import lzma
import os
import random
from collections.abc import Iterator
from itertools import accumulate, islice
from pathlib import Path

import numpy as np
from lxml import html

from bingo.model.document import StoredDocument
from bingo.model.frontier_entry import Source
from bingo.model.urls import url_key
from bingo.model.values import Values
from bingo.project import Project
from bingo.project.embeddings import embedder
from bingo.project.vectors import STORED_AS
from bingo.store.content import directory, documents, topics
from bingo.store.content.directory import FilingRow
from bingo.store.search import index, vectors
from classifiers.terms import words

TOPICS = [f"Field {field}/Subject {subject}" for field in range(4) for subject in range(5)]
BATCH = 1000


def passages(dice: random.Random) -> Iterator[tuple[str, str]]:
    """Titles and texts without end. Most have 100 to 500 words, and a few have thousands."""
    if folder := os.environ.get("BINGO_TEST_DATA"):
        with lzma.open(Path(folder, "wiki.jsonl.xz"), "rt", encoding="utf-8") as lines:
            trees = (html.fromstring(json.loads(line)["html"]) for line in lines)
            articles = [(tree.findtext(".//title"), tree.body.text_content().split()) for tree in trees]
    else:
        made_up = ["".join(dice.choices("bdfgklmnprtvaiou", k=7)) for _ in range(100_000)]
        zipf = list(accumulate(1 / (rank + 50) for rank in range(len(made_up))))
        articles = [(word, dice.choices(made_up, cum_weights=zipf, k=3000)) for word in made_up[:4000]]
    sizes = list(accumulate(len(body) for _, body in articles))
    while True:
        [(title, body)] = dice.choices(articles, cum_weights=sizes)
        length = int(dice.lognormvariate(5.4, 0.7))
        start = dice.randrange(max(1, len(body) - length))
        yield title, " ".join(body[start : start + length])


def metadata(dice: random.Random) -> Values:
    """Every other page has an author, a day and two keywords."""
    day = f"{dice.randint(1995, 2024)}-{dice.randint(1, 12):02}-{dice.randint(1, 28):02}"
    keywords = [f"keyword{number}" for number in dice.sample(range(200), 2)]
    values: Values = {"author": [f"Author{dice.randrange(5000)}"], "published": day, "keywords": keywords}
    return values if dice.random() < 0.5 else {}


def fill(project: Project, count: int) -> None:
    """The texts and their topics are drawn as in release 0.1.0, so that both search the same."""
    dice, extras = random.Random(0), random.Random(1)
    with project.store.transaction() as db:
        if documents.count(db):
            return
        topics.keep_only(db, project.tree.topics)
        ids = topics.ids(db)
    source = enumerate(islice(passages(dice), count))
    while texts := list(islice(source, BATCH)):
        pages = ((f"https://host{number % 500}.example/{number}", both) for number, both in texts)
        batch = [
            StoredDocument(url_key(url), url, *both, Source.LINK, language="en", values=metadata(extras))
            for url, both in pages
        ]
        with project.store.transaction() as db:
            documents.save(db, batch, None)
            filed = [FilingRow(each.id, 0, ids[dice.choice(TOPICS)], dice.uniform(0.5, 1)) for each in batch]
            directory.refile(db, [each.id for each in batch], filed)
            project.indexer.add(db, batch)


def fill_vectors(project: Project) -> None:
    """Each is its title's with some noise. That saves an hour, and an exact search takes as long for any."""
    model, noise, after = embedder(project), np.random.default_rng(0), 0
    assert model
    with project.store.transaction() as db:
        vectors.use_model(db, model.name)
        while ids := vectors.missing(db, after, BATCH):
            titles = documents.titles(db, list(ids.values()))
            rows = model.vectors([titles[id_] for id_ in ids.values()])
            rows = rows + noise.normal(0, 0.02, rows.shape)
            rows = (rows / np.linalg.norm(rows, axis=1, keepdims=True)).astype(STORED_AS)
            vectors.save(db, {key: row.tobytes() for key, row in zip(ids.items(), rows, strict=True)})
            after = max(ids)


def workload(project: Project, count: int, sizes: list[int], *, stop_words: bool = False) -> list[str]:
    """Words as texts have them, and so mostly common ones, that stand near each other."""
    dice, queries = random.Random(str([sizes, stop_words])), list[str]()
    with project.store.transaction() as db:
        texts = list(index.shown_texts(db, index.first_ids(db, 4000)[-2000:]).values())
    while len(queries) < count:
        found = [
            w for w in words(dice.choice(texts)) if w.isascii() and (stop_words or project.analyzer.term(w))
        ]
        if len(found) >= (size := dice.choice(sizes)):
            start = dice.randint(0, len(found) - size)
            queries.append(" ".join(found[start : start + size]))
    return queries


def mistyped(text: str) -> str:
    """Without a letter of its longest word."""
    word = max(text.split(), key=len)
    return text.replace(word, word[: len(word) // 2] + word[len(word) // 2 + 1 :], 1)
