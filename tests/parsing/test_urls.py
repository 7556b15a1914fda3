import pytest

from focuscrawl.parsing.kinds import unwanted_type, unwanted_url
from focuscrawl.parsing.urls import absolute, key_of, site_of

TOKEN = "9f8e7d6c5b4a39281706f5e4d3c2b1a0"


def key(url):
    return key_of(absolute(url))


@pytest.mark.parametrize(
    "spelling",
    [
        "HTTP://POTS.test:80/~ann/café?a=1&b=x+y#top",
        "http://user:secret@pots.test./~ann/caf%c3%a9?b=x%20y&a=1",
        "http://pots.test/x/../%7Eann/%63af%C3%A9?a=%31&&b=x y&",
        "http://pots.test/~ann/café?utm_source=news&a=1&b=x+y&fbclid=77&UTM_Medium",
        f"http://pots.test/~ann/café;jsessionid={TOKEN}.node1?a=1&b=x+y",
        f"http://pots.test/(S({TOKEN}))/~ann/café?a=1&b=x+y",
        *(f"http://pots.test/~ann/café?a=1&{name}={TOKEN}&b=x+y" for name in ("PHPSESSID", "sid", "session_id")),
    ],
)
def test_spellings_of_one_page_share_a_key(spelling):
    assert key(spelling) == key("http://pots.test/~ann/caf%C3%A9?a=1&b=x+y")


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("/kilns", "/kilns/"),
        ("/Kilns", "/kilns"),
        ("/a%2Fb", "/a/b"),
        ("/?q=a%26b=c", "/?q=a&b=c"),
        ("/?q=c%2B%2B", "/?q=c++"),
        ("/?sid=1201", "/?sid=1202"),
        ("/programme?sessionId=12", "/programme?sessionId=13"),
        ("/?stop=a&stop=b", "/?stop=b&stop=a"),
        ("/%2541", "/%41"),
    ],
)
def test_different_pages_keep_their_own_keys(one, other):
    assert key("http://pots.test" + one) != key("http://pots.test" + other)


def test_the_url_to_fetch_stays_as_linked():
    assert absolute("/b/?z=1&utm_source=x&a=%7e#f", "http://pots.test/") == "http://pots.test/b/?z=1&utm_source=x&a=%7e"


@pytest.mark.parametrize("href", ["mailto:a@b.test", "javascript:go()", "file:///pots", "http://[oops/", "http://"])
def test_what_cannot_be_fetched_is_none(href):
    assert absolute(href, "http://pots.test/") is None


@pytest.mark.parametrize(
    ("host", "site"),
    [("a.b.example.co.uk", "example.co.uk"), ("www.pots.test:81", "pots.test"), ("[::1]:80", "::1")],
)
def test_sites(host, site):
    assert site_of(f"http://{host}/") == site


def test_only_sure_signs_make_a_url_or_type_unwanted():
    assert all(unwanted_url("http://a.test" + path) for path in ("/a.JPG", "/x.tar.gz?v=1", "/wiki/File:Pot.png"))
    assert not any(map(unwanted_url, ("http://a.zip/", "http://a.test/a.pdf", "http://a.test/wiki/Node.js")))
    assert not unwanted_url("http://a.test/view?file=a.png")
    assert unwanted_type("Video/MP4; codecs=avc1")
    assert not any(map(unwanted_type, ("", "application/octet-stream", "text/plain", "application/pdf")))
