"""What one run has done."""

import time
from collections import Counter, deque
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from focuscrawl.records import DOWNLOADED, Ending, Outcome

if TYPE_CHECKING:
    from focuscrawl.store.elastic_feeder import FeedReport

LOW_HARVEST = 0.02


@dataclass
class Run:
    window: int  # the pages over which recent harvest is taken
    started_at: float = field(default_factory=time.time)
    reason: str = ""  # why it stopped
    pages: int = 0
    outcomes: Counter[Outcome] = field(default_factory=Counter)
    indexed: "FeedReport | None" = None
    _recent: deque[bool] = field(default_factory=deque)

    @property
    def kept(self) -> int:
        return self.outcomes[Outcome.KEPT]

    @property
    def harvest_is_low(self) -> bool:
        return len(self._recent) == self.window and sum(self._recent) <= LOW_HARVEST * self.window

    def count(self, ending: Ending) -> None:
        self.outcomes[ending.outcome] += 1
        if ending.outcome in DOWNLOADED:
            self.pages += 1
            self._recent.append(ending.outcome is Outcome.KEPT)
            if len(self._recent) > self.window:
                self._recent.popleft()
