"""What a link's place says when its words say nothing: its folder, its neighbours and the list that it is in."""

from dataclasses import replace

import pytest

from focuscrawl.records import Entry, Page, Place, Role
from focuscrawl.relevance.evidence import Mark, unpack
from tests.relevance.pages import link, page, url


def listed(names):
    return [link(name, place=Place.LIST) for name in names]


def rescored(crawl, *names):
    crawl.navigator.reconsider()
    crawl.settle()
    return [crawl.entry(name).score for name in names]


def test_an_example_speaks_for_a_small_folder_but_not_for_a_large_one_or_the_one_it_heads(open_crawl):
    examples = "small/0", "large/0", "headed/"
    crawl = open_crawl(example_urls=tuple(map(url, examples)))
    for name in examples:
        crawl.fetch(page("pottery", name), Role.EXAMPLE)
    sizes = {"small": 5, "large": 900, "headed": 5, "other": 5}
    crawl.fetch(page("banking", "", listed(f"{name}/{n}" for name, size in sizes.items() for n in range(1, size))))
    small, large, headed, other = rescored(crawl, *(f"{name}/2" for name in sizes))
    assert small > 3 * max(large, headed, other)


def test_links_beside_relevant_pages_in_a_list_rise(open_crawl):
    crawl = open_crawl()
    crawl.fetch(page("banking", "", listed(map(str, range(180)))))
    for name, subject in {"3": "pottery", "5": "pottery", "13": "weather", "15": "football"}.items():
        crawl.fetch(page(subject, name))
    between, far = rescored(crawl, "4", "14")
    assert between > 1.2 * far


def test_links_named_like_an_example_rise(open_crawl):
    crawl = open_crawl()
    crawl.fetch(page("pottery", "http://other.test/zq_wheel"), Role.EXAMPLE)
    crawl.fetch(page("banking", "", listed(["zq_1", "xv_1"])))
    alike, other = rescored(crawl, "zq_1", "xv_1")
    assert alike > 1.15 * other


@pytest.mark.parametrize(("title", "is_tried"), [("Pottery makers", True), ("Tax advisers", False)])
def test_a_few_links_of_a_long_list_on_the_topic_are_tried(open_crawl, title, is_tried):
    crawl = open_crawl()
    crawl.fetch(page("banking", "", [link("list")]))
    people = [link(f"people/{n}/", "Ann Lee", Place.LIST) for n in range(200)]
    crawl.fetch(Page(url("list"), title, "Ann Lee " * 200, language="en", links=people))
    strong = sum(crawl.entry(one.url).score > 0.5 for one in people)
    assert 1 <= strong <= 10 if is_tried else strong == 0


@pytest.mark.parametrize(
    ("place", "sentences", "is_tried"), [(Place.LIST, 1, True), (Place.TEXT, 1, False), (Place.LIST, 5, False)]
)
def test_a_list_that_describes_each_link_is_tried_but_not_an_articles_links(open_crawl, place, sentences, is_tried):
    crawl = open_crawl()
    crawl.fetch(page("banking", "", [link("list")]))
    people = [link(f"people/{n}/", "Ann Lee", place) for n in range(200)]
    about = "She has worked in the north since she left college, and teaches on two days a week. " * sentences
    text = f"Ann Lee\n{about}\n" * 200
    crawl.fetch(Page(url("list"), "Pottery makers", text, language="en", links=people))
    strong = sum(crawl.entry(one.url).score > 0.7 for one in people)
    assert 1 <= strong <= 10 if is_tried else strong == 0


def test_the_sources_of_many_relevant_pages_get_no_try_for_being_many(open_crawl):
    crawl = open_crawl()
    for n in range(14):
        links = [link(f"raw/p{n}.txt", place=Place.NAVIGATION), link(f"all/list{n}", place=Place.NAVIGATION)]
        crawl.fetch(page("pottery", f"pots/p{n}.html", links))
    source, other = rescored(crawl, "raw/p1.txt", "all/list1")
    assert source < 0.05 < 0.2 < other


def test_a_link_from_a_sitemap_is_placed_by_its_first_parent(open_crawl):
    crawl = open_crawl()
    links = [link("pots/kiln"), link("raw/clay.txt")]
    sitemap = Entry(0, url("sitemap.xml"), role=Role.SITEMAP)
    crawl.navigator.follow(sitemap, 0.0, [one._replace(place=Place.SITEMAP) for one in links])
    crawl.fetch(replace(page("pottery", "pots/clay.html"), links=links))
    marks = unpack([crawl.entry(one.url).evidence for one in links])["marks"].tolist()
    assert marks == [0, Mark.NAMESAKE | Mark.TEXT_FILE]
