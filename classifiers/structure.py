"""Pages as vectors of where they lie on their site: the words of their paths, and what they link to.

The pages of one chapter, or of one kind, share these even where their text differs.
"""

import re
from collections.abc import Sequence
from urllib.parse import unquote

import numpy as np
from scipy import sparse

from classifiers.features import Indices
from classifiers.tables import Numbering
from classifiers.training_set import TrainingSet

# The most that each adds to the cosine of two texts.
_PATH_WEIGHT = 0.2
_LINK_WEIGHT = 0.15
_UNIQUE_WEIGHT = 0.3
_TOKEN = re.compile(r"[^\W\d_]+|\d+")


def structure_vectors(training_set: TrainingSet, height: int) -> sparse.csr_array:
    """A row for each text, and empty ones up to `height`."""
    row_of = {key: row for row, key in enumerate(training_set.texts)}
    parts = [training_set.urls.get(key, "").split("/", 3) for key in row_of]
    hosts = Numbering().numbers(tuple(each[:3]) for each in parts)
    tokens = [(row, token) for row, each in enumerate(parts) for token in _path_tokens("".join(each[3:]))]
    linking = {source for source, _ in training_set.links}
    links = [(row_of[source], target) for source, target in training_set.links if source in row_of]
    links += [
        (row, key) for key, row in row_of.items() if key in linking
    ]  # so that a link joins its two ends
    blocks = (
        weight**0.5 * _vectors(pairs, hosts, height)
        for weight, pairs in ((_PATH_WEIGHT, tokens), (_LINK_WEIGHT, links))
    )
    return sparse.hstack(list(blocks), format="csr")


def _path_tokens(path: str) -> set[str]:
    return {"0" if token.isdigit() else token for token in _TOKEN.findall(unquote(path).lower())}


def _vectors(pairs: Sequence[tuple[int, object]], hosts: Indices, height: int) -> sparse.csr_array:
    """Unit-length rows. The idf is counted within each host, or a site's menu would make its pages alike."""
    rows = np.array([row for row, _ in pairs], int)
    features = Numbering()
    columns = features.numbers(feature for _, feature in pairs)
    on_host = hosts[rows].astype(np.int64) * len(features) + columns
    _, group, counts = np.unique(on_host, return_inverse=True, return_counts=True)
    values = np.log(np.bincount(hosts)[hosts[rows]] / counts[group]).clip(0)
    values[np.bincount(columns)[columns] == 1] *= _UNIQUE_WEIGHT
    values /= np.maximum(np.sqrt(np.bincount(rows, values**2)), 1)[rows]
    return sparse.csr_array((values, (rows, columns)), shape=(height, len(features)))
