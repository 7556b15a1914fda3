"""Scores each page before its callback runs, and its links before they are queued."""

import time
from collections.abc import AsyncIterator, Sequence
from dataclasses import replace
from typing import Any

from scrapy import Request
from scrapy.http import Response

from focuscrawl.crawl.component import Component
from focuscrawl.crawl.copies import own_links
from focuscrawl.crawl.visit import Visit
from focuscrawl.parsing.fingerprint import is_near
from focuscrawl.parsing.urls import key_of
from focuscrawl.records import Document, Ending, Link, Outcome, Page, Role


class ScoringMiddleware(Component):
    def process_spider_input(self, response: Response) -> None:
        crawl, visit = self.crawl, self.crawl.visit_of(response.request)
        if visit is None or visit.page is None:
            return
        with crawl.guarded():
            self._score(visit, visit.page)
            if visit.document and not crawl.guided:  # that spider's items are its own, so no pipeline sees this page
                crawl.collector.classify(visit)
                crawl.collector.store(visit)
        if visit.relevance is not None:
            response.meta["relevance"] = visit.relevance

    async def process_spider_output(self, response: Response, result: AsyncIterator[Any]) -> AsyncIterator[Any]:
        visit = self.crawl.visit_of(response.request)
        async for output in result:
            if visit and isinstance(output, Request):
                self.crawl.intake.credit(output, visit)
            yield output

    def _score(self, visit: Visit, page: Page) -> None:
        crawl, entry = self.crawl, visit.entry
        if crawl.refresh and crawl.refresh.passes_over(visit, page):
            return
        if page.refresh_url and crawl.guided:
            visit.ending = crawl.intake.redirect(visit, page.refresh_url)
            return
        visit.ending = self._unfit(visit, page)
        if visit.ending:
            return
        with crawl.fewer_commits():
            relevance = visit.relevance = crawl.navigator.judge(entry, page)
            if crawl.guided and not page.nofollow and entry.role is not Role.COUNTEREXAMPLE:
                self._follow(visit, page, relevance)
        if page.noindex:
            visit.ending = Ending(Outcome.NOINDEX, "the page asks not to be indexed")
        elif page.empty_shell:
            visit.ending = Ending(Outcome.NEEDS_JAVASCRIPT, visit.remark or "scripts and next to no text")
        elif not (page.text or page.title):
            visit.ending = Ending(Outcome.EMPTY, visit.remark or "no text")
        else:
            visit.document = Document(
                entry.key,
                page,
                relevance,
                time.time(),
                depth=entry.depth,
                parent_url=entry.parent_url,
                anchor=entry.anchor,
            )

    def _unfit(self, visit: Visit, page: Page) -> Ending | None:
        """Why a page is not judged."""
        crawl, entry = self.crawl, visit.entry
        if entry.role in (Role.EXAMPLE, Role.COUNTEREXAMPLE):
            return None
        if page.says_not_found:
            return Ending(Outcome.SOFT_404, "an error page served as if it were found")
        if original := self._original_of(entry.key, page.fingerprint):
            url = original.page.url
            crawl.store.add_alias(url, entry.url)
            if crawl.guided and not page.nofollow:
                links = own_links(entry.url, url, page.links, crawl.frontier)
                if self._unseen(links):
                    self._follow(visit, replace(page, links=links), original.relevance)
            return Ending(Outcome.DUPLICATE, url)
        return None

    def _original_of(self, key: int, fingerprint: bytes) -> Document | None:
        """Among the stored pages, or those that are still on their way through the pipelines."""
        if not fingerprint:
            return None
        if url := self.crawl.store.duplicate_of(key, fingerprint):
            # Another spider's form is stored under another key than its URL's.
            return self.crawl.store.get(key_of(url)) or Document(0, Page(url), 0.0, 0.0)
        unstored = (visit.document for visit in self.crawl.visits.values() if visit.document and not visit.ending)
        return next((other for other in unstored if is_near(fingerprint, other.page.fingerprint)), None)

    def _follow(self, visit: Visit, page: Page, relevance: float) -> None:
        crawl, entry = self.crawl, visit.entry
        crawl.rules.traps.observe(entry, page, self._unseen)
        crawl.navigator.follow(entry, relevance, page.links)

    def _unseen(self, links: Sequence[Link]) -> list[Link]:
        known = self.crawl.frontier.lookup([link.key for link in links])
        return [link for link in links if link.key not in known]
