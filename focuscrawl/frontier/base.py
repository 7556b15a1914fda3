"""The frontier's interface.

Politeness decides which hosts may be asked, and score chooses among them. Asking every free host
would be fastest, but would spend the page budget on weak links while the good host rests. So a
weak link waits for better ones, though only for hosts that will be back soon.

A host is *ready* when it has room for another lease, its rest and its site's gap are over, and its
site is not full. It is *close at hand* when ready, resting for at most `short_rest` more, or busy
with a lease younger than that. A host paced slower than `short_rest` is close only when ready.
The best link of the ready hosts is served, the first seen among equals, unless

- a host close at hand has a link of a better tier,
- a lease of a better tier is younger than `short_rest`, for its page may bring better links, or
- it is weak beside the next link of a host close at hand (see `Policy`). A sitemap sets no such bar.

A URL is queued, leased or finished. Each operation is atomic, and a stale lease changes nothing.
"""

import sys
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

from focuscrawl.errors import FocusError
from focuscrawl.frontier.redis_team import Team
from focuscrawl.records import Entry, Outcome, Result


class FrontierUnavailable(FocusError):
    """The shared frontier cannot serve for now. The call may or may not have taken effect: repeat it."""


@dataclass(frozen=True)
class Policy:
    """Times are in seconds.

    A new cap or patience applies at once; the others from a host's next lease or release.
    """

    host_concurrency: int = 1
    site_gap: float = 1.0  # between the starts of two leases on one site, whichever its hosts
    max_per_site: int = 0  # downloaded pages, counting those under way; 0 for no limit
    lease_seconds: float = 60.0  # without `renew`, after which a shared frontier queues the URL again
    short_rest: float = 10.0  # a host that is away or busy for longer holds nothing up
    # A link waits if its weighted score is under both `strong` and `patience` times the best close at hand.
    patience: float = 0.7
    strong: float = 0.5


DEFAULT_POLICY = Policy()


@dataclass(frozen=True)
class Lease:
    entry: Entry
    token: str


class Idle(NamedTuple):
    """Why there is no lease now."""

    # Seconds, above 0, until time alone may change the answer: a rest ends, a lease stops holding
    # others up, or another worker's lease runs out. None when only a call can change it, so None
    # with no lease out means that the crawl is over. Other processes may make such calls at any time.
    wait: float | None
    leased: int  # leases out, with any worker


class UrlState(StrEnum):
    QUEUED = "queued"
    WAITING = "waiting"  # queued in the waiting tier
    LEASED = "leased"
    FINISHED = "finished"


class Record(NamedTuple):
    """All that is known of one URL. A finished entry keeps its last score and evidence."""

    entry: Entry
    state: UrlState
    result: Result | None
    note: str  # if queued: that its site is full, else why its host is away, else why it was put back


class Counts(NamedTuple):
    queued: int  # not in the waiting tier
    waiting: int
    leased: int
    outcomes: dict[Outcome, int]
    sites: int  # with a downloaded page

    @classmethod
    def from_names(cls, counts: Mapping[str, int]) -> "Counts":
        """From counters named after these fields and after the outcomes."""
        outcomes = {outcome: counts[outcome] for outcome in Outcome if counts.get(outcome)}
        queued, waiting, leased, sites = (counts.get(name, 0) for name in ("queued", "waiting", "leased", "sites"))
        return cls(queued, waiting, leased, outcomes, sites)


class SiteCounts(NamedTuple):
    site: str
    downloaded: int
    kept: int


class RestCause(StrEnum):
    """Why a host is left alone. The values are stored."""

    OTHER = "other"
    ASKED = "asked"  # by `Retry-After` or status 429
    BLOCKED = "blocked"  # by the user
    WALLED = "walled"  # it refuses everything, shows one notice for every page, or sets a challenge
    SILENT = "silent"  # it does not answer, while others do
    OFFLINE = "offline"  # no host answers, so the network is probably down


class RestingHost(NamedTuple):
    host: str
    seconds: float
    reason: str  # for people
    queued: int
    cause: RestCause = RestCause.OTHER


class Frontier(ABC):
    policy: Policy  # may be replaced at any time
    shared: bool  # whether other workers may be using it
    team: Team | None = None  # what those know of each other

    @abstractmethod
    def recover(self) -> None:
        """Start a run: take back this folder's old leases, and end the rests marked `until_next_run`."""

    @abstractmethod
    def lookup(self, keys: Sequence[int]) -> dict[int, Entry | None]:
        """The entry of each queued key, None for a leased or finished one, and nothing for a new one."""

    @abstractmethod
    def add(self, entries: Sequence[Entry], refused: Sequence[tuple[Entry, Result]] = ()) -> None:
        """Queue new entries and update queued ones; record new `refused` ones as finished.

        An update keeps the queued URL, `attempts` and `hops`. A `Role.LINK` entry never replaces
        one of another role. Leased and finished URLs stay as they are.
        """

    @abstractmethod
    def reopen(self, entries: Sequence[Entry]) -> None:
        """Queue these exactly as given, even if finished or queued. Leased URLs stay as they are."""

    @abstractmethod
    def lease(self, site_weights: Mapping[str, float] | None = None) -> Lease | Idle:
        """Take the best URL that may be fetched now. A site's scores count times its weight, 1 or less."""

    @abstractmethod
    def lease_out_of_turn(self, entry: Entry, *, revisit: bool) -> Lease | Idle | None:
        """Take this URL as soon as its host is ready, whatever its score. `Idle.wait` is None for a busy host.

        Without `revisit` the URL must be queued and its site not full; otherwise the answer is None.
        With it the URL must be finished, and stays so even if the lease is lost: the lease only holds the
        host of `entry.url`, and is to be closed by `finish`.
        """

    @abstractmethod
    def renew(self, leases: Sequence[Lease]) -> None:
        """Keep these leases for another `lease_seconds`."""

    @abstractmethod
    def release(self, lease: Lease, rest: float) -> None:
        """Free the lease's host, to be asked again after `rest` seconds. The URL stays leased."""

    @abstractmethod
    def finish(self, lease: Lease, result: Result, rest: float = 0.0) -> bool:
        """Close the lease. False if it was stale. `rest` counts only if the host was not released before."""

    @abstractmethod
    def retry(self, lease: Lease, note: str, rest: float = 0.0) -> bool:
        """Queue `lease.entry` as it now stands, in its old place among equals, and release as `finish` does."""

    @abstractmethod
    def amend(self, results: Mapping[int, Result], *, queued_too: bool = False) -> None:
        """Change how finished URLs ended, as when a stored page is judged again. Leased and unknown URLs stay."""

    @abstractmethod
    def rest_host(
        self,
        host: str,
        seconds: float,
        reason: str,
        *,
        cause: RestCause = RestCause.OTHER,
        until_next_run: bool = False,
    ) -> None:
        """Keep everyone off the host for that long. No rest is ever shortened."""

    @abstractmethod
    def pace_host(self, host: str, seconds: float) -> None:
        """From now on one lease at a time there, each followed by at least this rest. 0 lifts it."""

    @abstractmethod
    def scan(self, cursor: int, count: int) -> tuple[int, list[Entry]]:
        """Walk the queued entries, about `count` at most in a step. The cursor is 0 at the start and at the end.

        A step may be empty, and an entry may come twice. None that stays queued throughout is missed.
        """

    @abstractmethod
    def rescore(self, entries: Sequence[Entry]) -> None:
        """Take the score and tier of those that are still queued."""

    @abstractmethod
    def head(self, count: int) -> list[Entry]:
        """The best queued entries by tier and score, whatever their hosts are doing."""

    @abstractmethod
    def record(self, key: int) -> Record | None: ...

    @abstractmethod
    def ended(self, outcomes: Iterable[Outcome], count: int = sys.maxsize) -> list[Record]:
        """All, or up to `count`, of the URLs that ended in one of these ways. Not for the hot path."""

    @abstractmethod
    def leased(self) -> list[Entry]: ...

    @abstractmethod
    def counts(self) -> Counts:
        """Cheap however large the frontier is."""

    @abstractmethod
    def sites(self, count: int) -> list[SiteCounts]:
        """The sites with most downloaded pages."""

    @abstractmethod
    def resting_hosts(self, count: int) -> list[RestingHost]:
        """Hosts with queued URLs that are away for longer than `short_rest`, most URLs first."""

    def publish(self, lesson: bytes, *, pinned: bool = False) -> None:
        """Tell the other workers something learnt. Old lessons are dropped, unless pinned."""
        return

    def lessons(self, count: int) -> list[bytes]:
        """Up to `count` lessons of other folders that this object has not returned yet, pinned ones first."""
        return []
