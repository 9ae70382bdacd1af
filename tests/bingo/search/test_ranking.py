"""Each test runs on SQLite and on MariaDB."""

import math
import random
from datetime import timedelta

import pytest

from bingo.search import Query, QueryError, facets_of, search
from bingo.search.engine import DEPTH
from bingo.store import now
from bingo.store.content import directory
from bingo.store.site import feedback
from bingo.store.site.feedback import FeedbackKind, FeedbackState, StoredFeedback
from tests.bingo.search.directories import page
from tests.webs import prose


def test_bm25_and_the_cosine_follow_their_formulas(sample):
    """An empty title leaves three gaps, which count as one more token."""
    texts = ["owl owl owl nest", "owl nest nest egg egg egg egg", "nest egg"]
    sample.put(*(page("", text, f"http://example.org/{n}") for n, text in enumerate(texts)))
    idf = [math.log(1 + 1.5 / 2.5), math.log(1 + 0.5 / 3.5)]
    damping = 1.2 * (0.25 + 0.75 * 7 / (22 / 3))
    three = 1 + math.log(3)
    expected = {
        "bm25": (idf[0] * 3 / (3 + damping) + idf[1] / (1 + damping)) / sum(idf),
        "cosine": (idf[0] * three + idf[1]) / math.hypot(*idf) / math.hypot(three, 1, three),
    }
    for rank, score in expected.items():
        best, other = search(sample.project, Query("owl nest", rank=rank)).hits
        assert best.score == pytest.approx(score)
        assert other.score < best.score


def test_each_ranking_has_its_own_winner(sample):
    then = {"modified_at": now() - timedelta(300), "changed_at": now() - timedelta(300)}
    names = ["authority", "feedback", "disliked"]
    authority, liked, disliked = (sample.put(page(name, "owl nest"), **then) for name in names)
    sample.put(page("bm25", "owl owl owl"), **then)
    sample.put(page("confidence", "owl nest"), confidence=0.99, **then)
    sample.put(page("modified", "owl nest"), **then | {"modified_at": now()})
    sample.put(page("new", "owl nest"), **then | {"changed_at": now()})
    with sample.transaction() as db:
        directory.note_authorities(db, sample.ids["Trade/Baker"], {authority.id: 1.0})
        votes = [
            StoredFeedback(FeedbackKind.USEFUL, liked.id),
            StoredFeedback(FeedbackKind.USELESS, disliked.id),
        ]
        feedback.settle(db, [feedback.add(db, vote) for vote in votes], FeedbackState.ACCEPTED)
        for _ in range(5):
            feedback.add(db, StoredFeedback(FeedbackKind.USEFUL, disliked.id))  # nobody has accepted these

    for rank in ("confidence", "authority", "feedback", "modified", "new"):
        for more in ({"words": "owl"}, {}, {"topics": ["Trade"]}):
            assert sample.ranked(rank=rank, **more)[0] == rank
            assert (
                sample.ranked(rank=f"{rank}=20,bm25=1,{'new' if rank == 'feedback' else 'feedback'}", **more)[
                    0
                ]
                == rank
            )
    by_feedback = sample.ranked("owl", rank="feedback")
    assert (by_feedback[1], by_feedback[-1]) == ("bm25", "disliked")
    assert sample.ranked("owl")[0] == sample.ranked("owl", rank="bm25=20,authority=1")[0] == "bm25"


def test_similar_documents_share_telling_words(sample):
    dice = random.Random(0)
    pages = [page(f"{n} {s}", prose(dice, s)) for s in ("owls", "bread", "stars") for n in range(10)]
    model = sample.put(*pages)
    assert sorted(sample.ranked(similar_to=model.id)[:9]) == [f"{n} owls" for n in range(1, 10)]
    assert sample.found("3 -stars -bread", similar_to=model.id) == ["3 owls"]


def test_of_very_many_matches_the_best_come_first_and_pages_do_not_overlap(sample):
    dice = random.Random(0)
    usual = [
        page(f"p{n}", "owl " * dice.randint(1, 2) + "nest " * dice.randint(9, 60)) for n in range(DEPTH + 99)
    ]
    sample.put(*usual, page("Best", "owl owl owl owl"), page("Long", "owl " * 5 + "nest " * 2000))
    for query in (Query("owl"), Query("owl", topics=["Trade"], rank="cosine"), Query("owl", rank="mix")):
        whole = search(sample.project, query, 210)
        assert (whole.hits[0].document.title, whole.total, whole.more) == ("Best", DEPTH, True)
        assert facets_of(sample.project, whole).host == {"example.org": 200}
        paged = [hit for start in range(0, 210, 70) for hit in search(sample.project, query, 70, start).hits]
        assert [hit.document.id for hit in paged] == [hit.document.id for hit in whole.hits]
    assert len(set(sample.ranked("owl"))) == search(sample.project, Query()).total == DEPTH + 101
    last = search(sample.project, Query("owl"), 100, DEPTH - 5)
    assert (len(last.hits), last.total) == (5, DEPTH)
    with pytest.raises(QueryError, match="Narrow the search"):
        search(sample.project, Query("owl"), 10, DEPTH)


def test_in_a_mix_a_poor_match_with_high_confidence_overtakes_many_better_ones(sample):
    sample.put(*(page(f"p{n}", "owl owl") for n in range(120)), confidence=0.5)
    sample.put(page("Sure", "owl " + "nest " * 30), confidence=1.0)
    assert search(sample.project, Query("owl", rank="bm25=1,confidence=20")).hits[0].document.title == "Sure"


def test_within_a_topic_only_the_confidence_of_that_topic_counts(sample):
    here, elsewhere = sample.put(page("Here", "owl"), confidence=0.7), sample.put(page("Elsewhere", "owl"))
    with sample.transaction() as db:
        filings = [
            sample.filing(elsewhere, "Trade/Baker", 0.6),
            sample.filing(elsewhere, "Step/Work", 0.9),
        ]
        directory.refile(db, [elsewhere.id], filings)
    assert sample.ranked("owl", rank="confidence") == [elsewhere.title, here.title]
    assert sample.ranked("owl", rank="confidence", topics=["Trade"]) == [here.title, elsewhere.title]


def test_a_word_weighs_less_once_the_directory_has_filled_with_it(sample):
    sample.put(page("Owls", "owl owl owl nest"), page("Nests", "owl nest nest nest"))
    sample.put(*(page(f"n{n}", "nest") for n in range(3)))
    assert sample.ranked("owl nest") == ["Owls", "Nests"]
    sample.put(*(page(f"o{n}", "owl") for n in range(40)))
    assert sample.ranked("owl nest") == ["Nests", "Owls"]


def test_words_that_all_documents_repeat_do_not_make_them_similar(sample):
    usual = " ".join(f"word{letter}x " * 3 for letter in "bcdfghjklmnpqr")
    model = sample.put(
        page("Model", f"{usual} owl"), page("Kin", "owl"), *(page(f"p{n}", usual) for n in range(60))
    )
    assert sample.ranked(similar_to=model.id)[0] == "Kin"
