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
    vectors: tuple[int, int] | None = None  # done and in all, once the run only waits for them

    @property
    def stage(self) -> str:
        return "vectors" if self.vectors else self.phase

    @property
    def steps(self) -> tuple[int, int]:
        """Done and in all, for a progress bar."""
        return self.vectors or (self.requests, self.budget)

    def __str__(self) -> str:
        if self.vectors:
            return f"{self.stage}: {self.vectors[0]} of {self.vectors[1]}"
        requests = f"{self.requests} of {self.budget} requests"
        return f"{self.phase}: {requests}, {self.filed} of {self.pages} pages filed"
