"""Sentence embeddings of page names. Pages with similar names tend to share a topic."""

from collections.abc import Callable
from functools import lru_cache
from itertools import islice
from pathlib import Path

import numpy as np

from classifiers.features import Floats

Embed = Callable[[str], Floats]

_MAX_TOKENS = 24
_CACHE_SIZE = 30_000
_BATCH_SIZE = 500  # so that a page of many links does not hold up the crawl
_RIDGE = 1.0


def onnx_embedder(model: Path, tokenizer: Path) -> Embed:
    """A function from text to a mean-pooled unit vector. Needs the `embeddings` extra."""
    import onnxruntime
    import tokenizers

    words = tokenizers.Tokenizer.from_file(str(tokenizer)).compile()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(model, options)
    wanted = [each.name for each in session.get_inputs()]

    @lru_cache(_CACHE_SIZE)
    def embed(text: str) -> Floats:
        ids = np.array([words.encode(text, padding=None).ids[:_MAX_TOKENS]], np.int64)
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        vector = session.run(None, {name: inputs[name] for name in wanted})[0][0].mean(axis=0)
        return np.asarray(vector / np.linalg.norm(vector))

    return embed


class NameRegression:
    """A ridge regression from the embedding of a page's name to its relevance."""

    def __init__(self, embed: Embed) -> None:
        self._embed = embed
        self._waiting: dict[int, str] = {}
        self._vectors: dict[int, Floats] = {}

    def name(self, page: int, name: str) -> None:
        """Queue a page's name for embedding. Only its first name counts."""
        if name and page not in self._vectors:
            self._waiting.setdefault(page, name)

    def evidence(self, relevance: Floats, fetched: Floats) -> Floats:
        """A pages x topics array: each name's predicted relevance, minus the median."""
        for page in list(islice(self._waiting, _BATCH_SIZE)):
            self._vectors[page] = self._embed(self._waiting.pop(page))
        evidence = np.zeros_like(relevance)
        if self._vectors:
            pages, vectors = np.array(list(self._vectors)), np.array(list(self._vectors.values()))
            known = fetched[pages, 0] > 0
            gram = vectors[known].T @ vectors[known] + _RIDGE * np.eye(vectors.shape[1])
            predicted = vectors @ np.linalg.solve(gram, vectors[known].T @ relevance[pages[known]])
            evidence[pages] = predicted - np.median(predicted, axis=0)
        return evidence
