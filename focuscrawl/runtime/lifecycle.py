"""A run's start, its work of every second, and its end."""

import logging

from scrapy.utils.asyncio import create_looping_call

from focuscrawl.control.status import ARCHIVE_GAP, downloaded, status_of
from focuscrawl.records import StopReason
from focuscrawl.runtime.component import Component
from focuscrawl.runtime.control_poller import ControlPoller
from focuscrawl.runtime.internals import keep_cookies_offline, remember_proxy_bypass
from focuscrawl.runtime.services import Services
from focuscrawl.store.history import History

logger = logging.getLogger(__name__)

TICK_SECONDS = 1.0


class Lifecycle(Component):
    def _setup(self, services: Services) -> None:
        self._folder, self._frontier, self._store = services.folder, services.frontier, services.store
        self._navigator, self._seeder, self._walls = services.navigator, services.seeder, services.walls
        self._mode, self._run, self._release = services.mode, services.run, services.release
        self.poller = ControlPoller(self._crawler)
        self._history = History(self._folder.db)
        self._ticker = create_looping_call(self._tick)

    def start(self) -> None:
        keep_cookies_offline()
        remember_proxy_bypass()
        self._store.archive.repair()
        if lost := len(self._store.archive.lost()):
            logger.warning("%s", ARCHIVE_GAP.format(lost))
        self._frontier.recover()
        self.poller.start()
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
            self.poller.note_hubs()
        with state.guarded():
            self._history.end_run(state.reason, str(state.failure) if state.reason == StopReason.ERROR else "")
        with state.guarded():
            self._run.final_status = status_of(self._folder, self._frontier, self._store)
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
            self.poller.poll()
            self._walls.poll()
        self._state.wake()
