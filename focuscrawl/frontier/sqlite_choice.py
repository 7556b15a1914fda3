"""Which host's turn it is, by the rules in `base`. `lua/lease.lua` takes the same steps."""

from collections.abc import Mapping
from typing import NamedTuple

from focuscrawl.database import Database
from focuscrawl.frontier.base import Policy
from focuscrawl.frontier.sqlite_hosts import HOST_COLUMNS, Host, cap_of
from focuscrawl.frontier.units import SCORE_STEPS, arrival_of, is_sitemap, span, steps_of, tier_of


class Candidate(NamedTuple):
    """The lesser of two is served first."""

    tier: int
    minus_score: float  # weighted, in score steps
    arrival: int
    site: str
    priority: int


class Choice:
    """The questions of one call to `lease`. It only reads, and expects the hosts to have been woken."""

    def __init__(self, db: Database, policy: Policy, weights: Mapping[str, float], now: int) -> None:
        self._db = db
        self._policy = policy
        self._weights = weights
        self._now = now
        self._short_rest = span(policy.short_rest)
        self._cap = cap_of(policy)
        self.full_sites: list[str] = []  # met on the way, and best set aside

    def best_ready(self) -> Candidate | None:
        best = None
        sites = "SELECT name, head, downloaded + leased FROM frontier_sites WHERE state = 0 AND head IS NOT NULL"
        for site, head, pages in self._db.execute(f"{sites} ORDER BY head"):
            # Weights only lower a score, so the walk ends at the first site that has none.
            if best and (tier_of(head), -steps_of(head), arrival_of(head)) > best[:3]:
                break
            if pages >= self._cap:
                self.full_sites.append(site)
                continue
            candidate = Candidate(tier_of(head), -self._weighted(site, head), arrival_of(head), site, head)
            best = min(best, candidate) if best else candidate
        return best

    def held_until(self, candidate: Candidate) -> int | None:
        """A time before which the candidate has to wait for better links, if it has to."""
        return self._held_by_lease(candidate) or self._held_by_host(candidate) or self._held_by_site(candidate)

    def next_ready(self) -> int | None:
        """When the next rest or gap ends that frees a queued URL."""
        soonest = None
        hosts = self._db.execute(
            f"SELECT h.wake, s.gap_until, {HOST_COLUMNS} FROM frontier_hosts h CROSS JOIN frontier_sites s "
            "ON s.name = h.site WHERE h.wake IS NOT NULL AND h.head IS NOT NULL AND s.downloaded + s.leased < ? "
            "ORDER BY h.wake",
            (self._cap,),
        )
        for wake, gap_until, *columns in hosts:
            if soonest and wake >= soonest:
                break
            host = Host(*columns)
            if not host.is_busy(self._policy):
                soonest = earliest(soonest, max(host.free_at, gap_until))
        sites = self._db.execute(
            "SELECT wake, gap_until FROM frontier_sites "
            "WHERE wake IS NOT NULL AND head IS NOT NULL AND downloaded + leased < ? ORDER BY wake",
            (self._cap,),
        )
        for wake, gap_until in sites:
            if soonest and wake >= soonest:
                break
            soonest = earliest(soonest, gap_until)
        return soonest

    def _held_by_lease(self, candidate: Candidate) -> int | None:
        (started,) = self._db.execute(
            "SELECT max(started) FROM frontier_leases WHERE tier < ? AND started > ?",
            (candidate.tier, self._now - self._short_rest),
        ).fetchone()
        return None if started is None else int(started + self._short_rest)

    def _held_by_host(self, candidate: Candidate) -> int | None:
        hosts = self._db.execute(
            f"SELECT h.head, s.gap_until, s.downloaded + s.leased, {HOST_COLUMNS} "
            "FROM frontier_hosts h CROSS JOIN frontier_sites s ON s.name = h.site "
            "WHERE h.state > 0 AND h.state = 1 AND h.head IS NOT NULL ORDER BY h.head"
        )
        for head, gap_until, pages, *columns in hosts:
            if not self._might_hold(head, candidate):
                break
            host = Host(*columns)
            until = host.last_lease + self._short_rest if host.is_busy(self._policy) else host.free_at
            site_is_close = pages < self._cap and gap_until - self._short_rest <= self._now
            if until > self._now and site_is_close and self._holds(host.site, head, candidate):
                return until
        return None

    def _held_by_site(self, candidate: Candidate) -> int | None:
        """Hosts that wait only for their site's gap."""
        sites = self._db.execute(
            "SELECT name, head, gap_until, downloaded + leased FROM frontier_sites "
            "WHERE state = 1 AND head IS NOT NULL ORDER BY head"
        )
        for site, head, gap_until, pages in sites:
            if not self._might_hold(head, candidate):
                break
            if is_sitemap(head) and tier_of(head) == candidate.tier:
                (head,) = self._db.execute(
                    "SELECT min(head) FROM frontier_hosts "
                    "WHERE site = ? AND state = 0 AND head IS NOT NULL AND head % 2 = 0",
                    (site,),
                ).fetchone()
            if pages < self._cap and head is not None and self._holds(site, head, candidate):
                return int(gap_until)
        return None

    def _might_hold(self, head: int, candidate: Candidate) -> bool:
        """False for a head means false for all that follow it."""
        if tier_of(head) != candidate.tier:
            return tier_of(head) < candidate.tier
        return self._is_weak(candidate, steps_of(head))

    def _holds(self, site: str, head: int, candidate: Candidate) -> bool:
        if tier_of(head) != candidate.tier:
            return tier_of(head) < candidate.tier
        return not is_sitemap(head) and self._is_weak(candidate, self._weighted(site, head))

    def _is_weak(self, candidate: Candidate, bar: float) -> bool:
        return -candidate.minus_score < min(self._policy.strong * SCORE_STEPS, self._policy.patience * bar)

    def _weighted(self, site: str, priority: int) -> float:
        return steps_of(priority) * min(1.0, self._weights.get(site, 1.0))


def earliest(*times: int | None) -> int | None:
    return min((time for time in times if time is not None), default=None)
