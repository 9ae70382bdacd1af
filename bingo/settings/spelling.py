"""Detecting topics whose paths differ only in case, which is always a mistake."""

from collections.abc import Iterable, Iterator

from bingo.errors import InputError
from classifiers.tree import lineage


class Spellings:
    def __init__(self, paths: Iterable[str]) -> None:
        self._exact = {above for path in paths for above in lineage(path)}
        self._first = {path.casefold(): path for path in sorted(self._exact)}

    def canonical(self, path: str) -> str:
        """The path in the case of the topics known so far. A new path is remembered."""
        spelled = ""
        for name in path.split("/"):
            spelled = f"{spelled}/{name}".removeprefix("/")
            if spelled not in self._exact:
                spelled = self._first.setdefault(spelled.casefold(), spelled)
        return spelled

    def check(self, path: str) -> None:
        if (canonical := self.canonical(path)) != path:
            advice = f'Write "{canonical}", or another name.'
            raise InputError(f'"{path}" differs only in case from a topic that is there. {advice}')


def clashes(paths: Iterable[str]) -> Iterator[str]:
    first: dict[str, str] = {}
    for path in paths:
        if (other := first.setdefault(path.casefold(), path)) != path:
            yield f'"{other}" and "{path}" are two topics that differ only in case. Merge them in bingo.toml.'
