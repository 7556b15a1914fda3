"""The SQLite frontier shares its file with other code and other processes."""

import pytest

from focuscrawl.database import Database
from focuscrawl.frontier.base import Idle, Lease, Policy
from focuscrawl.frontier.sqlite import SqliteFrontier
from focuscrawl.records import Outcome
from tests.frontier.helpers import KEPT, REJECTED, Clock, drain, entry, key, take


def test_a_rolled_back_transaction_leaves_no_trace(db, clock):
    frontier = SqliteFrontier(db, Policy(), clock)
    frontier.add([entry("a.test/1"), entry("b.test/1")])
    lease = take(frontier, "a.test/1")
    before = list(db.connection.iterdump())

    def store_page():
        with db.transaction():
            frontier.add([entry("new.test/1", 1), entry("b.test/1", 0.1)])
            frontier.finish(lease, KEPT, rest=99)
            take(frontier, "new.test/1")
            raise OSError("disk full")

    with pytest.raises(OSError, match="disk full"):
        store_page()
    assert list(db.connection.iterdump()) == before
    assert frontier.finish(lease, KEPT)
    assert drain(frontier) == ["b.test/1"]


def test_the_crawler_sees_what_a_process_with_another_policy_writes(open_sqlite):
    crawler, other = open_sqlite(host_concurrency=2), open_sqlite(site_gap=50, max_per_site=1)
    crawler.add([entry("a.test/1"), entry("a.test/2")])
    crawler.finish(take(crawler, "a.test/1"), REJECTED)
    take(crawler, "a.test/2")
    assert crawler.lease() == Idle(None, 1)
    other.amend({key("a.test/1"): KEPT})
    other.reopen([entry("a.test/labelled")])
    take(crawler, "a.test/labelled")
    assert crawler.counts().outcomes == {Outcome.KEPT: 1}


def test_opening_and_reading_do_not_wait_for_a_writer(db, clock, open_sqlite):
    frontier = SqliteFrontier(db, Policy(), clock)
    frontier.add([entry("a.test/1")])
    with db.transaction():
        frontier.add([entry("a.test/2", 1)])
        reader = open_sqlite()
        assert reader.counts().queued == 1
        assert reader.head(5) == [entry("a.test/1")]


def test_an_idle_lease_and_an_unchanged_update_write_nothing(db, clock):
    frontier = SqliteFrontier(db, Policy(), clock)
    links = [entry(f"a.test/{number}") for number in range(50)]
    frontier.add(links)
    take(frontier, "a.test/0")
    log = db.path.with_name(f"{db.path.name}-wal")
    size = log.stat().st_size
    assert isinstance(frontier.lease(), Idle)
    frontier.add(links)
    frontier.rescore(links)
    assert log.stat().st_size == size


@pytest.mark.parametrize("url", ["a.test/{}", "h{}.test/", "h{}.a.test/"], ids=["one host", "sites", "one site"])
@pytest.mark.parametrize("cap", [0, 1])
def test_a_page_takes_no_more_steps_in_a_larger_frontier(tmp_path, url, cap):
    def steps(size):
        db, clock, counted = Database(tmp_path / f"{size}.sqlite"), Clock(), []
        frontier = SqliteFrontier(db, Policy(max_per_site=cap), clock)
        frontier.add([entry(url.format(number), 0.1 + number % 7 / 10) for number in range(size)])
        db.connection.set_progress_handler(lambda: counted.append(1), 1)
        for page in range(10):
            lease = frontier.lease({"a.test": 0.5})
            frontier.lease()
            frontier.add([entry(url.format(size + page))])
            frontier.lookup([key(url.format(page))])
            if isinstance(lease, Lease):
                frontier.finish(lease, KEPT, rest=1)
            frontier.counts(), frontier.head(3), frontier.sites(3), frontier.resting_hosts(3), frontier.scan(0, 5)
            clock.advance(1)
        db.close()
        return len(counted)

    assert steps(3000) < 1.2 * steps(100)
