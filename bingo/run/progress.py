"""How far a run has come, and why it ended."""

from dataclasses import dataclass
from enum import StrEnum

from bingo.store.content.models import Phase


class EndReason(StrEnum):
    BUDGET = "budget spent"
    TIME = "time up"
    EXHAUSTED = "frontier empty"
    HARVESTED = "portals harvested"
    STOPPED = "stopped"


@dataclass(frozen=True)
class Progress:
    phase: Phase
    requests: int
    budget: int
    pages: int
    filed: int

    def __str__(self) -> str:
        requests = f"{self.requests} of {self.budget} requests"
        return f"{self.phase}: {requests}, {self.filed} of {self.pages} pages filed"
