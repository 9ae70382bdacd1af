"""The words and numbers of a portal's records, from which its further queries are made."""

import re
from collections import Counter
from collections.abc import Iterable

_WORD = re.compile(r"\b[^\W\d_]{1,30}\b")
_NUMBER = re.compile(r"(?<![\w.,])[0-9]{1,7}(?![\w])")
_MAX_ENTRIES = 50_000
_MIN_NEW_WORDS = 5
_RANKED = 3000
_GROWTH = 1.15  # re-ranking only after this much growth keeps the cost linear


class Vocabulary:
    """Stop words and words that all records share are kept: they make the widest queries."""

    def __init__(self, texts: Iterable[str] = ()) -> None:
        self.records = 0
        self.numbers: Counter[int] = Counter()
        self._words: Counter[str] = Counter()
        self._ranking: list[str] = []
        self._ranked_at = 0
        self._beginnings: dict[int, list[str]] = {}
        for text in texts:
            self.add(text)

    def add(self, text: str) -> None:
        self.records += 1
        self._words.update(dict.fromkeys(_WORD.findall(text.lower()), 1))
        self.numbers.update(dict.fromkeys(map(int, _NUMBER.findall(text)), 1))
        if len(self._words) > _MAX_ENTRIES:
            self._words = Counter(dict(self._words.most_common(_MAX_ENTRIES // 2)))
        if len(self.numbers) > _MAX_ENTRIES:
            self.numbers = Counter(dict(self.numbers.most_common(_MAX_ENTRIES // 2)))

    def has_new_words(self, text: str) -> bool:
        return len(set(_WORD.findall(text.lower())) - self._words.keys()) >= _MIN_NEW_WORDS

    def frequent(self) -> list[str]:
        return self._ranked()[:_RANKED]

    def rare(self) -> list[str]:
        """Words found in few known records. Their hits fit on a page, and include what wide queries miss."""
        ranking = self._ranked()
        usual = max(2, self.records // 300)
        start = next((at for at, word in enumerate(ranking) if self._words[word] <= usual), len(ranking))
        return [word for word in ranking[start : start + _RANKED] if len(word) > 3]

    def beginnings(self, length: int) -> list[str]:
        """Of the longer words, those that begin the most first."""
        ranking = self._ranked()
        if length not in self._beginnings:
            counts = Counter(word[:length] for word in ranking[:_RANKED] if len(word) > length + 1)
            self._beginnings[length] = [start for start, _ in counts.most_common()]
        return self._beginnings[length]

    def _ranked(self) -> list[str]:
        if self.records > self._ranked_at * _GROWTH:
            self._ranking, self._ranked_at = [word for word, _ in self._words.most_common()], self.records
            self._beginnings = {}
        return self._ranking
