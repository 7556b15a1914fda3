"""Notices when a host refuses everything, and leaves it alone with its URLs queued.

A few equal replies in a row may be about those URLs, or about the host. A probe tells: a page of the host that was
good before is asked for again. Nothing here tries to get round a refusal.
"""

import logging
import time
from collections import Counter, deque
from dataclasses import dataclass, field, replace
from enum import Enum, auto

from cachetools import LRUCache

from focuscrawl.parsing.urls import key_of, origin_of
from focuscrawl.records import Entry, Role
from focuscrawl.runtime.results import Requeue, Verdict
from focuscrawl.runtime.run import Run
from focuscrawl.runtime.visit import Visit
from focuscrawl.scheduler.signs import PERMANENT, Kind, Sign, sign_of
from focuscrawl.scheduler.spent import SpentUrls
from focuscrawl.scheduler.throttle import Throttle
from focuscrawl.scheduler.traps import section_of
from focuscrawl.store.doubts import GOOD_PAGES, State

logger = logging.getLogger(__name__)

MAX_HOSTS = 10_000
SUSPECT = 3  # equal replies for different URLs, after which the host is probed
SUSPECT_IF_MISSING = 10  # dead links come in runs on sound sites too
MANY = 5
MOST_BETWEEN_PROBES = 20
_CONTENT = (Kind.PAGE, Kind.DATA)
_MAY_BE_SOUND = (*_CONTENT, Kind.REDIRECT)


class Finding(Enum):
    SOUND = auto()
    WALLED = auto()
    UNCLEAR = auto()


@dataclass
class _Host:
    replies: dict[int, tuple[Entry, Sign]] = field(default_factory=dict)  # since its last page, by the URLs' keys
    answered_at: dict[int, float] = field(default_factory=dict)  # of those, since a page takes longer to finish
    counts: Counter[str] = field(default_factory=Counter)  # of those, by mark
    next_probe: int = 0  # the count at which, if later than usual
    suspicion: Sign | None = None
    has_moved: bool = False  # the last redirect was permanent
    targets: set[int] = field(default_factory=set)  # of the last equal redirects; each may name where it came from
    notices: list[Entry] = field(default_factory=list)  # those that turned out to be small pages
    good: deque[tuple[str, str]] = field(default_factory=lambda: deque(maxlen=GOOD_PAGES))  # URLs, with their marks
    closed: dict[str, str] = field(default_factory=dict)  # sections that are all challenged, and by whom
    wall: Sign | None = None  # until it gives a page again
    walled_at: float = 0.0
    times_walled: int = 0

    def forget(self, *kinds: Kind) -> None:
        self.replies = {key: reply for key, reply in self.replies.items() if reply[1].kind not in kinds}
        self.counts = Counter(sign.mark for _, sign in self.replies.values())

    def needs_proof(self, sign: Sign) -> bool:
        """Whether a sound site may give these replies, as with pages of one template. A good page must give one too."""
        alike = (its for _, its in self.replies.values() if its.mark == sign.mark)
        return sign.kind in _MAY_BE_SOUND and not (sign.exact and all(its.exact == sign.exact for its in alike))


class Walls:
    def __init__(self, spent: SpentUrls, throttle: Throttle, run: Run) -> None:
        self._spent, self._doubts, self._throttle, self._run = spent, spent.doubts, throttle, run
        self._hosts: LRUCache[str, _Host] = LRUCache(MAX_HOSTS)

    def start(self) -> None:
        for name in self._spent.held():
            self._spent.give_back(name, State.HELD)

    def poll(self) -> None:
        self._spent.follow_other_workers()

    def close(self) -> None:
        self._spent.follow_other_workers(at_once=True)
        walled = {name: _reason(host.wall) for name, host in self._hosts.items() if host.wall}
        held = {}
        for name, doubts in self._spent.held().items():
            # A challenge or two on a host that serves pages stay `bot-check` until the next run.
            if name in walled or len(doubts) >= SUSPECT or not self._good_pages(name):
                self._spent.give_back(name, State.HELD)
                held[name] = f"it answers some pages with {doubts[0].what}"
        self._run.walled = held | walled
        for name, reason in self._run.walled.items():
            self._throttle.walled_at_end(name, reason)

    def review(self, visit: Visit, verdict: Verdict, *, is_revisit: bool = False) -> Verdict:
        """Take note of a visit's reply. The verdict stands, unless the URL is to be asked for again."""
        entry = visit.entry
        if visit.challenge and visit.answered_at is None and not is_revisit and (held := sign_of(visit)):
            self._spent.note(entry, held)
        if not (visit.failure or (visit.status and visit.answered_at and not visit.postponed)):
            return verdict
        host, sign = self._host(visit.host), sign_of(visit)
        if sign and sign.kind in (Kind.MISSING, *_MAY_BE_SOUND) and (entry.role is Role.SITEMAP or entry.request):
            if sign.kind not in _CONTENT or not entry.request:
                return verdict  # a guess at a sitemap, or what another spider may well expect
            sign = None
        if entry.key in host.targets and (sign is None or sign.kind in _CONTENT):
            self._note_target(host, visit, sign)
            return verdict
        if sign is None or (sign.kind in _CONTENT and not self._is_repeated(host, sign)):
            self._note_answer(host, visit, sign)
        elif sign.kind in (Kind.MISSING, Kind.REDIRECT):
            self._spent.note_answer(entry, sign.mark)
        return self._note_sign(host, visit, sign, verdict, is_revisit) if sign else verdict

    def challenger_of(self, visit: Visit) -> str:
        """Who challenges all of this URL's section, so that asking is of no use."""
        host = self._hosts.get(visit.host)
        return host.closed.get(section_of(visit.entry.url), "") if host and host.closed else ""

    def take_probes(self, visit: Visit) -> tuple[Sign, list[str]] | None:
        """If the host is suspect: why, and the URLs to ask for until one gives a clear finding."""
        host = self._hosts.get(visit.host)
        if host is None or host.suspicion is None:
            return None
        sign, host.suspicion = host.suspicion, None
        urls = [*self._good_pages(visit.host)[:1], f"{origin_of(visit.entry.url)}/"]
        if sign.kind in (Kind.BUSY, Kind.ERROR):  # on some hosts each page fails once
            urls += [entry.url for entry, _ in host.replies.values() if not entry.request][:1]
        return sign, list(dict.fromkeys(urls))

    def conclude(self, name: str, sign: Sign, finding: Finding) -> None:
        host = self._host(name)
        count, good = host.counts[sign.mark], self._good_pages(name)
        if host.needs_proof(sign) and not (good and finding is Finding.WALLED):
            finding = Finding.SOUND
        elif finding is Finding.WALLED and sign.kind in _MAY_BE_SOUND and not good:
            finding = Finding.SOUND if sign.kind is Kind.REDIRECT and host.has_moved else Finding.UNCLEAR
        if finding is Finding.WALLED or (finding is Finding.UNCLEAR and (count >= MANY or sign.kind is Kind.CHALLENGE)):
            self._wall(name, sign)
        elif finding is Finding.UNCLEAR:
            host.next_probe = MANY
        else:
            host.next_probe = min(3 * count, count + MOST_BETWEEN_PROBES)
            self._doubts.promote(name, State.CHECKED)

    def _is_repeated(self, host: _Host, sign: Sign) -> bool:
        return sign.mark in host.counts or (host.wall is not None and host.wall.mark == sign.mark)

    def _note_answer(self, host: _Host, visit: Visit, sign: Sign | None) -> None:
        entry, mark = visit.entry, sign.mark if sign else ""
        self._spent.note_answer(entry, mark)
        at = visit.answered_at or time.monotonic()
        # A page says nothing about the replies that came while it was being read.
        later = {key: reply for key, reply in host.replies.items() if host.answered_at[key] > at}
        self._doubts.dismiss(visit.host, but=later)
        # A short page behind a redirect may be the notice.
        if visit.page and not entry.request and not (entry.hops and sign and sign.exact):
            if len(host.good) < GOOD_PAGES:
                self._doubts.add_good_page(visit.host, entry.url, mark)
            host.good.append((entry.url, mark))
        host.replies, host.answered_at = later, {key: host.answered_at[key] for key in later}
        host.forget()
        if not later and host.walled_at < at:
            host.targets, host.notices = set(), []
            host.next_probe = host.times_walled = 0
            host.suspicion = host.wall = None

    def _note_target(self, host: _Host, visit: Visit, sign: Sign | None) -> None:
        """The page that the last redirect led to does not show that the redirects were sound."""
        redirects = {key: reply for key, reply in host.replies.items() if reply[1].kind is Kind.REDIRECT}
        if len(redirects) < 2 and not (host.wall and host.wall.kind is Kind.REDIRECT):
            times = host.answered_at
            self._note_answer(host, visit, sign)
            host.replies, host.answered_at, host.targets = host.replies | redirects, times, {visit.entry.key}
            host.forget()
        if sign and sign.exact:
            host.notices.append(visit.entry)

    def _note_sign(self, host: _Host, visit: Visit, sign: Sign, verdict: Verdict, is_revisit: bool) -> Verdict:
        entry, name = replace(visit.entry, role=Role.REVISIT) if is_revisit else visit.entry, visit.host
        if sign.kind is Kind.REDIRECT:
            if sign.mark not in host.counts:
                host.forget(Kind.REDIRECT)
                host.targets, host.notices = set(), []
            host.has_moved = visit.status in PERMANENT
            host.targets.add(sign.target)
        if entry.key not in host.replies and visit.entry.role is not Role.SITEMAP:
            host.replies[entry.key] = entry, sign
            host.answered_at[entry.key] = visit.answered_at or time.monotonic()
            host.counts[sign.mark] += 1
        count = host.counts[sign.mark]
        is_new_kind = sign.kind in (Kind.MISSING, *_MAY_BE_SOUND) and not (host.wall and host.wall.mark == sign.mark)
        still_walled = host.wall is not None and not is_new_kind
        if sign.kind not in (Kind.PAGE, Kind.REDIRECT) or count > 1 or still_walled:
            self._note_spent(host, entry, sign, is_second=count == 2)
        is_challenged_often = count >= MANY and sign.kind is Kind.CHALLENGE
        if still_walled or (is_challenged_often and not self._close_section(host, visit)):
            self._wall(name, sign)
            return Requeue(_reason(sign))
        if count >= MANY and sign.kind not in (Kind.MISSING, Kind.CHALLENGE):
            self._doubts.promote(name, State.LASTING)
        if self._is_suspect(host, name, sign):
            host.suspicion, host.next_probe = sign, count + 1
            if not (visit.stored or isinstance(verdict, Requeue)):
                # So the probe has a lease to run under. If the URL then gives a page, the trouble has just passed.
                self._spent.sample(entry.key, sign.mark)
                return Requeue(f"its host answered with {sign.what}")
        return verdict

    def _note_spent(self, host: _Host, entry: Entry, sign: Sign, *, is_second: bool) -> None:
        """Most redirects and short pages are sound, so the first is noted only when another is like it."""
        earlier = [one for one, its in host.replies.values() if its.mark == sign.mark] if is_second else []
        for one in (*earlier, entry):
            if one.role is not Role.REVISIT:
                self._spent.note(one, sign)

    def _is_suspect(self, host: _Host, name: str, sign: Sign) -> bool:
        least = SUSPECT_IF_MISSING if sign.kind is Kind.MISSING else SUSPECT
        if host.wall or host.counts[sign.mark] < max(least, host.next_probe):
            return False
        return bool(self._good_pages(name)) or not (sign.kind is Kind.MISSING or host.needs_proof(sign))

    def _close_section(self, host: _Host, visit: Visit) -> bool:
        """Sites often challenge one costly part, such as their search. False if no other part is known to be served."""
        section = section_of(visit.entry.url)
        good = {section_of(url) for url in self._good_pages(visit.host)}
        if not good or section in good:
            return False
        if sum(section_of(entry.url) == section for entry, _ in host.replies.values()) >= SUSPECT:
            host.closed[section] = visit.challenge
        return True

    def _wall(self, name: str, sign: Sign) -> None:
        host = self._host(name)
        if not host.wall:
            logger.warning("Leaving %s alone for now: %s. Its URLs stay queued.", name, _reason(sign))
            self._spent.note_earlier(name, sign.kind, sign.mark)
            host.walled_at = time.monotonic()
        host.good = deque((page for page in host.good if page[1] != sign.mark), maxlen=GOOD_PAGES)
        self._spent.give_back(name, *State, notice=sign.mark)
        for notice in host.notices if sign.kind is Kind.REDIRECT else ():
            self._spent.retract_notice(notice)
        host.forget(*Kind)
        host.wall, host.notices, host.suspicion, host.next_probe = sign, [], None, 0
        host.times_walled += 1
        self._throttle.walled(name, _reason(sign), host.times_walled, may_pass=sign.kind in (Kind.BUSY, Kind.ERROR))

    def _good_pages(self, name: str) -> list[str]:
        """Latest first, and none that may itself be the host's notice."""
        host = self._host(name)
        pages = [*reversed(host.good), *self._doubts.good_pages(name)]
        return [url for url, mark in pages if host.counts[mark] < 2 and key_of(url) not in host.targets]

    def _host(self, name: str) -> _Host:
        if name not in self._hosts:
            self._hosts[name] = _Host()
        return self._hosts[name]


def finding_of(suspicion: Sign, reply: Sign | None) -> Finding:
    """What a probe's reply shows."""
    if reply is None:
        return Finding.SOUND
    if reply.mark == suspicion.mark:
        return Finding.WALLED
    if reply.kind is Kind.PAGE or suspicion.kind in (Kind.MISSING, *_MAY_BE_SOUND):
        return Finding.SOUND
    return Finding.UNCLEAR if reply.kind in (Kind.MISSING, Kind.REDIRECT, Kind.DATA) else Finding.WALLED


def _reason(sign: Sign) -> str:
    return f"it answers every page with {sign.what}"
