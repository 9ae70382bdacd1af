"""Sentence embeddings of pages and their names. Pages with similar names tend to share a topic."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import islice
from pathlib import Path

import numpy as np

from classifiers.features import Floats

PAGE_TOKENS = 128
_PAGE_CHARACTERS = 1000
_NAME_TOKENS = 24
_CACHE_SIZE = 30_000
_BATCH_SIZE = 500  # so that a page of many links does not hold up the crawl
_RIDGE = 1.0


def page_text(title: str, text: str) -> str:
    """What stands for a page: its beginning, since the model reads no further."""
    return f"{title}\n{text[:_PAGE_CHARACTERS]}"


class Embedder:
    """Mean-pooled unit vectors from an ONNX sentence model. Needs the `embeddings` extra."""

    def __init__(self, name: str, model: Path, tokenizer: Path) -> None:
        import onnxruntime
        import tokenizers

        self.name = name
        self._tokenizer = tokenizers.Tokenizer.from_file(str(tokenizer)).compile()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        self._session = onnxruntime.InferenceSession(model, options)
        self._inputs = [each.name for each in self._session.get_inputs()]
        self._vector = lru_cache(_CACHE_SIZE)(self._embed)

    def vectors(self, texts: Sequence[str], max_tokens: int = PAGE_TOKENS) -> Floats:
        """A row for each text."""
        return np.array([self._vector(text, max_tokens) for text in texts], np.float32)

    def _embed(self, text: str, max_tokens: int) -> Floats:
        ids = np.array([self._tokenizer.encode(text, padding=None).ids[:max_tokens]], np.int64)
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        vector = self._session.run(None, {name: inputs[name] for name in self._inputs})[0][0].mean(axis=0)
        return np.asarray(vector / np.linalg.norm(vector))


class NameRegression:
    """A ridge regression from the embedding of a page's name to its relevance."""

    def __init__(self, embedder: Embedder) -> None:
        self._embedder = embedder
        self._waiting: dict[int, str] = {}
        self._vectors: dict[int, Floats] = {}

    def name(self, page: int, name: str) -> None:
        """Queue a page's name for embedding. Only its first name counts."""
        if name and page not in self._vectors:
            self._waiting.setdefault(page, name)

    def evidence(self, relevance: Floats, fetched: Floats) -> Floats:
        """A pages x topics array: each name's predicted relevance, minus the median."""
        for page in list(islice(self._waiting, _BATCH_SIZE)):
            self._vectors[page] = self._embedder.vectors([self._waiting.pop(page)], _NAME_TOKENS)[0]
        evidence = np.zeros_like(relevance)
        if self._vectors:
            pages, vectors = np.array(list(self._vectors)), np.array(list(self._vectors.values()))
            known = fetched[pages, 0] > 0
            gram = vectors[known].T @ vectors[known] + _RIDGE * np.eye(vectors.shape[1])
            predicted = vectors @ np.linalg.solve(gram, vectors[known].T @ relevance[pages[known]])
            evidence[pages] = predicted - np.median(predicted, axis=0)
        return evidence
