"""Several URLs of one host, leased together."""

import pytest

from focuscrawl.frontier.base import Idle
from focuscrawl.records import Tier
from tests.frontier.helpers import KEPT, address, drain, entry, take


def pages(host, count):
    return [entry(f"{host}/{number}", 1 - number / 100) for number in range(1, count + 1)]


def following(frontier, lease, count):
    return [address(one) for one in frontier.lease_following(lease, count)]


def test_the_best_come_in_order_and_the_last_holds_the_host(open_sqlite):
    frontier = open_sqlite()
    frontier.add(pages("a.test", 6)[::-1])
    first = take(frontier, "a.test/1")
    *others, last = frontier.lease_following(first, 3)
    assert [address(one) for one in (*others, last)] == ["a.test/2", "a.test/3", "a.test/4"]
    for lease in (first, *others):
        assert frontier.finish(lease, KEPT)
    assert frontier.lease() == Idle(None, 1)
    assert frontier.counts().queued == 2
    assert frontier.finish(last, KEPT)
    assert drain(frontier) == ["a.test/5", "a.test/6"]


def test_those_put_back_or_left_by_a_kill_keep_their_places(open_sqlite):
    frontier = open_sqlite()
    frontier.add(pages("a.test", 5))
    *_, last = frontier.lease_following(take(frontier, "a.test/1"), 3)
    frontier.retry(last, "")
    reopened = open_sqlite()
    reopened.recover()
    assert drain(reopened) == [f"a.test/{number}" for number in range(1, 6)]


def test_they_stop_at_the_sites_cap(open_sqlite):
    frontier = open_sqlite(max_per_site=3)
    frontier.add(pages("a.test", 6))
    assert following(frontier, take(frontier, "a.test/1"), 5) == ["a.test/2", "a.test/3"]


def test_they_stop_at_the_waiting_tier(open_sqlite):
    frontier = open_sqlite()
    frontier.add([*pages("a.test", 2), entry("a.test/late", tier=Tier.WAITING)])
    assert following(frontier, take(frontier, "a.test/1"), 5) == ["a.test/2"]


@pytest.mark.parametrize("rival", ["b.test", "www.a.test"])
def test_there_are_none_while_another_host_has_work(open_sqlite, rival):
    frontier = open_sqlite()
    frontier.add(pages("a.test", 3))
    lease = take(frontier, "a.test/1")
    frontier.add([entry(f"{rival}/", 0.1)])
    assert following(frontier, lease, 2) == []


@pytest.mark.parametrize("policy", [{"site_gap": 1}, {"host_concurrency": 2}])
def test_there_are_none_with_a_gap_or_several_requests_at_a_time(open_sqlite, policy):
    frontier = open_sqlite(**policy)
    frontier.add(pages("a.test", 3))
    assert following(frontier, take(frontier, "a.test/1"), 2) == []


def test_there_are_none_for_a_resting_host_or_a_lease_that_let_go(open_sqlite, clock):
    frontier = open_sqlite()
    frontier.add(pages("a.test", 3))
    lease = take(frontier, "a.test/1")
    frontier.rest_host("a.test", 5, "Retry-After")
    assert following(frontier, lease, 2) == []
    clock.advance(5)
    frontier.release(lease, 0)
    assert following(frontier, lease, 2) == []
    assert drain(frontier) == ["a.test/2", "a.test/3"]


def test_a_shared_frontier_gives_none(open_redis):
    frontier = open_redis()
    frontier.add(pages("a.test", 3))
    assert following(frontier, take(frontier, "a.test/1"), 2) == []
