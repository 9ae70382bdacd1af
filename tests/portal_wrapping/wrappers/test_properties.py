"""The paper's definitions and propositions on generated samples, and what holds for any page."""

from collections import defaultdict
from itertools import combinations

from hypothesis import given, settings
from hypothesis import strategies as st

from portal_wrapping.wrappers import Sample, WrapperError, induce, induce_unlabelled
from portal_wrapping.wrappers.labels import values
from portal_wrapping.wrappers.pages.cuts import learn_cut
from portal_wrapping.wrappers.pages.page import Page, Slot, squeeze
from portal_wrapping.wrappers.paper.prefixes import (
    END,
    START,
    Token,
    Window,
    is_deterministic,
    minimal_prefixes,
    prefix_tree,
)
from portal_wrapping.wrappers.paper.windows import minimal_windows
from tests.portal_wrapping.wrappers.sites import LAYOUTS, sample

seeded = settings(max_examples=150, derandomize=True, deadline=None, database=None)

TOKENS = [Token("<p>"), Token("<br>"), Token("C"), Token("C", "Author"), Token("C", "Title")]
sample_sets = st.lists(st.lists(st.sampled_from(TOKENS), max_size=9), min_size=1, max_size=4)
consistent_sets = sample_sets.map(lambda found: list({tuple(t.symbol for t in s): s for s in found}.values()))


def full_windows(samples):
    """W(h), straight from its definition. R(h) is its prefixes."""
    windows = defaultdict(set)
    for tokens in samples:
        for at, token in enumerate(tokens):
            if token.symbol == "C":
                suffix = (*(later.symbol for later in tokens[at + 1 :]), END)
                windows[token.label].add(Window((*reversed(tokens[:at]), Token(START)), suffix))
    return windows


def fits(rule, window):
    return all(whole[: len(part)] == part for part, whole in zip(rule, window, strict=True))


def assert_minimal_sets(induced, samples):
    windows = full_windows(samples)
    unsettled = {(tuple(c.sample[: c.at]), c.label) for c in induced.conflicts}

    def separates(rule, label):
        return not any(fits(rule, w) for other in windows if other != label for w in windows[other])

    for label, rules in induced.sets.items():
        for rule in rules:
            assert separates(rule, label)
            assert not rule.prefix or not separates(Window(rule.prefix[:-1], rule.suffix), label)
            assert not rule.suffix or not separates(Window(rule.prefix, rule.suffix[:-1]), label)
    for label in windows:
        for window in windows[label]:
            is_covered = any(fits(rule, window) for rule in induced.sets.get(label, ()))
            assert is_covered or (window.prefix[-2::-1], label) in unsettled


@seeded
@given(sample_sets)
def test_prefix_sets_are_separable_complete_and_minimal(samples):
    assert_minimal_sets(minimal_prefixes(samples), samples)


@seeded
@given(sample_sets)
def test_window_sets_are_separable_complete_and_minimal(samples):
    assert_minimal_sets(minimal_windows(samples), samples)


@seeded
@given(sample_sets)
def test_proposition_1_the_tree_is_deterministic_iff_the_prefix_sets_are_disjoint(samples):
    prefixes = [{window.prefix for window in windows} for windows in full_windows(samples).values()]
    disjoint = all(first.isdisjoint(second) for first, second in combinations(prefixes, 2))
    assert is_deterministic(prefix_tree(samples)) == disjoint
    assert (minimal_prefixes(samples).conflicts == []) == disjoint


@seeded
@given(consistent_sets)
def test_proposition_2_consistent_samples_have_disjoint_window_sets(samples):
    assert all(first.isdisjoint(second) for first, second in combinations(full_windows(samples).values(), 2))
    assert minimal_windows(samples).conflicts == []


@settings(seeded, max_examples=40)
@given(
    st.sampled_from(list(LAYOUTS)),
    st.integers(0, 999),
    st.integers(1, 9),
    st.sampled_from(["context", "window"]),
)
def test_a_wrapper_gives_its_own_sample_back(layout, seed, count, method):
    shown = sample(layout, seed, count)
    assert induce([shown], method).apply(shown.html) == shown.records


words = st.text("abcé ", min_size=1, max_size=8).map(lambda text: " ".join(text.split())).filter(bool)


@seeded
@given(
    st.lists(words, min_size=2, max_size=5),
    st.sampled_from(["", "By: ", "x (", "1. "]),
    st.sampled_from(["", ")", " | 3"]),
)
def test_a_cut_gives_the_values_between_fixed_delimiters(found, left, right):
    cut = learn_cut([(left + value + right, [value]) for value in found])
    assert [cut.apply(left + value + right) for value in found] == [[value] for value in found]


PIECES = (
    "<li> </li> <ul> <p> <br> <b> </b> <td> <tr> <table> <dt> <dd> <h2> </h2> <o:p> <{*}x> </html> </a> & \0"
)
soups = st.lists(
    st.sampled_from(
        [*PIECES.split(), '<a href="/x">', '<i class="" {a}=1>', "some words here ", "1999", ": "]
    ),
    max_size=60,
).map("".join)


@seeded
@given(soups, soups)
def test_any_markup_gives_a_wrapper_or_a_clear_error_and_only_text_of_the_page(first, second):
    try:
        wrapper = induce_unlabelled([first * 3], second)
    except WrapperError:
        return
    wrapper.drift(second)
    shown = squeeze(Slot(Page(first + second).root).text())
    for label, text in values(wrapper.apply(first + second)):
        assert text == "/x" if label == "url" else squeeze(text) in shown


@seeded
@given(soups, soups, st.sampled_from(["context", "prefix", "window"]))
def test_a_labelled_value_is_found_in_any_markup(before, after, method):
    html = f"{before}<em>Osprey</em>{after}"
    if "Osprey" in Slot(Page(html).root).text():
        assert {"name": "Osprey"} in induce([Sample(html, [{"name": "Osprey"}])], method).apply(html)
