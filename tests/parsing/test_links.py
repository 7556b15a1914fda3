import pytest

from focuscrawl.limits import Limits
from focuscrawl.parsing.document import parse
from focuscrawl.parsing.urls import absolute
from focuscrawl.records import Place
from tests.parsing.samples import FIRST, page_of, urls_of


def test_bad_hrefs_do_not_cost_the_good_ones():
    hrefs = ["a", "http://[oops/", " \n/b\t\n ", "#top", "javascript:x()", "mailto:a@b.test", "c\nd?x=1&copy=2"]
    page = page_of("".join(f'<a href="{href}">link</a>' for href in hrefs))
    assert urls_of(page) == ["http://pots.test/kilns/a", "http://pots.test/b", "http://pots.test/kilns/cd?x=1&copy=2"]


@pytest.mark.parametrize("within", ["p", "nav"])
@pytest.mark.parametrize(
    "href",
    [
        *("x", "?p=2", "", "./", "//b.test", "/x", "http:x", "x y", "\\x", "x;a:b"),
        *("../x#y", "../../x/../y", "../../../../x?a=../", "../", "../?p=2", "../a:b", "..//x", "../%2e%2e/x"),
    ],
)
def test_cached_resolution_agrees_with_a_browsers(href, within):
    paths = ("d/one?q=/1", "d/two", "e/", "", "d/e/f/g", "d//e")
    for url in (f"{scheme}://a.test/{path}" for scheme in ("http", "https") for path in paths):
        page = parse(url, f'<main>{FIRST}</main><{within}><a href="{href}">link</a>'.encode(), "text/html")
        if within == "nav" and not href:
            continue  # a menu's link to the page itself is left out
        assert urls_of(page) == [absolute(href, url)]


@pytest.mark.parametrize(
    ("head", "url"),
    [
        ('<base target=x><base href="/shop/"><base href="/no/">', "http://pots.test/shop/a"),
        ('<base href="//cdn.test">', "http://cdn.test/a"),
        ('<base href="http://[">', "http://pots.test/kilns/a"),
    ],
)
def test_base(head, url):
    page = page_of(f"{head}<link rel=canonical href=a><a href=a>x</a>")
    assert (urls_of(page), page.canonical_url) == ([url], url)


def test_frames_and_their_fallback():
    page = page_of(f"<frameset><frame src=/menu name=Menu><noframes><p>{FIRST} <a href=/plain>Go</a></noframes>")
    assert {link.url: link.place for link in page.links} == {
        "http://pots.test/plain": Place.TEXT,
        "http://pots.test/menu": Place.FRAME,
    }
    assert FIRST in page.text


def test_places_and_anchors():
    page = page_of(
        """<nav><a href=/nav>Home</a></nav><h2><a href=/heading>Ash</a></h2>
        <p>Fire it <a href=/text rel="noopener NoFollow">very <b>slow</b>ly</a>.
        <ul><li><a href=/list><img alt=Salt></a></ul>
        <map><area href=/area alt=North></map><iframe src=/frame></iframe>
        <noscript><a href=/plain>Plain</a></noscript>"""
    )
    assert [(link.anchor, link.place, link.nofollow) for link in page.links if link.anchor != "Salt"] == [
        ("Home", Place.NAVIGATION, False),
        ("Ash", Place.HEADING, False),
        ("very slowly", Place.TEXT, True),
        ("North", Place.NAVIGATION, False),
        ("Plain", Place.NAVIGATION, False),
        ("", Place.FRAME, False),
    ]
    assert [link.place for link in page.links if link.anchor == "Salt"] == [Place.LIST]


def test_context_is_ten_words_each_side():
    before, after = (" \n  ".join(f"{side}{number}" for number in range(30)) for side in "ba")
    (link,) = page_of(f"<p>kiln {before} <a href=x>kiln</a> {after} kiln</p>").links
    assert link.context.split() == before.split()[-10:] + after.split()[:10]


def test_a_link_alone_in_its_cell_takes_its_neighbours_as_context():
    (link,) = page_of("<table><tr><td><a href=x>Anagama</a><td>A tunnel kiln</table>").links
    assert link.context == "A tunnel kiln"


def test_one_link_for_each_key_with_the_best_evidence():
    (link,) = page_of(f"<nav><a href=/x>More</a></nav><p>{FIRST} <a href='/x?utm_source=a#b'>Salt glaze</a>").links
    assert (link.url, link.anchor, link.place) == ("http://pots.test/x", "Salt glaze", Place.TEXT)


def test_links_within_an_unclosed_link_are_found():
    assert len(page_of("<a href=/a>a<table><tr><td><a href=/b>b</a></table>").links) == 2


def test_links_past_the_limit_are_counted():
    page = page_of("".join(f"<a href=/{n}>x</a>" for n in range(30)), limits=Limits(max_links_per_page=20))
    assert (len(page.links), page.links_over_limit) == (20, 10)


def test_link_headers_name_the_canonical_and_the_next_page():
    headers = [("Link", '</a,b>; title="x"; rel="canonical", </style>; rel=preload'), ("link", "</2>;rel=next")]
    page = parse("http://a.test/1", b"Plain text", "text/plain", headers=headers)
    assert (page.canonical_url, [link.url for link in page.links]) == ("http://a.test/a,b", ["http://a.test/2"])
    page = parse("http://a.test/1", b"<link rel=canonical href=/own><a href=/2>On</a>", "text/html", headers=headers)
    assert (page.canonical_url, [link.anchor for link in page.links]) == ("http://a.test/own", ["On"])
