"""Which URL both back ends serve next, and when they would rather wait."""

import pytest

from focuscrawl.frontier.base import Idle
from focuscrawl.records import Role, Tier
from tests.frontier.helpers import KEPT, drain, entry, take

WEAKER = pytest.mark.parametrize(
    "weaker", [entry("b.test/1", 0.1), entry("b.test/1", tier=Tier.WAITING)], ids=["weak link", "worse tier"]
)


def test_order_is_by_tier_then_score_then_arrival(frontier):
    frontier.add([entry("a.test/waiting", 1, tier=Tier.WAITING), entry("z.test/early", 0.5), entry("a.test/late", 0.5)])
    frontier.add([entry("z.test/last", 0.5), entry("b.test/best", 0.6), entry("c.test/first", 0, tier=Tier.FIRST)])
    frontier.add([entry("z.test/early", 0.5, evidence=b"more")])
    assert [name.split("/")[1] for name in drain(frontier)] == ["first", "best", "early", "late", "last", "waiting"]


def test_a_weight_lowers_every_host_of_a_site_but_not_its_tier(frontier):
    frontier.add([entry("x.a.test/1", 0.8), entry("a.test/1", 1), entry("b.test/1", 0.45), entry("b.test/2", 0.4)])
    frontier.add([entry("b.test/3", 1, tier=Tier.WAITING)])
    assert drain(frontier, {"a.test": 0.5}) == ["a.test/1", "b.test/1", "x.a.test/1", "b.test/2", "b.test/3"]


def test_a_lone_site_is_served_whatever_its_weight(frontier):
    frontier.add([entry("a.test/1", 0.1), entry("x.a.test/1", 0.2)])
    assert drain(frontier, {"a.test": 0}) == ["x.a.test/1", "a.test/1"]


@WEAKER
def test_a_short_rest_is_waited_for(frontier, weaker):
    frontier.add([entry("a.test/1"), weaker])
    frontier.rest_host("a.test", 10, "")
    assert frontier.lease() == Idle(10, 0)


@WEAKER
def test_a_sites_gap_is_waited_for(open_frontier, weaker):
    frontier = open_frontier(site_gap=2)
    frontier.add([entry("a.test/1"), entry("x.a.test/1"), weaker])
    frontier.finish(take(frontier, "a.test/1"), KEPT)
    assert frontier.lease() == Idle(2, 0)


@WEAKER
def test_a_busy_host_is_waited_for_until_it_seems_to_hang(frontier, clock, weaker):
    frontier.add([entry("a.test/1"), entry("a.test/2"), weaker])
    take(frontier, "a.test/1")
    clock.advance(4)
    assert frontier.lease() == Idle(6, 1)
    clock.advance(6)
    take(frontier, "b.test/1")


@WEAKER
def test_a_long_rest_holds_nothing_up(frontier, weaker):
    frontier.add([entry("a.test/1"), weaker])
    frontier.rest_host("a.test", 10.5, "Retry-After")
    assert drain(frontier) == ["b.test/1"]
    assert frontier.lease() == Idle(10.5, 0)


@WEAKER
def test_a_long_pace_holds_nothing_up_even_near_the_end_of_a_rest(frontier, clock, weaker):
    frontier.add([entry("a.test/1"), entry("a.test/2"), weaker])
    frontier.pace_host("a.test", 15)
    frontier.finish(take(frontier, "a.test/1"), KEPT)
    clock.advance(14)
    take(frontier, "b.test/1")


@WEAKER
def test_a_full_site_holds_nothing_up(open_frontier, weaker):
    frontier = open_frontier(max_per_site=1, site_gap=1)
    frontier.add([entry("a.test/1"), entry("a.test/2"), entry("x.a.test/1"), weaker])
    frontier.finish(take(frontier, "a.test/1"), KEPT, rest=1)
    take(frontier, "b.test/1")


def test_a_worse_tier_waits_for_the_links_of_a_page_under_way(frontier, clock):
    frontier.add([entry("a.test/1"), entry("b.test/1", tier=Tier.WAITING)])
    frontier.release(take(frontier, "a.test/1"), 0)
    assert frontier.lease() == Idle(10, 1)
    clock.advance(10)
    take(frontier, "b.test/1")


@pytest.mark.parametrize(
    ("best", "weight", "score", "served"),
    [(1, 1, 0.5, True), (1, 1, 0.49, False), (0.4, 1, 0.29, True), (0.4, 1, 0.27, False), (0.8, 0.5, 0.29, True)],
)
def test_a_link_that_is_strong_or_near_the_best_does_not_wait(frontier, best, weight, score, served):
    frontier.add([entry("a.test/1", best), entry("b.test/1", score)])
    frontier.rest_host("a.test", 1, "")
    assert drain(frontier, {"a.test": weight}) == (["b.test/1"] if served else [])


def test_without_patience_no_link_waits(open_frontier):
    frontier = open_frontier(patience=0)
    frontier.add([entry("a.test/1", 1), entry("b.test/1", 0)])
    frontier.rest_host("a.test", 1, "")
    take(frontier, "b.test/1")


def test_a_sitemap_sets_no_bar_but_does_not_hide_that_of_a_sibling_host(open_frontier):
    frontier = open_frontier(site_gap=1)
    sitemaps = [entry(name, 1, role=Role.SITEMAP) for name in ("a.test/1", "a.test/2", "x.a.test/1")]
    frontier.add([*sitemaps, entry("b.test/1", 0.1), entry("c.test/1", 0.1)])
    take(frontier, "a.test/1")
    take(frontier, "b.test/1")
    frontier.add([entry("y.a.test/1")])
    assert frontier.lease() == Idle(1, 2)


def test_more_hosts_waking_at_once_than_one_batch_are_served_best_first(frontier, clock):
    frontier.add([entry(f"h{number}.test/", number / 1000) for number in range(520)])
    for number in range(520):
        frontier.rest_host(f"h{number}.test", 1 + number / 1000, "")
    clock.advance(2)
    take(frontier, "h519.test/")
