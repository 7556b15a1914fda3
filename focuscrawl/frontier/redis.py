"""The frontier that several workers share, on one Redis server (6.2 or later; not a cluster).

Every operation is one script, timed by the server's clock. After `FrontierUnavailable` the same
call may be made again whether or not it took effect: a lease or an answer that was lost is found.
"""

import secrets
import struct
import sys
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import chain
from typing import Any, NamedTuple

from redis import Redis, ResponseError

from focuscrawl.frontier import redis_records as records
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
from focuscrawl.frontier.notes import Rest, queued_record, rest_note
from focuscrawl.frontier.redis_records import KEY, encode
from focuscrawl.frontier.redis_scripts import Scripts, translated_errors
from focuscrawl.frontier.redis_team import Team
from focuscrawl.frontier.units import SECOND, span
from focuscrawl.parsing.urls import host_of, site_of_host
from focuscrawl.records import Entry, Outcome, Result

LESSONS_KEPT = 20_000
SEARCH_STEP = 2_000  # URLs that one script looks through for `ended`

_POLICY = struct.Struct(">ddddd")


class Worker(NamedTuple):
    id: str
    leased: int


class RedisFrontier(Frontier):
    shared = True
    team: Team

    def __init__(self, client: Redis, topic: str, worker: str, policy: Policy = DEFAULT_POLICY) -> None:
        self.policy = policy
        self.team = Team(self._run)
        self._client = client
        self._scripts = Scripts(client)
        self._worker = worker
        # With a colon left in, one topic's name and key could spell another's.
        self._prefix = f"focuscrawl:{topic.replace('%', '%25').replace(':', '%3A')}:"
        self._start_urls = f"focuscrawl:{topic}:start_urls"
        self._unanswered: dict[Hashable, bytes] = {}
        self._lessons_read = [b"0-0", b"0-0"]

    def recover(self) -> None:
        self._run("recover")

    def lookup(self, keys: Sequence[int]) -> dict[int, Entry | None]:
        found = self._run("lookup", b"".join(map(KEY.pack, keys))) if keys else []
        return {KEY.unpack_from(url)[0]: records.unpack(url).entry if len(url) > KEY.size else None for url in found}

    def add(self, entries: Sequence[Entry], refused: Sequence[tuple[Entry, Result]] = ()) -> None:
        finished = (records.pack(entry, *records.pack_result(result)) for entry, result in refused)
        if entries or refused:
            self._run("add", *chain(*map(records.pack, entries), *finished))

    def reopen(self, entries: Sequence[Entry]) -> None:
        self._run("reopen", *chain(*map(records.pack, entries)))

    def lease(self, site_weights: Mapping[str, float] | None = None) -> Lease | Idle:
        arguments: list[str | float] = [float(self.policy.patience), float(self.policy.strong)]
        for site, weight in (site_weights or {}).items():
            if weight < 1:
                arguments += site, float(weight)
        with self._call_id("lease") as token:
            answer = b"again"
            while answer == b"again":
                answer, *reply = self._run("lease", token, *arguments)
        if answer == b"lease":
            return Lease(records.unpack(reply[0]).entry, token.hex())
        wait, leased = reply
        return Idle(None if wait < 0 else wait / SECOND, leased)

    def lease_out_of_turn(self, entry: Entry, *, revisit: bool) -> Lease | Idle | None:
        host = host_of(entry.url)
        with self._call_id(("lease", entry.key)) as token:
            arguments = (token, KEY.pack(entry.key), int(revisit), host, site_of_host(host))
            answer, *reply = self._run("lease_out_of_turn", *arguments)
        if answer == b"lease":
            return Lease(entry if revisit else records.unpack(reply[0]).entry, token.hex())
        return Idle(None if reply[0] < 0 else reply[0] / SECOND, 0) if answer == b"idle" else None

    def renew(self, leases: Sequence[Lease]) -> None:
        self._run("renew", *map(_token, leases))

    def release(self, lease: Lease, rest: float) -> None:
        self._run("release", _token(lease), span(rest))

    def finish(self, lease: Lease, result: Result, rest: float = 0.0) -> bool:
        with self._call_id(("finish", lease.token)) as call_id:
            state, note = records.pack_result(result, call_id)
            return bool(self._run("finish", _token(lease), span(rest), KEY.pack(lease.entry.key), state, note))

    def retry(self, lease: Lease, note: str, rest: float = 0.0) -> bool:
        with self._call_id(("retry", lease.token)) as call_id:
            url = records.pack(lease.entry, note=call_id + encode(note))
            return bool(self._run("retry", _token(lease), span(rest), *url))

    def amend(self, results: Mapping[int, Result], *, queued_too: bool = False) -> None:
        arguments: list[bytes | int] = []
        for key, result in results.items():
            arguments += KEY.pack(key), *records.pack_result(result)
        self._run("amend", int(queued_too), *arguments)

    def rest_host(
        self,
        host: str,
        seconds: float,
        reason: str,
        *,
        cause: RestCause = RestCause.OTHER,
        until_next_run: bool = False,
    ) -> None:
        note = encode(rest_note(reason, cause))
        self._run("rest_host", host, site_of_host(host), span(seconds), note, int(until_next_run))

    def pace_host(self, host: str, seconds: float) -> None:
        self._run("pace_host", host, site_of_host(host), span(seconds))

    def scan(self, cursor: int, count: int) -> tuple[int, list[Entry]]:
        following, found = self._run("scan", cursor, count)
        return int(following), _entries(found)

    def rescore(self, entries: Sequence[Entry]) -> None:
        if entries:
            self._run("rescore", records.pack_scores(entries))

    def head(self, count: int) -> list[Entry]:
        return _entries(self._run("head", count)) if count > 0 else []

    def record(self, key: int) -> Record | None:
        reply = self._run("record", KEY.pack(key))
        if reply is None:
            return None
        url = records.unpack(reply[0])
        if url.state == records.QUEUED:
            return queued_record(url.entry, url.note, _rest(*reply[1]), reply[2], self.policy)
        if url.state == records.LEASED:
            return Record(url.entry, UrlState.LEASED, None, url.note)
        return Record(url.entry, UrlState.FINISHED, url.result, "")

    def ended(self, outcomes: Iterable[Outcome], count: int = sys.maxsize) -> list[Record]:
        # An index would cost memory for every finished URL, so this searches, and stops when it has all.
        wanted = set(outcomes)
        count = min(count, sum(number for outcome, number in self.counts().outcomes.items() if outcome in wanted))
        found: dict[int, Record] = {}
        cursor = b"0"
        while len(found) < count:
            cursor, urls = self._run("scan", cursor, SEARCH_STEP, *wanted)
            for url in map(records.unpack, urls):
                found[url.entry.key] = Record(url.entry, UrlState.FINISHED, url.result, "")
            if cursor == b"0":
                break
        return list(found.values())[:count]

    def leased(self) -> list[Entry]:
        return _entries(self._run("leased"))

    def counts(self) -> Counts:
        fields, leased = self._run("counts")
        counts = {name.decode(): int(count) for name, count in zip(fields[::2], fields[1::2], strict=True)}
        return Counts.from_names(counts | {"leased": leased})

    def sites(self, count: int) -> list[SiteCounts]:
        sites = self._run("sites", count) if count > 0 else []
        return [SiteCounts(name.decode(), downloaded, kept) for name, downloaded, kept in sites]

    def resting_hosts(self, count: int) -> list[RestingHost]:
        hosts = [_rest(*rest).of_host(name.decode(), queued) for name, rest, queued in self._run("resting_hosts")]
        return sorted(hosts, key=lambda host: (-host.queued, host.host))[:count]

    def publish(self, lesson: bytes, *, pinned: bool = False) -> None:
        with self._call_id(("publish", lesson, pinned)) as call_id:
            self._run("publish", call_id, lesson, 0 if pinned else LESSONS_KEPT)

    def lessons(self, count: int) -> list[bytes]:
        lessons, *self._lessons_read = self._run("lessons", count, *self._lessons_read)
        return list(lessons)

    def drop_lessons(self, is_unwanted: Callable[[bytes], bool]) -> None:
        for stream in ("pinned_lessons", "lessons"):
            last, unwanted = b"0-0", list[bytes]()
            while batch := self._run("drop_lessons", stream, last, *unwanted):
                last, unwanted = batch[-1][0], [serial for serial, (_, lesson) in batch if is_unwanted(lesson)]

    def forget_anchors(self, is_unwanted: Callable[[str], bool]) -> None:
        """Of the links to or from such URLs. Their stored requests go too, unless they are yet to be sent."""
        for outcomes in ((), tuple(Outcome)):  # the queued links, then the finished ones
            cursor = None
            while cursor != b"0":
                cursor, found = self._run("scan", cursor or b"0", SEARCH_STEP, *outcomes)
                arguments: list[bytes | int] = []
                for link in _entries(found):
                    if (link.anchor or link.request) and any(map(is_unwanted, (link.url, link.parent_url))):
                        arguments += KEY.pack(link.key), int(not outcomes and not is_unwanted(link.url))
                self._run("forget_anchors", *arguments)

    def fact(self, name: str) -> str | None:
        """A small note that all workers share."""
        value = self._run("fact", name)
        return None if value is None else str(value.decode())

    def set_fact(self, name: str, value: str, *, if_absent: bool = False) -> str:
        """Returns the value that stands. To claim a job, set the worker's id `if_absent` and compare."""
        return str(self._run("fact", name, value, "HSETNX" if if_absent else "HSET").decode())

    def start_urls(self, count: int) -> list[bytes]:
        """The first entries of scrapy-redis's list, to which anyone may push."""
        return list(self._run("start_urls", self._start_urls, count))

    def drop_start_urls(self, entries: Sequence[bytes]) -> None:
        self._run("start_urls", self._start_urls, 0, *entries)

    def workers(self) -> list[Worker]:
        """Those that called `recover`, `lease` or `renew` within their `lease_seconds`, and did not `leave`."""
        return sorted(Worker(name.decode(), leased) for name, leased in self._run("workers"))

    def leave(self) -> None:
        self._run("leave")

    def reset(self) -> None:
        """Remove all that Redis holds of this topic."""
        self._run("reset", self._start_urls)

    def eviction_warning(self) -> str | None:
        with translated_errors():
            try:
                memory: Any = self._client.info("memory")
            except ResponseError:
                return None  # some hosted servers do not tell
        policy = memory.get("maxmemory_policy", "")
        # The volatile policies evict only keys that expire, and none of ours does.
        if not policy.startswith("allkeys"):
            return None
        return (
            f"Redis has maxmemory-policy {policy}: when its memory is full it will silently drop parts of "
            "the crawl. Set maxmemory-policy to noeviction."
        )

    def _run(self, script: str, *arguments: bytes | str | float) -> Any:
        policy = self.policy
        packed = _POLICY.pack(
            policy.host_concurrency,
            span(policy.site_gap),
            policy.max_per_site,
            span(policy.lease_seconds),
            span(policy.short_rest),
        )
        return self._scripts.run(script, self._prefix, self._worker, packed + self.team.crawl_id.encode(), *arguments)

    @contextmanager
    def _call_id(self, call: Hashable) -> Iterator[bytes]:
        """An id that stays the same for every attempt at a call, until one is answered."""
        yield self._unanswered.setdefault(call, secrets.token_bytes(records.CALL_ID_SIZE))
        del self._unanswered[call]


def _token(lease: Lease) -> bytes:
    return bytes.fromhex(lease.token)


def _entries(urls: Iterable[bytes]) -> list[Entry]:
    return [records.unpack(url).entry for url in urls]


def _rest(left: int, reason: bytes, pace: int) -> Rest:
    return Rest(left, reason.decode(), pace)
