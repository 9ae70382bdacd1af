"""The paper's examples, with its misprints corrected."""

import pytest

from portal_wrapping.wrappers import Sample, Wrapper, induce
from portal_wrapping.wrappers.paper.prefixes import (
    Token,
    Window,
    is_deterministic,
    minimal_prefixes,
    prefix_tree,
)
from portal_wrapping.wrappers.paper.windows import minimal_windows

HR, P, BR = Token("<hr>"), Token("<p>"), Token("<br>")
AUTHOR, TITLE = Token("C", "Author"), Token("C", "Title")

S1 = [[HR], [HR, AUTHOR, P, TITLE, HR, AUTHOR, P, BR], [HR, AUTHOR, P, BR, AUTHOR, P, BR]]
S2 = [*S1, [HR, TITLE, HR, AUTHOR, P, TITLE, BR]]


def index(windows):
    """The paper's kl: the longest prefix and the longest suffix. For prefix sets it is (k, 0)."""
    return max((len(w.prefix) for w in windows), default=0), max((len(w.suffix) for w in windows), default=0)


def test_example_2_has_a_deterministic_prefix_tree():
    tree = prefix_tree(S1)
    assert is_deterministic(tree)
    assert len(tree) == 13


def test_example_3_has_prefixes_of_one_token():
    induced = minimal_prefixes(S1)
    assert induced.sets == {"Author": {Window((HR,)), Window((BR,))}, "Title": {Window((P,))}}
    assert index(set().union(*induced.sets.values())) == (1, 0)
    assert induced.conflicts == []


def test_example_4_conflicts_after_the_first_token():
    assert not is_deterministic(prefix_tree(S2))
    conflicts = minimal_prefixes(S2).conflicts
    assert {(conflict.at, conflict.label) for conflict in conflicts} == {(1, "Author"), (1, "Title")}


def test_example_4_is_settled_by_one_token_of_suffix():
    induced = minimal_windows(S2)
    assert induced.sets == {
        "Author": {Window(suffix=("<p>",))},
        "Title": {Window(suffix=("<hr>",)), Window(suffix=("<br>",))},
    }
    assert index(set().union(*induced.sets.values())) == (0, 1)
    assert induced.conflicts == []


@pytest.mark.parametrize("method", ["prefix", "window"])
def test_example_1_is_learned_from_html(method):
    samples = [
        Sample("<hr>Ada<p>Notes<hr>Bo<p><br>", [{"Author": "Ada", "Title": "Notes"}, {"Author": "Bo"}]),
        Sample("<hr>Cy<p><br>Di<p><br>", [{"Author": "Cy"}, {"Author": "Di"}]),
    ]
    wrapper = Wrapper.from_json(induce(samples, method).to_json())
    assert wrapper.apply("<hr>Ed<p>Tides<hr>Flo<p>Maps<hr>Gus<p><br>Hal<p><br>") == [
        {"Author": "Ed", "Title": "Tides"},
        {"Author": "Flo", "Title": "Maps"},
        {"Author": "Gus"},
        {"Author": "Hal"},
    ]
