"""Odd replies, connections and tunnels."""

import gzip
import signal
from collections import Counter

import pytest

from tests.support.crawl import FAST, fill, on_topic, wait_until
from tests.support.web import Reply, Web, certified, proxy_variables, redirect

HOME = "http://clay.test/"
OK = b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n"
WITNESS = """
import sys
from scrapy import signals

class Witness:
    @classmethod
    def from_crawler(cls, crawler):
        witness = cls()
        witness.crawler = crawler
        crawler.signals.connect(witness.tell, signals.response_downloaded)
        return witness

    def update_settings(self, settings):
        pass

    def tell(self):
        engine = self.crawler.engine
        parts = [*engine.downloader.middleware.middlewares, *engine.scraper.spidermw.middlewares]
        print(*(f"{type(part).__module__}.{type(part).__name__}" for part in parts), file=sys.stderr)
"""


def raw(*packets):
    return lambda hit: iter(packets)


def chunked(body):
    return b"%x\r\n%b\r\n0\r\n\r\n" % (len(body), body)


def odd_pages():
    def page(name):
        return on_topic(name).encode()

    return {
        "chunked": raw(OK + b"Transfer-Encoding: chunked\r\n\r\n", chunked(page("chunked"))),
        "zipped": Reply(gzip.compress(page("zipped")), headers={"Content-Encoding": "gzip"}),
        "hinted": raw(b"HTTP/1.1 103 Early Hints\r\n\r\n", OK + b"\r\n", page("hinted")),
        "old": raw(b"HTTP/1.0 200\nContent-Type: text/html\nnot a field\n\n", page("old")),
        "torn": raw(OK + b"Transfer-Encoding: chunked\r\n\r\n", chunked(page("torn"))[:-9]),
        "bad-chunk": raw(OK + b"Transfer-Encoding: chunked\r\n\r\n", b"many\r\npots"),
        "two-lengths": raw(OK + b"Content-Length: 5\r\nContent-Length: 6\r\n\r\n", page("two")),
        "headless": raw(b"SSH-2.0\r\n\r\n"),
        "silent": raw(),
        "nothing": Reply(status=204),
        "moved": redirect("/caf%C3%A9?a=b%20c", **{"Set-Cookie": "seen=1"}),
    }


def test_odd_replies_are_read_or_recorded_as_failed(web, runner):
    pages = odd_pages()
    web.pages = {HOME + path: reply for path, reply in pages.items()} | {HOME: on_topic("home", pages)}
    web.pages[f"{HOME}caf%C3%A9?a=b%20c"] = on_topic("café")
    runner.crawl(seeds=HOME, strategy="breadth-first")
    outcomes, texts = {path: runner.outcome(HOME + path) for path in pages}, runner.items()
    fields = {hit.url: dict(hit.headers) for hit in reversed(web.hits)}
    assert Counter(outcomes.values()) == {"kept": 4, "failed": 5, "empty": 1, "redirected": 1}
    assert len(texts) == 6
    assert fields[f"{HOME}caf%C3%A9?a=b%20c"]["Cookie"] == "seen=1"


class CountingWeb(Web):
    connections = 0

    def process_request(self, request, client_address):
        self.connections += 1
        super().process_request(request, client_address)


def test_a_connection_is_used_again_and_one_that_was_dropped_costs_no_attempt(runner):
    with CountingWeb() as web:
        home = f"{web.address}/"  # on loopback, so not by way of the proxy
        urls = [f"{home}{number}" for number in range(20)]
        web.pages = {url: on_topic(url) for url in urls} | {home: on_topic("home", urls)}
        replies = [on_topic("late"), None]
        web.pages[urls[9]] = lambda hit: replies.pop()
        runner.crawl(FAST | {"RETRY_ENABLED": 0}, seeds=home)
    assert set(runner.items()) == {home, *urls}
    assert web.connections == 2


def test_a_broken_body_is_not_held_against_its_host(web, runner):
    urls = fill(web, 3)
    web.pages |= dict.fromkeys(urls, odd_pages()["bad-chunk"])
    runner.crawl(FAST, seeds=HOME)
    assert web.urls().count(f"{HOME}robots.txt") == 1


def test_ctrl_c_is_no_failure_of_a_page_under_another_reactor(web, runner):
    (url,) = fill(web, 1, delay=30)
    process = runner.start(FAST | {"TWISTED_REACTOR": "twisted.internet.selectreactor.SelectReactor"}, seeds=HOME)
    wait_until(lambda: url in web.urls() or process.poll() is not None)
    process.send_signal(signal.SIGINT)
    runner.finish(process)
    assert (runner.outcome(HOME), runner.outcome(url), runner.record(url).entry.attempts) == ("kept", "queued", 0)


def test_a_tunnel_serves_one_site_and_hides_the_proxys_password(runner):
    with Web(tls=certified(runner.cwd / "ca.pem", "clay.test")) as web:
        links = ["https://clay.test/next", "http://clay.test/plain", "https://impostor.test/"]
        web.pages = {url: on_topic(url) for url in links} | {"https://clay.test/": on_topic("home", links)}
        runner.environment |= proxy_variables(web.address.replace("//", "//ann:secret@"))
        runner.crawl(FAST | {"FOCUS_CA_CERTS": "ca.pem", "ROBOTSTXT_OBEY": 0}, seeds="https://clay.test/")
    assert set(runner.items()) == {"https://clay.test/", *links[:2]}
    assert all(("Proxy-Authorization" in hit.headers) == hit.url.startswith("http:") for hit in web.hits)


def test_connections_to_a_proxy_serve_one_host_after_another(web, runner):
    homes = [f"http://clay{number}.test/" for number in range(8)]
    for home in homes:
        urls = [f"{home}{number}" for number in range(6)]
        web.pages |= {url: Reply(on_topic(url), delay=0.05) for url in urls} | {home: on_topic(home, urls)}
    runner.crawl(seeds=",".join(homes), strategy="breadth-first")
    assert sorted(web.page_urls()) == sorted(web.pages)
    assert len({hit.port for hit in web.hits}) <= len(homes)


@pytest.mark.parametrize("addons", [None, '{"witness.Witness": 5}'])
def test_the_spider_trims_scrapy_whatever_else_the_user_adds(web, runner, addons):
    fill(web, 1)
    (runner.cwd / "witness.py").write_text(WITNESS)
    settings = {"EXTENSIONS": '{"witness.Witness": 5}', "ADDONS": addons, "FOCUS_CONTACT": "me@clay.test"}
    parts = runner.crawl(FAST | settings, seeds=HOME)
    assert len(runner.items()) == 2
    assert "focuscrawl.middlewares.sitemaps.SitemapMiddleware" in parts
    assert "OffsiteMiddleware" not in parts
    assert "Warning" not in parts
