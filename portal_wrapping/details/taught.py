"""An induced wrapper for records' own pages, with some fields that an administrator has labelled."""

import json
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

from portal_wrapping.details.wrapper import PairWrapper
from portal_wrapping.wrappers import Record, Sample, Wrapper, induce, revise


@dataclass(frozen=True)
class TaughtWrapper:
    pairs: PairWrapper
    labelled: Wrapper  # whose fields take the place of the pairs with their names
    dropped: tuple[str, ...] = ()

    @property
    def fields(self) -> tuple[str, ...]:
        return (*filter(self._keeps, self.pairs.fields), *self.labelled.fields)

    def apply(self, html: str) -> list[Record]:
        """One record, or none."""
        pairs, own = (next(iter(part.apply(html)), {}) for part in (self.pairs, self.labelled))
        record = {name: value for name, value in pairs.items() if self._keeps(name)} | own
        return [record] if record else []

    def to_json(self) -> str:
        parts = {"pairs": json.loads(self.pairs.to_json()), "labelled": json.loads(self.labelled.to_json())}
        return json.dumps({**parts, "dropped": self.dropped}, ensure_ascii=False, indent=1) + "\n"

    @classmethod
    def from_dict(cls, data: Mapping[str, Any]) -> Self:
        labelled = Wrapper.from_json(json.dumps(data["labelled"]))
        return cls(PairWrapper.from_dict(data["pairs"]), labelled, tuple(data["dropped"]))

    def _keeps(self, name: str) -> bool:
        return name not in self.dropped and name not in self.labelled.fields


def teach_details(
    present: PairWrapper | TaughtWrapper | Wrapper | None,
    samples: Sequence[Sample],
    unlabelled: Sequence[str] = (),
    dropped: Collection[str] = (),
) -> TaughtWrapper | Wrapper:
    """The present wrapper, with the labelled fields learned anew and without the `dropped` ones."""
    if isinstance(present, Wrapper):
        return revise(present, samples, unlabelled, dropped)
    if isinstance(present, TaughtWrapper):
        labelled = revise(present.labelled, samples, unlabelled, dropped)
        return TaughtWrapper(present.pairs, labelled, tuple(sorted({*present.dropped, *dropped})))
    labelled = induce(samples, unlabelled=unlabelled, single=True)
    return TaughtWrapper(present, labelled, tuple(sorted(dropped))) if present else labelled
