"""A frontier that passes calls on to another. Subclasses say how URLs are queued and leased, and how leases close."""

import sys
from collections.abc import Iterable, Mapping, Sequence

from focuscrawl.frontier.base import Counts, Frontier, Idle, Lease, Policy, Record, RestCause, RestingHost, SiteCounts
from focuscrawl.records import Entry, Outcome, Result


class FrontierWrapper(Frontier):
    def __init__(self, frontier: Frontier) -> None:
        self._frontier = frontier
        self.shared, self.team = frontier.shared, frontier.team

    @property
    def policy(self) -> Policy:
        return self._frontier.policy

    @policy.setter
    def policy(self, policy: Policy) -> None:
        self._frontier.policy = policy

    def recover(self) -> None:
        self._frontier.recover()

    def lookup(self, keys: Sequence[int]) -> dict[int, Entry | None]:
        return self._frontier.lookup(keys)

    def lease_out_of_turn(self, entry: Entry, *, revisit: bool) -> Lease | Idle | None:
        return self._frontier.lease_out_of_turn(entry, revisit=revisit)

    def renew(self, leases: Sequence[Lease]) -> None:
        self._frontier.renew(leases)

    def release(self, lease: Lease, rest: float) -> None:
        self._frontier.release(lease, rest)

    def amend(self, results: Mapping[int, Result], *, queued_too: bool = False) -> None:
        self._frontier.amend(results, queued_too=queued_too)

    def rest_host(
        self,
        host: str,
        seconds: float,
        reason: str,
        *,
        cause: RestCause = RestCause.OTHER,
        until_next_run: bool = False,
    ) -> None:
        self._frontier.rest_host(host, seconds, reason, cause=cause, until_next_run=until_next_run)

    def pace_host(self, host: str, seconds: float) -> None:
        self._frontier.pace_host(host, seconds)

    def scan(self, cursor: int, count: int) -> tuple[int, list[Entry]]:
        return self._frontier.scan(cursor, count)

    def rescore(self, entries: Sequence[Entry]) -> None:
        self._frontier.rescore(entries)

    def head(self, count: int) -> list[Entry]:
        return self._frontier.head(count)

    def record(self, key: int) -> Record | None:
        return self._frontier.record(key)

    def ended(self, outcomes: Iterable[Outcome], count: int = sys.maxsize) -> list[Record]:
        return self._frontier.ended(outcomes, count)

    def leased(self) -> list[Entry]:
        return self._frontier.leased()

    def counts(self) -> Counts:
        return self._frontier.counts()

    def sites(self, count: int) -> list[SiteCounts]:
        return self._frontier.sites(count)

    def resting_hosts(self, count: int) -> list[RestingHost]:
        return self._frontier.resting_hosts(count)

    def publish(self, lesson: bytes, *, pinned: bool = False) -> None:
        self._frontier.publish(lesson, pinned=pinned)

    def lessons(self, count: int) -> list[bytes]:
        return self._frontier.lessons(count)
