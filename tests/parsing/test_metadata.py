import json

import pytest

from tests.parsing.samples import FIRST, page_of

CC = "https://creativecommons.org/licenses/by/4.0/"


def page(head="", body="", after=""):
    return page_of(f"<head>{head}</head><main><h1>Wood kilns</h1>{body}<p>{FIRST}</p></main>{after}")


def data(**thing):
    return f"<script type=application/ld+json>{json.dumps({'@type': 'Article', **thing})}</script>"


@pytest.mark.parametrize(
    ("markup", "title"),
    [
        ("<title>Wood kilns | Mudlarks</title>", "Wood kilns"),
        ("<title>Pots - Wood kilns</title>", "Wood kilns"),
        ("<title>Cone 6 - Cone 10</title>", "Cone 6 - Cone 10"),
        ("<title>Mudlarks</title><meta property=og:site_name content=Mudlarks><h1>Wood kilns</h1>", "Wood kilns"),
        ("<title>Wood kilns - Mudlarks</title><h1><a href=/>Mudlarks</a></h1><h2>Wood kilns</h2>", "Wood kilns"),
        ("<title>Microsoft Word - k3.doc</title><h1>Wood kilns</h1>", "Wood kilns"),
    ],
)
def test_title(markup, title):
    assert page_of(f"{markup}<p>{FIRST}").title == title


@pytest.mark.parametrize(
    ("head", "body", "published"),
    [
        (
            data(datePublished="2024-03-01T09:30:00.000+0100", dateModified="2025-01-01"),
            "",
            "2024-03-01T09:30:00+01:00",
        ),
        ("<meta name=citation_date content=2024/03>", "", "2024-03"),
        ("", "<p><time datetime=2024-03-01>Friday</time>", "2024-03-01"),
        ("", "<p>Veröffentlicht am 1. März 2024", "2024-03-01"),
        ("", "<p>Posted on 03/04/2024", ""),
        ("", "<p>Updated May 2, 2025<p>Published March 1, 2024", "2024-03-01"),
        ("", "<p>Last updated: May 2, 2025", "2025-05-02"),
        ("", "<p>Joined May 2, 2025", ""),
        ("", "<p>The great kiln of the valley was last fired on March 1, 1961, and fell in that winter.", ""),
        (data(datePublished="0000-00-00"), "", ""),
    ],
)
def test_published(head, body, published):
    assert page(head, body).published == published


@pytest.mark.parametrize(
    ("head", "body", "author"),
    [
        (data(author=[{"name": "Ann Potter"}, "Bo Leach"]), "", "Ann Potter, Bo Leach"),
        ("<meta name=author content='By Ann Potter'>", "", "Ann Potter"),
        ("", "<p><a rel=author href=/ann>Ann Potter</a>", "Ann Potter"),
        ("", "<p>By Ann Potter on March 1, 2024", "Ann Potter"),
        ("", "<dl><dt>Author:<dd>Ann Potter &lt;ann@pots.test&gt;</dl>", "Ann Potter"),
        ("<meta property=article:author content=https://social.test/ann>", "<p>By the way, it rained.", ""),
        (data(author={"name": 7, "@id": []}), "", ""),
    ],
)
def test_author(head, body, author):
    assert page(head, body).author == author


@pytest.mark.parametrize(
    ("found", "licence"),
    [
        (page("<link rel=license href=/terms>"), "http://pots.test/terms"),
        (page(data(license={"url": CC})), CC),
        (page(after=f"<footer><a href={CC}>CC BY</a></footer>"), CC),
        (page(body=f"<p>Photo by Ann, <a href={CC}>CC BY</a>"), ""),
    ],
)
def test_license(found, licence):
    assert found.license == licence


@pytest.mark.parametrize(
    ("language", "written"),
    [
        ("ar", "نشر في ١٥ أكتوبر ٢٠٢٤"),
        ("ar-LB", "15 تشرين الأول 2024"),
        ("el", "15 Οκτωβρίου 2024"),
        ("fi", "15. lokakuuta 2024"),
        ("he", "15 באוקטובר 2024"),
        ("hr", "15. listopada 2024."),  # November in Polish
        ("hu", "2024. október 15."),
        ("vi", "15 tháng 10, 2024"),
        ("xx", "15 October 2024"),
    ],
)
def test_a_date_in_the_language_that_the_page_declares(language, written):
    assert page_of(f"<html lang={language}><h1>Kilns</h1><p>{written}<p>{FIRST}").published == "2024-10-15"
