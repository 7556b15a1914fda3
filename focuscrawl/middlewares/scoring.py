"""Judges each page before its callback runs, unless it is a copy of an earlier one."""

import logging
import time

from scrapy.http import Response

from focuscrawl.parsing.copies import is_copy
from focuscrawl.parsing.urls import key_of
from focuscrawl.records import Document, Page
from focuscrawl.runtime.component import Component
from focuscrawl.runtime.results import result_of
from focuscrawl.runtime.services import Services
from focuscrawl.runtime.visit import Visit
from focuscrawl.terminal import printable

logger = logging.getLogger(__name__)


class ScoringMiddleware(Component):
    def _setup(self, services: Services) -> None:
        self._navigator, self._store = services.navigator, services.store
        self._mode, self._shared = services.mode, services.shared

    def process_spider_input(self, response: Response) -> None:
        visit = self._visits.of(response.request)
        if visit is None or visit.page is None:
            return
        try:
            with self._state.guarded():
                self._score(visit, visit.page)
        except Exception:  # Scrapy hands it to the errback, which may say nothing
            logger.exception("Scoring %s raised an error.", printable(visit.entry.url))
            raise
        if visit.relevance is not None:
            response.meta["relevance"] = visit.relevance

    def _score(self, visit: Visit, page: Page) -> None:
        entry = visit.entry
        if not self._mode.should_judge(visit, page) or result_of(visit):
            return
        if not entry.role.teaches and (original := self._original_of(entry.key, page)):
            visit.original = original
            self._store.duplicates.add_alias(original.page.url, entry.url)
            return
        relevance = visit.relevance = self._navigator.judge(entry, page)
        if result_of(visit):
            return
        if self._shared and not entry.role.teaches and (url := self._shared.original_of(entry.key, page)):
            visit.original, visit.relevance = Document(key_of(url), Page(url), relevance, 0.0), None
        else:
            visit.document = Document(
                entry.key,
                page,
                relevance,
                visit.captured_at or time.time(),
                depth=entry.depth,
                parent_url=entry.parent_url,
                anchor=entry.anchor,
            )

    def _original_of(self, key: int, page: Page) -> Document | None:
        """Among the stored pages, or those that are still on their way through the pipelines."""
        if original := self._store.original_of(key, page):
            return original
        unstored = (visit.document for visit in self._visits.values() if visit.document and not visit.stored)
        return next((other for other in unstored if is_copy(page, other.page)), None)
