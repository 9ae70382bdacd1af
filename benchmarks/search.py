"""Search on 100,000 documents, against a bare full-text query of the same engine.

    [BINGO_TEST_DATA=DIR] python -m benchmarks.search FOLDER [--mysql URL] [--documents N] [--queries N]

The databases are filled once, and used again by later runs. Their texts are passages of real articles
where BINGO_TEST_DATA names them, and otherwise made-up words with Zipf's frequencies.
"""

import argparse
import json
import lzma
import os
import random
import time
from collections.abc import Callable, Iterator
from itertools import accumulate, islice
from pathlib import Path

import numpy as np
from lxml import html
from sqlalchemy import text

from bingo.model.document import StoredDocument
from bingo.model.frontier_entry import Source
from bingo.model.urls import url_key
from bingo.project import Project
from bingo.search import Query, search
from bingo.search.engine import DEPTH
from bingo.search.relevance import term_statistics
from bingo.store.content import directory, documents, topics
from bingo.store.content.directory import FilingRow
from bingo.store.search import index
from classifiers.terms import words
from tests.projects import configure

TOPICS = [f"Field {field}/Subject {subject}" for field in range(4) for subject in range(5)]
BATCH = 1000
BARE = {
    "sqlite": "SELECT rowid FROM entry_terms WHERE entry_terms MATCH :words ORDER BY rank LIMIT 10",
    "mysql": "SELECT id, MATCH (terms) AGAINST (:words IN BOOLEAN MODE) AS score FROM entries "
    "WHERE MATCH (terms) AGAINST (:words IN BOOLEAN MODE) ORDER BY score DESC LIMIT 10",
}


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


def fill(project: Project, count: int) -> None:
    dice = random.Random(0)
    with project.store.transaction() as db:
        if documents.count(db):
            return
        topics.keep_only(db, project.tree.topics)
        ids = topics.ids(db)
    source = enumerate(islice(passages(dice), count))
    while texts := list(islice(source, BATCH)):
        urls = [f"https://host{number % 500}.example/{number}" for number, _ in texts]
        batch = [
            StoredDocument(url_key(u), u, *both, Source.LINK)
            for u, (_, both) in zip(urls, texts, strict=True)
        ]
        with project.store.transaction() as db:
            documents.save(db, batch, None)
            filed = [FilingRow(each.id, 0, ids[dice.choice(TOPICS)], dice.uniform(0.5, 1)) for each in batch]
            directory.refile(db, [each.id for each in batch], filed)
            project.indexer.add(db, batch)


def workload(project: Project, count: int) -> list[str]:
    """Words as texts have them, and so mostly common ones: one, two or three that stand near each other."""
    dice, queries = random.Random(1), []
    with project.store.transaction() as db:
        texts = db.scalars(text("SELECT text FROM entries ORDER BY document_id DESC LIMIT 2000")).all()
    while len(queries) < count:
        found = [word for word in words(dice.choice(texts)) if word.isascii() and project.analyzer.term(word)]
        start = dice.randrange(len(found) or 1)
        queries += [" ".join(found[start : start + dice.choice([1, 1, 2, 2, 3])])] if found else []
    return queries


def commonest(project: Project, queries: list[str], count: int) -> list[str]:
    with project.store.transaction() as db:
        known = term_statistics(project.store, db)
    spellings = {project.analyzer.term(word): word for query in queries for word in query.split()}
    return [spellings[term] for term in sorted(spellings, key=known.idf)[:count]]


def bare(project: Project, typed: str) -> None:
    """The ids of the ten best, from the same index, with no filter, count, title or snippet."""
    tokens = list(map(index.token, project.analyzer.terms(typed)))
    with project.store.transaction() as db:
        sign = "" if db.dialect.name == "sqlite" else "+"
        db.execute(text(BARE[db.dialect.name]), {"words": " ".join(sign + each for each in tokens)}).all()


def milliseconds(job: Callable[..., object], *arguments: object) -> float:
    start = time.perf_counter()
    job(*arguments)
    return (time.perf_counter() - start) * 1000


def measure(name: str, project: Project, queries: list[Query]) -> None:
    """The two take turns, so that both meet the same load and warm caches."""
    theirs, ours = [], []
    for query in queries:
        bare(project, query.words)
        theirs.append(milliseconds(bare, project, query.words))
        ours.append(milliseconds(search, project, query))
    (bare50, bare95), (our50, our95) = (np.percentile(times, [50, 95]) for times in (theirs, ours))
    figures = f"{bare50:.0f} | {bare95:.0f} | {our50:.0f} | {our95:.0f} | {sum(ours) / sum(theirs):.1f}"
    print(f"| {name} | {figures} | {our95 / bare95:.1f} |", flush=True)


def report(project: Project, typed: list[str]) -> None:
    print(f"\n{project.store.name}\n")
    print(
        "| Search | Bare, median ms | Bare, 95% | bingo, median | bingo, 95% | Ratio of sums | Ratio at 95% |"
    )
    print("|---|---|---|---|---|---|---|")
    common, some = commonest(project, typed, 20), typed[: len(typed) // 3]
    measure("Words", project, list(map(Query, typed)))
    measure("The 20 commonest words", project, list(map(Query, common)))
    measure("As a phrase", project, [Query(f'"{each}"') for each in some])
    measure("In a topic", project, [Query(each, topics=["Field 1"]) for each in some])
    for rank in ("cosine", "confidence", "modified", "mix"):
        measure(f"By {rank}", project, [Query(each, rank=rank) for each in some])
    listing = min(milliseconds(search, project, Query(topics=["Field 1"])) for _ in range(3))
    print(f"\nListing a topic that holds a quarter of all takes {listing:.0f} ms.")


def compare(projects: list[Project], typed: list[str]) -> None:
    pairs = [[search(project, Query(each), DEPTH) for project in projects] for each in typed]
    ids = [[[hit.document.id for hit in found.hits] for found in pair] for pair in pairs]
    whole = [set(a) == set(b) for (a, b), pair in zip(ids, pairs, strict=True) if not pair[0].more]
    shared = sum(len(set(a[:10]) & set(b[:10])) for a, b in ids) / sum(len(a[:10]) for a, _ in ids)
    print(
        f"\nOf {len(whole)} searches with up to {DEPTH} hits, {sum(whole)} find the same in both databases."
    )
    print(f"Over all {len(typed)} searches, they share {shared:.0%} of their first ten hits.")


def project_in(folder: Path, database: str, count: int) -> Project:
    folder.mkdir(parents=True, exist_ok=True)
    project = Project(configure(folder, [], {topic: [] for topic in TOPICS}, top={"database": database}))
    fill(project, count)
    return project


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--mysql", metavar="URL", help="of a database that is empty at first")
    parser.add_argument("--documents", type=int, default=100_000)
    parser.add_argument("--queries", type=int, default=300)
    given = parser.parse_args()
    os.environ.pop("BINGO_DATABASE", None)
    databases = {"sqlite": "sqlite:///bingo.db", "mysql": given.mysql}
    projects = [
        project_in(given.folder / name, url, given.documents) for name, url in databases.items() if url
    ]
    typed = workload(projects[0], given.queries)
    for project in projects:
        report(project, typed)
    if given.mysql:
        compare(projects, typed[: len(typed) // 5])


if __name__ == "__main__":
    main()
