import pytest

from focuscrawl.limits import Limits
from focuscrawl.parsing.document import Unreadable, parse
from focuscrawl.records import Outcome
from tests.parsing.samples import FIRST, SECOND, URL, page_of, pdf, urls_of

TEXT = f"<p>{FIRST}<p>{SECOND}"


def result_of(body, content_type="", **options):
    with pytest.raises(Unreadable) as refusal:
        parse(URL, body, content_type, **options)
    return refusal.value.result


@pytest.mark.parametrize(
    ("value", "noindex", "nofollow"),
    [
        ("NOINDEX,follow", True, False),
        ("index nofollow", False, True),
        ("none", True, True),
        ("max-image-preview: none, noarchive", False, False),
        ("otherbot: noindex, nofollow", False, False),
        ("otherbot: nofollow, FocusCrawl: noindex", True, False),
        ("unavailable_after: 25 Jun 2010 15:00:00 PST, nofollow", False, True),
        ("unavailable_after: 2010-06-25T15:00:00+01:00, noindex", True, False),
    ],
)
def test_directives_in_headers_and_meta_tags(value, noindex, nofollow):
    for page in (
        page_of(f'<meta name=robots content=all><meta name="ROBOTS" content="{value}">{TEXT}'),
        parse(URL, pdf(["Kilns"]), headers=[("X-Robots-Tag", "otherbot: none"), ("x-robots-tag", value)]),
    ):
        assert (page.noindex, page.nofollow) == (noindex, nofollow)


def test_a_meta_tag_may_name_one_crawler():
    assert page_of("<meta name=FocusCrawl content=noindex>").noindex
    assert not page_of("<meta name=otherbot content=noindex>").noindex


@pytest.mark.parametrize("content", ["0;url=/new", "5; URL = '/new' ", "0, /new", "0.5;/new"])
def test_a_page_that_is_only_a_refresh(content):
    page = page_of(f'<meta http-equiv=Refresh content="{content}"><p>Moved <a href=/new>here</a>.')
    assert page.refresh_url == "http://pots.test/new"


def test_an_article_with_a_refresh_stays_an_article():
    refresh = '<meta http-equiv=refresh content="0;url=/new">'
    in_noscript, shown = page_of(f"<noscript>{refresh}</noscript><p>{FIRST}"), page_of(refresh + TEXT)
    assert (in_noscript.refresh_url, in_noscript.text) == ("", FIRST)
    assert (shown.refresh_url, urls_of(shown)) == ("", ["http://pots.test/new"])
    assert page_of(f"<noscript>{refresh}</noscript>").refresh_url == "http://pots.test/new"
    assert page_of("<meta http-equiv=refresh content=30>").refresh_url == ""


@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        ("<title>Page not found | Pots</title><p>Try the search.", True),
        ("<title>Pots</title><h1>Oops! 404 - Not Found</h1>", True),
        ("<title>Pots</title><p>Sorry, the page you are looking for doesn't exist.", True),
        ("<title>Seite nicht gefunden</title>", True),
        (f"<title>404 Not Found</title>{TEXT * 4}", False),
        ("<title>Page not found</title><p>This status code tells a client that nothing is at a URL.", False),
        ("<title>Why a page is not found</title><p>Links rot.", False),
        ("<title>404</title><p>Room 404 holds the small kiln.", False),
        ("<title>Lost kilns</title><p>The third kiln was not found.", False),
    ],
)
def test_says_not_found(markup, expected):
    assert page_of(markup).says_not_found is expected


@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        ("<div id=root></div><noscript>You need to enable JavaScript to run this app.</noscript>", True),
        ("<nav><a href=/>Home</a></nav><h1>Pots</h1><div id=app></div><footer>Ours since 1990</footer>", True),
        ("<p>Loading…", True),
        ("<h1>Kilns</h1>", False),
        ("<p>JavaScript is a language.", False),
        ("<a href=/next><img src=next.png></a>", False),
        (f"<div id=root></div>{TEXT}", False),
    ],
)
def test_empty_shell(markup, expected):
    assert page_of(markup + "<script src=app.js></script>").empty_shell is expected
    assert not page_of(markup).empty_shell


def test_password_form():
    assert page_of("<form><input type=PASSWORD></form>").has_password_form
    assert not page_of("<form><input type=search></form>").has_password_form


@pytest.mark.parametrize("content_type", ["application/pdf", "text/html", ""])
def test_a_pdf_is_known_by_its_bytes(content_type):
    body = pdf([FIRST, "See http://clay.test/ash."], title="Wood firing", link="/salt")
    page = parse(URL, body, content_type)
    assert (page.title, page.content_type, page.language) == ("Wood firing", "application/pdf", "en")
    assert page.text == f"{FIRST}\nSee http://clay.test/ash."
    assert urls_of(page) == ["http://pots.test/salt", "http://clay.test/ash"]
    assert page.links[0].anchor == FIRST


def test_a_pdf_without_a_real_title_takes_its_first_line():
    assert parse(URL, pdf(["Wood firing", FIRST], title="draft3.docx")).title == "Wood firing"


def test_a_pdf_with_an_empty_password_is_read():
    assert parse(URL, pdf([FIRST], password=b"")).text == FIRST
    assert result_of(pdf([FIRST], password=b"secret")) == (Outcome.UNREADABLE, "the PDF needs a password")


def test_a_pdf_cut_short_or_too_long_is_refused():
    assert result_of(pdf([FIRST])[:200]).outcome is Outcome.UNREADABLE
    assert result_of(pdf(["a"] * 4), limits=Limits(max_pdf_pages=3)).outcome is Outcome.OVER_LIMIT


def test_plain_text():
    page = parse(URL, b"=====\r\nKilns\r\n\r\nif a <b then\0 stop (see http://clay.test/a).", "text/plain")
    assert (page.title, page.content_type, urls_of(page)) == ("Kilns", "text/plain", ["http://clay.test/a"])
    assert page.text.endswith("\nif a <b then stop (see http://clay.test/a).")


@pytest.mark.parametrize("content_type", ["", "text/plain", "application/pdf", "application/octet-stream"])
def test_html_is_known_by_its_bytes(content_type):
    assert parse(URL, b"\n<!DOCTYPE html><p>Files start with\n%PDF-1.4", content_type).content_type == "text/html"


def test_xhtml_with_empty_elements():
    body = b'<?xml version="1.0"?><html><head><script src="a.js"/></head><body><p>Kilns</p></body></html>'
    assert parse(URL, body, "application/xhtml+xml").text == "Kilns"


@pytest.mark.parametrize(
    ("body", "content_type"),
    [
        (b"\x89PNG\r\n\x1a\n", "text/html"),
        (bytes(range(256)) * 4, "text/html"),
        (b'{"a": 1}', "application/json"),
        (b'<?xml version="1.0"?><rss></rss>', "text/html"),
    ],
)
def test_other_formats_are_unsupported(body, content_type):
    assert result_of(body, content_type).outcome is Outcome.UNSUPPORTED


def test_a_robots_tag_for_readers_without_scripts_counts():
    assert page_of("<noscript><meta name=robots content=noindex></noscript><p>Kilns").noindex
