"""Filling in a page's title, date, author and licence."""

from focuscrawl.parsing.html.content import Content
from focuscrawl.parsing.html.head import Head
from focuscrawl.parsing.html.layout import HEADINGS, Layout
from focuscrawl.parsing.language import language_code
from focuscrawl.parsing.metadata.credits import author_of, license_of
from focuscrawl.parsing.metadata.dates import published_of
from focuscrawl.parsing.metadata.title import site_names, title_of
from focuscrawl.records import Page

_ABOVE, _BELOW = 4, 18  # lines round the title in which a byline may stand


def describe(page: Page, head: Head, layout: Layout, content: Content, base: str) -> None:
    layout.language = language_code(head.language)
    sites = site_names(page.url, head)
    page.title = title_of(head, layout, content.is_inside, sites)
    byline = _byline(page.title, layout, content)
    page.published = published_of(head, layout, byline, content.is_inside)
    page.author = author_of(head, layout, byline, sites, content.is_inside)
    page.license = license_of(head, layout, base)


def _byline(title: str, layout: Layout, content: Content) -> range:
    """Further off, a date or a name is that of a comment, a teaser or an event."""
    lines = layout.lines
    headings = [at for at, line in enumerate(lines) if line.box.tag in HEADINGS and line.text]
    start = min(
        (at for at in headings if lines[at].box.tag == "h1" or lines[at].text == title),
        key=lambda at: (lines[at].text not in title, not content.is_inside[at], lines[at].box.tag),
        default=content.is_text.index(True) if True in content.is_text else 0,
    )
    return range(max(start - _ABOVE, 0), min(start + _BELOW, len(lines)))
