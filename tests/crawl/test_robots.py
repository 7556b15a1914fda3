"""robots.txt and page directives, by real crawls."""

import pytest

from focuscrawl.parsing.robots import RobotsRules
from focuscrawl.scheduler.url_filter import robots_cache
from tests.support.crawl import FAST, fill, off_topic, on_topic
from tests.support.web import Reply, in_turn, redirect, text

BAR = "User-agent: *\nDisallow: /secret\n"


def test_each_kind_of_robots_file_is_read_as_the_rfc_says(web, runner):
    barring = {
        "bom": text(b"\xef\xbb\xbfUSER-AGENT: *\rdisallow: /secret\r"),
        "ours": text("User-agent: FocusCrawl\r\nDisallow: /secret\r\n\r\nUser-agent: *\r\nAllow: /\r\n"),
        "wildcard": text("User-agent: *\nDisallow: /*sort=\n"),
        "moved": redirect("http://elsewhere.test/rules", 301),
    }
    allowing = {
        "missing": text(BAR, 404),
        "forbidden": text(BAR, 403),
        "namesake": text("User-agent: focus\nDisallow: /\n\nUser-agent: crawl\nDisallow: /\n"),
        "loop": redirect("/robots.txt"),
    }
    web.pages["http://elsewhere.test/rules"] = text(BAR)
    for name, robots in (barring | allowing).items():
        web.pages[f"http://{name}.test/robots.txt"] = robots
        web.pages[f"http://{name}.test/"] = on_topic(name, ["/secret?sort=up", "/door"])
        web.pages[f"http://{name}.test/door"] = redirect("/secret/back?sort=up")
        web.pages[f"http://{name}.test/secret?sort=up"] = on_topic(f"{name} secret")
    sites = [f"{name}.test" for name in barring | allowing]
    runner.crawl(seeds=",".join(f"http://{site}/" for site in sites), allowed_domains=",".join(sites))

    for name in barring:
        assert f"http://{name}.test/" in web.urls()
        assert not [url for url in web.urls() if url.startswith(f"http://{name}.test/secret")]
        assert runner.outcome(f"http://{name}.test/secret?sort=up") == "robots"
        assert runner.outcome(f"http://{name}.test/secret/back?sort=up") == "robots"
    for name in allowing:
        assert f"http://{name}.test/secret?sort=up" in web.page_urls()


def test_nothing_is_fetched_until_robots_txt_answers(web, runner):
    troubles = {"error": text("", 503), "busy": text("", 429), "slow": Reply(delay=1.5), "cut": None}
    for name, trouble in troubles.items():
        fill(web, 1, f"{name}.test")
        web.pages[f"http://{name}.test/robots.txt"] = in_turn(trouble, trouble, text(""))
    runner.crawl(FAST | {"DOWNLOAD_TIMEOUT": 1}, seeds=",".join(f"http://{name}.test/" for name in troubles))
    for name in troubles:
        asked = [url for url in web.urls() if f"{name}.test" in url]
        paths = ["robots.txt"] * 3 + [".well-known/tdmrep.json", ""]
        assert asked[:5] == [f"http://{name}.test/{path}" for path in paths]
    assert len(runner.items()) == 8


def test_a_host_that_never_answers_is_set_aside_with_its_links(web, runner):
    web.pages["http://clay.test/"] = on_topic("home", ["http://dead.test/"])
    web.pages["http://dead.test/robots.txt"] = None
    assert "dead.test: robots.txt cannot be read" in runner.crawl(seeds="http://clay.test/")
    explained = runner.json("explain", "http://dead.test/")
    assert explained["state"] == "queued"
    assert "robots.txt cannot be read" in explained["reason"]

    web.pages["http://dead.test/robots.txt"] = text("")
    fill(web, 1, "dead.test")
    runner.crawl()
    assert len(runner.items()) == 2


def test_crawl_delay_is_kept_and_a_very_long_one_holds_nothing_up(web, runner):
    for name, delay in (("patient", 1.5), ("glacial", 900)):
        fill(web, 2, f"{name}.test")
        web.pages[f"http://{name}.test/robots.txt"] = text(f"User-agent: *\nCrawl-delay: {delay}\n")
    printed = runner.crawl(FAST | {"FOCUS_SITEMAPS": 0}, seeds="http://patient.test/,http://glacial.test/")
    assert len(web.gaps("patient.test")) == 4
    assert min(web.gaps("patient.test")) >= 1.49
    assert [url for url in web.page_urls() if "glacial" in url] == ["http://glacial.test/"]
    assert "2 for glacial.test" in printed


def test_robots_txt_can_be_ignored_on_request(web, runner):
    fill(web, 1)
    web.pages["http://clay.test/robots.txt"] = text("User-agent: *\nDisallow: /\n")
    assert "robots.txt bars it" in runner.crawl(seeds="http://clay.test/", expect=1)
    runner.crawl(FAST | {"ROBOTSTXT_OBEY": 0})
    assert len(runner.items()) == 2


def test_page_directives(web, runner):
    home = "http://clay.test/"
    web.pages = {
        home: on_topic("home", ["/noindex", "/nofollow", "/header"]).replace(
            "</ul>", '</ul><a rel="nofollow" href="/hinted">pottery</a>'
        ),
        f"{home}noindex": on_topic("noindex", ["/child"], '<meta name="ROBOTS" content="NOINDEX">'),
        f"{home}nofollow": on_topic("nofollow", ["/never"], '<meta name="robots" content="index, nofollow">'),
        f"{home}header": Reply(on_topic("header", ["/never"]), headers={"X-Robots-Tag": "noindex, nofollow"}),
        f"{home}child": on_topic("child"),
        f"{home}hinted": on_topic("hinted"),
    }
    runner.crawl(seeds=home)
    assert set(runner.items()) == {home, f"{home}nofollow", f"{home}child", f"{home}hinted"}
    assert runner.outcome(f"{home}header") == "noindex"
    assert runner.outcome(f"{home}never") == "unseen"


@pytest.mark.parametrize(("hours", "cached"), [(1, True), (24, False)])
def test_rules_are_read_again_within_a_day(hours, cached):
    now = 0
    cache = robots_cache(lambda: now)
    cache["http://clay.test"] = RobotsRules(b"", "http://clay.test/robots.txt", "focuscrawl")
    now += hours * 3600
    assert (cache.get("http://clay.test") is not None) == cached


def test_a_barred_spelling_does_not_cost_the_page(web, runner):
    web.pages = {
        "http://clay.test/robots.txt": text("User-agent: *\nDisallow: /*?\n"),
        "http://clay.test/": on_topic("home", ["/raku?utm_source=home", "/raku"]),
        "http://clay.test/raku": on_topic("raku"),
    }
    runner.crawl(seeds="http://clay.test/")
    assert "http://clay.test/raku" in runner.items()
    assert not [url for url in web.urls() if "?" in url]


def test_a_broken_robots_file_does_not_matter_when_it_is_ignored(web, runner):
    urls = fill(web, 3)
    web.pages |= {"http://clay.test/robots.txt": text("", 500), urls[0]: Reply(status=502)}
    runner.crawl(FAST | {"ROBOTSTXT_OBEY": 0}, seeds="http://clay.test/")
    assert len(runner.items()) == 3


def test_a_failing_host_holds_up_no_weaker_link(web, runner):
    dull = [(f"/{name}", f"Bank {name}") for name in ("loan", "tax", "audit")]
    web.fallback = lambda hit: off_topic(hit.url)
    web.pages["http://clay.test/"] = on_topic("home", [("http://dead.test/pottery", "Pottery kilns and glazes"), *dull])
    web.pages["http://dead.test/robots.txt"] = None
    runner.crawl(FAST | {"FOCUS_SITEMAPS": 0}, seeds="http://clay.test/")
    assert web.urls()[-1] == "http://dead.test/robots.txt"
    assert len(web.page_urls()) == 4
