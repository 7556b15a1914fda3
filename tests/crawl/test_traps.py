"""Sites that never end, by real crawls."""

import re
from urllib.parse import urlsplit

from tests.support.crawl import FAST, POTTERY, off_topic, on_topic, prose
from tests.support.web import Reply, html

HOME = "http://clay.test/"
NO_SITEMAPS = FAST | {"FOCUS_SITEMAPS": 0, "ROBOTSTXT_OBEY": 0}


def test_a_page_served_at_every_path_is_kept_once_and_not_expanded(web, runner):
    web.fallback = on_topic("home", ["shop/", "about/", "news/"])
    runner.crawl(NO_SITEMAPS, seeds=HOME)
    assert set(runner.items()) == {HOME}
    assert len(web.hits) == 4
    assert len(runner.json("explain", HOME)["copies"]) == 3


def test_one_article_under_several_urls_is_kept_once(web, runner):
    article = prose(POTTERY, "article", sentences=40)
    copies = [f"{HOME}raku", f"{HOME}raku?print=1", "http://m.clay.test/raku", "http://mirror.test/raku"]
    web.pages = {url: html("Raku pottery", f"{article} Visit {number}.") for number, url in enumerate(copies)}
    web.pages[HOME] = on_topic("home", copies)
    runner.crawl(NO_SITEMAPS, seeds=HOME)
    (kept,) = set(runner.items()) - {HOME}
    assert {kept, *runner.json("explain", kept)["copies"]} == set(copies)


def test_paths_that_grow_come_to_an_end(web, runner):
    web.fallback = lambda hit: on_topic(hit.url, ["www.partner.test/terms/"])
    runner.crawl(NO_SITEMAPS, seeds=HOME, max_pages=0)
    assert len(web.hits) < 6
    assert runner.json("status")["outcomes"]["trap"] == 1


def test_calendars_and_filters_give_way_to_real_pages_and_lists_are_followed(web, runner):
    def page(hit):
        url = urlsplit(hit.url)
        kind, _, number = url.path.strip("/").partition("/")
        if kind == "calendar":
            return on_topic(f"events {number}", [(f"/calendar/{int(number) + 1}", "Pottery events next year")])
        if kind == "shop":
            filters = [f"{name}={value}" for name in ("colour", "size", "clay") for value in "abcd"]
            links = [(f"/shop?{url.query}&{one}", f"Pottery {one}") for one in filters if one not in url.query]
            return html("Pottery shop", f"{prose(POTTERY, 'shop', 4)} {prose(POTTERY, url.query, 2)}", links)
        if kind == "list":
            links = [(f"/pot/{number}{letter}", "a pot") for letter in "ab"]
            return on_topic(f"list {number}", links + [(f"/list/{int(number) + 1}", "next")] * (int(number) < 30))
        if kind == "about":
            return off_topic("about", [("/pot/hidden", "our work")])
        return on_topic(url.path) if kind == "pot" else Reply(status=404)

    web.fallback = page
    web.pages[HOME] = on_topic(
        "home",
        [("/calendar/2020", "Pottery events"), ("/shop?all", "Pottery shop"), ("/list/1", "list"), ("/about", "Terms")],
    )
    runner.crawl(NO_SITEMAPS, seeds=HOME, max_pages=170)
    real = {f"{HOME}pot/{number}{letter}" for number in range(1, 31) for letter in "ab"} | {f"{HOME}pot/hidden"}
    assert real <= set(runner.items())


def test_an_endless_run_of_look_alikes_is_cut_off(web, runner):
    def year(hit):
        number = int(hit.url.rpartition("/")[2])
        return html("Pottery events", f"{prose(POTTERY, 'same', 9)} {prose(POTTERY, number, 2)}", [f"/{number + 1}"])

    web.fallback = year
    runner.crawl(NO_SITEMAPS | {"FOCUS_MAX_TRAP_PAGES": 15}, seeds=f"{HOME}1", max_pages=100)
    assert runner.json("status")["outcomes"]["trap"] == 1


def test_calendars_with_months_and_filters_in_the_path_give_way_too(web, runner):
    def page(hit):
        if year := re.search(r"/calendar/(\d+)$", hit.url):
            months = [(f"{hit.url}/{month}", f"Pottery classes, month {month}") for month in (1, 2, 3)]
            return on_topic(hit.url, [(f"/calendar/{int(year[1]) + 1}", "Pottery classes next year"), *months])
        if "/shop/" in hit.url:
            kinds = ["kiln", "glaze", "vase", "bowl", "jar", "porcelain", "stoneware"]
            return on_topic(
                hit.url, [(f"{hit.url}{kind}/", f"{kind} pottery") for kind in kinds if kind not in hit.url]
            )
        return on_topic(hit.url)

    real = [f"{HOME}notes/{letter}" for letter in "abcdefghij"]
    web.fallback = page
    web.pages[HOME] = on_topic("home", [("/calendar/2026", "Pottery classes"), ("/shop/", "Pottery shop"), *real])
    runner.crawl(NO_SITEMAPS, seeds=HOME, max_pages=130)
    assert set(real) <= set(runner.items())


def test_links_that_only_a_copy_has_are_followed(web, runner):
    article, catch_all = prose(POTTERY, "article", sentences=40), on_topic("any", ["kilns.html"])
    web.pages = {
        f"{HOME}print/1": html("Raku", article, [("/art/1", "web")]),
        f"{HOME}art/1": html("Raku", article, [("/art/2", "next")]),
        f"{HOME}art/2": on_topic("second"),
        "http://any.test/gone/page": catch_all.replace("</main>", '</main><nav><a href="/">Home</a></nav>'),
        "http://any.test/kilns.html": on_topic("kilns"),
    }
    web.fallback = web.pages["http://any.test/gone/page"]
    runner.crawl(NO_SITEMAPS, seeds=f"{HOME}print/1,http://any.test/gone/page")
    assert runner.outcome(f"{HOME}art/1") == runner.outcome("http://any.test/") == "duplicate"
    assert {f"{HOME}art/2", "http://any.test/kilns.html"} <= set(runner.items())
