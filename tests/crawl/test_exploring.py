"""How the navigator looks round a site, and what the sentence encoder adds to a link's score."""

from dataclasses import replace
from statistics import mean

import pytest

from focuscrawl.config.topic import Topic
from focuscrawl.records import Entry, Page, Tier
from focuscrawl.relevance.evidence import EVIDENCE, RECORD_SIZES, unpack
from focuscrawl.relevance.links.names import name_of
from tests.relevance.pages import link, page, url

BIRDS = Topic("birds", "birds")


@pytest.fixture(params=["word vectors", "encoder"])
def parts(request):
    return {"encoder": request.getfixturevalue("encoder")} if request.param == "encoder" else {}


def links_named(*anchors):
    return [link(f"p{number}", anchor) for number, anchor in enumerate(anchors)]


def scores(crawl, links):
    return {one.anchor: crawl.entry(one.url).score for one in links}


def test_a_crawl_that_has_found_nothing_opens_the_guides_of_every_seed_first(open_crawl, parts):
    crawl = open_crawl(parts=parts)
    anchors = "Privacy statement", "Release history", "Quarterly figures", "Full contents", "Reference documentation"
    sites = [[link(f"http://{site}.test/{n}", anchor) for n, anchor in enumerate(anchors)] for site in "ab"]
    for site, links in zip("ab", sites, strict=True):
        crawl.fetch(page("banking", f"http://{site}.test/", links))
    best = {entry.url for entry in crawl.frontier.head(4)}
    assert best == {one.url for links in sites for one in links[-2:]}


def test_once_the_topic_is_found_likely_pages_go_before_guides(open_crawl, parts):
    crawl = open_crawl(parts=parts)
    links = [link("contents", "Table of contents"), link("pots/glazes", "Glazes")]
    crawl.fetch(page("banking", "", [*links, *(link(f"pots/{n}") for n in range(6))]))
    before = scores(crawl, links)
    for number in range(6):
        crawl.fetch(page("pottery", f"pots/{number}"))
    after = scores(crawl, links)
    assert before["Table of contents"] > before["Glazes"]
    assert after["Table of contents"] < after["Glazes"]


def test_a_name_near_the_topic_beats_one_with_no_words(open_crawl, parts):
    crawl = open_crawl(parts=parts)
    links = [link("1", "more"), link("2", "porcelain")]
    crawl.fetch(page("banking", "", links))
    found = scores(crawl, links)
    assert found["porcelain"] > found["more"]


def test_guides_that_lead_nowhere_sink(open_crawl):
    crawl = open_crawl()
    guides = [link(f"guides/{number}", "Table of contents") for number in range(9)]
    crawl.fetch(page("banking", "", guides))
    before = crawl.entry("guides/8").score
    for number in range(8):
        crawl.fetch(page("football", f"guides/{number}"))
    assert crawl.entry("guides/8").score < before / 3


def test_a_strong_link_is_not_held_back_by_the_cutoff(open_crawl, parts):
    crawl = open_crawl(cutoff=1, parts=parts)
    crawl.fetch(page("pottery", "0", [link("1")]))
    crawl.fetch(page("banking", "1", [link("pottery/kilns", "Pottery kilns and clay"), link("dull", "Loans")]))
    assert (crawl.entry("pottery/kilns").tier, crawl.entry("dull").tier) == (Tier.NORMAL, Tier.WAITING)


@pytest.mark.parametrize("is_twin", [True, False])
def test_links_that_keep_giving_twins_of_their_pages_sink(open_crawl, is_twin):
    crawl = open_crawl()
    pages = [page("pottery", f"pots/{name}.html", [link(f"raw/{name}.html", "Pottery")]) for name in "abc"]
    for one in pages:
        crawl.fetch(one)
    before = crawl.entry("raw/c.html").score
    other = Page(
        "", "Raku", "Raku firing is a Japanese pottery method with sawdust, tongs and smoke. " * 9, language="en"
    )
    for name, original in zip("ab", pages, strict=False):
        crawl.fetch(replace(original if is_twin else other, url=url(f"raw/{name}.html"), links=[]))
    crawl.navigator.reconsider()
    crawl.settle()
    assert (crawl.entry("raw/c.html").score < before / 4) == is_twin


def test_dead_links_lower_the_weight_of_their_site(open_crawl):
    crawl = open_crawl()
    dead = [link(f"http://dead.test/{number}") for number in range(6)]
    crawl.fetch(page("pottery", "", dead))
    for one in dead:
        crawl.navigator.missed(crawl.entry(one.url))
    weights = crawl.navigator.site_weights()
    assert weights["dead.test"] < 0.7 < weights["site.test"]


def test_a_retried_link_keeps_its_discount_when_it_is_scored_again(open_crawl):
    crawl = open_crawl()
    crawl.fetch(page("pottery", "", [link("kiln", "pottery")]))
    lease = crawl.frontier.lease()
    before, lease.entry.attempts = lease.entry.score, 2
    crawl.frontier.retry(lease, "it timed out")
    crawl.navigator.reconsider()
    crawl.settle()
    assert crawl.entry("kiln").score == pytest.approx(before / 4, rel=0.05)


def test_the_encoder_knows_names_that_share_no_word_with_the_topic(open_crawl, encoder):
    birds, others = ("Albatross", "Kingfisher", "Woodpecker"), ("Alcatraz", "Kingston", "Woodstock", "Carburettor")
    links = links_named(*birds, *others)

    def advantage(**parts):
        crawl = open_crawl(topic=BIRDS, parts=parts, name=str(len(parts)))
        crawl.fetch(page("banking", "", links))
        found = scores(crawl, links)
        return mean(map(found.get, birds)) / mean(map(found.get, others))

    assert advantage(encoder=encoder) > 1.3 * max(advantage(), 1)


def test_a_link_to_what_the_topic_excludes_comes_last(open_crawl, parts):
    crawl = open_crawl(topic=Topic("birds", "birds, not birds of prey"), parts=parts)
    links = links_named("Birds of prey", "Garden birds", "Sea birds")
    crawl.fetch(page("banking", "", links))
    found = scores(crawl, links)
    assert found["Birds of prey"] < min(found["Garden birds"], found["Sea birds"]) / 3


def test_a_chinese_anchor_with_the_topics_word_comes_first(open_crawl):
    crawl = open_crawl(topic=Topic("safety", "安全"))
    links = links_named("安全", "打印")
    crawl.fetch(Page(url(""), "目录", "本书介绍软件包和网络服务。", language="zh", links=links))
    found = scores(crawl, links)
    assert found["安全"] > 1.2 * found["打印"]


def test_links_in_a_language_that_the_encoder_lacks_are_not_encoded(open_crawl, encoder):
    crawl = open_crawl(topic=BIRDS, parts={"encoder": encoder})
    german = replace(page("banking", "", links_named("Eisvogel")), language="de")
    crawl.navigator.follow_page(Entry(1, german.url), 0.1, german)
    assert not crawl.navigator.encode_links()
    crawl.navigator.follow_page(Entry(2, url("en")), 0.1, page("banking", "en", [link("k", "Kingfisher")]))
    assert crawl.navigator.encode_links()


@pytest.mark.parametrize(
    ("anchor", "path", "name"),
    [
        ("13.2. Transaction Isolation", "transaction-iso.html", "Transaction Isolation"),
        ("more", "birds/Atlantic_Puffin", "more Atlantic Puffin"),
        ("", "kilns/index.html", "kilns"),
    ],
)
def test_a_links_name_is_its_anchor_and_what_its_url_adds(anchor, path, name):
    assert name_of(Entry(1, url(path), anchor=anchor)) == name


def test_the_evidence_of_format_1_is_read(open_crawl):
    crawl = open_crawl()
    crawl.fetch(page("pottery", "", [link("kiln", "kilns")]))
    record = crawl.entry("kiln").evidence
    new, old = unpack([record, record[: RECORD_SIZES[1]]])
    assert (len(record), RECORD_SIZES[1]) == (EVIDENCE.itemsize, 196)
    assert (old["name_terms"] == new["name_terms"]).all()
    assert old["parent_best"] == new["parent_best"] > 0.5
