"""Weighs clues so that they separate a field's slots from all others by the widest margin.

The paper keeps the shortest context that separates the samples. With one sample page that is often a
coincidence, so here the weight is spread over all separating clues, and losing a few does no harm.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping

from portal_wrapping.wrappers.pages.clues import TEXT_PROBES, Clue

Clues = frozenset[Clue]

MAX_CLUES = 30
_MAX_EXAMPLES = 200
_ROUNDS = 60
_BIAS = 10.0
# A marked slot is certainly right. An unmarked one is often just overlooked, so it may violate the margin.
_SLACK = {1: 0.05, -1: 2.0}
_MARKER_BOOST = 5
_PRIORS = {
    "element is": 1.5,
    "text before is": 1.5,
    "column is": 2.0,
    "column heading is": 5.0,
    "heading is": 0.7,
    "ancestor 2 is": 0.5,
    "ancestor 3 is": 0.5,
    "ancestor 4 is": 0.5,
    "parent is number": 0.6,
    "ancestor 2 is number": 0.5,
    "path is": 0.7,
    "inside": 0.5,
    "second text before is": 0.3,
    "text after is": 0.3,
}
_MARKUP_PROBES = (" is", " is number")


def separate(positives: Collection[Clues], negatives: Collection[Clues]) -> tuple[dict[Clue, float], float]:
    """Weights and a threshold. Positives sum to about 1 above it, the nearest negatives to 1 below."""
    support = Counter(clue for clues in positives for clue in clues)
    least = 1 if len(positives) < 3 else 2
    prior = {clue: _prior(clue) * count / len(positives) for clue, count in support.items() if count >= least}
    prior = _damped(prior, {clue: support[clue] / len(positives) for clue in prior})
    weights, threshold = _fit(positives, negatives, prior)
    prior = {clue: prior[clue] for clue in _heaviest(weights)}
    weights, threshold = _fit(positives, negatives, prior)

    scored = [(_sum(weights, clues) - threshold, clues) for clues in negatives]
    against = _against(scored, support.keys())
    return _fit(positives, negatives, prior | against) if against else (weights, threshold)


def _damped(prior: Mapping[Clue, float], shares: Mapping[Clue, float]) -> dict[Clue, float]:
    """The clues of one probe, such as an element's five classes, mostly come and go together."""
    sizes = defaultdict[str, float](float)
    for (probe, _), share in shares.items():
        sizes[probe] += share
    sizes["inside"] = 1  # these are of many elements
    return {clue: weight / max(1, sizes[clue[0]]) ** 0.5 for clue, weight in prior.items()}


def _against(negatives: Collection[tuple[float, Clues]], in_favour: Collection[Clue]) -> dict[Clue, float]:
    """Clues that count against a slot, with their priors.

    These are the classes of the nearest negatives, and the clues of negatives that score like positives,
    such as advertisements.
    """
    nearest = (clue for score, clues in negatives if score > -1.1 for clue in clues)
    near = Counter(clue for clue in nearest if clue[0] == "element is" and clue[1][0] == ".")
    mistaken = Counter(c for score, clues in negatives if score > -0.5 for c in clues)
    prior = {clue: _MARKER_BOOST * _prior(clue) for clue in near}
    prior |= {clue: (_MARKER_BOOST if _is_marker(clue) else 1) * _prior(clue) for clue in mistaken}
    new = (c for c in prior if c not in in_favour and (c[0] not in TEXT_PROBES or mistaken[c] > 1))
    ranked = sorted(new, key=lambda clue: (-prior[clue] * (mistaken[clue] or 0.1), clue))
    return {clue: prior[clue] for clue in ranked[: MAX_CLUES // 3]}


def _is_marker(clue: Clue) -> bool:
    probe, seen = clue
    return seen[0] in ".#" and (probe == "inside" or probe.endswith(" is"))


def _prior(clue: Clue) -> float:
    """The prior weight of a clue, before any evidence."""
    probe, seen = clue
    prior = _PRIORS.get(probe, 1.0 if probe.endswith(_MARKUP_PROBES) else 0.5)
    if seen.endswith(":") and probe != "text after is":  # a key, as in "Publisher:"
        return 4 * prior
    return 0.4 * prior if seen.startswith("[") and "=" not in seen else prior


def _heaviest(weights: Mapping[Clue, float]) -> list[Clue]:
    in_favour = (clue for clue in weights if weights[clue] > 0)
    return sorted(in_favour, key=lambda clue: (-round(weights[clue], 6), clue))[:MAX_CLUES]


def _sum(weights: Mapping[Clue, float], clues: Clues) -> float:
    return sum(weight for clue, weight in weights.items() if clue in clues)


def _fit(
    positives: Iterable[Clues], negatives: Iterable[Clues], prior: Mapping[Clue, float]
) -> tuple[dict[Clue, float], float]:
    """A linear SVM with squared hinge loss, by dual coordinate descent."""
    index = {clue: number for number, clue in enumerate(sorted(prior))}
    scale = [*(prior[clue] for clue in index), _BIAS]
    rows = [(1, *row) for row in _distinct(positives, index)]
    rows += [(-1, *row) for row in _distinct([*negatives, frozenset()], index)]
    norms = [sum(scale[column] for column in columns) for _, columns, _ in rows]
    weights, duals = [0.0] * len(scale), [0.0] * len(rows)
    for _ in range(_ROUNDS):
        for number, (sign, columns, count) in enumerate(rows):
            slack = _SLACK[sign] / count
            gradient = sign * sum(map(weights.__getitem__, columns)) - 1 + slack * duals[number]
            if step := max(-gradient / (norms[number] + slack), -duals[number]):
                duals[number] += step
                for column in columns:
                    weights[column] += sign * step * scale[column]
    return dict(zip(index, weights, strict=False)), -weights[-1]


def _distinct(examples: Iterable[Clues], index: Mapping[Clue, int]) -> list[tuple[tuple[int, ...], int]]:
    """The examples as columns, the bias last, with their counts. Those with the most clues come first."""
    known = frozenset(index)
    counts = Counter(clues & known for clues in examples)
    rows = [((*sorted(index[clue] for clue in clues), len(index)), count) for clues, count in counts.items()]
    return sorted(rows, key=lambda row: (-len(row[0]), row))[:_MAX_EXAMPLES]
