"""Someone else's spider, in someone else's project."""

import json

import pytest

from tests.support.crawl import off_topic, on_topic
from tests.support.web import Reply, redirect

HOME = "http://clay.test/"
SETTINGS = """
SPIDER_MODULES = ["spiders"]
ADDONS = {"focuscrawl.Addon": 0}
FOCUS_TOPIC = "pottery"
DOWNLOAD_DELAY = 0
LOG_LEVEL = "WARNING"
"""
SPIDERS = """
import scrapy
from scrapy.linkextractors import LinkExtractor
from scrapy.spiders import CrawlSpider, Rule

class Shop(scrapy.Spider):
    name = "shop"
    start_urls = ["http://clay.test/"]
    allowed_domains = ["clay.test"]

    def parse(self, response):
        for link in response.css("a"):
            yield response.follow(link, self.detail, errback=self.failed, cb_kwargs={"tag": (b"\\xff", {1: "one"})})

    def detail(self, response, tag):
        assert tag == (b"\\xff", {1: "one"})
        yield {"url": response.url, "relevance": response.meta["relevance"]}

    def failed(self, failure):
        yield {"failed": failure.request.url}

class Forms(scrapy.Spider):
    name = "forms"
    start_urls = ["http://clay.test/"]

    def parse(self, response):
        for body in ("q=1", "q=2", "q=2"):
            yield scrapy.Request("http://clay.test/api", self.answer, method="POST", body=body, headers={"X-Mine": "1"})
        yield scrapy.Request("http://clay.test/order", self.answer, method="POST", body="pots")
        yield scrapy.Request(response.url, lambda again: [{"again": again.url}], dont_filter=True)

    def answer(self, response):
        yield response.json()

class Rewrite:
    def process_request(self, request):
        if request.url.endswith("/old"):
            return request.replace(url="http://barred.test/new")

class Parts(scrapy.Spider):
    name = "parts"
    start_urls = ["http://clay.test/"]
    custom_settings = {"DOWNLOADER_MIDDLEWARES": {Rewrite: 200}}

    def parse(self, response):
        item = {}
        yield response.follow("/old", self.part, cb_kwargs={"item": {}})
        for session in ("aaaaaaaa", "bbbbbbbb"):
            yield response.follow(f"/?session_id={session}", self.part, cb_kwargs={"item": item})

    def part(self, response, item):
        item[response.url[-8:]] = True
        if len(item) == 2:
            yield item

class Ruled(CrawlSpider):
    name = "ruled"
    start_urls = ["http://clay.test/"]
    rules = [Rule(LinkExtractor(allow="clay.test"), callback="page", follow=True)]

    def page(self, response):
        yield {"url": response.url}
"""


@pytest.fixture
def run(runner):
    (runner.cwd / "their_settings.py").write_text(SETTINGS)
    (runner.cwd / "spiders.py").write_text(SPIDERS)
    runner.environment["SCRAPY_SETTINGS_MODULE"] = "their_settings"
    runner.dir = runner.cwd / "crawls" / "pottery"

    def run(spider, *words):
        runner.finish(runner.spawn("-m", "scrapy", "crawl", spider, "-O", runner.feed, *words))
        return [json.loads(line) for line in runner.feed.read_text().splitlines()]

    return run


@pytest.fixture
def shop(web):
    links = [("/a", "Bank loans"), ("/b", "Tax audit"), ("/c", "Pottery glaze"), ("/d", "Pension"), "/missing"]
    web.pages = {HOME: off_topic("home", [*links, "http://other.test/"]), f"{HOME}c": redirect("/glaze")}
    web.pages |= {f"{HOME}{name}": off_topic(name) for name in "abd"} | {f"{HOME}glaze": on_topic("glaze")}


def test_the_best_link_comes_first_and_callbacks_survive_a_restart(web, runner, run, shop):
    (first,) = run("shop", "-s", "FOCUS_MAX_PAGES=2")
    assert first["url"] == f"{HOME}glaze"
    assert first["relevance"] >= 0.5

    rest = run("shop")
    assert {item.get("url") or item["failed"] for item in rest} == {HOME + name for name in ("a", "b", "d", "missing")}
    assert not [url for url in web.urls() if "other.test" in url or "sitemap" in url]
    assert runner.json("search", "glaze")["total"] == 1


def test_post_bodies_headers_and_unstorable_callbacks_are_kept(web, run):
    def echo(hit):
        return Reply(
            json.dumps({"got": [hit.method, hit.body.decode(), hit.headers["X-Mine"]]}), type="application/json"
        )

    web.pages = {
        HOME: on_topic("home"),
        f"{HOME}api": echo,
        f"{HOME}order": redirect("/thanks", 303),
        f"{HOME}thanks": echo,
    }
    assert sorted(run("forms"), key=str) == [
        {"again": HOME},
        {"got": ["GET", "", None]},
        {"got": ["POST", "q=1", "1"]},
        {"got": ["POST", "q=2", "1"]},
    ]


def test_a_crawl_spider_keeps_its_rules_over_a_restart(run, shop):
    assert run("ruled", "-s", "FOCUS_MAX_PAGES=2") == [{"url": f"{HOME}glaze"}]
    assert len(run("ruled")) == 3


def test_callbacks_can_fill_in_one_item_and_a_rewritten_url_obeys_robots(web, run):
    web.fallback = lambda hit: on_topic(hit.url)
    web.pages["http://barred.test/robots.txt"] = "User-agent: *\nDisallow: /\n"
    assert run("parts") == [{"aaaaaaaa": True, "bbbbbbbb": True}]
    assert [url for url in web.urls() if "barred" in url] == ["http://barred.test/robots.txt"]


def test_the_shell_works_as_before(runner, run, shop):
    assert "200" in runner.finish(runner.spawn("-m", "scrapy", "shell", HOME, "-c", "response.status"))
    assert not runner.dir.exists()
