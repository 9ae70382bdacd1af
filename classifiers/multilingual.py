"""A model for each language that has examples.

In one model for all, the plain words of a language with few examples would speak for their topic, and
its pages would be measured against a border that suits another language.
"""

import io
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Protocol, Self, TypeVar

import numpy as np

from classifiers.features import Floats
from classifiers.model import Model, Quality
from classifiers.terms import Bag

_FOREIGN_ALLOWANCE = 0.2  # even a translation of an example scores lower than the example


class Text(Protocol):
    @property
    def language(self) -> str | None: ...


T = TypeVar("T", bound=Text)


@dataclass(frozen=True)
class MultilingualModel:
    models: Mapping[str, Model]  # by language, the main one first

    @classmethod
    def of(cls, *models: Model) -> Self:
        return cls({model.space.analyzer.language: model for model in models})

    @cached_property
    def topics(self) -> list[str]:
        return sorted(self.languages, key=lambda topic: topic.split("/"))

    @cached_property
    def languages(self) -> dict[str, list[str]]:
        """For each topic, those that it was taught in."""
        taught: dict[str, list[str]] = {}
        for language, model in self.models.items():
            for topic in model.topics:
                taught.setdefault(topic, []).append(language)
        return taught

    @cached_property
    def held_out(self) -> dict[int, list[float]]:
        """Each labelled page's cross-validated confidences."""
        known: dict[int, dict[str, float]] = {}
        for model in self.models.values():
            for page, row in model.held_out.items():
                known[page] = dict(zip(model.topics, row, strict=True)) | known.get(page, {})
        return {page: [row.get(topic, 0.0) for topic in self.topics] for page, row in known.items()}

    def judge(self, topic: str, language: str | None) -> str:
        """The language whose model decides on a text: its own if the topic has that, or else the first."""
        taught = self.languages[topic]
        return language if language and language in taught else taught[0]

    @property
    def uses_embeddings(self) -> bool:
        return any(model.embedding_planes is not None for model in self.models.values())

    def quality(self, topic: str) -> Quality | None:
        """In the topic's first language."""
        return self.models[self.languages[topic][0]].qualities.get(topic) if topic in self.languages else None

    def margins(
        self,
        texts: Sequence[T],
        bag: Callable[[T, str], Bag],
        embeddings: Floats | None = None,
        boost_power: float = 1,
    ) -> Floats:
        """A texts x topics array. `bag` reads a text in a language.

        Words and embeddings count alike, but in a language without examples only embeddings say anything.
        """
        result = np.zeros((len(texts), len(self.topics)))
        for own in {text.language for text in texts}:
            rows = [row for row, text in enumerate(texts) if text.language == own]
            for language, model in self.models.items():
                if judged := [at for at, one in enumerate(model.topics) if self.judge(one, own) == language]:
                    found = model.margins([bag(texts[row], language) for row in rows], boost_power)
                    if embeddings is not None:
                        by_meaning = model.embedding_margins(embeddings[rows])
                        is_own = own in (language, None)
                        found = (found + by_meaning) / 2 if is_own else by_meaning + _FOREIGN_ALLOWANCE
                    result[np.ix_(np.array(rows), self._columns[language][judged])] = found[:, judged]
        return result

    def scores(self, bags: Sequence[Bag], language: str) -> Floats:
        """As `Model.scores`, and 0 for the topics that lack the language."""
        result = np.zeros((len(bags), len(self.topics)))
        if language in self.models:
            result[:, self._columns[language]] = self.models[language].scores(bags)
        return result

    def phrase_scores(self, phrases: Sequence[str]) -> Floats:
        """A few words have no known language, so each counts in the one where it says most."""
        distinct = {phrase: row for row, phrase in enumerate(dict.fromkeys(phrases))}
        result = np.zeros((len(distinct), len(self.topics)))
        for language, model in self.models.items():
            terms = model.space.analyzer.terms
            scores = self.scores([dict.fromkeys(terms(phrase), 1.0) for phrase in distinct], language)
            result = np.where(np.abs(scores) > np.abs(result), scores, result)
        return result[[distinct[phrase] for phrase in phrases]]

    def top_terms(self, topic: str, count: int) -> list[str]:
        """The terms with the highest weight, from each of the topic's languages in turn."""
        lists = [self.models[language].top_terms(topic, count) for language in self.languages[topic]]
        ranked = sorted((rank, at, term) for at, terms in enumerate(lists) for rank, term in enumerate(terms))
        return list(dict.fromkeys(term for *_, term in ranked))[:count]

    @cached_property
    def _columns(self) -> dict[str, np.ndarray]:
        column = {topic: at for at, topic in enumerate(self.topics)}
        return {code: np.array([column[one] for one in model.topics]) for code, model in self.models.items()}

    def to_bytes(self) -> bytes:
        file = io.BytesIO()
        np.savez(file, *(np.frombuffer(model.to_bytes(), np.uint8) for model in self.models.values()))
        return file.getvalue()

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        """Also reads the bytes of a single `Model`, as release 0.1.0 stored them."""
        arrays = np.load(io.BytesIO(data))
        parts = [data] if "names" in arrays else [arrays[name].tobytes() for name in arrays]
        return cls.of(*map(Model.from_bytes, parts))
