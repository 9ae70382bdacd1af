"""Labels as people give them: records of values, with no positions."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

from portal_wrapping.wrappers.errors import WrapperError
from portal_wrapping.wrappers.pages.page import squeeze, tidy

Record: TypeAlias = dict[str, Any]

MAX_NESTING = 8
MAX_FIELDS = 100
MAX_VALUES = 20_000


@dataclass(frozen=True)
class Sample:
    """A page with its labelled records. `name` identifies it in messages.

    `sparse` labels are only examples: a record or a value that they leave out may still be one.
    """

    html: str
    records: Sequence[Record]
    name: str = "the page"
    sparse: bool = False


def values(node: object, label: str = "") -> Iterator[tuple[str, str]]:
    """The (label, text) pairs of a record. Nested labels become paths; null and blank values are skipped."""
    for path, leaf in _walk(node, label, 0):
        if not isinstance(leaf, list | tuple) and leaf is not None and squeeze(str(leaf)):
            yield path, tidy(str(leaf))


def list_labels(record: Record) -> set[str]:
    """The labels that hold a list."""
    return {path for path, node in _walk(record, "", 0) if isinstance(node, list | tuple)}


def _check_nesting(label: str, depth: int) -> None:
    if depth + label.count(".") > 3 * MAX_NESTING or label.count(".") >= MAX_NESTING:
        raise WrapperError(f"Labels may nest {MAX_NESTING} deep at most.")


def _walk(node: object, label: str, depth: int) -> Iterator[tuple[str, object]]:
    _check_nesting(label, depth)
    if isinstance(node, Mapping):
        for name, child in node.items():
            yield from _walk(child, f"{label}.{name}" if label else str(name), depth + 1)
        return
    yield label, node
    if isinstance(node, list | tuple):
        for child in node:
            yield from _walk(child, label, depth + 1)


def check_samples(samples: Sequence[Sample]) -> None:
    """Refuse too many values, and copies of a page that give one value different labels."""
    labelled = [[pair for record in sample.records for pair in values(record)] for sample in samples]
    if sum(map(len, labelled)) > MAX_VALUES:
        raise WrapperError(f"The labels may hold {MAX_VALUES:,} values at most. A few records are enough.")
    seen: dict[str, dict[str, tuple[str, set[str]]]] = {}
    for sample, pairs in zip(samples, labelled, strict=True):
        earlier = seen.setdefault(sample.html, {})
        labels = defaultdict[str, set[str]](set)
        for label, text in pairs:
            labels[text].add(label)
        for text, here in labels.items():
            name, there = earlier.setdefault(text, (sample.name, here))
            if here.isdisjoint(there):
                raise WrapperError(
                    f"{name} and {sample.name} are the same page, but {text!r} is the {min(there)} in one "
                    f"and the {min(here)} in the other. Correct one of them."
                )


def check_labels(labels: Sequence[str]) -> None:
    """Refuse field names that are invalid or that conflict with each other."""
    if len(labels) > MAX_FIELDS:
        raise WrapperError(f"A wrapper may have {MAX_FIELDS} fields at most.")
    if not labels:
        raise WrapperError("A wrapper needs a field.")
    for label in labels:
        _check_nesting(label, 0)
        if not tidy(label).isprintable():
            raise WrapperError(f"{label!r} is no name for a field: it has a character that cannot be shown.")
        if not all(part.strip() for part in label.split(".")):
            raise WrapperError(f"{label!r} is no name for a field: it or a part of it is blank.")
        if labels.count(label) > 1:
            raise WrapperError(f"Two fields are called {label!r}.")
        if inner := next((other for other in labels if other.startswith(f"{label}.")), None):
            raise WrapperError(f"{label!r} cannot both be a value and hold {inner!r}. Rename one of them.")
