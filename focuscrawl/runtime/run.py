"""What one run has done."""

import time
from collections import Counter, deque
from dataclasses import dataclass, field
from enum import StrEnum
from typing import TYPE_CHECKING

from focuscrawl.records import DOWNLOADED, Outcome, Result

if TYPE_CHECKING:
    from focuscrawl.control.status import CrawlStatus
    from focuscrawl.store.elastic.feeder import FeedReport

LOW_HARVEST = 0.02


@dataclass
class Refreshed:
    """Each page counts once. `new` and `removed` are those that entered and left the collection."""

    unchanged: int = 0
    changed: int = 0
    new: int = 0
    removed: int = 0
    failed: int = 0  # gave no sound answer
    followed: int = 0  # pages downloaded for the first time
    left: int = 0  # still to do
    next_due: float | None = None

    def __str__(self) -> str:
        return f"{self.unchanged:,} unchanged, {self.changed:,} changed, {self.new:,} new, {self.removed:,} removed"


class Skip(StrEnum):
    """Why an import passed over a record."""

    KNOWN = "already in the crawl"
    OUT_OF_SCOPE = "out of scope"
    REMOVED = "removed from the crawl"
    REDIRECT = "redirecting"
    ERROR = "with an error or a bot check"
    NO_PAGE = "not a page"
    TOO_LARGE = "over a limit"
    UNREADABLE = "unreadable"
    BROKEN = "broken"


@dataclass
class Imported:
    size: int  # of all the files
    bytes_read: int = 0
    skipped: Counter[Skip] = field(default_factory=Counter)
    private_url: str = ""  # of a page on a host that a crawl would not enter

    @property
    def passed_over(self) -> str:
        counts = ", ".join(f"{count:,} {why}" for why, count in self.skipped.most_common())
        return f"Records passed over: {counts}." if counts else ""


@dataclass
class Run:
    window: int  # the pages over which recent harvest is taken
    started_at: float = field(default_factory=time.time)
    pages: int = 0
    outcomes: Counter[Outcome] = field(default_factory=Counter)
    walled: dict[str, str] = field(default_factory=dict)  # hosts that were left alone, and why
    shell_remedy: str = ""  # what would render the pages that need JavaScript
    indexed: "FeedReport | None" = None
    refreshed: Refreshed | None = None  # only in a refresh, whose revisits count as `pages` but not in `outcomes`
    imported: Imported | None = None
    final_status: "CrawlStatus | None" = None
    _recent: deque[bool] = field(default_factory=deque)

    @property
    def kept(self) -> int:
        return self.outcomes[Outcome.KEPT]

    @property
    def harvest(self) -> float:
        return self.kept / max(self.pages, 1)

    @property
    def harvest_is_low(self) -> bool:
        return len(self._recent) == self.window and sum(self._recent) <= LOW_HARVEST * self.window

    def uncount(self, result: Result) -> None:
        """The URL is queued again, because its reply was not about it."""
        self.outcomes[result.outcome] -= 1
        self.pages -= result.outcome in DOWNLOADED

    def count(self, result: Result) -> None:
        self.outcomes[result.outcome] += 1
        if result.outcome in DOWNLOADED:
            self.pages += 1
            self._recent.append(result.outcome is Outcome.KEPT)
            if len(self._recent) > self.window:
                self._recent.popleft()
