"""The planner against a database in memory, whose every record is known to the test."""

import random
from dataclasses import dataclass

import pytest

from portal_wrapping.queries import (
    PageYield,
    Planner,
    PortalQuery,
    QueryProgress,
    Vocabulary,
    general_sources,
    listed,
)
from portal_wrapping.submission import Submission
from tests.portal_wrapping.pages import service

KINDS = ["red", "green", "blue", "grey"]
BOX = '<input name="q">'
MENU = '<select name="kind"><option value="">All' + "".join(f"<option>{kind}" for kind in KINDS) + "</select>"
YEARS = '<input name="year_min"><input name="year_max">'
ORDER = '<select name="sort"><option>first<option>last</select>'
NEXT = Submission("GET", "next")
WORDS = ["".join(random.Random(n).choices("bcdfgaeiou", k=6)) for n in range(400)]
WORDS[20] = "time"


@dataclass
class Database:
    fields: str
    seed: int = 0
    blank: bool = False
    cap: int | None = None
    counts: bool = True
    endless: bool = False

    def __post_init__(self):
        dice, weights = random.Random(self.seed), [1 / (rank + 1) for rank in range(len(WORDS))]
        self.rows = [
            (
                str(n),
                dice.choice(KINDS),
                dice.randrange(1980, 2000),
                ["entry", *dice.choices(WORDS, weights, k=8)],
            )
            for n in range(603)
        ]
        self.found, self.history, self.requests = {}, {}, []

    def hits(self, values):
        low, _, high = values.get("year", "..").partition("..")
        rows = self.rows[::-1] if values.get("sort") == "last" else self.rows
        return [
            (key, f"{year} {' '.join(words)}")
            for key, kind, year, words in (rows if values or self.blank else [])
            if values.get("query", "entry") in words
            and values.get("kind", kind) == kind
            and int(low or 0) <= year <= int(high or 9999)
        ]

    def harvest(self, budget, stale=()):
        described, vocabulary = service(f"<form>{self.fields}</form>"), Vocabulary(self.found.values())
        planner = Planner(
            described, vocabulary, self.history.values(), stale, len(self.found), len(self.found)
        )
        planner.add(general_sources(described, vocabulary, "english"))
        for _ in range(budget):
            if (step := planner.take()) is None:
                break
            self.requests.append((step.query.values, step.pages))
            hits = self.hits(dict(step.query.values))
            rest = hits[: self.cap][10 * step.pages :] or (hits[-10:] if self.endless else [])
            new = {key: text for key, text in rest[:10] if key not in self.found}
            self.found |= new
            for text in new.values():
                vocabulary.add(text)
            following = NEXT if rest[10:] or self.endless else None
            outcome = PageYield(
                tuple(dict(rest[:10])), len(new), len(new), len(hits) if self.counts else None, following
            )
            self.history |= {each.query.values: each for each in planner.tell(step, outcome)}
        return len(self.found) / len(self.rows)


def planning(*queries):
    planner = Planner(service(f"<form>{BOX}</form>"), Vocabulary())
    planner.add([listed("words", [tuple(values) for values in queries])])
    return planner


def keys(count, page=0):
    return tuple(f"{page} {number}" for number in range(count))


def test_a_blank_query_that_shows_everything_ends_the_harvest():
    database = Database(BOX + MENU, blank=True)
    assert database.harvest(500) == 1
    assert len(database.requests) < 85


@pytest.mark.parametrize("seed", range(3))
def test_the_widest_word_is_found_and_paged_through(seed):
    assert Database(BOX, seed).harvest(85) == 1


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("counts", [True, False])
def test_capped_queries_are_sliced(seed, counts):
    assert Database(BOX + MENU + YEARS, seed, cap=30, counts=counts).harvest(300) >= 0.98


def test_words_alone_get_round_a_cap():
    assert Database(BOX, cap=30).harvest(400) >= 0.9


def test_it_stops_by_yield_although_every_page_offers_a_next():
    database = Database(BOX, endless=True, counts=False)
    assert database.harvest(2000) > 0.99
    assert len(database.requests) < 500


def test_later_runs_repeat_no_request():
    database = Database(BOX + MENU + YEARS, cap=30)
    coverage = [database.harvest(60) for _ in range(5)]
    assert coverage[0] < 0.7 < 0.97 < coverage[-1]
    assert len(set(database.requests)) == len(database.requests)


def test_a_stale_query_is_asked_again_and_finds_what_is_new():
    database = Database(BOX, blank=True)
    database.harvest(500)
    database.rows.append(("new", "red", 1990, ["entry"]))
    assert database.harvest(500) < 1
    assert database.harvest(500, stale=[()]) == 1


def test_a_blank_query_that_claims_a_round_number_may_be_capped():
    planner = planning([("query", "owl")])
    planner.tell(
        QueryProgress(PortalQuery((), "words"), pages=9, found=90), PageYield(keys(10), 10, 10, total=100)
    )
    assert planner.take().query.values == (("query", "owl"),)


def test_another_order_shows_other_hits_of_a_capped_query():
    database = Database(ORDER, blank=True, cap=350)
    assert database.harvest(200) == 1


def test_a_page_that_repeats_ends_its_query():
    planner = planning([("query", "owl")])
    for gain in (10, 0):
        planner.tell(planner.take(), PageYield(keys(10), gain, gain, following=NEXT))
    assert planner.take() is None


@pytest.mark.parametrize(("wanted", "goes_on"), [(9, True), (2, False)])
def test_pages_without_gain_are_read_for_a_claimed_total_only_if_most_records_are_wanted(wanted, goes_on):
    planner = planning([("query", "owl")])
    for page, gain in enumerate([wanted, 0, 0, 0]):
        planner.tell(planner.take(), PageYield(keys(10, page), 0 if page else 10, gain, 999, NEXT))
    assert (planner.take() is not None) == goes_on


def test_a_repeated_query_waits_longer_until_it_finds_new_records():
    idle = QueryProgress(PortalQuery((), "blank")).again().after(PageYield(keys(10)), 0)
    assert idle.again().patience > idle.patience > 1
    assert idle.again().after(PageYield(keys(10), 1, 1), 0).patience < idle.patience
