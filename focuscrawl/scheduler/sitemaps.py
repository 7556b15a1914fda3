"""Queues a host's sitemaps as the budget allows, and the URLs that they list.

A file waits in the frontier's last tier until the budget takes it from the backlog and lets it compete with links.
"""

import logging
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

from cachetools import FIFOCache
from scrapy.utils.asyncio import sleep

from focuscrawl.focus.navigator import Navigator
from focuscrawl.frontier.base import Frontier, Lease
from focuscrawl.limits import Limits
from focuscrawl.parsing.sitemaps import Sitemap
from focuscrawl.parsing.urls import host_of, key_of, origin_of
from focuscrawl.records import Document, Entry, Outcome, Result, Role, Tier
from focuscrawl.scheduler.sitemap_backlog import SitemapBacklog
from focuscrawl.scheduler.sitemap_budget import FIRST_REQUESTS, SitemapBudget
from focuscrawl.scheduler.url_filter import MAX_ORIGINS, UrlFilter

logger = logging.getLogger(__name__)

SLICE = 500
# An index's best few files are read at once. The rest compete by their URLs, and behind equal pages.
RANK_DECAY = 0.7
FILE_DISCOUNT = 0.5
RESERVE = FIRST_REQUESTS // 2  # requests that are kept from a doubtful site, for those yet to be met
PUT_OFF = "it waits for the sitemaps' share of requests and bytes"
_UNREAD = "Sitemaps have had their share of this run, and some are unread. Run again, or raise max_pages, to read more."
_NOT_READ = Result(Outcome.OVER_LIMIT, "sitemaps had had their share of the run; a later run may read it")


@dataclass(eq=False)
class SitemapQueue:
    """A seed's sitemaps join the backlog at once, and any other host's once it has given a relevant page."""

    _frontier: Frontier
    _navigator: Navigator
    _filter: UrlFilter
    _backlog: SitemapBacklog
    budget: SitemapBudget
    _limits: Limits
    _on: bool

    def __post_init__(self) -> None:
        self._dormant: FIFOCache[str, list[str]] = FIFOCache(MAX_ORIGINS)  # by origin; empty once woken
        self._files: Counter[str] = Counter()
        self._seed_origins: set[str] = set()
        self._charged: FIFOCache[int, bool] = FIFOCache(MAX_ORIGINS)  # by key: whether it is an overdraft
        self._sizes: FIFOCache[int, int] = FIFOCache(MAX_ORIGINS)  # by key, of the files that were too large so far
        self._oversize: int | None = None  # the key of the one file that may go past the bytes left
        self._looked_at: object = None
        self._has_warned = False
        # A refresh reads again what was read before, whatever that costs. Only new files are rationed.
        self._refreshing = bool(self._navigator.plan.refresh)

    def resume(self) -> None:
        for entry in self._backlog.resume():
            if (record := self._frontier.record(entry.key)) and record.result and _is_unread(record.result):
                self._frontier.reopen([entry])

    def discover(self, entry: Entry, declared: Sequence[str]) -> None:
        origin = origin_of(entry.url)
        if not self._on or origin in self._dormant:
            return
        urls = [url for url in declared if url != f"{origin}/robots.txt"] or [f"{origin}/sitemap.xml"]
        self._dormant[origin] = urls[: self._limits.max_sitemaps_per_host]
        if entry.role is Role.SEED:
            self._seed_origins.update(map(origin_of, urls))
            self._wake(origin, entry.score)
            return
        waiting = self._declared(origin, 0.0)
        known = self._frontier.lookup([entry.key for entry in waiting])
        self._queue([entry for entry in waiting if entry.key not in known])

    def note_kept(self, document: Document) -> None:
        self.budget.paid_requests += self._backlog.note_kept(document.page.url, document.parent_url)
        self._wake(origin_of(document.page.url), document.relevance)

    def offer_feed(self, url: str, page: Entry, score: float) -> None:
        self._offer([Entry(key_of(url), url, score, Tier.WAITING, Role.SITEMAP, page.depth + 1, page.url)])

    async def follow(self, entry: Entry, sitemap: Sitemap) -> str:
        """Returns a summary for people."""
        self._backlog.note_read(entry.url)
        refused = sitemap.over_limit + self._offer_listed_files(entry, sitemap)
        for start in range(0, len(sitemap.pages), SLICE):
            self._navigator.follow(entry, 0.0, sitemap.pages[start : start + SLICE])
            await sleep(0)
        return (
            f"lists {len(sitemap.pages)} pages and {len(sitemap.sitemaps)} sitemaps; "
            f"{sitemap.ignored} entries are no web addresses and {refused} are over a limit"
        )

    def spend(self) -> None:
        """Let the best files of the backlog compete with links, as far as the budget goes."""
        budget = self.budget
        while self._backlog and budget.requests_left > 0 and budget.bytes_left > 0:
            state = budget.requests_left, budget.paid_requests, budget.bytes_left >> 20
            if state == self._looked_at:
                return
            entry = self._backlog.best(self._fits, doubtful_too=budget.requests_left > RESERVE)
            if entry is None:
                self._looked_at = state
            else:
                self._promote(entry, overdraft=False)

    def admit(self, lease: Lease) -> bool:
        """Whether a leased sitemap is to be fetched now. If not, its lease is closed."""
        entry = lease.entry
        if self._refreshing or self._charged.get(entry.key):
            return True
        if entry.tier is Tier.WAITING:  # so no good link is left
            if self.budget.may_overdraw(paying=False):
                best = self._backlog.best(lambda key: True, doubtful_too=True)
            elif not (self.budget.may_overdraw(paying=True) and (best := self._backlog.best_paying())):
                self._leave_unread(lease)
                return False
            if best and best.key != entry.key:
                self._frontier.retry(lease, PUT_OFF)
                self._promote(best, overdraft=True)
                return False
            self._backlog.remove(entry)
            self._charge(entry, overdraft=True)
        elif entry.key not in self._charged:  # a redirect's target, or the choice of another run or worker
            self._charge(entry, overdraft=False)
        if self.budget.bytes_left <= 0 and not self._charged[entry.key]:
            self.budget.requests -= 1
            self._put_off(entry)
            self._frontier.retry(lease, PUT_OFF)
            return False
        return True

    def may_download(self, entry: Entry, coming: int, size: int) -> bool:
        """Whether `coming` more bytes fit, of a file of about that `size`. If not, the file is put off."""
        if self._refreshing or coming <= self.budget.bytes_left or self._charged.get(entry.key):
            return True
        if self._oversize is None and origin_of(entry.url) in self._seed_origins:
            self._oversize = entry.key  # the user chose this site, which may have nothing but one large file
        if self._oversize == entry.key:
            return True
        self._sizes[entry.key] = size
        self._put_off(entry)
        return False

    def count_bytes(self, count: int) -> None:
        self.budget.sitemap_bytes += 0 if self._refreshing else count

    def _leave_unread(self, lease: Lease) -> None:
        self._backlog.add([lease.entry])
        self._frontier.finish(lease, _NOT_READ)
        if not self._has_warned:
            self._has_warned = True
            logger.warning(_UNREAD)

    def _fits(self, key: int) -> bool:
        return self._sizes.get(key, 0) <= self.budget.bytes_left

    def _promote(self, entry: Entry, *, overdraft: bool) -> None:
        record = self._frontier.record(entry.key)
        if record and record.entry.role is Role.SITEMAP and (not record.result or _is_unread(record.result)):
            self._frontier.reopen([replace(record.entry, tier=Tier.NORMAL, score=self._backlog.promise(entry))])
            self._charge(entry, overdraft=overdraft)
        self._backlog.remove(entry)

    def _charge(self, entry: Entry, *, overdraft: bool) -> None:
        self.budget.requests += 1
        self._charged[entry.key] = overdraft
        self._backlog.note_taken(entry.url)

    def _put_off(self, entry: Entry) -> None:
        entry.tier = Tier.WAITING
        self._charged.pop(entry.key, None)
        self._backlog.add([replace(entry)])

    def _wake(self, origin: str, score: float) -> None:
        if self._dormant.get(origin):
            self._offer(self._declared(origin, score))
            self._dormant[origin] = []

    def _declared(self, origin: str, score: float) -> list[Entry]:
        parent_url = f"{origin}/robots.txt"
        return [
            Entry(key_of(url), url, score * RANK_DECAY**rank, Tier.WAITING, Role.SITEMAP, parent_url=parent_url)
            for rank, url in enumerate(self._dormant[origin])
        ]

    def _offer_listed_files(self, index: Entry, sitemap: Sitemap) -> int:
        """Returns how many were over a limit. Among files with equal names, the latest come first."""
        if not (files := sitemap.sitemaps):
            return 0
        host = host_of(index.url)
        room = 0 if self._is_too_deep(index) else max(self._limits.max_sitemaps_per_host - self._files[host], 0)
        taken = sorted(files, key=lambda link: -sitemap.lastmod.get(link.key, 0))[:room]
        self._files[host] += len(taken)
        known = self._frontier.lookup([link.key for link in taken]) if self._refreshing else {}
        new = (link for link in taken if link.key not in known)
        ranked = sorted(((self._navigator.predict(link), link) for link in new), key=lambda pair: -pair[0])
        self._offer(
            [
                Entry(
                    link.key,
                    link.url,
                    max(predicted * FILE_DISCOUNT, index.score * RANK_DECAY**rank),
                    Tier.WAITING,
                    Role.SITEMAP,
                    index.depth + 1,
                    index.url,
                )
                for rank, (predicted, link) in enumerate(ranked)
            ]
        )
        return len(files) - len(taken)

    def _is_too_deep(self, index: Entry) -> bool:
        """Only indexes count, not the pages by which the first was found."""
        for _ in range(self._limits.max_sitemap_depth):
            parent = self._frontier.record(key_of(index.parent_url)) if index.parent_url else None
            if not parent or not _is_sitemap(parent.entry, parent.result):
                return False
            index = parent.entry
        return True

    def _offer(self, entries: Sequence[Entry]) -> None:
        """A file that has been promoted or read stays as it is."""
        known = self._frontier.lookup([entry.key for entry in entries])
        unread = [entry for entry in entries if entry.key not in known or _is_waiting(known[entry.key])]
        self._backlog.add(self._queue(unread))
        self._looked_at = None

    def _queue(self, entries: Sequence[Entry]) -> list[Entry]:
        """Returns those that are in scope."""
        judged = [(entry, self._filter.entry_refusal(entry)) for entry in entries]
        admitted = [entry for entry, refusal in judged if not refusal]
        self._frontier.add(admitted, [(entry, refusal) for entry, refusal in judged if refusal])
        return admitted


def _is_unread(result: Result) -> bool:
    return result.outcome is Outcome.OVER_LIMIT


def _is_waiting(entry: Entry | None) -> bool:
    return entry is not None and (entry.role is Role.LINK or entry.tier is Tier.WAITING)  # a link knows no budget


def _is_sitemap(entry: Entry, result: Result | None) -> bool:
    return entry.role is Role.SITEMAP or (result is not None and result.outcome is Outcome.SITEMAP)
