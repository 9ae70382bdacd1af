import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from bingo.crawl.frontier.ranking import Ranking

PLACES = st.lists(st.tuples(st.floats(0.01, 1), st.sampled_from("abc"), st.integers(0, 1)), min_size=1)


def ranking(entries):
    priorities, hosts, topics = zip(*entries, strict=True)
    return Ranking(np.array(priorities), np.array(topics), hosts)


@given(PLACES, st.sets(st.sampled_from("abc")))
def test_with_budget_for_all_the_ready_places_come_in_the_order_of_their_worth(entries, busy):
    topic_weights, order = np.array([1.0, 0.5]), ranking(entries)
    taken = [entries[at] for at in iter(lambda: order.take(topic_weights, busy, set(), 10**6), None)]
    assert sorted(taken) == sorted(entry for entry in entries if entry[1] not in busy)
    worths = [priority * topic_weights[topic] for priority, _, topic in taken]
    assert worths == sorted(worths, reverse=True)


def test_with_little_budget_a_much_better_host_is_waited_for_unless_it_is_slow():
    order = ranking([(0.9, "good", 0), (0.1, "poor", 0)])
    assert order.take(np.ones(1), {"good"}, set(), 5) is None
    assert order.take(np.ones(1), {"good"}, {"good"}, 5) == 1
