"""Which of a wrapper's records a person should check first."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence

from portal_wrapping.wrappers.pages.likeness import traits
from portal_wrapping.wrappers.pages.marks import Mark
from portal_wrapping.wrappers.rules.transducer import RuleTransducer
from portal_wrapping.wrappers.wrapper import Wrapper

_MIN_VALUES = 3
_MIN_ODD_TRAITS = 3
_RARE = 0.1
_USUAL = 0.9


class Doubts:
    """Compares a record with all that the wrapper has read. `taught` are labels and values to go by."""

    def __init__(
        self, wrapper: Wrapper, records: Sequence[Sequence[Mark]], taught: Iterable[tuple[str, str]] = ()
    ) -> None:
        self._has_scores = isinstance(wrapper.transducer, RuleTransducer)
        read = _by_label((mark.label, mark.value) for record in records for mark in record)
        models = read | {label: own for label, own in _by_label(taught).items() if len(own) >= _MIN_VALUES}
        self._common = {
            label: _common_traits(own) for label, own in models.items() if len(own) >= _MIN_VALUES
        }
        filled = Counter(label for record in records for label in {mark.label for mark in record})
        self._usual = [field for field in wrapper.fields if filled[field] >= _USUAL * len(records)]
        pairs = Counter(pair for record in records for pair in _repeats(record))
        self._odd_pairs = {pair for pair, count in pairs.items() if 2 * count < filled[pair[0]]}

    def about(self, record: Sequence[Mark]) -> dict[str, str]:
        """For each doubtful field, the reason."""
        labels = {mark.label for mark in record}
        found = {field: "is missing" for field in self._usual if field not in labels}
        for mark in record:
            common = self._common.get(mark.label)
            if common and len(traits(mark.value) - common) >= _MIN_ODD_TRAITS:
                found[mark.label] = "is unlike the others"
            elif self._has_scores and mark.score <= 0:
                found[mark.label] = "has unusual markup"
        repeats = sorted(self._odd_pairs.intersection(_repeats(record)))
        return found | {label: f"repeats the {other}" for label, other in repeats}


def _by_label(pairs: Iterable[tuple[str, str]]) -> dict[str, list[str]]:
    found = defaultdict[str, list[str]](list)
    for label, value in pairs:
        found[label].append(value)
    return dict(found)


def _common_traits(values: Sequence[str]) -> set[str]:
    counts = Counter(trait for value in values for trait in traits(value))
    return {trait for trait, count in counts.items() if count > _RARE * len(values)}


def _repeats(record: Sequence[Mark]) -> Iterator[tuple[str, str]]:
    """The pairs of fields that have the same value."""
    by_value = _by_label((mark.value, mark.label) for mark in record)
    for labels in map(set, by_value.values()):
        yield from ((one, other) for one in labels for other in labels if one != other)
