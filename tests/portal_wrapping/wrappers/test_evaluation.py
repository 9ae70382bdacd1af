"""The paper's Table 1, and the page to label next."""

import pytest

from portal_wrapping.wrappers import Evaluation, Sample, WrapperError, evaluate, next_to_label
from portal_wrapping.wrappers.evaluation import value_f1
from tests.portal_wrapping.wrappers.sites import sample


def test_value_f1_counts_repeats_page_by_page():
    first = ([{"a": "x"}, {"a": "x"}, {"b": "y z"}], [{"a": "x", "b": ["yz", "w"]}])
    second = ([{"a": "w"}], [])
    assert value_f1([first, second]) == pytest.approx(2 * 2 / (4 + 3))


def test_table_1_of_a_site_whose_rules_are_known():
    samples = [
        Sample(f"<h1>Birds</h1><hr>{a}<p>{b}<hr>{b}<p>{a}", [{"name": a, "note": b}, {"name": b, "note": a}])
        for a, b in [("Owl", "Kite"), ("Tern", "Wren"), ("Rook", "Jay")]
    ]
    # The name follows <hr>, the note <p>, and the dummy <h1>.
    assert evaluate(samples, "prefix") == Evaluation(
        "prefix", labels=3, rules=3, mean_rules=1, most_rules=1, mean_length=1, index=1,
        samples_needed=1, trials_reached=5, f1=1,
    )  # fmt: skip


def test_pages_of_unlike_layouts_do_not_teach_each_other():
    evaluation = evaluate([sample("cards", 1), sample("table", 2)])
    assert (evaluation.samples_needed, evaluation.trials_reached, evaluation.f1) == (None, 0, 0)


def test_one_page_cannot_be_evaluated():
    with pytest.raises(WrapperError, match="at least two"):
        evaluate([sample("cards", 1)])


def test_the_page_with_a_new_layout_is_labelled_next():
    known = {"same": sample("cards", 3).html}
    samples = [sample("cards", 1), sample("cards", 2)]
    assert next_to_label(samples, known | {"new": sample("table", 4).html})[0] == "new"
    assert next_to_label(samples, known) is None
