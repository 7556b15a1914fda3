"""The main job, end to end."""

import shlex
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from focuscrawl.store.fields import FIELD_NAMES
from tests.support.crawl import FAST, fill, off_topic, on_topic, wait_until
from tests.support.needs import need
from tests.support.web import Reply, html, redirect

HOME = "http://clay.test/"


def test_relevant_pages_are_kept_archived_and_searchable(web, runner):
    web.pages = {
        HOME: on_topic("home", [("/raku", "Raku glaze and kiln"), ("/loans", "Bank loans")]),
        f"{HOME}raku": on_topic("raku"),
        f"{HOME}loans": off_topic("loans"),
    }
    printed = runner.crawl(seeds=HOME)

    items = runner.items()
    assert set(items) == {HOME, f"{HOME}raku"}
    raku = items[f"{HOME}raku"]
    assert tuple(raku) == tuple(FIELD_NAMES)
    assert (raku["parent_url"], raku["anchor"], raku["depth"]) == (HOME, "Raku glaze and kiln", 1)
    assert "nothing is left to fetch" in printed
    hint = shlex.split(printed.partition("Search them: focuscrawl ")[2].splitlines()[0])
    assert HOME in runner.finish(runner.spawn("-m", "focuscrawl", *hint))
    assert runner.json("search", "raku")["hits"][0]["url"] == f"{HOME}raku"
    status = runner.json("status")
    assert (status["fetched"], status["kept"], status["stop_reason"]) == (3, 2, "finished")
    explained = runner.json("explain", f"{HOME}loans")
    assert (explained["outcome"], explained["path"]) == ("rejected", [HOME, f"{HOME}loans"])
    assert explained["score_parts"]
    assert "under the threshold" in runner.command("explain", f"{HOME}loans")
    assert "harvest ratio 0.67" in runner.command("status")
    (warc,) = (runner.dir / "warc").iterdir()
    subprocess.run([sys.executable, "-m", "warcio.cli", "check", warc], check=True)
    assert all(hit.headers["User-Agent"].startswith("focuscrawl/") for hit in web.hits)


def test_promising_links_are_fetched_first(web, runner):
    dull = [(f"/account/{name}", f"Bank {name}") for name in ("loan", "tax", "pension", "credit", "audit", "debt")]
    good = [("/a", "Pottery glazes"), ("/ceramics/pottery-wheel", "read on")]
    web.pages = {HOME: html("Town", "Things in our town.", [*dull[:3], *good, *dull[3:]])}
    web.fallback = lambda hit: (
        Reply(status=404)
        if hit.url.endswith((".txt", ".xml"))
        else (off_topic if "account" in hit.url else on_topic)(hit.url)
    )
    runner.crawl(seeds=HOME, max_pages=3)
    assert set(web.page_urls()) == {HOME, f"{HOME}a", f"{HOME}ceramics/pottery-wheel"}


def test_max_pages_is_exact_and_the_next_run_goes_on(web, runner):
    sites = [f"site{number}.test" for number in range(8)]
    for site in sites:
        urls = fill(web, 6, site, delay=0.02)
        web.pages[urls[0]] = Reply(status=404)
        web.pages[urls[1]] = redirect(urls[2])
    printed = runner.crawl(seeds=",".join(f"http://{site}/" for site in sites), max_pages=21)
    assert len(web.page_urls()) == 21
    assert "max_pages was reached" in printed

    runner.crawl(max_pages=0)
    assert len(web.page_urls()) == len(set(web.page_urls())) == 8 * 5


def test_max_per_site_holds_over_runs_and_sibling_hosts(web, runner):
    for host in ("a.clay.test", "b.clay.test", "other.test"):
        fill(web, 5, host)
    runner.crawl(seeds="http://a.clay.test/,http://b.clay.test/,http://other.test/", max_per_site=4, max_pages=5)
    assert "max_per_site" in runner.crawl()
    assert sum("clay.test" in url for url in web.page_urls()) == 4
    assert sum("other.test" in url for url in web.page_urls()) == 4


def test_by_default_a_site_is_asked_once_a_second_and_sites_side_by_side(web, runner):
    hosts = ("a.clay.test", "b.clay.test", "one.test", "two.test")
    for host in hosts:
        fill(web, 1, host)
    runner.crawl({"FOCUS_SITEMAPS": 0}, seeds=",".join(f"http://{host}/" for host in hosts), threshold=0)
    assert len(web.page_urls()) == 8
    for host in hosts:
        assert min(web.gaps(host)) >= 0.99
    assert min(web.gaps("clay.test")) > 0.5  # siblings share the limit
    assert {url.split("/")[2] for url in web.urls()[:3]} >= {"one.test", "two.test"}


def test_a_slow_host_gets_longer_rests_and_one_request_at_a_time(web, runner):
    fill(web, 3, delay=0.4)
    runner.crawl({"DOWNLOAD_DELAY": 0.05}, seeds=HOME)
    assert min(web.gaps("/pots/")) >= 0.79


def test_ctrl_c_stops_cleanly_and_the_same_command_continues(web, runner):
    urls = fill(web, 30, delay=0.05)
    process = runner.start(seeds=HOME)
    wait_until(lambda: len(web.page_urls()) >= 5)
    process.send_signal(signal.SIGINT)
    assert "interrupted" in runner.finish(process)
    first = set(runner.items())
    assert 0 < len(first) < 31

    runner.crawl(seeds=HOME)
    assert first | set(runner.items()) == {HOME, *urls}
    assert len(web.page_urls()) == 31


def test_example_pages_come_first_and_counterexamples_lead_nowhere(web, runner):
    fill(web, 2)
    web.pages["http://shown.test/pot"] = on_topic("shown", ["/next"])
    web.pages["http://shown.test/next"] = on_topic("next")
    web.pages["http://bad.test/bank"] = off_topic("bad", ["/more"])
    runner.crawl(seeds=HOME, examples="http://shown.test/pot", counterexamples="http://bad.test/bank", threshold=0)
    assert set(web.page_urls()[:2]) == {"http://shown.test/pot", "http://bad.test/bank"}
    assert "http://shown.test/next" in runner.items()
    assert "http://bad.test/bank" not in runner.items()
    assert runner.outcome("http://bad.test/more") == "unseen"

    asked = web.page_urls()
    runner.crawl(examples="http://bad.test/bank", counterexamples="http://shown.test/next")
    assert web.page_urls() == asked  # stored pages take their new roles with no fetch
    assert (runner.outcome("http://bad.test/bank"), runner.outcome("http://shown.test/next")) == ("kept", "rejected")


def test_a_wider_scope_takes_up_the_links_that_were_shut_out(web, runner):
    web.pages[HOME] = on_topic("home", ["http://sub.clay.test/", "http://no.clay.test/", "http://other.test/"])
    web.pages |= {f"http://{host}/": on_topic(host) for host in ("sub.clay.test", "no.clay.test", "other.test")}
    runner.crawl(seeds=HOME, allowed_domains="https://clay.test:443/", denied_domains="no.clay.test")
    assert set(web.page_urls()) == {HOME, "http://sub.clay.test/"}
    assert runner.outcome("http://other.test/") == "out-of-scope"

    runner.crawl(allowed_domains="clay.test,other.test")
    assert set(runner.items()) == {"http://other.test/"}


def test_a_crawl_that_keeps_nothing_says_why_and_can_be_told_to_stop(web, runner):
    web.fallback = lambda hit: off_topic(len(web.hits), [f"/{name}{len(web.hits)}" for name in "abc"])
    printed = runner.crawl(FAST | {"FOCUS_LOW_HARVEST_PAGES": 10}, seeds=HOME, max_pages=15)
    assert "Harvest is near zero" in printed
    assert "No page was kept: 15 rejected" in printed

    printed = runner.crawl(FAST | {"FOCUS_LOW_HARVEST_PAGES": 10, "FOCUS_STOP_ON_LOW_HARVEST": 1})
    assert "recent harvest was near zero" in printed
    assert runner.json("status")["fetched"] == 25


def test_a_crawl_that_can_fetch_nothing_fails_and_a_later_one_succeeds(web, runner):
    assert f"No page could be fetched. {HOME}: HTTP 404" in runner.crawl(seeds=HOME, expect=1)
    fill(web, 1)
    runner.crawl(seeds=HOME)
    assert len(runner.items()) == 2


@pytest.mark.parametrize(
    ("settings", "arguments", "message"),
    [
        ({}, {"topic": " "}, "topic is empty"),
        ({}, {"max_page": 5}, "max_pages"),
        ({}, {"seeds": "missing.txt"}, "missing.txt"),
        ({"FOCUS_LEASE_SECONDS": "soon"}, {}, "FOCUS_LEASE_SECONDS"),
        ({"DOWNLOAD_MAXSIZE": "10MB"}, {}, "DOWNLOAD_MAXSIZE"),
        ({"DOWNLOAD_DELAY": -1}, {}, "DOWNLOAD_DELAY"),
        ({"FOCUS_SCORER": "no.such.Thing"}, {}, "FOCUS_SCORER"),
    ],
)
def test_bad_input_gets_one_message_and_changes_nothing(web, runner, settings, arguments, message):
    runner.feed.write_text("precious")
    printed = runner.crawl(settings, expect=2, **({"seeds": HOME} | arguments))
    assert message in printed
    assert len(printed.splitlines()) == 1
    assert not web.hits
    assert not runner.dir.exists()
    assert runner.feed.read_text() == "precious"


def test_a_feed_that_cannot_be_written_is_an_error(web, runner):
    fill(web, 1)
    runner.feed.write_text("")
    assert "Cannot write the feed" in runner.command("crawl", "pottery", "-O", runner.feed / "x.jsonl", expect=2)
    need(Path("/dev/full").exists(), "/dev/full")
    full = runner.spawn(
        "-m", "focuscrawl", "crawl", "pottery", "--seeds", HOME, "--max-pages=1", "-O", "/dev/full:jsonl"
    )
    assert "The feed could not be written" in full.communicate(timeout=120)[1]
    assert full.returncode == 1


def test_a_running_crawl_has_its_folder_to_itself_and_opens_no_port(web, runner):
    fill(web, 200, delay=0.1)
    process = runner.start(seeds=HOME)
    wait_until(lambda: len(web.page_urls()) > 2)
    assert "in use" in runner.command("crawl", "pottery", expect=2)
    assert runner.json("status")["running"]
    assert runner.json("search", "pottery")["total"] > 0
    assert not listening_ports(process.pid)


def listening_ports(pid):
    need(Path("/proc/net/tcp").exists(), "/proc")
    sockets = {str(link.readlink()) for link in Path(f"/proc/{pid}/fd").iterdir() if link.exists()}
    rows = [line.split() for table in Path("/proc/net").glob("tcp*") for line in table.read_text().splitlines()[1:]]
    return [row[1] for row in rows if row[3] == "0A" and f"socket:[{row[9]}]" in sockets]
