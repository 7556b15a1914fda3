"""Sitemap autodiscovery, by real crawls."""

import gzip

from tests.support.crawl import FAST, off_topic, on_topic
from tests.support.web import Reply, html, redirect, text

HOME = "http://clay.test/"


def listing(tag, urls):
    root = {"url": "urlset", "sitemap": "sitemapindex"}[tag]
    entries = "".join(f"<{tag}><loc>{url}</loc></{tag}>" for url in urls)
    return f'<?xml version="1.0"?><{root} xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{entries}</{root}>'


def test_every_form_of_sitemap_is_found_and_read_once(web, runner):
    def pots(name):
        return [f"{HOME}pottery/{name}"]

    web.pages = {
        HOME: on_topic("home"),
        f"{HOME}robots.txt": text(
            f"Sitemap: /sitemap-index.xml # all of it\nsitemap: {HOME}sitemap.txt\nSitemap: {HOME}robots.txt\n"
        ),
        f"{HOME}sitemap-index.xml": listing(
            "sitemap", [f"{HOME}sitemap-{name}" for name in ("index.xml", "a.xml.gz", "b.xml.gz", "rss", "odd.xml")]
        ),
        f"{HOME}sitemap.txt": text("\n".join(pots("text"))),
        f"{HOME}sitemap-a.xml.gz": Reply(listing("url", pots("plain")), type="application/gzip"),
        f"{HOME}sitemap-b.xml.gz": Reply(
            gzip.compress(gzip.compress(listing("url", pots("twice")).encode())), headers={"Content-Encoding": "gzip"}
        ),
        f"{HOME}sitemap-rss": f"<rss><channel><item><link>{pots('rss')[0]}</link></item></channel></rss>",
        f"{HOME}sitemap-odd.xml": "\n\n"
        + listing("url", [*pots("amp?x=1&y=2"), "file:///etc/hostname", "http://other.test/", *pots("last")]),
        "http://quiet.test/": on_topic("quiet"),
        "http://quiet.test/sitemap.xml": listing("url", ["http://quiet.test/pottery/guessed"]),
    }
    web.fallback = lambda hit: on_topic(hit.url) if "/pottery/" in hit.url else Reply(status=404)
    runner.crawl(seeds=f"{HOME},http://quiet.test/", allowed_domains="clay.test,quiet.test")

    found = {url.rpartition("/")[2] for url in runner.items() if "/pottery/" in url}
    assert found == {"text", "plain", "twice", "rss", "amp?x=1&y=2", "last", "guessed"}
    assert len(web.urls()) == len(set(web.urls()))
    assert runner.outcome("http://other.test/") == "out-of-scope"
    assert "1 entries are no web addresses" in runner.record(f"{HOME}sitemap-odd.xml").result.reason


def test_huge_and_many_sitemaps_drown_neither_focus_nor_budget(web, runner):
    good = [f"{HOME}crafts/pottery-{name}" for name in ("glaze", "kiln", "clay", "wheel")]
    linked = [f"{HOME}p{number}" for number in range(4)]
    junk = [f"{HOME}mortgage/rates-{number}" for number in range(20_000)]
    web.pages = {
        HOME: html("Town", "All about our town.", [(url, "Pottery and ceramics") for url in linked]),
        f"{HOME}robots.txt": text(f"Sitemap: {HOME}sitemap-big.xml\nSitemap: {HOME}sitemap-index.xml"),
        f"{HOME}sitemap-big.xml": listing("url", junk[:10_000] + good + junk[10_000:]),
        f"{HOME}sitemap-index.xml": listing("sitemap", [f"{HOME}sitemap-loans-{n}.xml" for n in range(500)]),
    } | {url: on_topic(url) for url in good + linked}
    # A title with the host's name would hold "clay", which is one of the topic's keywords.
    web.fallback = lambda hit: (
        listing("url", [f"{hit.url[:-4].replace('sitemap', 'tax')}"])
        if "sitemap" in hit.url
        else off_topic(hit.url.removeprefix(HOME))
    )
    runner.crawl(seeds=HOME, max_pages=11)
    assert set(runner.items()) == {*good, *linked}
    assert len(web.hits) < 40


def test_sitemap_limits_are_recorded(web, runner):
    web.pages = {HOME: on_topic("home"), f"{HOME}robots.txt": text(f"Sitemap: {HOME}sitemap")}
    web.fallback = lambda hit: listing("sitemap", [f"{hit.url}x"])
    runner.crawl(FAST | {"FOCUS_MAX_SITEMAP_DEPTH": 2}, seeds=HOME)
    assert [url for url in web.urls() if "sitemap" in url] == [f"{HOME}sitemap{'x' * depth}" for depth in range(3)]
    assert "1 are over a limit" in runner.record(f"{HOME}sitemapxx").result.reason


def test_a_sitemap_may_turn_out_to_be_a_page_and_a_seed_a_sitemap(web, runner):
    web.pages = {
        f"{HOME}guide": on_topic("guide"),
        f"{HOME}sitemap.xml": redirect("/"),
        HOME: on_topic("home", ["/behind"]),
        f"{HOME}behind": on_topic("behind"),
        "http://list.test/all.xml": Reply(listing("url", ["http://list.test/pot"]), type="application/xml"),
        "http://list.test/pot": on_topic("listed"),
    }
    runner.crawl(seeds=f"{HOME}guide,http://list.test/all.xml")
    assert set(runner.items()) == {f"{HOME}guide", HOME, f"{HOME}behind", "http://list.test/pot"}
    assert runner.outcome("http://list.test/all.xml") == "sitemap"
