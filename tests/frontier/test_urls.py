"""What both back ends promise about URLs and their states."""

from dataclasses import replace

import pytest

from focuscrawl.frontier.base import Counts, Idle
from focuscrawl.records import Entry, Outcome, Result, Role, Tier
from tests.frontier.helpers import KEPT, REJECTED, address, drain, entry, key, scan_all, take

TRAP = Result(Outcome.TRAP, "a calendar")


def test_an_empty_frontier_is_over_and_has_nothing_to_report(frontier):
    assert frontier.lease() == Idle(None, 0)
    assert frontier.counts() == Counts(0, 0, 0, {}, 0)
    assert frontier.scan(0, 10) == (0, [])
    assert frontier.record(1) is None
    assert frontier.lookup([]) == frontier.lookup([1]) == {}
    assert frontier.head(5) == frontier.leased() == frontier.sites(5) == frontier.resting_hosts(5) == []


@pytest.mark.parametrize("request_bytes", [None, b"", b"\x00\xffPOST"])
def test_every_field_comes_back_as_given(frontier, request_bytes):
    evidence = bytes(range(256)) * 300
    anchor = "語音 '; DROP \x00 ]]"
    given = Entry(7, "https://[::1]:8/a?b", 1 / 3, Tier.FIRST, Role.EXAMPLE, 70_000, "http://p.test/", anchor, evidence)
    given = replace(given, request=request_bytes, attempts=2, hops=3)
    frontier.add([given])
    assert frontier.lookup([7]) == {7: given}
    assert frontier.head(1) == scan_all(frontier) == [given]
    assert frontier.lease().entry == given
    assert frontier.leased() == [given]


def test_keys_that_one_double_would_stand_for_stay_apart(frontier):
    keys = [2**63 - 1, 2**63 - 2, -(2**63), -(2**63) + 1, 0]
    frontier.add([Entry(number, f"http://a.test/{number}") for number in keys])
    assert set(frontier.lookup([*keys, 2**63 - 3])) == set(keys)
    assert drain(frontier) == [f"a.test/{number}" for number in keys]


def test_broken_text_and_wild_numbers_are_taken(frontier):
    scores = {"nan": float("nan"), "low": -3.0, "mid": 0.5, "high": float("inf")}
    frontier.add([entry(f"a.test/{name}", score, anchor="half \ud83d") for name, score in scores.items()])
    assert [address(link) for link in frontier.head(4)] == ["a.test/high", "a.test/mid", "a.test/nan", "a.test/low"]
    assert frontier.finish(take(frontier, "a.test/high"), Result(Outcome.FAILED, "\ud83d"), float("nan"))
    frontier.rest_host("a.test", float("inf"), "\ud83d")
    assert 1e8 < frontier.lease().wait < 1e9


def test_lookup_tells_new_from_queued_from_taken(frontier):
    frontier.add([entry("a.test/done"), entry("a.test/out"), entry("a.test/queued")])
    frontier.finish(take(frontier, "a.test/done"), KEPT)
    take(frontier, "a.test/out")
    assert frontier.lookup([key(f"a.test/{name}") for name in ("done", "out", "queued", "new")]) == {
        key("a.test/done"): None,
        key("a.test/out"): None,
        key("a.test/queued"): entry("a.test/queued"),
    }


@pytest.mark.parametrize("in_one_call", [False, True])
def test_an_update_keeps_the_url_attempts_and_hops(frontier, in_one_call):
    first = entry("a.test/1", 0.1, attempts=2, hops=1, tier=Tier.WAITING)
    second = Entry(first.key, "http://www.a.test/1", 0.8, evidence=b"more", anchor="speech")
    for batch in [[first, second]] if in_one_call else [[first], [second]]:
        frontier.add(batch)
    assert frontier.counts()[:2] == (1, 0)
    assert frontier.lease().entry == replace(second, url=first.url, attempts=2, hops=1)


def test_a_link_never_replaces_a_seed_but_a_seed_replaces_a_link(frontier):
    seeds = [entry("a.test/1", 1, role=Role.SEED), entry("a.test/2", 1, role=Role.SEED)]
    frontier.add([seeds[0], entry("a.test/2", 0.1)])
    frontier.add([entry("a.test/1", 0.1), seeds[1], entry("a.test/2", 0.2)])
    assert frontier.head(5) == seeds


def test_a_url_is_served_once_however_often_it_is_added(frontier):
    frontier.add([entry("a.test/1")] * 2)
    lease = take(frontier, "a.test/1")
    frontier.add([entry("a.test/1", 1)])
    frontier.finish(lease, KEPT)
    frontier.add([entry("a.test/1", 1)])
    assert frontier.lease() == Idle(None, 0)
    assert frontier.record(key("a.test/1")) == (entry("a.test/1"), "finished", KEPT, "")


def test_only_new_urls_are_refused_and_they_are_never_served(frontier):
    frontier.add([entry("a.test/old")])
    frontier.add([entry("a.test/both")], [(entry(f"a.test/{name}"), TRAP) for name in ("old", "both", "new", "new")])
    assert drain(frontier) == ["a.test/old", "a.test/both"]
    assert frontier.ended([Outcome.TRAP], 9) == [(entry("a.test/new"), "finished", TRAP, "")]
    assert frontier.counts().outcomes == {Outcome.KEPT: 2, Outcome.TRAP: 1}


def test_reopen_queues_all_but_leased_urls_exactly_as_given(frontier):
    frontier.add([entry("a.test/done"), entry("b.test/out"), entry("b.test/queued", role=Role.SEED, attempts=3)])
    frontier.finish(take(frontier, "a.test/done"), KEPT)
    take(frontier, "b.test/out")
    again = [entry(name, 0.5) for name in ("a.test/done", "b.test/queued", "c.test/new", "b.test/out")]
    frontier.reopen(again)
    assert frontier.head(9) == again[:3]
    assert frontier.counts() == Counts(3, 0, 1, {}, 0)


def test_retry_queues_the_entry_as_it_now_stands(frontier, clock):
    frontier.add([entry("a.test/1"), entry("a.test/2")])
    lease = take(frontier, "a.test/1")
    lease.entry.attempts = 1
    assert frontier.retry(lease, "status 503", rest=2)
    assert frontier.record(key("a.test/1")) == (entry("a.test/1", attempts=1), "queued", None, "status 503")
    assert frontier.lease() == Idle(2, 0)
    clock.advance(2)
    assert take(frontier, "a.test/1").entry.attempts == 1


def test_a_stale_lease_changes_nothing(frontier):
    frontier.add([entry("a.test/1"), entry("a.test/2")])
    stale = take(frontier, "a.test/1")
    frontier.retry(stale, "later")
    current = take(frontier, "a.test/1")
    frontier.renew([stale])
    frontier.release(stale, 0)
    assert not frontier.finish(stale, KEPT)
    assert not frontier.retry(stale, "again", 99)
    assert frontier.lease() == Idle(None, 1)
    assert frontier.finish(current, REJECTED)
    assert not frontier.finish(current, KEPT)
    assert frontier.counts().outcomes == {Outcome.REJECTED: 1}


def test_amend_changes_finished_urls_and_their_counts(frontier):
    frontier.add([entry("a.test/1"), entry("b.test/1"), entry("b.test/2")])
    drain(frontier, result=REJECTED)
    frontier.add([entry("c.test/1")])
    assert frontier.sites(1) == [("b.test", 2, 0)]
    frontier.amend({key("a.test/1"): TRAP, key("b.test/1"): KEPT, key("c.test/1"): KEPT, 5: KEPT})
    assert frontier.counts() == Counts(1, 0, 0, {Outcome.TRAP: 1, Outcome.KEPT: 1, Outcome.REJECTED: 1}, 1)
    assert frontier.sites(9) == [("b.test", 2, 1)]
    assert len(frontier.ended([Outcome.KEPT, Outcome.REJECTED, Outcome.TRAP], 2)) == 2


def test_discard_ends_queued_urls_too(frontier):
    frontier.add([entry("a.test/1")])
    drain(frontier, result=KEPT)
    frontier.add([entry("b.test/out", 0.9), entry("c.test/1", 0.8), entry("c.test/2", 0.1)])
    take(frontier, "b.test/out")
    frontier.amend(
        {key(name): TRAP for name in ("a.test/1", "b.test/out", "c.test/1", "d.test/unknown")}, queued_too=True
    )
    assert frontier.counts() == Counts(1, 0, 1, {Outcome.TRAP: 2}, 0)
    assert frontier.record(key("c.test/1")).result == TRAP
    take(frontier, "c.test/2")


def test_rescoring_lifts_a_buried_link_and_touches_nothing_else(frontier):
    frontier.add([entry("a.test/out"), entry("b.test/1", 0.6), entry("b.test/2", 0, tier=Tier.WAITING, evidence=b"e")])
    take(frontier, "a.test/out")
    frontier.rescore([entry("b.test/2", 0.8), entry("a.test/out", 0.1), entry("c.test/unknown")])
    assert frontier.leased() == [entry("a.test/out")]
    assert frontier.counts()[:3] == (2, 0, 1)
    assert frontier.lease().entry == entry("b.test/2", 0.8, evidence=b"e")


def test_a_scan_misses_no_queued_url_while_the_queue_changes(frontier):
    links = [entry(f"h{number % 9}.test/{number}", 0.5) for number in range(600)]
    frontier.add(links[:300], [(entry(f"a.test/{number}"), TRAP) for number in range(500)])
    frontier.add(links[300:])
    seen, cursor = set(), 0
    for step in range(1000):
        cursor, entries = frontier.scan(cursor, 20)
        assert len(entries) <= 40
        seen.update(map(address, entries))
        frontier.rescore([replace(link, score=0.9) for link in entries])
        frontier.add([entry(f"new.test/{step}/{number}") for number in range(5)])
        if not cursor:
            break
    assert not cursor
    assert {name for name in seen if not name.startswith("new")} == set(map(address, links))


def test_head_ignores_what_hosts_are_doing(open_frontier):
    frontier = open_frontier(max_per_site=1)
    names = ["full.test/1", "full.test/2", "away.test/1", "ready.test/1", "away.test/2", "x.ready.test/1"]
    frontier.add([entry(name, 0.9 - number / 10) for number, name in enumerate(names)])
    frontier.finish(take(frontier, "full.test/1"), KEPT)
    frontier.rest_host("away.test", 500, "Retry-After")
    assert [address(link) for link in frontier.head(4)] == names[1:5]
    assert frontier.head(0) == []


def test_head_is_the_best_of_more_sites_and_hosts_than_it_has_places(frontier):
    links = [entry(f"host{n % 7}.site{n % 31}.test/{n}", n * 389 % 1000 / 1000) for n in range(1000)]
    frontier.add(links)
    best = sorted(links, key=lambda link: -link.score)
    for count in (1, 20, 300):
        assert list(map(address, frontier.head(count))) == list(map(address, best[:count]))


def test_a_new_run_takes_back_its_leases_but_merely_opening_does_not(open_frontier):
    first = open_frontier()
    first.add([entry("a.test/1"), entry("a.test/2")])
    lease = take(first, "a.test/1")
    second = open_frontier()
    assert second.record(key("a.test/1")).state == "leased"
    second.recover()
    assert not first.finish(lease, KEPT)
    assert drain(second) == ["a.test/1", "a.test/2"]


def test_a_folder_is_not_taught_its_own_lessons(frontier):
    frontier.publish(b"one")
    frontier.publish(b"two", pinned=True)
    assert frontier.lessons(10) == []
