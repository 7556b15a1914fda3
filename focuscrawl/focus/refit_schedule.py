"""When the models are fitted again, and how many queued links may be scored again.

Early on every page changes the models and the choice of the next page matters most, so both are done often. Later they
are spread thin, to a fixed cost for each page. A crawl that waits for polite hosts has time to spare, and gets more.
"""

import time
from collections.abc import Callable

import numpy as np

from focuscrawl.relevance.arrays import State

_FEWEST_PAGES = 3  # between two refits
_MOST_PAGES = 250
_SLOWING_PAGES = 60
_SPARE_SECONDS = 15.0
_EARLY_LINKS = 400  # for each page at first
_LATE_LINKS = 4
_LINKS_PER_SECOND = 150  # of spare time
_PAGE_SECONDS = 0.05  # that are not spare
_URGENT_LINKS = 100_000
_FIRST_NAMES = 5_000  # links that the encoder may read at the start of a run, and the most that can be saved up
_NAMES_PER_PAGE = 3
_NAMES_PER_SECOND = 50  # of spare time
_FEWEST_NAMES = 8  # fewer at once cost much more for each
_MANY_NAMES = 128
_GATHERING_SECONDS = 2.0  # after a smaller batch, so that the next is larger
_CAREFUL_PAGES = 200
_SAVE_SECONDS = 30.0


class RefitSchedule:
    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self.pages = 0
        self._clock = clock
        self._unfitted = 0
        self._urgent = False
        self._links = 0.0  # that may be scored again
        self._names = float(_FIRST_NAMES)
        self._unsaved = False
        self._fitted_at = self._saved_at = self._gathered_at = self._busy_until = clock()

    @property
    def is_careful(self) -> bool:
        """Whether new links are still encoded at once, and the next choice waits for that."""
        return self.pages < _CAREFUL_PAGES

    def count_page(self) -> None:
        self.pages += 1
        self._unfitted += 1
        self._unsaved = True
        self._busy_until = min(self._busy_until + _PAGE_SECONDS, self._clock() + 1)
        self._credit(_LATE_LINKS + _EARLY_LINKS / (1 + self.pages / 100) ** 2, _NAMES_PER_PAGE)

    def hurry(self) -> None:
        """The user changed something, and should see the effect at once."""
        self._urgent = self._unsaved = True
        self._links = _URGENT_LINKS

    def start_refit(self) -> bool:
        """Whether one is due. If so, it counts as done."""
        gap = min(_FEWEST_PAGES + (self.pages / _SLOWING_PAGES) ** 2, _MOST_PAGES, 1 + self.pages / 4)
        idle = self._unfitted >= gap / 2 and self._clock() - self._fitted_at > _SPARE_SECONDS
        if not (self._urgent or self._unfitted >= gap or idle):
            return False
        self._urgent, self._unfitted, self._fitted_at = False, 0, self._clock()
        return True

    def may_rescore(self) -> bool:
        self._credit_spare_time()
        return self._links > 0

    def may_encode(self) -> int:
        """How many links' names."""
        self._credit_spare_time()
        is_gathering = not self.is_careful and self._clock() < self._gathered_at
        return 0 if is_gathering or self._names < _FEWEST_NAMES else int(self._names)

    def count_encoded(self, names: int) -> None:
        self._names -= names
        if 0 < names < _MANY_NAMES:
            self._gathered_at = self._clock() + _GATHERING_SECONDS

    def count_rescored(self, links: int) -> None:
        self._links -= links

    def end_rescoring(self) -> None:
        self._links = min(self._links, 0)

    def _credit_spare_time(self) -> None:
        if (seconds := self._clock() - self._busy_until) > 0:
            self._credit(seconds * _LINKS_PER_SECOND, seconds * _NAMES_PER_SECOND)
            self._busy_until += seconds

    def _credit(self, links: float, names: float) -> None:
        self._links = min(self._links + links, _URGENT_LINKS)
        self._names = min(self._names + names, _FIRST_NAMES)

    def start_save(self) -> bool:
        """Whether one is due. If so, it counts as done."""
        if not self._unsaved or self._clock() - self._saved_at < _SAVE_SECONDS:
            return False
        self._unsaved, self._saved_at = False, self._clock()
        return True

    def state(self) -> State:
        return {"pages": np.array(self.pages)}

    def restore(self, state: State) -> None:
        self.pages = int(state["pages"])
