"""Section 4 of the paper: the prefix tree transducer, and minimal prefix sets."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

CONTENT = "C"
DUMMY = ""
START = "^"
END = "$"


class Token(NamedTuple):
    symbol: str
    label: str = DUMMY

    def __str__(self) -> str:
        return f"{self.symbol}({self.label})" if self.label else self.symbol


Tokens = Sequence[Token]


class Window(NamedTuple):
    """The labelled tokens before an occurrence, nearest first, and the symbols after it."""

    prefix: tuple[Token, ...] = ()
    suffix: tuple[str, ...] = ()


class Occurrence(NamedTuple):
    sample: Tokens
    at: int

    @property
    def label(self) -> str:
        return self.sample[self.at].label

    def before(self, distance: int) -> Token:
        return self.sample[self.at - distance] if distance <= self.at else Token(START)

    def after(self, distance: int) -> str:
        return self.sample[self.at + distance].symbol if self.at + distance < len(self.sample) else END


@dataclass(frozen=True)
class Induced:
    """Each label's minimal set, and the occurrences that no context distinguishes from another label's."""

    sets: dict[str, set[Window]]
    conflicts: list[Occurrence]


def occurrences(samples: Sequence[Tokens], symbol: str) -> Iterator[Occurrence]:
    return (Occurrence(s, at) for s in samples for at, token in enumerate(s) if token.symbol == symbol)


def prefix_tree(samples: Sequence[Tokens]) -> list[dict[Token, int]]:
    """The trie of the labelled samples: for each state, the next state by input symbol and output label."""
    states: list[dict[Token, int]] = [{}]
    for sample in samples:
        state = 0
        for token in sample:
            state = states[state].setdefault(token, len(states))
            if state == len(states):
                states.append({})
    return states


def is_deterministic(tree: Sequence[Collection[Token]]) -> bool:
    return all(len({token.symbol for token in edges}) == len(edges) for edges in tree)


def minimal_prefixes(samples: Sequence[Tokens], symbol: str = CONTENT, limit: int | None = None) -> Induced:
    """Lengthen the reverse prefixes, a token at a time, until each belongs to one label."""
    sets = defaultdict[str, set[Window]](set)
    conflicts: list[Occurrence] = []
    pending = [(tuple[Token, ...](), list(occurrences(samples, symbol)))]
    while pending:
        prefix, group = pending.pop()
        if len(labels := {occurrence.label for occurrence in group}) == 1:
            sets[labels.pop()].add(Window(prefix))
        elif prefix[-1:] == (Token(START),) or len(prefix) == limit:
            conflicts += group
        else:
            longer = defaultdict(list)
            for occurrence in group:
                longer[occurrence.before(len(prefix) + 1)].append(occurrence)
            pending += [((*prefix, token), members) for token, members in longer.items()]
    return Induced(dict(sets), conflicts)
