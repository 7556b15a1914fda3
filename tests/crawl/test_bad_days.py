"""Hosts that refuse everything for a while, and hosts that only look so. Each crawl has many at once."""

import gzip
import json
import zlib
from collections import Counter

import pytest
from scrapy.http import Response

from focuscrawl.cli.main import main
from focuscrawl.runtime.cut_replies import is_cut_short
from focuscrawl.runtime.internals import brotli, zstd
from tests.crawl.test_refresh import kept, refresh
from tests.support.crawl import FAST, POTTERY, fill, off_topic, on_topic, prose
from tests.support.web import Reply, html, in_turn, redirect, text

NO_SITEMAPS = FAST | {"FOCUS_SITEMAPS": 0}
NOINDEX = '<meta name="robots" content="noindex">'
NOTICE = "Sivustoa huolletaan parhaillaan. Pahoittelemme häiriötä ja palaamme asiaan mahdollisimman pian, kiitos."
ANUBIS = html("Hetkinen", head=f'{NOINDEX}<script id="anubis_challenge" type="application/json">{{}}</script>')


def notice_at(path, location):
    return lambda hit: html("Huolto", NOTICE) if path in hit.url else redirect(location(hit))


BAD_DAYS = {
    "forbidden": Reply(status=403),
    "cloudflare": Reply(status=503, headers={"cf-mitigated": "challenge"}),
    "aws": Reply(status=202, headers={"x-amzn-waf-action": "challenge"}),
    "anubis": ANUBIS,
    "notice": lambda hit: html("Huolto", f"{NOTICE} {hit.url} 7f{hash(hit.at):x}a0"),
    "json": Reply('{"error": "maintenance"}', type="application/json"),
    "tiny": html("维护", "请稍后"),
    "hidden": html("Huolto", NOTICE, head=NOINDEX),
    "counting": lambda hit: html("Huolto", f"{NOTICE} Vielä {int(hit.at * 1000) % 9999} s.", ["/a", "/b", "/c"]),
    "long": html("Evästeet", " ".join([NOTICE] * 30), [(f"/{name}", name) for name in ("ehdot", "tila", "apua")]),
    "sent-away": notice_at("/huolto", lambda hit: f"/huolto?back={hit.url}"),
    "queued-up": notice_at("/jono", lambda hit: f"/jono?ticket=7{abs(hash(hit.at)):016x}"),
    "sent-off": notice_at("/huolto", lambda hit: "/huolto"),
}


def break_hosts(web, days):
    """Returns the pages as they were."""
    before, web.hits = dict(web.pages), []
    web.pages = {url: page for url, page in before.items() if site_name(url) not in days}

    def answer(hit):
        reply = Reply(status=404) if hit.url.endswith(".txt") else days.get(site_name(hit.url), Reply(status=404))
        return reply(hit) if callable(reply) else reply

    web.fallback = answer
    return before


def mend(web, pages):
    web.pages, web.fallback, web.hits = pages, Reply(status=404), []


def site_name(url):
    return url.split("/")[2].removesuffix(".test")


def homes(names):
    return ",".join(f"http://{name}.test/" for name in names)


def test_a_bad_day_costs_a_few_requests_and_no_page(web, runner):
    urls = {name: fill(web, 12, f"{name}.test") for name in [*BAD_DAYS, "deploying"]}
    runner.crawl(NO_SITEMAPS, seeds=homes(urls), max_per_site=1, threshold=0)
    pages = break_hosts(web, BAD_DAYS | {"deploying": Reply(status=404)})

    said = runner.crawl(NO_SITEMAPS, max_per_site=0)

    asked = Counter(site_name(url) for url in web.urls() if not url.endswith((".txt", ".json")))
    assert max(asked[name] for name in BAD_DAYS) <= 8, asked
    assert "This run fetched 0 pages" in said
    status = runner.json("status")
    walled = {host["host"]: host["queued"] for host in status["resting_hosts"] if host["cause"] == "walled"}
    assert {host for host, queued in walled.items() if queued >= 12} == {f"{name}.test" for name in urls}
    assert kept(runner) == set(homes(urls).split(","))
    assert "forbidden.test: it answers every page with HTTP 403" in said

    mend(web, pages)
    assert "nothing is left" in runner.crawl(NO_SITEMAPS)
    assert kept(runner) == set(pages)


def test_a_run_that_ends_as_a_bad_day_begins_loses_no_page(web, runner):
    days = {name: BAD_DAYS[name] for name in ("forbidden", "json", "counting", "long", "sent-off")}
    days = {"blip": days["json"], **days}
    urls = {name: fill(web, 8, f"{name}.test") for name in days}
    firsts = [own[0] for own in urls.values()]
    runner.crawl(NO_SITEMAPS, seeds=homes(days), max_per_site=1, threshold=0)
    pages = break_hosts(web, days)
    web.pages |= {
        f"http://{name}.test/robots.txt": text(
            f"User-agent: *\nDisallow: /\nAllow: /huolto\nAllow: /{url.split('/', 3)[3]}"
        )
        for name, url in zip(days, firsts, strict=True)
    }
    runner.crawl(NO_SITEMAPS, max_per_site=0)  # each host gets as far as one reply
    assert not {runner.outcome(url) for url in firsts} & {"queued", "robots"}

    web.pages = {url: page for url, page in pages.items() if site_name(url) in ("blip", "forbidden")}
    runner.crawl(NO_SITEMAPS)
    mend(web, pages)
    runner.crawl(NO_SITEMAPS)

    assert kept(runner) >= set(pages)
    assert set(firsts[2:]) <= set(web.urls())


def test_refusals_on_a_sound_host_hold_nothing_up(web, runner):
    urls = {name: fill(web, 12, f"{name}.test") for name in ("lone", "members", "cached", "blip", "busy", "search")}
    urls["lots"] = fill(web, 12, "lots.test")
    web.pages |= {url: html("Pottery lot", f"A jar. Price {url[21:]}.50") for url in urls["lots"]}
    data = urls["data"] = fill(web, 8, "data.test")
    web.pages |= {url: Reply("[]", type="application/json") for url in data}
    pages = dict(web.pages)
    web.pages[urls["lone"][3]] = Reply(status=403)
    web.pages[urls["lone"][5]] = ANUBIS
    web.pages |= dict.fromkeys(urls["members"][:4] + urls["cached"], Reply(status=403))
    web.pages |= dict.fromkeys(urls["search"], ANUBIS)
    walled = fill(web, 8, "walled.test")  # of which no page is known to be good
    pages |= {url: web.pages[url] for url in walled}
    web.pages |= dict.fromkeys(walled, ANUBIS) | {"http://walled.test/": Reply(status=404)}
    for name, status, requests in (("blip", 403, 3), ("busy", 503, 4)):
        replies = [Reply(status=status)] * requests

        def answer(hit, replies=replies):
            is_first = hit.url.endswith("test/") and web.urls().count(hit.url) == 1
            return replies.pop() if replies and not is_first else pages[hit.url]

        web.pages |= dict.fromkeys([f"http://{name}.test/", *urls[name]], answer)
    final = {urls["lone"][3], *urls["members"][:4], *data}

    said = runner.crawl(NO_SITEMAPS, seeds=",".join([homes(urls), *walled]), threshold=0, strategy="breadth-first")

    assert set(pages) - kept(runner) == {*final, urls["lone"][5], *urls["cached"], *urls["search"], *walled}
    assert web.urls().count(urls["lone"][3]) == 1
    assert {runner.outcome(url) for url in data} == {"unsupported"}
    assert sum(url in urls["search"] for url in web.urls()) <= 6
    assert sum(url in walled for url in web.urls()) <= 4
    assert runner.outcome(urls["lone"][5]) == "bot-check"
    assert "1 URL answered with a bot check" in said
    assert "12 for search.test: it answers some pages with a challenge by Anubis" in said

    mend(web, pages)
    runner.crawl(NO_SITEMAPS)
    assert set(pages) - kept(runner) == final

    assert main(["requeue", "--site", "members.test", "--crawl-dir", str(runner.dir)]) == 0
    assert [runner.outcome(url) for url in (urls["lone"][3], urls["members"][0])] == ["http-error", "queued"]
    assert main(["requeue", "--outcome", "nonsense", "--crawl-dir", str(runner.dir)]) == 2


def test_a_refresh_believes_only_what_is_said_of_one_page(web, runner):
    days = BAD_DAYS | {
        "longest": html("Evästeet", " ".join([NOTICE] * 80)),
        "deploying": Reply(status=404),
        "moved-off": lambda hit: html("Huolto", NOTICE) if "/huolto" in hit.url else redirect("/huolto", 301),
        "single": html("Huolto", NOTICE),
    }
    for name in days:
        fill(web, 0 if name == "single" else 3, f"{name}.test")
    part, pruned = fill(web, 14, "part.test"), fill(web, 8, "pruned.test")
    runner.crawl(NO_SITEMAPS, seeds=homes([*days, "part", "pruned"]), threshold=0)
    pages = break_hosts(web, days)
    web.pages |= dict.fromkeys(part[:3], html("Kirjaudu", NOTICE, head=NOINDEX))
    web.pages |= {url: html(f"Pottery {url}", f"Tilaa lehti. Viite {hash(url)}.") for url in part[3:6]}
    web.pages |= dict.fromkeys(part[6:9], redirect("/kirjaudu", 301))
    web.pages |= {url: redirect(f"/login?next={url.removeprefix('http://part.test')}", 301) for url in part[9:12]}
    web.pages |= dict.fromkeys(pruned[:3], Reply(status=404)) | dict.fromkeys(pruned[3:6], redirect("/", 301))
    web.pages[pruned[6]] = html("Pottery sold", "This one has been sold.")

    said = refresh(runner, "--all")

    assert "1 changed, 0 new, 6 removed" in said
    assert kept(runner) == set(pages) - set(pruned[:6])
    assert list(runner.items()) == [pruned[6]]
    assert sum(url in pruned for url in web.urls()) <= len(pruned) + 2  # held replies are not fetched again

    mend(web, pages)
    assert "1 changed, 6 new, 0 removed" in refresh(runner, "--all")


def test_outcomes_that_are_not_final(web, runner):
    body = gzip.compress(html("Pottery guide", prose(POTTERY, "guide", 200) + " The end.").encode())
    head = b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n"
    zipped, plain = head + b"Content-Encoding: gzip\r\n\r\n", html("Pottery", prose(POTTERY, 2) + " The end.").encode()
    barred = fill(web, 3)
    web.pages |= {
        "http://clay.test/robots.txt": text("User-agent: *\nDisallow: /pots"),
        "http://cut.test/zipped": in_turn([zipped, body[:600]], [zipped, body]),
        "http://cut.test/plain": in_turn([head + b"\r\n", plain[:400]], [head + b"\r\n", plain]),
        "http://true.test/help": html("File not found", f"Your pottery photo was moved. {prose(POTTERY, 3, 3)}"),
        "http://true.test/jug": html("Pottery jug", "This product is no longer available."),
        "http://bank.test/": off_topic("bank"),
    }
    soft = html("Pottery shop", "This product is no longer available.")
    web.fallback = lambda hit: soft if "//soft.test/shop" in hit.url else Reply(status=404)
    seeds = [url for url in web.pages if site_name(url) in ("cut", "true", "bank")]
    seeds += ["http://clay.test/", "http://soft.test/shop/jug"]

    runner.crawl(NO_SITEMAPS, seeds=",".join(seeds), threshold=0.1)

    first = runner.items()
    assert all(first[f"http://cut.test/{name}"]["text"].endswith("The end.") for name in ("zipped", "plain"))
    for url in ("http://true.test/help", "http://true.test/jug"):
        assert runner.outcome(url) in ("kept", "rejected")
    assert runner.outcome("http://soft.test/shop/jug") == "soft-404"
    assert [runner.outcome(url) for url in (barred[0], "http://bank.test/")] == ["robots", "rejected"]

    web.pages["http://clay.test/robots.txt"] = text("")
    runner.crawl(NO_SITEMAPS, threshold=0)
    assert {*barred, "http://bank.test/"} <= runner.items().keys()
    assert first.keys() | runner.items().keys() == kept(runner)


def test_a_gallery_is_crawled_to_its_end(web, runner):
    pictures = {
        "album": '<img src="/{}.jpg" alt="Jar">',
        "bare": '<div><img src="/{}.jpg"></div>',
        "ads": '<div class="advertisement"><img src="/{}.jpg"></div>',
    }
    for number in range(1, 13):
        web.pages[f"http://photos.test/{number}"] = html(f"Pottery photo {number}", "A jar", [f"/{number + 1}"])
        for name, picture in pictures.items():
            page = web.pages[f"http://photos.test/{number}"]
            web.pages[f"http://{name}.test/{number}"] = page.replace("<ul>", f"{picture.format(number)}<ul>")
    settings = NO_SITEMAPS | {"FOCUS_MAX_TRAP_PAGES": 7}
    runner.crawl(settings, seeds=",".join(url for url in web.pages if url.endswith("/1")), threshold=0)
    ends = {name: runner.outcome(f"http://{name}.test/12") for name in ("photos", *pictures)}
    assert ends == {"photos": "unseen", "album": "kept", "bare": "kept", "ads": "unseen"}
    runner.crawl(settings)
    assert kept(runner) == set(web.pages)


def test_a_refresh_reads_a_feed_again(web, runner, capsys):
    def feed(count):
        entries = "".join(f'<entry><title>Pottery</title><link href="{url}"/></entry>' for url in urls[:count])
        return Reply(f'<feed xmlns="http://www.w3.org/2005/Atom">{entries}</feed>', type="application/atom+xml")

    urls = fill(web, 3)
    web.pages["http://news.test/atom"] = feed(2)
    runner.crawl(seeds="http://news.test/atom")
    web.pages["http://news.test/atom"] = feed(3)
    assert "0 unchanged, 0 changed, 1 new" in refresh(runner)
    assert list(runner.items()) == urls[2:]


def raw_deflate(body):
    packer = zlib.compressobj(wbits=-15)
    return packer.compress(body) + packer.flush()


@pytest.mark.parametrize(
    ("coding", "pack"),
    [
        ("gzip", gzip.compress),
        ("deflate", zlib.compress),
        ("deflate", raw_deflate),
        ("br", brotli.compress),
        ("zstd", zstd.compress),
    ],
)
def test_each_compression_shows_that_it_broke_off(coding, pack):
    body = pack(json.dumps(list(range(80_000))).encode())

    def is_cut(part, max_size=0):
        return is_cut_short(Response("http://a.test/", headers={"Content-Encoding": coding}, body=part), max_size)

    assert not is_cut(body)
    assert is_cut(body[: len(body) // 2])
    assert not is_cut(body[:-20], max_size=1000)  # too large is another matter


def test_a_whole_page_needs_no_checksum():
    body = gzip.compress(on_topic("whole").encode())[:-8]
    assert not is_cut_short(Response("http://a.test/", headers={"Content-Encoding": "gzip"}, body=body), 0)
