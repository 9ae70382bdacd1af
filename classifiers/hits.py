"""Kleinberg's HITS."""

from collections.abc import Collection, Iterable

import numpy as np
from scipy import sparse

_MAX_STEPS = 200
_TOLERANCE = 1e-9


def authorities(links: Iterable[tuple[int, int]], root: Collection[int]) -> dict[int, float]:
    """The authority of each root page, computed over the root set and its neighbours. The highest is 1."""
    near = {(source, target) for source, target in links if source in root or target in root}
    pairs = np.array([link for link in near if link[0] != link[1]], dtype=np.int64).reshape(-1, 2)
    pages, ends = np.unique(pairs, return_inverse=True)
    sources, targets = ends.reshape(-1, 2).T
    graph = sparse.csr_array((np.ones(len(pairs)), (sources, targets)), shape=(len(pages), len(pages)))
    scores = np.ones(len(pages))
    for _ in range(_MAX_STEPS if len(pairs) else 0):
        previous, scores = scores, graph.T @ (graph @ scores)
        scores /= scores.max()
        if np.abs(scores - previous).max() < _TOLERANCE:
            break
    found = dict(zip(pages.tolist(), scores.tolist(), strict=True))
    top = max((found.get(page, 0.0) for page in root), default=0.0) or 1.0
    return {page: found.get(page, 0.0) / top for page in root}
