"""Section 5 of the paper: locally minimal window sets, by a greedy search."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from functools import cache, partial

from portal_wrapping.wrappers.paper.prefixes import CONTENT, Induced, Occurrence, Tokens, Window, occurrences


def minimal_windows(samples: Sequence[Tokens], symbol: str = CONTENT, limit: int | None = None) -> Induced:
    """Give each uncovered occurrence the shortest window that matches no other label."""
    found = list(occurrences(samples, symbol))
    reach = limit or max(map(len, samples), default=0) + 1
    same_before, same_after = _agreement(found, Occurrence.before), _agreement(found, Occurrence.after)
    all_bits = (1 << len(found)) - 1
    by_label = _bit_sets([occurrence.label for occurrence in found])
    sets = defaultdict[str, set[Window]](set)
    conflicts = []
    covered, kl = 0, (0, 0)
    for number, occurrence in enumerate(found):
        if covered >> number & 1:
            continue
        others = all_bits & ~by_label[occurrence.label]
        lefts = _narrowing(all_bits, others, (same_before(occurrence, d) for d in range(1, reach + 1)))
        rights = _narrowing(all_bits, others, (same_after(occurrence, d) for d in range(1, reach + 1)))
        choices = [(k, n, lefts[k] & rights[n]) for k, n in _frontier(lefts, rights, others)]
        if not choices:
            conflicts.append(occurrence)
            continue
        k, n, members = min(choices, key=partial(_cost, kl))
        kl = max(k, kl[0]), max(n, kl[1])
        prefix = tuple(occurrence.before(distance + 1) for distance in range(k))
        sets[occurrence.label].add(Window(prefix, tuple(occurrence.after(d + 1) for d in range(n))))
        covered |= members
    return Induced(dict(sets), conflicts)


def _cost(kl: tuple[int, int], choice: tuple[int, int, int]) -> tuple[int, ...]:
    """Short windows first; then those that raise the index least; then those that cover the most."""
    k, n, members = choice
    return k + n, max(k, kl[0]) + max(n, kl[1]), -members.bit_count(), n


def _bit_sets(keys: Sequence[Hashable]) -> dict[Hashable, int]:
    """For each key, its positions as the bits of a number. Sets of occurrences then intersect in one step."""
    bits = defaultdict[Hashable, bytearray](lambda: bytearray(len(keys) // 8 + 1))
    for number, key in enumerate(keys):
        bits[key][number >> 3] |= 1 << (number & 7)
    return {key: int.from_bytes(array, "little") for key, array in bits.items()}


def _agreement(
    found: Sequence[Occurrence], look: Callable[[Occurrence, int], Hashable]
) -> Callable[[Occurrence, int], int]:
    """A function that returns the occurrences with the same token as a given one, at a given distance."""

    @cache
    def by_token(distance: int) -> dict[Hashable, int]:
        return _bit_sets([look(occurrence, distance) for occurrence in found])

    return lambda occurrence, distance: by_token(distance)[look(occurrence, distance)]


def _narrowing(members: int, others: int, steps: Iterator[int]) -> list[int]:
    """The occurrences that share a context of length 0, 1, 2 and so on, until no other label remains."""
    sets = [members]
    while sets[-1] & others and (step := next(steps, None)) is not None:
        sets.append(sets[-1] & step)
    return sets


def _frontier(lefts: Sequence[int], rights: Sequence[int], others: int) -> Iterator[tuple[int, int]]:
    """The minimal pairs of prefix and suffix length that exclude all occurrences of other labels."""
    shortest = len(rights)
    for k, left in enumerate(lefts):
        n = shortest
        while n and not left & rights[n - 1] & others:
            n -= 1
        if n < shortest:
            shortest = n
            yield k, n
