"""Several workers on one Redis."""

import subprocess
import sys
import time
import zipfile
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise
from pathlib import Path

import pytest

import focuscrawl
from focuscrawl.errors import BadInput
from focuscrawl.frontier import redis as redis_frontier
from focuscrawl.frontier.base import Idle, Lease, Policy
from focuscrawl.frontier.redis import RedisFrontier
from focuscrawl.records import Tier
from tests.frontier.helpers import KEPT, address, connect, drain, entry, take


def test_a_dead_workers_url_returns_and_its_host_keeps_its_rest(open_redis, clock):
    dead, alive = open_redis("dead", lease_seconds=30), open_redis("alive")
    dead.add([entry("a.test/1"), entry("a.test/2")])
    lease = take(dead, "a.test/1")
    dead.rest_host("a.test", 45, "Retry-After")
    assert alive.lease() == Idle(30, 1)
    clock.advance(30)
    assert alive.lease() == Idle(15, 0)
    assert not dead.finish(lease, KEPT)
    clock.advance(15)
    assert drain(alive) == ["a.test/1", "a.test/2"]


def test_a_renewed_lease_does_not_expire(open_redis, clock):
    one, two = open_redis("one"), open_redis("two")
    one.add([entry("a.test/1")])
    lease = take(one, "a.test/1")
    clock.advance(59)
    one.renew([lease])
    clock.advance(59)
    assert two.lease() == Idle(1, 1)
    assert one.finish(lease, KEPT)


def test_recover_takes_back_only_this_workers_leases(open_redis):
    one, two = open_redis("one"), open_redis("two")
    one.add([entry("a.test/1"), entry("b.test/1")])
    take(one, "a.test/1")
    take(two, "b.test/1")
    open_redis("one").recover()
    assert [address(link) for link in two.leased()] == ["b.test/1"]
    take(two, "a.test/1")


def test_racing_workers_on_the_servers_clock_fetch_each_url_once_and_hurry_no_host(redis_server):
    names = [f"h{number % 5}.test/{number}" for number in range(60)]
    fetches = []

    def work(worker):
        with connect(redis_server) as client:
            frontier = RedisFrontier(client, "speech", worker, Policy(site_gap=0))
            frontier.add([entry(name) for name in names])
            while (lease := frontier.lease()) != Idle(None, 0):
                if isinstance(lease, Lease):
                    fetches.append((address(lease), time.time()))
                    assert frontier.finish(lease, KEPT, rest=0.02)
                else:
                    time.sleep(min(lease.wait or 1, 0.005))

    with ThreadPoolExecutor() as pool:
        list(pool.map(work, "abc"))
    assert sorted(name for name, _ in fetches) == sorted(names)
    for host in range(5):
        times = [at for name, at in fetches if name.startswith(f"h{host}.")]
        assert min(later - earlier for earlier, later in pairwise(times)) >= 0.0199


def test_workers_are_listed_until_they_leave_or_fall_silent(open_redis, clock):
    one, two, three, onlooker = map(open_redis, ["one", "two", "three", "status"])
    onlooker.add([entry("a.test/1")])
    take(one, "a.test/1")
    two.recover()
    three.recover()
    three.leave()
    assert onlooker.workers() == [("one", 1), ("two", 0)]
    clock.advance(40)
    two.renew([])
    clock.advance(40)
    assert onlooker.workers() == [("two", 0)]


def test_lessons_reach_each_other_worker_once_and_pinned_ones_first(open_redis):
    one, two = open_redis("one"), open_redis("two")
    one.publish(b"\xff1")
    two.publish(b"own")
    one.publish(b"2")
    one.publish(b"2")
    one.publish(b"label", pinned=True)
    assert two.lessons(2) == [b"label", b"\xff1"]
    assert two.lessons(9) == [b"2", b"2"]
    assert two.lessons(9) == []
    assert one.lessons(9) == [b"own"]


def test_old_lessons_are_dropped_unless_pinned(open_redis, monkeypatch):
    monkeypatch.setattr(redis_frontier, "LESSONS_KEPT", 10)
    teacher = open_redis("teacher")
    teacher.publish(b"label", pinned=True)
    for number in range(250):
        teacher.publish(b"%d" % number)
    lessons = open_redis("late").lessons(999)
    assert (lessons[0], lessons[-1]) == (b"label", b"249")
    assert len(lessons) < 120


def test_only_one_worker_wins_a_claim(open_redis):
    one, two = open_redis("one"), open_redis("two")
    assert two.fact("seeds") is None
    assert one.set_fact("seeds", "one", if_absent=True) == "one"
    assert two.set_fact("seeds", "two", if_absent=True) == "one"
    one.set_fact("seeds", "done ✓")
    assert two.fact("seeds") == "done ✓"


def test_opening_and_reading_store_nothing(open_redis, client):
    frontier = open_redis()
    frontier.counts(), frontier.head(1), frontier.record(1), frontier.workers(), frontier.lessons(1), frontier.fact("x")
    assert client.keys() == []


@pytest.mark.parametrize("topic", ["speech", "spee*"])
def test_reset_removes_all_of_one_topic_and_nothing_else(open_redis, client, topic):
    def fill(name):
        frontier = open_redis(topic=name, site_gap=1, max_per_site=3)
        frontier.add(
            [entry(f"{host}.test/{page}", tier=Tier.FIRST) for host in ("a", "x.a", "b", "c") for page in "12"]
        )
        frontier.finish(frontier.lease(), KEPT, rest=1)
        frontier.lease()
        frontier.rest_host("c.test", 99, "down", until_next_run=True)
        frontier.publish(b"lesson")
        frontier.publish(b"label", pinned=True)
        frontier.set_fact("seeds", "done")
        client.rpush(f"focuscrawl:{name}:start_urls", "http://a.test/")
        return frontier

    for other in ("speech-2", "speech:queue", "speech:"):
        fill(other)
    others = set(client.keys())
    frontier = fill(topic)
    assert all(name.startswith(f"focuscrawl:{topic}:".encode()) for name in set(client.keys()) - others)
    frontier.reset()
    assert set(client.keys()) == others


def test_a_newer_format_is_refused_and_left_alone(open_redis, client):
    frontier = open_redis()
    frontier.add([entry("a.test/1")])
    assert client.getset("focuscrawl:speech:format", 2) == b"1"
    before = {name: client.dump(name) for name in client.scan_iter()}
    for operation in (frontier.recover, frontier.lease, frontier.counts, frontier.reset):
        with pytest.raises(BadInput, match=r"format version 2.*Upgrade"):
            operation()
    assert {name: client.dump(name) for name in client.scan_iter()} == before


def test_only_a_policy_that_would_evict_the_crawl_is_warned_of(open_redis, client):
    assert open_redis().eviction_warning() is None
    client.config_set("maxmemory-policy", "volatile-lru")
    assert open_redis().eviction_warning() is None
    client.config_set("maxmemory-policy", "allkeys-lru")
    assert "allkeys-lru" in open_redis().eviction_warning()


@pytest.mark.parametrize("protocol", [2, 3])
def test_a_client_that_decodes_replies_works_too(redis_server, protocol):
    with connect(redis_server, decode_responses=True, protocol=protocol) as client:
        frontier = RedisFrontier(client, "speech", "one")
        frontier.add([entry("a.test/1", evidence=b"\xff")])
        assert frontier.lease().entry.evidence == b"\xff"


def test_the_scripts_load_from_a_zipped_package(redis_server, tmp_path):
    package = Path(focuscrawl.__file__).parent
    with zipfile.ZipFile(tmp_path / "project.egg", "w") as egg:
        for path in [*package.rglob("*.py"), *package.rglob("*.lua")]:
            egg.write(path, path.relative_to(package.parent))
    program = (
        "import sys; sys.path.insert(0, 'project.egg'); import redis, focuscrawl.frontier.redis as module;"
        "print(module.__file__, module.RedisFrontier(redis.from_url(sys.argv[1]), 't', 'w').lease())"
    )
    output = subprocess.check_output([sys.executable, "-c", program, redis_server.url], cwd=tmp_path, text=True)
    assert "project.egg" in output
    assert "Idle(wait=None, leased=0)" in output
