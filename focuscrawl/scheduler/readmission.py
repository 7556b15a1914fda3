"""Queues again the URLs that robots.txt has come to allow, and those that an earlier run took for a trap."""

import time
from collections import defaultdict
from dataclasses import dataclass, replace

from focuscrawl.focus.navigator import Navigator
from focuscrawl.frontier.base import Frontier
from focuscrawl.parsing.robots import RobotsRules
from focuscrawl.parsing.urls import key_of, origin_of
from focuscrawl.records import Entry, Link, Outcome, Role, Tier
from focuscrawl.scheduler.url_filter import UrlFilter, allowed_spelling
from focuscrawl.store.pages import PageStore

MAX_AGE_SECONDS = 12 * 3600  # of the list of barred URLs; a long run reads robots.txt again


@dataclass(eq=False)
class Readmission:
    _frontier: Frontier
    _navigator: Navigator
    _filter: UrlFilter
    _store: PageStore
    _obeys_robots: bool

    def __post_init__(self) -> None:
        self._barred: dict[str, list[tuple[int, str]]] = {}  # keys and URLs, by origin
        self._listed_at: float | None = None

    def start(self) -> None:
        """One barred URL of each origin is queued, which has its robots.txt read even if nothing else leads there."""
        self._list_barred()
        self._reopen([key for urls in self._barred.values() for key, _ in (urls[:1] if self._obeys_robots else urls)])
        trapped = (record.entry for record in self._frontier.ended([Outcome.TRAP]))
        self._frontier.reopen(
            [
                replace(entry, tier=Tier.WAITING)
                for entry in trapped
                if entry.parent_url
                and self._store.is_kept(key_of(entry.parent_url))
                and not self._filter.entry_refusal(entry)
            ]
        )

    def robots_read(self, origin: str, rules: RobotsRules) -> None:
        if self._listed_at is None or time.monotonic() - self._listed_at > MAX_AGE_SECONDS:
            self._list_barred()
        self._reopen([key for key, url in self._barred.pop(origin, ()) if allowed_spelling(rules, url)])

    def _list_barred(self) -> None:
        barred = defaultdict(list)
        for entry, *_ in self._frontier.ended([Outcome.ROBOTS]):
            barred[origin_of(entry.url)].append((entry.key, entry.url))
        self._barred, self._listed_at = barred, time.monotonic()

    def _reopen(self, keys: list[int]) -> None:
        records = filter(None, map(self._frontier.record, keys))
        barred = (one.entry for one in records if one.result and one.result.outcome is Outcome.ROBOTS)
        self._frontier.reopen([self._scored(entry) for entry in barred if not self._filter.entry_refusal(entry)])

    def _scored(self, entry: Entry) -> Entry:
        """A link that was refused at sight has no score."""
        if entry.evidence or entry.role is not Role.LINK:
            return entry
        return replace(entry, score=self._navigator.predict(Link(entry.url, entry.key, entry.anchor)))
