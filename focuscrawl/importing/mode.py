"""An import: the run takes its pages from WARC files, and leaves the queue to the next crawl.

A URL is finished only by a page or a redirect. One whose record is an error or is broken stays for a crawl to fetch.
"""

import asyncio
import logging
from collections.abc import Callable, Generator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from cachetools import LRUCache
from scrapy import Request
from scrapy.http import Headers

from focuscrawl.config.scope import Patterns
from focuscrawl.errors import FocusError
from focuscrawl.frontier.base import Idle, Lease, UrlState
from focuscrawl.importing.captures import Capture, Damage, WarcReader
from focuscrawl.importing.site_files import SiteFiles
from focuscrawl.parsing.challenges import challenger
from focuscrawl.parsing.kinds import unwanted_url
from focuscrawl.parsing.urls import absolute, key_of
from focuscrawl.records import DOWNLOADED, Entry, Outcome, Page, Result, Role, StopReason
from focuscrawl.runtime.results import result_of
from focuscrawl.runtime.run import Imported, Skip
from focuscrawl.runtime.run_modes import RunMode
from focuscrawl.runtime.services import Services
from focuscrawl.runtime.versions import digest_of, header_of, note_first_visit
from focuscrawl.runtime.visit import Visit
from focuscrawl.scheduler.addresses import address_refusal
from focuscrawl.store.history import History

logger = logging.getLogger(__name__)

CAPTURE = "focuscrawl_capture"  # in a request's meta
MAX_DAMAGE_WARNINGS = 10
_LOOK_SECONDS = 0.25  # a run that is closing finishes no visit until all are through
_REDIRECTS = (301, 302, 303, 307, 308)
_PAGES = DOWNLOADED - {Outcome.UNREADABLE}
_SKIP_OF = {Outcome.UNSUPPORTED: Skip.NO_PAGE, Outcome.OVER_LIMIT: Skip.TOO_LARGE}


@dataclass(eq=False)
class Importing(RunMode):
    announcement = "Importing pages on %r into %s"
    supplies = True

    _services: Services
    _files: Sequence[Path]
    _max_bytes: int

    def __post_init__(self) -> None:
        services = self._services
        self._frontier, self._run, self._plan = services.frontier, services.run, services.navigator.plan
        self._tally = self._run.imported = Imported(sum(path.stat().st_size for path in self._files))
        self._history, self._include = History(services.folder.db), Patterns(self._plan.include)
        self._site_files = SiteFiles(services.options.robots_token)
        self._finished = asyncio.Event()
        self._captures = self._read()
        self._held: Capture | None = None  # until an earlier capture of its URL is through
        self._recent: LRUCache[int, bool] = LRUCache(10_000)  # the keys of this run's latest pages

    def start(self) -> None:
        self._services.seeder.queue_given()  # so that an example in the files is read as one

    def supply(self) -> Request | Idle | None:
        capture, self._held = self._held or next(self._captures, None), None
        if capture is None:
            return Idle(None, 0)
        key = key_of(capture.url)
        if any(visit.entry.key == key for visit in self._services.visits.values()):
            self._held = capture
            return Idle(None, 1)
        if reason := self._reason_to_skip(key, capture):
            self._tally.skipped[reason] += 1
            return None
        visit = self._visit(key, capture)
        self._services.visits[visit.request] = visit
        return visit.request

    async def wait_for_turn(self, visit: Visit, is_closing: Callable[[], bool]) -> None:
        """Pages are parsed side by side and judged in the files' order, so that each knows the link that led to it."""
        while next(iter(self._services.visits.values())) is not visit and not is_closing():
            with suppress(TimeoutError):
                async with asyncio.timeout(_LOOK_SECONDS):
                    await self._finished.wait()
        with self._services.state.guarded():
            if record := self._frontier.record(visit.entry.key):
                role = Role.LINK if record.entry.role is Role.SITEMAP else record.entry.role
                visit.lease = Lease(replace(record.entry, url=visit.entry.url, request=None, role=role), "")

    def should_judge(self, visit: Visit, page: Page) -> bool:
        """The models must not learn one text twice."""
        return not (self._has_page(visit.entry.key) and self._is_unchanged(visit.entry.key, page))

    def finish(self, visit: Visit) -> None:
        key, skipped = visit.entry.key, self._tally.skipped
        self._finished.set()
        self._finished.clear()
        if visit.postponed:
            return
        result = result_of(visit)
        if self._has_page(key) and not visit.stored:
            if not (result and result.outcome in (Outcome.NOINDEX, Outcome.OPTED_OUT)):
                skipped[Skip.KNOWN] += 1
                return
            self._services.store.remove(key)
        if visit.status in _REDIRECTS:
            self._redirect(visit)
        elif visit.moved_to:
            self._follow(visit, visit.moved_to)
        elif result and result.outcome in _PAGES:
            self._end(visit, result)
        else:
            skipped[_SKIP_OF.get(result.outcome, Skip.UNREADABLE) if result else Skip.UNREADABLE] += 1

    def why_finished(self) -> StopReason:
        skipped = self._tally.skipped
        if self._run.outcomes or skipped[Skip.KNOWN] or skipped[Skip.REMOVED]:
            return StopReason.IMPORTED
        cause = self._tally.passed_over or "The files hold no response."
        if set(skipped) == {Skip.BROKEN}:
            cause = "Every record is broken, as when an editor or a transfer in text mode has changed the line ends."
        raise FocusError(f"No page could be imported. {cause}")

    def close(self, reason: str) -> None:
        self._captures.close()
        if self._run.kept:
            self._services.seeder.mark_seeded()

    def _read(self) -> Generator[Capture, None, None]:
        reader, tally, done = WarcReader(self._max_bytes, self._services.folder.path), self._tally, 0
        for path in self._files:
            for found in reader.read(path):
                tally.bytes_read = done + reader.position
                if isinstance(found, Damage):
                    tally.skipped[Skip.BROKEN] += 1
                    if tally.skipped[Skip.BROKEN] <= MAX_DAMAGE_WARNINGS:
                        logger.warning("%s is damaged at byte %s. Reading on.", path, f"{found.offset:,}")
                elif not self._site_files.take(found):
                    yield found
            done += path.stat().st_size

    def _reason_to_skip(self, key: int, capture: Capture) -> Skip | None:
        url, url_filter = capture.url, self._services.url_filter
        if refusal := url_filter.scope_refusal(url):
            return Skip.REMOVED if refusal.outcome is Outcome.REMOVED else Skip.OUT_OF_SCOPE
        if self._include and not self._include.match(url):
            return Skip.OUT_OF_SCOPE
        record = self._frontier.record(key)
        if record and (record.state is UrlState.LEASED or (self._has_page(key) and not self._is_newer(key, capture))):
            return Skip.KNOWN
        return None if capture.status in _REDIRECTS else _objection(capture)

    def _has_page(self, key: int) -> bool:
        record = self._frontier.record(key)
        return bool(record and record.result and record.result.outcome in _PAGES)

    def _is_newer(self, key: int, capture: Capture) -> bool:
        """WARC dates are whole seconds. Within one, the later record of this run counts."""
        seen_at = self._services.schedule.visited_at(key)
        if seen_at is None or capture.is_text_only:
            return False
        return capture.at > seen_at or (capture.at == seen_at and key in self._recent)

    def _is_unchanged(self, key: int, page: Page) -> bool:
        version = self._services.schedule.version(key)
        return version is not None and version.digest == digest_of(page)

    def _visit(self, key: int, capture: Capture) -> Visit:
        request = Request(capture.url, meta={CAPTURE: capture}, errback=lambda failure: None)
        visit = Visit(Lease(Entry(key, capture.url), ""), request, captured_at=capture.at)
        visit.headers = Headers()
        for name, value in capture.headers:
            visit.headers.appendlist(name, value)
        visit.agent, visit.purpose = self._services.options.robots_token, self._plan.purpose
        visit.site_directives = self._site_files.directives(capture.url)
        return visit

    def _redirect(self, visit: Visit) -> None:
        """Only of a queued URL: nothing says that the target of another is worth a request."""
        key, url = visit.entry.key, visit.entry.url
        if self._frontier.lookup([key]).get(key):
            self._follow(visit, absolute(header_of(visit, "Location"), url) or url)
        else:
            self._tally.skipped[Skip.REDIRECT] += 1

    def _follow(self, visit: Visit, url: str) -> None:
        if isinstance(result := self._services.intake.redirect(visit, url), Result):
            self._end(visit, result)
        else:
            self._tally.skipped[Skip.REDIRECT] += 1

    def _end(self, visit: Visit, result: Result) -> None:
        """The URL was never leased, so it may be new, queued or finished."""
        entry, frontier = visit.entry, self._frontier
        with self._services.folder.db.transaction():
            frontier.add([], [(entry, result)])
            frontier.amend({entry.key: result}, queued_too=True)  # which also notes that this worker holds the page
            note_first_visit(self._services.schedule, visit, result)
            if result.outcome in DOWNLOADED:
                self._history.add_fetch(entry, visit.relevance, result.outcome)
        self._recent[entry.key] = True
        if not self._tally.private_url and address_refusal(entry.url, self._services.url_filter.named_hosts):
            self._tally.private_url = entry.url
        self._run.count(result)


def _objection(capture: Capture) -> Skip | None:
    if capture.status not in (200, 203):
        return Skip.ERROR
    if capture.is_too_large:
        return Skip.TOO_LARGE
    headers = {name.lower(): value for name, value in capture.headers}
    if capture.body is None or (unwanted_url(capture.url) and "html" not in headers.get("content-type", "")):
        return Skip.NO_PAGE
    return Skip.ERROR if challenger(capture.status, headers, capture.body) else None
