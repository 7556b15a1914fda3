"""The frontier of a single crawler, in its folder's database.

Nothing is kept in memory: a call may be part of a transaction that rolls back, and other processes
add and amend URLs beside a running crawl. Leases last until they are closed or the next run starts.
"""

import json
import secrets
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from focuscrawl.database import Database
from focuscrawl.frontier.base import (
    DEFAULT_POLICY,
    Counts,
    Frontier,
    Idle,
    Lease,
    Policy,
    Record,
    RestCause,
    RestingHost,
    SiteCounts,
    UrlState,
)
from focuscrawl.frontier.notes import queued_record, rest_note
from focuscrawl.frontier.sqlite_choice import Candidate, Choice, earliest
from focuscrawl.frontier.sqlite_hosts import AWAY, CLOSE, FULL, HOST_COLUMNS, READY, Host, Hosts, cap_of
from focuscrawl.frontier.sqlite_schema import SCHEMA
from focuscrawl.frontier.sqlite_urls import BY_KEYS, ENTRY_COLUMNS, Changes, Stored, entry_from
from focuscrawl.frontier.units import SECOND, span
from focuscrawl.parsing.urls import host_of, site_of_host
from focuscrawl.records import Entry, Outcome, Result, Role, Tier

# A step of `scan` reads at most this many rows for each that it may return.
SCAN_REACH = 10


class SqliteFrontier(Frontier):
    shared = False

    def __init__(self, db: Database, policy: Policy = DEFAULT_POLICY, clock: Callable[[], float] = time.time) -> None:
        db.ensure(SCHEMA)
        self.policy = policy
        self._db = db
        self._clock = clock
        self._hosts = Hosts(db)

    def recover(self) -> None:
        with self._changes() as changes:
            now = self._now()
            leases = self._db.execute(
                f"SELECT {ENTRY_COLUMNS}, note, token, expires FROM frontier_leases JOIN frontier_urls u USING (id)"
            )
            for row in leases.fetchall():
                note, token, expires = row[-3:]
                stored = self._close(token, rest=0, rest_from=min(now, expires))
                if stored and not stored.outcome:  # a revisited URL stays finished
                    changes.requeue(stored, entry_from(row), note)
            barred = self._db.execute(f"SELECT {HOST_COLUMNS} FROM frontier_hosts h WHERE barred_until > 0")
            for row in barred.fetchall():
                self._hosts.save(replace(Host(*row), barred_until=0, barred_reason=""), now, self.policy)

    def lookup(self, keys: Sequence[int]) -> dict[int, Entry | None]:
        rows = self._db.execute(f"SELECT {ENTRY_COLUMNS}, priority {BY_KEYS}", (json.dumps(list(keys)),))
        return {row[0]: None if row[-1] is None else entry_from(row) for row in rows}

    def add(self, entries: Sequence[Entry], refused: Sequence[tuple[Entry, Result]] = ()) -> None:
        with self._changes() as changes:
            known = changes.find([entry.key for entry in entries] + [entry.key for entry, _ in refused])
            new: dict[int, tuple[Entry, Result | None]] = {}
            updates: dict[int, tuple[Stored, Entry]] = {}
            for entry in entries:
                key = entry.key
                if stored := known.get(key):
                    role = updates[key][1].role if key in updates else stored.role
                    if stored.priority is not None and _may_replace(entry, role):
                        updates[key] = (stored, entry)
                elif key not in new:
                    new[key] = (entry, None)
                elif _may_replace(entry, (first := new[key][0]).role):
                    new[key] = (replace(entry, url=first.url, attempts=first.attempts, hops=first.hops), None)
            for entry, result in refused:
                if entry.key not in known:
                    new.setdefault(entry.key, (entry, result))
            changes.insert(new.values())
            changes.update(list(updates.values()))

    def reopen(self, entries: Sequence[Entry]) -> None:
        latest = {entry.key: entry for entry in entries}
        with self._changes() as changes:
            known = changes.find(latest)
            changes.insert((entry, None) for key, entry in latest.items() if key not in known)
            for key, stored in known.items():
                if not stored.is_leased:
                    changes.requeue(stored, latest[key], "")

    def lease(self, site_weights: Mapping[str, float] | None = None) -> Lease | Idle:
        with self._db.transaction():
            now = self._now()
            self._hosts.wake(now, self.policy)
            choice = Choice(self._db, self.policy, site_weights or {}, now)
            candidate = choice.best_ready()
            self._hosts.set_aside(choice.full_sites)
            held_until = choice.held_until(candidate) if candidate else None
            if candidate and held_until is None:
                return self._grant(candidate, now)
            change = earliest(held_until, choice.next_ready())
            (leased,) = self._db.execute("SELECT count(*) FROM frontier_leases").fetchone()
            return Idle(None if change is None else (change - now) / SECOND, leased)

    def lease_out_of_turn(self, entry: Entry, *, revisit: bool) -> Lease | Idle | None:
        with self._changes() as changes:
            now, stored = self._now(), changes.find([entry.key]).get(entry.key)
            if stored is None or (stored.outcome if revisit else stored.priority) is None:
                return None
            host = self._hosts.open(host_of(entry.url) if revisit else stored.host)
            gap_until, downloaded, leased = self._db.execute(
                "SELECT gap_until, downloaded, leased FROM frontier_sites WHERE name = ?", (host.site,)
            ).fetchone()
            wait = max(host.free_at, gap_until) - now
            if wait > 0 or host.is_busy(self.policy):
                return Idle(wait / SECOND if wait > 0 else None, 0)
            if stored.priority is not None:
                if downloaded + leased >= cap_of(self.policy):
                    return None if downloaded >= cap_of(self.policy) else Idle(None, 0)
                _, entry = changes.take(host.name, stored.priority)
            return self._hold(host, stored.id, entry, Tier.WAITING, now)

    def renew(self, leases: Sequence[Lease]) -> None:
        expires = self._now() + span(self.policy.lease_seconds)
        with self._db.transaction():
            self._db.executemany(
                "UPDATE frontier_leases SET expires = ? WHERE token = ?", [(expires, lease.token) for lease in leases]
            )

    def release(self, lease: Lease, rest: float) -> None:
        with self._db.transaction():
            query = "UPDATE frontier_leases SET holds_host = 0 WHERE token = ? AND holds_host RETURNING host"
            for (host,) in self._db.execute(query, (lease.token,)).fetchall():
                self._free_host(host, rest, self._now())

    def finish(self, lease: Lease, result: Result, rest: float = 0.0) -> bool:
        with self._changes() as changes:
            stored = self._close(lease.token, rest, self._now())
            if stored and stored.priority is None:  # a revisited URL may have been queued again meanwhile
                changes.end(stored, result)
            return stored is not None

    def retry(self, lease: Lease, note: str, rest: float = 0.0) -> bool:
        with self._changes() as changes:
            if stored := self._close(lease.token, rest, self._now(), note):
                changes.requeue(stored, lease.entry, note)
            return stored is not None

    def amend(self, results: Mapping[int, Result], *, queued_too: bool = False) -> None:
        with self._changes() as changes:
            for key, stored in changes.find(results).items():
                if stored.outcome or (queued_too and not stored.is_leased):
                    changes.end(stored, results[key])

    def rest_host(
        self,
        host: str,
        seconds: float,
        reason: str,
        *,
        cause: RestCause = RestCause.OTHER,
        until_next_run: bool = False,
    ) -> None:
        with self._db.transaction():
            now = self._now()
            state = self._hosts.open(host)
            (state.bar if until_next_run else state.extend_rest)(now + span(seconds), rest_note(reason, cause))
            self._hosts.save(state, now, self.policy)

    def pace_host(self, host: str, seconds: float) -> None:
        with self._db.transaction():
            state = self._hosts.open(host)
            state.pace = span(seconds)
            if state.last_lease:
                state.extend_rest(state.last_lease + state.pace)
            self._hosts.save(state, self._now(), self.policy)

    def scan(self, cursor: int, count: int) -> tuple[int, list[Entry]]:
        reach = cursor + count * SCAN_REACH
        rows = self._db.execute(
            f"SELECT {ENTRY_COLUMNS}, id FROM frontier_urls u "
            "WHERE id > ? AND id <= ? AND priority IS NOT NULL ORDER BY id LIMIT ?",
            (cursor, reach, count),
        ).fetchall()
        if rows and len(rows) == count:
            reach = rows[-1][-1]
        more = self._db.execute("SELECT 1 FROM frontier_urls WHERE id > ? LIMIT 1", (reach,)).fetchone()
        return reach if more else 0, [entry_from(row) for row in rows]

    def rescore(self, entries: Sequence[Entry]) -> None:
        if not entries:
            return
        latest = {entry.key: entry for entry in entries}
        with self._changes() as changes:
            known = changes.find(latest)
            changes.rescore([(stored, latest[key]) for key, stored in known.items() if stored.priority is not None])

    def head(self, count: int) -> list[Entry]:
        # The best URLs are on the hosts with the best heads, and the ready ones of those on the best sites.
        sites = self._least(
            count,
            "head, name FROM json_each(?) CROSS JOIN frontier_sites ON state = value",
            (READY, CLOSE, AWAY, FULL),
        )
        hosts = self._least(
            count,
            "head, name FROM json_each(?) CROSS JOIN frontier_hosts ON site = value AND state = 0",
            [name for _, name in sites],
        ) + self._least(
            count,
            "head, name FROM json_each(?) CROSS JOIN frontier_hosts ON state = value AND state > 0",
            (CLOSE, AWAY),
        )
        urls = self._least(
            count,
            f"priority, {ENTRY_COLUMNS} FROM json_each(?) CROSS JOIN frontier_urls u ON host = value",
            [name for _, name in sorted(set(hosts))[:count]],
        )
        return [entry_from(row[1:]) for row in urls]

    def record(self, key: int) -> Record | None:
        row = self._db.execute(
            f"SELECT {ENTRY_COLUMNS}, host, priority, outcome, note FROM frontier_urls u WHERE key = ?", (key,)
        ).fetchone()
        if row is None:
            return None
        entry = entry_from(row)
        name, priority, outcome, note = row[-4:]
        if outcome:
            return Record(entry, UrlState.FINISHED, Result(Outcome(outcome), note), "")
        if priority is None:
            return Record(entry, UrlState.LEASED, None, note)
        host = self._hosts.get(name)
        (pages,) = self._db.execute(
            "SELECT downloaded + leased FROM frontier_sites WHERE name = ?", (host.site,)
        ).fetchone()
        return queued_record(entry, note, host.rest(self._now()), pages, self.policy)

    def ended(self, outcomes: Iterable[Outcome], count: int = sys.maxsize) -> list[Record]:
        rows = self._db.execute(
            f"SELECT {ENTRY_COLUMNS}, outcome, note FROM json_each(?) CROSS JOIN frontier_urls u ON outcome = value "
            "LIMIT ?",
            (json.dumps(sorted(set(outcomes))), count),
        )
        return [Record(entry_from(row), UrlState.FINISHED, Result(Outcome(row[-2]), row[-1]), "") for row in rows]

    def leased(self) -> list[Entry]:
        rows = self._db.execute(
            f"SELECT {ENTRY_COLUMNS} FROM frontier_leases CROSS JOIN frontier_urls u USING (id) ORDER BY started"
        )
        return [entry_from(row) for row in rows]

    def counts(self) -> Counts:
        rows = "SELECT name, count FROM frontier_counts UNION ALL SELECT 'leased', count(*) FROM frontier_leases"
        return Counts.from_names(dict(self._db.execute(rows).fetchall()))

    def sites(self, count: int) -> list[SiteCounts]:
        rows = self._db.execute(
            "SELECT name, downloaded, kept FROM frontier_sites WHERE downloaded > 0 "
            "ORDER BY downloaded DESC, name DESC LIMIT ?",
            (count,),
        )
        return [SiteCounts(*row) for row in rows]

    def resting_hosts(self, count: int) -> list[RestingHost]:
        now = self._now()
        rows = self._db.execute(
            "SELECT (SELECT count(*) FROM frontier_urls WHERE host = h.name AND priority IS NOT NULL) AS queued, "
            f"{HOST_COLUMNS} FROM frontier_hosts h WHERE wake > ? AND head IS NOT NULL "
            "AND max(rest_until, barred_until) > ? ORDER BY queued DESC, name LIMIT ?",
            (now, now + span(self.policy.short_rest), count),
        )
        return [Host(*row[1:]).rest(now).of_host(row[1], row[0]) for row in rows]

    def _now(self) -> int:
        return round(self._clock() * SECOND)

    @contextmanager
    def _changes(self) -> Iterator[Changes]:
        with self._db.transaction():
            changes = Changes(self._db, self._hosts)
            yield changes
            changes.flush()

    def _grant(self, candidate: Candidate, now: int) -> Lease:
        host = Host(
            *self._db.execute(
                f"SELECT {HOST_COLUMNS} FROM frontier_hosts h WHERE site = ? AND state = 0 AND head = ?",
                (candidate.site, candidate.priority),
            ).fetchone()
        )
        with self._changes() as changes:
            url_id, entry = changes.take(host.name, candidate.priority)
        return self._hold(host, url_id, entry, candidate.tier, now)

    def _hold(self, host: Host, url_id: int, entry: Entry, tier: int, now: int) -> Lease:
        token = secrets.token_hex(8)
        self._db.execute(
            "INSERT INTO frontier_leases VALUES (?, ?, ?, ?, ?, ?, 1)",
            (token, url_id, host.name, tier, now, now + span(self.policy.lease_seconds)),
        )
        host.held += 1
        host.last_lease = now
        self._hosts.save(host, now, self.policy)
        self._hosts.set_gap(host.site, now + span(self.policy.site_gap), now, self.policy)
        self._hosts.count_leases(host.site, 1)
        return Lease(entry, token)

    def _close(self, token: str, rest: float, rest_from: int, reason: str = "") -> Stored | None:
        """Drop the lease and return its URL, or None if it is stale."""
        row = self._db.execute(
            "SELECT id, u.host, priority, outcome, role, l.host, holds_host "
            "FROM frontier_leases l JOIN frontier_urls u USING (id) WHERE token = ?",
            (token,),
        ).fetchone()
        if row is None:
            return None
        host, holds_host = row[-2:]
        self._db.execute("DELETE FROM frontier_leases WHERE token = ?", (token,))
        self._hosts.count_leases(site_of_host(host), -1)
        if holds_host:
            self._free_host(host, rest, rest_from, reason)
        return Stored._make(row[:-2])

    def _free_host(self, name: str, rest: float, rest_from: int, reason: str = "") -> None:
        host = self._hosts.get(name)
        host.held -= 1
        host.extend_rest(rest_from + span(rest), reason)
        host.extend_rest(rest_from + host.pace)
        self._hosts.save(host, self._now(), self.policy)

    def _least(self, count: int, selection: str, groups: Sequence[object]) -> list[Any]:
        """The rows with the least first column. SQLite leaves a group at its first row that would not be among them."""
        first = selection.partition(",")[0]
        query = f"SELECT {selection} WHERE {first} IS NOT NULL ORDER BY {first} LIMIT ?"
        return self._db.execute(query, (json.dumps(groups), count)).fetchall()


def _may_replace(entry: Entry, queued_role: int) -> bool:
    return entry.role != Role.LINK or queued_role == Role.LINK
