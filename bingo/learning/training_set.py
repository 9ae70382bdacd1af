"""Building the training set: the examples, a sample of the crawl, and off-topic background texts."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import chain
from typing import Self

from bingo.model.document import StoredDocument
from bingo.model.urls import host_of, is_web, key
from bingo.project import Project
from bingo.project.embeddings import embedder
from bingo.store import Db
from bingo.store.content import directory, documents, topics
from bingo.store.content.topics import Example
from bingo.store.crawl import links
from classifiers.embeddings import page_text
from classifiers.terms import Analyzer, Bag, analyzer_for, words
from classifiers.training_set import TopicExamples, TrainingSet
from classifiers.tree import TopicTree
from ontology import WordNet

RECENT_PAGES = 800
_FILED_PAGES = 200
_BACKGROUND_TEXTS = 100
_GLOSSES_PER_TEXT = 30
_MIN_REPEATS = 3
_COMPARED_PAGES = 40


@dataclass(frozen=True)
class TrainingInput:
    """All that a training reads from the store."""

    labels: Sequence[Example]
    archetypes: Sequence[Example]
    examples: Mapping[int, StoredDocument]
    sample: Sequence[StoredDocument]
    links: Sequence[tuple[int, int]]

    @classmethod
    def read(cls, db: Db) -> Self:
        labels, archetypes = topics.labels(db), topics.labels(db, topics.ARCHETYPES)
        examples, sample = documents.load(db, [one.document_id for one in labels]), _sample(db, archetypes)
        graph = links.pairs_leaving(db, {**examples, **sample})
        return cls(labels, archetypes, examples, list(sample.values()), graph)


def training_sets(project: Project, inputs: TrainingInput) -> Iterator[TrainingSet]:
    """One for each language of the examples. The first takes the queries, and texts of unknown language."""
    languages = _languages(project, inputs)
    for language in languages:
        own = {language, None} if language == languages[0] else {language}
        training_set = _training_set(project, _in_languages(inputs, own, languages), language, None in own)
        if training_set.by_topic:
            yield training_set


def _languages(project: Project, inputs: TrainingInput) -> list[str]:
    """The commonest first. Examples of unknown language speak for the project's, but only as the first."""
    positives = sorted({one.document_id for one in inputs.labels if one.positive})
    found, fallback = [inputs.examples[id_].language for id_ in positives], project.analyzer.language
    ranked = [code for code, _ in Counter(one or fallback for one in found).most_common()] or [fallback]
    return [ranked[0], *(code for code in ranked[1:] if code in found)]


def _in_languages(
    inputs: TrainingInput, own: Collection[str | None], taught: Collection[str]
) -> TrainingInput:
    """A counterexample in a language without examples counts in all."""
    examples = {
        id_: page
        for id_, page in inputs.examples.items()
        if page.language in own or (page.language and page.language not in taught)
    }
    labels = [one for one in inputs.labels if one.document_id in examples]
    sample = [page for page in inputs.sample if page.language in own]
    return replace(inputs, labels=labels, examples=examples, sample=sample)


def _training_set(project: Project, inputs: TrainingInput, language: str, is_first: bool) -> TrainingSet:
    """Topics without a query are left out if none of their examples could be fetched or read."""
    examples = inputs.examples
    analyzer = analyzer_for(language)
    crawled = [page for page in inputs.sample if page.id not in examples and _is_trainable(analyzer, page)]
    boilerplate = _boilerplate(examples.values(), crawled)
    pages = [*(replace(page, text=_without(boilerplate, page)) for page in examples.values()), *crawled]
    texts = {page.id: project.bag(page, language) for page in pages}
    wording = [page_text(page.title, page.text) for page in pages]
    for topic in project.settings.topic if is_first else ():
        if bag := _query_bag(project, analyzer, topic.query):
            texts[_query_key(topic.path)] = bag
            wording.append(topic.query)
    by_topic = {path: _topic_examples(project, path, inputs, texts) for path in project.tree.topics}
    trainable = [path for path, one in by_topic.items() if one.examples or one.query]
    tree = TopicTree(trainable, project.settings.hierarchies)
    by_topic = {path: by_topic[path] for path in tree.topics}
    background = background_texts(project.wordnet) if project.wordnet and language == "en" else {}
    model = embedder(project) if by_topic else None
    return TrainingSet(
        *(analyzer, tree, texts, by_topic),
        crawled=[page.id for page in crawled],
        background=list(background.values()),
        is_further_language=not is_first,
        urls={page.id: page.url for page in pages if page.url and is_web(page.url)},
        links=[link for link in inputs.links if link[0] in texts],
        embeddings=model.vectors([*wording, *background]) if model else None,
    )


def _topic_examples(
    project: Project, topic: str, inputs: TrainingInput, texts: Collection[int]
) -> TopicExamples:
    labels, archetypes = inputs.labels, inputs.archetypes
    return TopicExamples(
        examples=[one.document_id for one in labels if one.topic == topic and one.positive],
        counterexamples=[one.document_id for one in labels if one.topic == topic and not one.positive],
        query=_query_key(topic) if _query_key(topic) in texts else None,
        archetypes=[one.document_id for one in archetypes if one.topic == topic and one.document_id in texts],
        threshold=project.settings.thresholds[topic],
    )


def _query_key(topic: str) -> int:
    return key(f"query:{topic}")


def _sample(db: Db, archetypes: Sequence[Example]) -> Mapping[int, StoredDocument]:
    """The latest pages and the best of each topic. The sample does not grow with the crawl."""
    ids = [example.document_id for example in archetypes]
    topic_ids = [id_ for _, id_ in sorted(topics.ids(db).items())]
    for topic_id in topic_ids:
        ids += directory.best_pages(db, topic_id, max(_FILED_PAGES // len(topic_ids), 10))
    return documents.load(db, dict.fromkeys([*documents.recent(db, RECENT_PAGES), *ids]))


def _is_trainable(analyzer: Analyzer, page: StoredDocument) -> bool:
    is_content = not (page.barrier or page.withheld)
    return is_web(page.url or "") and is_content and bool(page.language or not analyzer.is_foreign(page.text))


def _boilerplate(
    examples: Collection[StoredDocument], crawled: Sequence[StoredDocument]
) -> set[tuple[str, str]]:
    """Lines on most pages of an example's host: headers and footers that were not marked up as such."""
    by_host: dict[str, list[StoredDocument]] = {_host(page): [] for page in examples}
    for page in (*examples, *crawled):
        by_host.get(_host(page), []).append(page)
    boilerplate = set()
    for host, pages in by_host.items():
        sample = pages[:: len(pages) // _COMPARED_PAGES + 1]
        counts = Counter(chain.from_iterable(set(page.text.split("\n")) for page in sample))
        enough = max(_MIN_REPEATS, 0.6 * len(sample))
        boilerplate |= {(host, line) for line, count in counts.items() if count >= enough}
    return boilerplate


def _host(page: StoredDocument) -> str:
    return host_of(page.url or "")


def _without(boilerplate: set[tuple[str, str]], page: StoredDocument) -> str:
    host = _host(page)
    return "\n".join(line for line in page.text.split("\n") if (host, line) not in boilerplate) or page.text


def _query_bag(project: Project, analyzer: Analyzer, query: str) -> Bag:
    typed = [word for word in words(query) if analyzer.term(word)]
    related = project.wordnet.widen(typed) if typed and project.wordnet else {}
    weighted = [*sorted(related.items(), key=lambda item: item[1]), (query, 2.0)]
    return {term: weight for phrase, weight in weighted for term in analyzer.terms(phrase)}


@lru_cache(maxsize=1)
def background_texts(wordnet: WordNet) -> dict[str, Bag]:
    """English texts about no topic, each with its terms."""
    glosses = wordnet.glosses(_BACKGROUND_TEXTS * _GLOSSES_PER_TEXT, seed=0)
    starts = range(0, len(glosses), _GLOSSES_PER_TEXT)
    texts = ("\n".join(glosses[start : start + _GLOSSES_PER_TEXT]) for start in starts)
    return {text: analyzer_for("en").bag("", text) for text in texts}
