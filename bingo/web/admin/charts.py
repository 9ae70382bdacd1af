"""The harvest chart's geometry, in percent, so that a template can draw it at any size."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil

from bingo.operations.status import Status

_GAP = 0.15  # between bars, as a share of a bar's slot


@dataclass(frozen=True)
class Bar:
    x: float
    width: float
    height: float
    rate: float


@dataclass(frozen=True)
class Chart:
    top: float  # the rate at full height
    total: Sequence[Bar]
    by_topic: dict[str, Sequence[Bar]]


def harvest_chart(status: Status) -> Chart | None:
    """A page may be filed in several hierarchies, so the total can exceed 1."""
    rates = {each.topic: each.harvest_rate for each in status.topics if each.harvest_rate}
    total = [sum(interval) for interval in zip(*rates.values(), strict=True)]
    if not any(total):
        return None
    top = ceil(round(max(total) * 5, 1)) / 5 or 0.2
    return Chart(top, _bars(total, top), {topic: _bars(each, top) for topic, each in rates.items()})


def _bars(rates: Sequence[float], top: float) -> list[Bar]:
    slot = 100 / len(rates)
    return [
        Bar(round((at + _GAP / 2) * slot, 2), round((1 - _GAP) * slot, 2), round(100 * rate / top, 2), rate)
        for at, rate in enumerate(rates)
    ]
