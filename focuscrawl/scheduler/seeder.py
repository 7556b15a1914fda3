"""Queues what the user gave to start from, or searches for it."""

import logging
import threading
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

from scrapy.utils.asyncio import create_looping_call, run_in_thread, sleep

from focuscrawl.config import contact
from focuscrawl.database import Database
from focuscrawl.discovery.search import SearchConfig, SeedSearchFailed, find_seeds
from focuscrawl.focus.navigator import Navigator
from focuscrawl.frontier.base import Frontier, Record
from focuscrawl.parsing.urls import absolute, key_of
from focuscrawl.parsing.user_agent import has_contact
from focuscrawl.records import DOWNLOADED, Entry, Link, Outcome, Role, Tier
from focuscrawl.runtime.sharing import Shared
from focuscrawl.runtime.turns import Turn
from focuscrawl.scheduler.url_filter import UrlFilter
from focuscrawl.terminal import printable, without_credentials

logger = logging.getLogger(__name__)

_SEEDED_FACT = "seeded"
_SCOPE_FACT = "scope"
MAX_SCORED_ANEW = 10_000
FEW_PAGES = 100  # a crawl with more has got going, whatever became of its seeds
TURN_SECONDS = 0.25


@dataclass(eq=False)
class Seeder:
    _db: Database
    _frontier: Frontier
    _navigator: Navigator
    _filter: UrlFilter
    _shared: Shared | None
    _search: SearchConfig

    def __post_init__(self) -> None:
        self._stop = threading.Event()

    def warn_without_contact(self) -> None:
        plan = self._navigator.plan
        stays_local = not plan.search_seeds and contact.is_local(plan.seeds)
        if not (has_contact(self._search.user_agent) or stays_local):
            logger.warning(contact.MISSING)

    def queue_given(self) -> None:
        plan = self._navigator.plan
        self._readmit()
        self._retry_failed_starts()
        self._queue(plan.seeds, Role.SEED)
        self._queue(plan.example_urls, Role.EXAMPLE)
        self._queue(plan.counterexample_urls, Role.COUNTEREXAMPLE)
        if plan.seeds and not plan.search_seeds:
            self.mark_seeded()

    def submit(self, texts: Sequence[str]) -> None:
        """Queue seeds that arrive while the crawl runs."""
        urls = [(text, absolute(text.strip())) for text in texts]
        for text in (text for text, url in urls if url is None):
            logger.warning("Not an http or https URL, so not queued: %s", printable(without_credentials(text))[:200])
        self._queue([url for _, url in urls if url], Role.SEED)

    def take_start_urls(self) -> bool:
        return bool(self._shared and self._shared.take_start_urls(self.submit))

    async def search(self) -> None:
        """Once for a crawl, and by one worker while the others wait for its results."""
        if not self._navigator.plan.search_seeds or self._is_seeded():
            return
        if not self._shared:
            await self._search_now()
            return
        turn = Turn(self._shared.frontier, "seed search")
        while not turn.take():
            await sleep(TURN_SECONDS)
            if self._stop.is_set() or self._is_seeded():
                return
        heartbeat = create_looping_call(turn.keep)
        heartbeat.start(1.0)
        try:
            if not self._is_seeded():
                await self._search_now()
        finally:
            if heartbeat.running:
                heartbeat.stop()
            turn.end()

    async def _search_now(self) -> None:
        """A failure ends the run only if there is nothing else to start from."""
        plan = self._navigator.plan
        try:
            links = await run_in_thread(find_seeds, plan.topic, self._search, self._stop, languages=plan.languages)
        except SeedSearchFailed as failure:
            counts = self._frontier.counts()
            if not (counts.queued or counts.waiting or counts.leased or counts.outcomes):
                raise
            logger.warning("%s Going on with the URLs that the crawl has.", failure)
            return
        if links and not self._stop.is_set():
            self._filter.named_hosts.add(filter(None, [absolute(self._search.mediawiki_url)]))
            self._filter.search_results.update(link.url for link in links)
            self._navigator.follow(None, 1.0, links)
            self.mark_seeded()

    def stop(self) -> None:
        self._stop.set()

    def _is_seeded(self) -> bool:
        return bool(self._shared.is_marked(_SEEDED_FACT) if self._shared else self._db.fact(_SEEDED_FACT))

    def mark_seeded(self) -> None:
        if self._shared:
            self._shared.mark(_SEEDED_FACT)
        else:
            self._db.set_fact(_SEEDED_FACT, True)

    def _queue(self, urls: Sequence[str], role: Role) -> None:
        self._filter.named_hosts.add(urls)
        tier = Tier.NORMAL if role is Role.SEED else Tier.FIRST
        entries = [Entry(key_of(url), url, 1.0, tier, role) for url in urls]
        known = self._frontier.lookup([entry.key for entry in entries])
        self._frontier.add(entries)
        finished = (entry for entry in entries if entry.key in known and known[entry.key] is None)
        if role.teaches and not self._frontier.shared:  # other workers are told of an example only as it is fetched
            finished = (entry for entry in finished if not self._navigator.has_example(entry.key))
        self._frontier.reopen([entry for entry in finished if _due_again(entry, self._frontier.record(entry.key))])

    def _retry_failed_starts(self) -> None:
        """Search results, and the targets of seeds that redirect, get another try in each run as seeds do."""
        outcomes = self._frontier.counts().outcomes
        if sum(outcomes.get(outcome, 0) for outcome in DOWNLOADED) <= FEW_PAGES:
            failed = self._frontier.ended([Outcome.HTTP_ERROR, Outcome.FAILED, Outcome.ROBOTS], 10 * FEW_PAGES)
            starts = [record.entry for record in failed if not record.entry.parent_url]
            self._frontier.reopen([replace(entry, attempts=0) for entry in starts if not entry.request])

    def _readmit(self) -> None:
        """When the user has changed the scope, queue what it shut out before and lets in now."""
        plan = self._navigator.plan
        lists = (plan.allowed_domains, plan.denied_domains, plan.include, plan.exclude, plan.languages)
        scope = [*map(list, lists), plan.follow, plan.purpose]
        if (earlier := self._db.fact(_SCOPE_FACT, scope)) != scope:
            outcomes = [Outcome.OUT_OF_SCOPE, *([Outcome.OPTED_OUT] if earlier[-1] != plan.purpose else [])]
            entries = (record.entry for record in self._frontier.ended(outcomes))
            admitted = [replace(entry, attempts=0) for entry in entries if not self._filter.entry_refusal(entry)]
            self._frontier.reopen(admitted)
            self._navigator.reconsider()
            self._score([entry for entry in admitted if entry.role is Role.LINK and not entry.evidence])
        self._db.set_fact(_SCOPE_FACT, scope)

    def _score(self, entries: list[Entry]) -> None:
        """Links that were refused at first sight have no score yet."""
        links: defaultdict[str, list[Link]] = defaultdict(list)
        for entry in entries[:MAX_SCORED_ANEW]:
            links[entry.parent_url].append(Link(entry.url, entry.key, entry.anchor))
        for parent_url, found in links.items():
            if parent_url and (parent := self._frontier.record(key_of(parent_url))):
                is_kept = parent.result is not None and parent.result.outcome is Outcome.KEPT
                self._navigator.follow(parent.entry, float(is_kept), found)


def _due_again(given: Entry, record: Record | None) -> bool:
    """A page that is newly named as an example must be read as one, and a seed that failed is tried again."""
    if not (record and record.result):
        return False
    if given.role is not Role.SEED and record.entry.role is not given.role:
        return True
    return record.result.outcome not in DOWNLOADED | {Outcome.REDIRECTED, Outcome.SITEMAP}
