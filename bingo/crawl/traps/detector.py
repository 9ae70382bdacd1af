"""Parts of sites that have no end: calendars, facets, growing paths, session ids and mirrors.

No list of such things could be complete, so they are detected. URLs of one shape whose
pages bring nothing new, time after time, sink in the frontier and are at last refused.
"""

import re
from collections.abc import Iterable
from functools import lru_cache

from bingo.model.frontier_entry import IN_A_TRAP, TRAP_IDLE_PAGES, FrontierEntry
from bingo.model.urls import host_of, key
from bingo.store import Db
from bingo.store.crawl import shapes

_WEIGHTS = (0.25, 0.25, 0.5, 1.0)  # of a shape's streaks, from its host's to its own
_TOLERATED = 6
_REFUSED_FROM = 40
_MAX_CREDIT = 10
_COPIES_NEEDED = 3
_KEPT = 200_000
_NUMBER = re.compile(r"\d+")
_LETTER = re.compile("[a-zA-Z]")
_OPAQUE = re.compile(r"(?<=[?&])([^=&]+)=(?=[^&]*\d)[\w-]{8,}(?:&|$)")

Shape = tuple[int, ...]


def shape_of(url: str) -> Shape:
    """Four keys, each finer than the last: the host, the first folder, the path's build, the parameters."""
    address, _, query = url.partition("?")
    host, *segments = address.split("/")[2:]
    build = ["*" if _LETTER.search(segment) else _NUMBER.sub("0", segment) for segment in segments]
    first = _NUMBER.sub("0", segments[0]) if query or len(segments) > 1 else ""
    last = _NUMBER.sub("0", segments[-1]) if query else ""
    names = sorted({pair.partition("=")[0] for pair in query.split("&")}) if query else ()
    return _keys(host, first, "/".join([*build, last]), "&".join(names))


@lru_cache(maxsize=20_000)
def _keys(*parts: str) -> Shape:
    return tuple(key(" ".join(parts[: level + 1])) for level in range(len(parts)))


class TrapDetector:
    def __init__(self) -> None:
        self._streaks: dict[int, int] = {}

    def load(self, db: Db, wanted: Iterable[Shape]) -> None:
        self._streaks |= shapes.streaks(db, {one for shape in wanted for one in shape} - self._streaks.keys())

    def forget(self) -> None:
        """Free memory. What is needed again must be loaded again."""
        if len(self._streaks) > _KEPT:
            self._streaks = {}

    def note(self, db: Db, with_news: Iterable[tuple[str, bool]]) -> None:
        """Whether the visit to each URL brought anything new."""
        visited = [(shape_of(url), is_new) for url, is_new in with_news]
        self.load(db, (shape for shape, _ in visited))
        changed = {}
        for shape, is_new in visited:
            for one in shape:
                before = self._streaks[one]
                self._streaks[one] = max(min(before, 0) - 1, -_MAX_CREDIT) if is_new else before + 1
                if self._streaks[one] != before:
                    changed[one] = self._streaks[one]
        shapes.save(db, changed)

    def priority_factor(self, shape: Shape) -> float:
        """A factor on the priority of URLs of this shape."""
        return float(0.5 ** min(max(self._trap_score(shape) - _TOLERATED, 0), 200))

    def refusal(self, entry: FrontierEntry) -> str | None:
        """A URL that a page with new content links to is never refused as a trap."""
        if self.without_session(entry.url) != entry.url:
            return "it has a session id, and is fetched without"
        if entry.idle >= TRAP_IDLE_PAGES and self._trap_score(shape_of(entry.url)) >= _REFUSED_FROM:
            return IN_A_TRAP
        return None

    def _trap_score(self, shape: Shape) -> float:
        return sum(weight * self._streaks.get(one, 0) for weight, one in zip(_WEIGHTS, shape, strict=True))

    def note_copy(self, db: Db, url: str, original: str) -> None:
        """A parameter is a session id once three pages have each been the same under two of its values."""
        for name in _opaque_names(url):
            bare = _without(url, {name})
            if bare == _without(original, {name}) and self._is_first(db, f"copy {bare}"):
                self._add(db, _parameter(url, name), 1)

    def note_original(self, db: Db, url: str) -> None:
        """Two values that give different pages count against a session id, three times as much."""
        for name in _opaque_names(url):
            if not self._is_first(db, f"original {_without(url, {name})}"):
                self._add(db, _parameter(url, name), -_COPIES_NEEDED)

    def _is_first(self, db: Db, fact: str) -> bool:
        return self._add(db, key(fact), 1) == 1

    def _add(self, db: Db, id_: int, amount: int) -> int:
        self.load(db, [(id_,)])
        self._streaks[id_] += amount
        shapes.save(db, {id_: self._streaks[id_]})
        return self._streaks[id_]

    def load_sessions(self, db: Db, urls: Iterable[str]) -> None:
        self.load(db, ((_parameter(url, name),) for url in urls for name in _opaque_names(url)))

    def without_session(self, url: str) -> str:
        names = {n for n in _opaque_names(url) if self._streaks.get(_parameter(url, n), 0) >= _COPIES_NEEDED}
        return _without(url, names) if names else url


def _opaque_names(url: str) -> list[str]:
    return _OPAQUE.findall(url) if "?" in url else []


def _parameter(url: str, name: str) -> int:
    return key(f"{host_of(url)}?{name}")


def _without(url: str, names: set[str]) -> str:
    return _OPAQUE.sub(lambda match: "" if match[1] in names else match[0], url).rstrip("?&")
