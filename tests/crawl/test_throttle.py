"""Long outages, on a clock that the test moves."""

import pytest
from scrapy.settings import Settings

from focuscrawl.database import Database
from focuscrawl.frontier.base import Idle, Policy
from focuscrawl.frontier.sqlite import SqliteFrontier
from focuscrawl.records import Entry
from focuscrawl.runtime.options import Options
from focuscrawl.scheduler import throttle as module
from focuscrawl.scheduler.throttle import Throttle


class Clock:
    now = 1000.0

    def monotonic(self):
        return self.now


@pytest.fixture
def seconds_until_giving_up(tmp_path, monkeypatch):
    """Runs one silent host as the scheduler would. `meanwhile` is called before each try."""
    clock = Clock()
    monkeypatch.setattr(module, "time", clock)
    frontier = SqliteFrontier(Database(tmp_path / "db"), clock=clock.monotonic)
    frontier.add([Entry(1, "http://clay.test/")])
    hosts = Throttle(frontier, Options(Settings()), Settings())

    def run(*, answered_before, meanwhile=lambda hosts: None):
        start = clock.now
        if answered_before:
            hosts.answered("clay.test")
        while True:
            clock.now += 0.001
            lease = frontier.lease()
            if not isinstance(lease, Idle):
                meanwhile(hosts)
                clock.now += 0.001
                hosts.silent("clay.test", "connection refused", connected=False)
                frontier.retry(lease, "no answer")
            elif hosts.worth_waiting(lease.wait):
                clock.now += lease.wait
            else:
                assert frontier.counts().queued == 1
                return clock.now - start

    return run


def test_a_crawl_waits_half_an_hour_for_the_network(seconds_until_giving_up):
    assert 1800 < seconds_until_giving_up(answered_before=True) < 1900


def test_a_host_that_dies_alone_is_soon_set_aside(seconds_until_giving_up):
    assert seconds_until_giving_up(answered_before=True, meanwhile=lambda hosts: hosts.answered("other.test")) < 20


def test_a_seed_that_never_answers_ends_the_run_soon(seconds_until_giving_up):
    assert seconds_until_giving_up(answered_before=False) < 20


def test_the_start_delay_and_a_slots_concurrency_are_kept(tmp_path):
    settings = Settings({"AUTOTHROTTLE_ENABLED": 1, "AUTOTHROTTLE_START_DELAY": 4, "CONCURRENT_REQUESTS_PER_DOMAIN": 4})
    settings.setdict({"DOWNLOAD_DELAY": 0, "DOWNLOAD_SLOTS": {"frail.test": {"concurrency": 1}}})
    frontier = SqliteFrontier(Database(tmp_path / "db"))
    frontier.policy = Policy(host_concurrency=4, site_gap=0)
    hosts = Throttle(frontier, Options(settings), settings)
    assert hosts.delay_after("clay.test") == 4
    hosts.answered("clay.test", latency=0)
    assert hosts.delay_after("clay.test") == 2

    names = ["clay.test", "frail.test:8080"]
    frontier.add([Entry(key, f"http://{names[key % 2]}/{key}") for key in range(6)])
    for name in names:
        hosts.pace(name, crawl_delay=0)
    leases = [lease for _ in range(6) if not isinstance(lease := frontier.lease(), Idle)]
    assert sorted(lease.entry.key % 2 for lease in leases) == [0, 0, 0, 1]
