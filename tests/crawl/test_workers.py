"""Several workers on one crawl, through a real Redis."""

import json
import time

import pytest
from redis import Redis

from tests.support.crawl import FAST, fill, on_topic, wait_until
from tests.support.integrity import kept_once
from tests.support.redis import RedisServer
from tests.support.web import Reply, free_port, in_turn

HOME = "http://clay.test/"


@pytest.fixture
def join(runner, redis_server):
    """Starts a worker that takes the first free folder."""
    runner.dir = runner.cwd / "crawls" / "pottery" / "worker-1"

    def join(settings=FAST, **arguments):
        return runner.start(settings | {"REDIS_URL": redis_server.url}, crawl_dir=None, threshold=0, **arguments)

    return join


def kept_by_each(runner):
    return [kept_once(path) for path in sorted(runner.dir.parent.iterdir())]


def test_three_workers_one_killed_nothing_lost_and_no_host_hurried(web, runner, join):
    sites = [f"site{number}.test" for number in range(6)]
    for site in sites:
        fill(web, 24, site, delay=0.1)
    told_to_wait = "http://site0.test/pots/12"
    web.pages[told_to_wait] = in_turn(Reply(status=429, headers={"Retry-After": 2}), on_topic("later"))
    settings = FAST | {"DOWNLOAD_DELAY": 0.25, "FOCUS_LEASE_SECONDS": 3, "CONCURRENT_REQUESTS": 2}
    seeds = ",".join(f"http://{site}/" for site in sites)
    doomed, *survivors = [join(settings | {"FOCUS_CONTACT": f"worker{n}"}, seeds=seeds) for n in range(3)]

    def kill_while_it_waits(hit):
        if "worker0" in hit.headers["User-Agent"]:
            doomed.kill()
        return on_topic(hit.url)

    web.pages |= {url: kill_while_it_waits for url in web.pages if url.endswith(("15", "16", "17", "18", "19"))}
    for worker in survivors:
        runner.finish(worker)

    assert doomed.poll() == -9
    kept = kept_by_each(runner)
    assert set().union(*kept) == set(web.pages)
    assert sum(map(bool, kept)) >= 2
    assert len(web.page_urls()) <= len(web.pages) + 2
    for site in sites:
        assert min(web.gaps(site)) >= 0.24
    refused = [hit.status for hit in web.hits if "site0" in hit.url].index(429)
    assert web.gaps("site0")[refused] >= 1.99
    status = runner.json("status")
    assert (status["kept"], status["queued"], status["leased"]) == (len(web.pages), 0, 0)


def test_a_site_cap_holds_across_workers(web, runner, join):
    fill(web, 60, delay=0.1)
    for worker in [join(seeds=HOME, max_per_site=25) for _ in range(2)]:
        runner.finish(worker)
    assert len(web.page_urls()) == 25
    assert "Fetched 25 pages" in runner.finish(runner.spawn("-m", "focuscrawl", "status"))


def test_workers_wait_for_redis_and_take_pushed_seeds(web, runner, join, redis_server):
    fill(web, 40, delay=0.1)
    fill(web, 1, "plain.test")
    fill(web, 1, "json.test")
    worker = join(seeds=HOME)
    wait_until(lambda: len(web.page_urls()) > 3)
    pushed = ["http://plain.test/", json.dumps({"url": "http://json.test/"}), "no url"]
    Redis.from_url(redis_server.url).rpush("focuscrawl:pottery:start_urls", *pushed)
    redis_server.stop()
    for line in worker.stderr:
        if "Waiting for Redis" in line:
            break
    time.sleep(1)
    redis_server.start()
    runner.finish(worker)
    assert kept_by_each(runner) == [set(web.pages)]


def test_reset_asks_first_and_clears_only_its_own_keys(web, runner, join, redis_server):
    fill(web, 2)
    client = Redis.from_url(redis_server.url)
    client.set("focuscrawl:pottery-wheels:facts", 1)
    runner.finish(join(seeds=HOME))
    assert "shared crawl" in runner.crawl(expect=2)

    assert "Nothing was changed" in runner.command("reset", expect=1)
    assert client.dbsize() > 1
    runner.command("reset", "--yes")
    assert client.keys() == [b"focuscrawl:pottery-wheels:facts"]
    assert runner.json("search", "pottery")["total"] == 3


def test_an_evicting_redis_is_warned_of_and_its_password_is_not_shown(web, runner, redis_server, tmp_path_factory):
    fill(web, 1)
    options = ("--maxmemory", "100mb", "--maxmemory-policy", "allkeys-lru", "--requirepass", "hunter2")
    with RedisServer(tmp_path_factory.mktemp("evicting"), *options) as server:
        runner.environment["FOCUS_REDIS_URL"] = server.url.replace("//", "//:hunter2@")
        printed = runner.crawl(FAST | {"LOG_LEVEL": "DEBUG"}, seeds=HOME) + runner.command("status")
    assert "allkeys-lru" in printed
    assert "hunter2" not in printed
    assert not any(b"hunter2" in path.read_bytes() for path in runner.dir.glob("crawl.*"))


def test_a_redis_that_is_not_there_is_one_clear_message(runner):
    printed = runner.crawl({"REDIS_URL": f"redis://:hunter2@127.0.0.1:{free_port()}"}, expect=1, seeds=HOME)
    assert printed.startswith("focuscrawl: Cannot use Redis at redis://127.0.0.1")
    printed += runner.crawl({"REDIS_URL": f"redis://127.0.0.1:{free_port()}/0?password=hunter2"}, expect=1)
    assert "hunter2" not in printed
    assert not runner.dir.exists()
