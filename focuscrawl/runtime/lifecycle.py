"""A run's start, its work of every second, and its end."""

import logging
from collections.abc import Callable
from dataclasses import dataclass

from scrapy.utils.asyncio import create_looping_call

from focuscrawl.control.status import ARCHIVE_GAP, CrawlStatus, downloaded, status_of
from focuscrawl.focus.navigator import Navigator
from focuscrawl.folder import CrawlFolder
from focuscrawl.frontier.base import Frontier
from focuscrawl.records import StopReason
from focuscrawl.runtime.control_poller import ControlPoller
from focuscrawl.runtime.internals import keep_cookies_offline
from focuscrawl.runtime.run_modes import RunMode
from focuscrawl.runtime.state import RunState
from focuscrawl.runtime.visit import Visits
from focuscrawl.scheduler.seeder import Seeder
from focuscrawl.scheduler.walls import Walls
from focuscrawl.store.history import History
from focuscrawl.store.pages import PageStore

logger = logging.getLogger(__name__)

TICK_SECONDS = 1.0


@dataclass(eq=False)
class Lifecycle:
    """`release` closes the folder and whatever else the run has opened."""

    _folder: CrawlFolder
    _frontier: Frontier
    _store: PageStore
    _navigator: Navigator
    _seeder: Seeder
    _walls: Walls
    _poller: ControlPoller
    _mode: RunMode
    _visits: Visits
    _state: RunState
    _release: Callable[[], None]

    def __post_init__(self) -> None:
        self.final_status: CrawlStatus | None = None
        self._history = History(self._folder.db)
        self._ticker = create_looping_call(self._tick)

    def start(self) -> None:
        keep_cookies_offline()
        self._store.archive.repair()
        if lost := len(self._store.archive.lost()):
            logger.warning("%s", ARCHIVE_GAP.format(lost))
        self._frontier.recover()
        self._poller.start()
        self._history.begin_run()
        self._walls.start()
        logger.info("The topic is read as: %s.", self._navigator.plan.topic.wording)
        self._mode.start()
        self._seeder.take_start_urls()
        self._ticker.start(min(TICK_SECONDS, self._frontier.policy.lease_seconds / 4), now=False)

    def close(self, scrapys_reason: str) -> None:
        """Each step has its own guard, so that one that fails does not keep the later ones from running."""
        state = self._state
        state.stopping = True
        self._seeder.stop()
        if self._ticker.running:
            self._ticker.stop()
        with state.guarded():
            self._walls.close()
        with state.guarded():
            state.reason = state.reason or self._reason_for(scrapys_reason)
        with state.guarded():
            self._mode.close(state.reason)
            self._navigator.save()
            self._poller.note_hubs()
        with state.guarded():
            self._history.end_run(state.reason, str(state.failure) if state.reason == StopReason.ERROR else "")
        with state.guarded():
            self.final_status = status_of(self._folder, self._frontier, self._store)
        with state.guarded():
            self._release()

    def _reason_for(self, scrapys_reason: str) -> str:
        if scrapys_reason == StopReason.SHUTDOWN:
            return scrapys_reason
        if scrapys_reason != StopReason.FINISHED and downloaded(self._frontier.counts()):
            return scrapys_reason
        return self._mode.why_finished()

    def _tick(self) -> None:
        with self._state.guarded(bugs_too=True):
            self._frontier.renew([visit.lease for visit in self._visits.values()])
            self._seeder.take_start_urls()
            self._poller.poll()
            self._walls.poll()
        self._state.wake()
