"""Gives back the URLs that a host's bad day has ended: at once, at the end of the run, or in a later run."""

import random
import time
from collections.abc import Iterator
from dataclasses import dataclass, replace

from cachetools import FIFOCache

from focuscrawl.frontier.base import Frontier, Record, RestCause
from focuscrawl.parsing.urls import host_of, key_of, origin_of
from focuscrawl.records import DOWNLOADED, Entry, Outcome, Result, Tier
from focuscrawl.runtime.run import Run
from focuscrawl.scheduler.signs import Kind, Sign, page_sign, redirect_sign
from focuscrawl.store.doubts import Doubt, Doubts, State
from focuscrawl.store.pages import PageStore

POLL_SECONDS = 10.0
LATEST_PAGES = 20  # of a host, among which its notice is looked for
_NOTICE = Result(Outcome.FAILED, "a notice that its site showed in place of all pages")
_NO_PAGE = {
    Outcome.HTTP_ERROR,
    Outcome.BOT_CHECK,
    Outcome.FAILED,
    Outcome.REDIRECTED,
    Outcome.SITEMAP,
    Outcome.UNSUPPORTED,
}
# How many replies of a kind, with no page after them, are worth a request in the next run.
_WORTH_A_TRY = {Kind.BUSY: 1, Kind.REFUSAL: 2, Kind.ERROR: 2, Kind.REDIRECT: 3, Kind.PAGE: 3, Kind.DATA: 3}
# Too few for that. They are asked for again if a later run goes on with their host.
_CUT_OFF = ([Kind.REFUSAL], [Kind.DATA], [Kind.DATA, Kind.DATA])


@dataclass(eq=False)
class SpentUrls:
    """Each is noted in the folder as it ends, so a kill forgets none."""

    doubts: Doubts
    _frontier: Frontier
    _store: PageStore
    _run: Run

    def __post_init__(self) -> None:
        self._samples: dict[int, str] = {}  # URLs that are asked again for the others, with their replies' marks
        self._noted: FIFOCache[int, bool] = FIFOCache(10_000)  # the keys that this run has counted
        self._cut_off: set[str] = set()  # hosts whose last reply in an earlier run was a refusal, or no page
        self._polled_at = 0.0

    def note(self, entry: Entry, sign: Sign) -> None:
        self._noted[entry.key] = True
        state = State.HELD if sign.kind is Kind.CHALLENGE else State.OPEN
        self.doubts.add(host_of(entry.url), Doubt(entry.key, sign.kind, sign.mark, sign.what, state))

    def note_earlier(self, host: str, kind: Kind, mark: str) -> None:
        """A notice or a redirect is noted only when another is like it, and a run may have ended between the two."""
        finders = {Kind.PAGE: self._stored_as, Kind.REDIRECT: self._redirected_as}
        for key in list(finders[kind](host, mark)) if kind in finders else ():
            self.doubts.add(host, Doubt(key, kind, mark, "the same reply as other URLs", State.OPEN))

    def _stored_as(self, host: str, mark: str) -> Iterator[int]:
        """Not a home page, which a site may well serve at any URL."""
        for document in self._store.latest_of(host, LATEST_PAGES):
            url = document.page.url
            if page_sign(document.page).mark == mark and url != f"{origin_of(url)}/":
                yield from (
                    document.key,
                    *(key_of(one) for one in self._store.duplicates.aliases(document.key) if host_of(one) == host),
                )

    def _redirected_as(self, host: str, mark: str) -> Iterator[int]:
        for entry, _, result, _ in self._frontier.ended([Outcome.REDIRECTED]):
            if result and host_of(entry.url) == host and redirect_sign(entry.url, result.other_url).mark == mark:
                yield entry.key

    def sample(self, key: int, mark: str) -> None:
        self._samples[key] = mark

    def note_answer(self, entry: Entry, mark: str) -> None:
        """If a sample gets an answer of its own now, so will the others."""
        host = host_of(entry.url)
        if host in self._cut_off:  # that run ended before it could see whether the refusal was a lone one
            self._cut_off.remove(host)
            self.give_back(host, State.OPEN)
        if (earlier := self._samples.pop(entry.key, mark)) != mark:
            for kind in {Kind(one.kind) for one in self.doubts.of(host, *State) if one.mark == earlier}:
                self.note_earlier(host, kind, earlier)
            self.doubts.drop([entry.key])
            self.give_back(host, State.OPEN, State.CHECKED, State.LASTING, notice=earlier)

    def give_back(self, host: str, *states: State, notice: str = "") -> None:
        """Of the URLs that gave equal pages, only those whose page has the mark `notice`."""
        doubts, entries = self.doubts.of(host, *states), []
        for doubt in doubts:
            record = self._frontier.record(doubt.key)
            if record is None or _is_settled(doubt, record) or (doubt.kind == Kind.PAGE and doubt.mark != notice):
                continue
            # A kept page of an earlier run may be a real one that its site serves at any URL. It stays until replaced.
            if doubt.kind == Kind.PAGE and (doubt.key in self._noted or not self._store.is_kept(doubt.key)):
                self._unstore(record.entry)
            if record.result and self._noted.pop(doubt.key, False):
                self._run.uncount(record.result)
            # With one attempt it goes behind the URLs that were never asked for, and may still be retried.
            entries.append(replace(record.entry, attempts=1))
        self._frontier.reopen(entries)
        self.doubts.drop(doubt.key for doubt in doubts)

    def _unstore(self, entry: Entry) -> None:
        self._store.remove(entry.key)
        self._store.duplicates.drop_alias(entry.url)
        self.doubts.drop_good_page(host_of(entry.url), entry.url)

    def retract_notice(self, entry: Entry) -> None:
        """The page that a host's redirects led to is none of its content."""
        if (record := self._frontier.record(entry.key)) and record.result:
            self._frontier.amend({entry.key: _NOTICE})
            self._run.uncount(record.result)
            self._unstore(entry)

    def held(self) -> dict[str, list[Doubt]]:
        """The challenged URLs of each host."""
        return {host: doubts for host in self.doubts.hosts() if (doubts := self.doubts.of(host, State.HELD))}

    def try_samples(self) -> None:
        """For the start of a crawl: one URL of each host whose refusals were many, or were never checked."""
        entries = []
        for host in self.doubts.hosts():
            open_ = self.doubts.of(host, State.OPEN)
            if [one.kind for one in open_] in _CUT_OFF:
                self._cut_off.add(host)
            doubts = self.doubts.of(host, State.LASTING)
            doubts += [one for one in open_ if len(open_) >= _WORTH_A_TRY.get(Kind(one.kind), len(open_) + 1)]
            if doubts and self.doubts.take_turn(host, time.time()):
                doubt = random.choice(doubts)
                record = self._frontier.record(doubt.key)
                if record and not _is_settled(doubt, record):
                    self.sample(doubt.key, doubt.mark)
                    # It goes first, since any other page of the host would clear the doubts.
                    entries.append(replace(record.entry, tier=Tier.FIRST))
        self._frontier.reopen(entries)

    def follow_other_workers(self, *, at_once: bool = False) -> None:
        """A host may be found out by another worker, after this one has spent a URL or two on it."""
        hosts, now = self.doubts.hosts(), time.monotonic()
        if self._frontier.shared and hosts and (at_once or now - self._polled_at > POLL_SECONDS):
            self._polled_at = now
            walled = {one.host for one in self._frontier.resting_hosts(1000) if one.cause is RestCause.WALLED}
            for host in walled.intersection(hosts):
                self.give_back(host, State.OPEN, State.CHECKED)


def _is_settled(doubt: Doubt, record: Record) -> bool:
    """Whether the URL has been fetched or removed since."""
    return record.result is not None and record.result.outcome not in (
        DOWNLOADED if doubt.kind == Kind.PAGE else _NO_PAGE
    )
