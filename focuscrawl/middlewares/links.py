"""Scores and queues each page's links for the `topic` spider, which makes no requests of its own."""

from collections.abc import AsyncIterator
from dataclasses import replace
from typing import Any

from scrapy.http import Response

from focuscrawl.focus.alternates import Alternates
from focuscrawl.focus.copies import own_links
from focuscrawl.records import Entry, Page, Role
from focuscrawl.runtime.component import Component
from focuscrawl.runtime.services import Services
from focuscrawl.runtime.visit import Visit


class LinkMiddleware(Component):
    def _setup(self, services: Services) -> None:
        self._navigator, self._frontier, self._sitemaps = services.navigator, services.frontier, services.sitemaps
        self._traps, self._wikis = services.url_filter.traps, services.url_filter.wikis
        self._alternates = Alternates(follows_feeds=services.options.sitemaps)
        # Even a very long list is then queued in one step, so that a plug-in's error costs only that page.
        self._at_once = bool(services.options.scorer)

    def process_spider_input(self, response: Response) -> None:
        """Runs before scoring: a page that is only a refresh is followed and not judged."""
        visit = self._visits.of(response.request)
        if visit and visit.page:
            visit.moved_to = visit.page.refresh_url

    async def process_spider_output(self, response: Response, result: AsyncIterator[Any]) -> AsyncIterator[Any]:
        visit = self._visits.of(response.request)
        if visit and visit.page and not visit.page.nofollow and visit.entry.role is not Role.COUNTEREXAMPLE:
            with self._state.guarded():
                self._follow_links_of(visit, visit.page)
        async for output in result:
            yield output

    def _follow_links_of(self, visit: Visit, page: Page) -> None:
        if visit.relevance is not None:
            plan = self._navigator.plan
            links = self._alternates.links_of(page, plan)
            self._follow(visit.entry, visit.relevance, page if links is page.links else replace(page, links=links))
            if feed := self._alternates.feed_of(visit.entry, visit.relevance, page, plan):
                self._sitemaps.offer_feed(feed, visit.entry, 1.0 if visit.entry.role is Role.SEED else visit.relevance)
        elif original := visit.original:
            self._navigator.follow_rest()  # the original's links are looked for in the frontier
            links = own_links(visit.entry.url, original.page.url, page.links, self._frontier)
            if self._navigator.unseen(links):
                self._follow(visit.entry, original.relevance, replace(page, links=links))

    def _follow(self, entry: Entry, relevance: float, page: Page) -> None:
        if page.wiki:
            self._wikis.learn(entry, page.wiki)
            page = replace(page, links=self._wikis.links_of(page, page.wiki))
        self._traps.observe(entry, page, self._navigator.unseen)
        self._navigator.follow_page(entry, relevance, page)
        if self._at_once:
            self._navigator.follow_rest()
