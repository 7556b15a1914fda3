"""What a label or a new threshold did to the collection, once the models have caught up with it."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import NamedTuple

from focuscrawl.control.labelling import MovedPage, moved_pages
from focuscrawl.control.stored_crawl import StoredCrawl
from focuscrawl.store.merged import MergedStore


class Change(NamedTuple):
    words: str  # what the user did
    key: int | None = None  # of the page that was labelled
    earlier: bool | None = None  # its label before


@dataclass
class Effect:
    changes: list[Change] = field(default_factory=list)  # several, if the user was quicker than the models
    is_known: bool = False
    left: list[MovedPage] = field(default_factory=list)
    joined: list[MovedPage] = field(default_factory=list)


class EffectMeter:
    """For one folder. It compares verdicts before and after, so it serves whichever process applies a change."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._before: dict[int, bool] = {}
        self.latest: Effect | None = None

    @contextmanager
    def watching(self, crawl: StoredCrawl, change: Change) -> Iterator[None]:
        """Make the change within this."""
        with self._lock:
            earlier = self.latest.changes if self.latest and not self.latest.is_known else []
            if not earlier:
                self._before = MergedStore([crawl.folder]).verdicts()
            yield
            self.latest = Effect([*(one for one in earlier if one.key is None or one.key != change.key), change])

    def measure(self, crawl: StoredCrawl) -> None:
        with self._lock:
            if not self.latest or self.latest.is_known or not crawl.steering.is_applied:
                return
            moved = moved_pages(MergedStore([crawl.folder]), self._before)
            self.latest, self._before = Effect(self.latest.changes, True, *moved), {}

    def forget(self) -> None:
        with self._lock:
            self.latest, self._before = None, {}
