"""The running crawl's side of steering: it reads the commands in the folder once a second, and obeys them."""

import os
import time
from dataclasses import replace

from focuscrawl.control.steering import BLOCK, Order, Runner, Steering
from focuscrawl.records import StopReason
from focuscrawl.runtime.component import Component
from focuscrawl.runtime.services import Services

HUBS_SECONDS = 10.0


class ControlPoller(Component):
    def _setup(self, services: Services) -> None:
        self._steering, self._frontier, self._shared = Steering(services.folder), services.frontier, services.shared
        self._navigator, self._seeder, self._throttle = services.navigator, services.seeder, services.throttle
        self._run, options = services.run, services.options
        self._site_weights = services.url_filter.site_weights  # kept up to date in place
        plug_ins = bool(options.classifier or options.scorer or options.without)
        plan, parts = self._navigator.plan, list(self._navigator.link_weights)
        max_pages = self._steering.runner.max_pages if plan.refresh else plan.max_pages
        self._runner = Runner(os.getpid(), time.time(), False, plug_ins, parts, max_pages)
        self._version = self._applied = -1
        self._reopening = False
        self._hubs_due = 0.0
        self._hubs_pages = 0

    def start(self) -> None:
        self._steering.command(Order.RUN)
        self._steering.note_runner(self._runner)
        self.poll()

    def poll(self) -> None:
        steering = self._steering
        if self._shared:
            steering.exchange(self._shared.team.steer)
        if (version := steering.version) != self._version:
            self._version = version
            blocked = self._blocked()
            steering.guide(self._navigator, self._site_weights)
            self._reopening |= bool(blocked - self._blocked())
        if self._reopening and not self._visits:
            # Only this ends a host's rest early. It also takes back our leases, so none may be out.
            self._frontier.recover()
            self._reopening = False
        if urls := steering.submitted:
            self._seeder.submit(urls)
            steering.forget_submitted(urls)
        self._obey(steering.order)
        if self._run.pages > self._hubs_pages and (self._state.paused or time.monotonic() >= self._hubs_due):
            self.note_hubs()

    def caught_up(self) -> None:
        """The models have no work left."""
        if self._applied != self._version:
            self._applied = self._version
            self._steering.note_applied(self._version)

    def note_hubs(self) -> None:
        self._hubs_due, self._hubs_pages = time.monotonic() + HUBS_SECONDS, self._run.pages
        self._steering.note_hubs(self._navigator)

    def _blocked(self) -> set[str]:
        return {site for site, weight in self._site_weights.items() if weight == BLOCK}

    def _obey(self, order: Order) -> None:
        self._state.paused = order is Order.PAUSE or self._reopening
        if order is Order.STOP:
            self._seeder.stop()
            self._state.stop(StopReason.STOPPED)
        runner = replace(self._runner, paused=order is Order.PAUSE and not self._visits, offline=self._throttle.outage)
        if runner != self._runner:
            self._runner = runner
            self._steering.note_runner(runner)
