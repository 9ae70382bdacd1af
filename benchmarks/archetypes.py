"""Filing F1 with and without archetypes, from few examples, from a query, and from narrow examples.

    BINGO_TEST_DATA=DIR python -m benchmarks.archetypes [--draws 2]

Each model is trained on up to 60 pages of a topic among 240 others, and then files those.
"""

import argparse
import random
from collections.abc import Iterator
from functools import cache
from statistics import mean

from benchmarks import webs
from bingo import extract
from bingo.model.document import ParsedDocument
from bingo.model.urls import url_key
from classifiers.archetypes import ArchetypeOptions
from classifiers.linear import LinearSVM
from classifiers.retraining import retrain
from classifiers.terms import Bag, analyzer_for
from classifiers.training_set import TopicExamples, TrainingSet
from classifiers.tree import TopicTree
from ontology import WordNet, find_wordnet

VARIANTS = {
    "Without archetypes": ArchetypeOptions(confident=False),
    "Confident pages": ArchetypeOptions(authorities=False),
    "And authorities": ArchetypeOptions(authorities=True),
}
GIVEN = {"a query": 0, "1 example": 1, "3 examples": 3, "3 examples that are alike": 3, "10 examples": 10}
WEBS = {"Encyclopedia": [webs.encyclopedia], "Chapters of manuals": [webs.postgresql, webs.python]}
ENGLISH = analyzer_for("en")
QUERY = 0  # its key


@cache
def background() -> list[Bag]:
    glosses = WordNet(find_wordnet(None)).glosses(3000, seed=0)
    return [ENGLISH.bag("", "\n".join(glosses[start : start + 30])) for start in range(0, 3000, 30)]


@cache
def read(path: str, html: str) -> tuple[ParsedDocument, Bag]:
    page = extract.read(f"http://example.org{path}", html.encode(), "text/html")
    return page, ENGLISH.bag(page.title, page.text[:30_000])


def cases(web: webs.Web, given: str, draws: int) -> Iterator[tuple[TrainingSet, set[int]]]:
    for topic, members in web.topics.items():
        for draw in range(draws if GIVEN[given] or topic in webs.QUERIES else 0):
            dice = random.Random(f"{topic}/{draw}")
            inside = [read(path, web.pages[path]) for path in dice.sample(members, min(len(members), 70))]
            if "alike" in given:
                first = inside[0][1].keys()
                inside.sort(key=lambda one, first=first: -len(first & one[1]) / len(first | one[1]))
            outside = dice.sample(sorted(web.pages.keys() - members), 240)
            pages = [*inside, *(read(path, web.pages[path]) for path in outside)]
            keys = [url_key(page.url) for page, _ in pages]
            yield training_set(pages, keys, GIVEN[given], topic), set(keys[GIVEN[given] : len(inside)])


def training_set(
    pages: list[tuple[ParsedDocument, Bag]], keys: list[int], count: int, topic: str
) -> TrainingSet:
    texts = {key: bag for key, (_, bag) in zip(keys, pages, strict=True)}
    texts |= {} if count else {QUERY: ENGLISH.bag("", webs.QUERIES[topic])}
    return TrainingSet(
        *(
            ENGLISH,
            TopicTree([topic]),
            texts,
            {topic: TopicExamples(keys[:count], query=None if count else QUERY)},
        ),
        crawled=keys[count:],
        background=background(),
        urls={url_key(page.url): page.url for page, _ in pages},
        links=[(url_key(page.url), url_key(link.url)) for page, _ in pages for link in page.links],
    )


def f1(case: TrainingSet, wanted: set[int], options: ArchetypeOptions) -> float:
    confidences = retrain(case, LinearSVM(), options).model.confidences(
        [case.texts[key] for key in case.crawled]
    )
    filed = {key for key, value in zip(case.crawled, confidences[:, 0], strict=True) if value >= 0.5}
    return 2 * len(filed & wanted) / (len(filed) + len(wanted))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--draws", type=int, default=2, help="sets of examples for each topic")
    draws = parser.parse_args().draws
    print(f"| Web | Given | {' | '.join(VARIANTS)} |\n|---|---{'|---' * len(VARIANTS)}|")
    for name, loaders in WEBS.items():
        for given in GIVEN:
            if found := [case for load in loaders for case in cases(load(), given, draws)]:
                means = (mean(f1(*case, options) for case in found) for options in VARIANTS.values())
                print(f"| {name} | {given} | {' | '.join(f'{one:.2f}' for one in means)} |", flush=True)


if __name__ == "__main__":
    main()
