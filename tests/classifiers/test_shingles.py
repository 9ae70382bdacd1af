import random

import pytest

from classifiers.shingles import fingerprints, resemblance, shingles


def runs(words):
    return set(zip(words, words[1:], words[2:], strict=False))


@pytest.mark.parametrize(("edits", "fewest", "most"), [(5, 97, 100), (150, 0, 3)])
def test_resemblance_is_exact_and_only_like_texts_share_a_fingerprint(edits, fewest, most):
    dice, shared = random.Random(0), 0
    for _ in range(100):
        one = [f"w{dice.randrange(5000)}" for _ in range(200)]
        other = list(one)
        for at in dice.sample(range(200), edits):
            other[at] = f"x{at}"
        hashes = [shingles(" ".join(words)) for words in (one, other)]
        assert resemblance(*hashes) == len(runs(one) & runs(other)) / len(runs(one) | runs(other))
        shared += not set(fingerprints(hashes[0])).isdisjoint(fingerprints(hashes[1]))
    assert fewest <= shared <= most
