"""The links of an HTML page: those it shows, those in its head, and where it sends the browser on to."""

import re
from collections.abc import Sequence
from urllib.parse import unquote

from focuscrawl.parsing.html.head import Head
from focuscrawl.parsing.html.layout import CELLS, HEADINGS, Anchor, Layout, Line, tidy
from focuscrawl.parsing.html.links import LinkList, is_weak, words_around
from focuscrawl.parsing.kinds import is_document
from focuscrawl.parsing.language import language_code
from focuscrawl.parsing.urls import absolute
from focuscrawl.records import Page, Place

LITTLE_TEXT = 200  # characters
_LIST_ITEMS = frozenset({"li", "dt", "dd", *CELLS})
_REFRESH = re.compile(r"\s*+([\d.]++)[;,\s]++(?:url\s*=\s*)?(?:'([^']*)|\"([^\"]*)|(.+))", re.IGNORECASE | re.DOTALL)
_SCRIPTED_MOVE = re.compile(
    r"""(?<![\w$-])location(?:(?:\.href)?\s*=\s*|\.(?:replace|assign)\(\s*)(["'`])([^"'`\s$]{1,2000})\1\s*+"""
    r"(?!\+(?!\s*(?:window\.)?location\.(?:hash|search)))"
)
_IN_VIEWER = re.compile(r"[?&](?:file|url|src)=([^&#]+)")
_NAMED_ADDRESS = re.compile(r"""\b(?:var|let|const)\s+(\w+)\s*=\s*(["'][^"'\s]+["'])\s*[;\n]""")
_CONDITIONAL = re.compile(r"\bif\s*\(|\bfunction\s+\w|click|submit", re.IGNORECASE)
_FEED_TYPE = re.compile(r"\s*application/(?:rss|atom|rdf)\+xml", re.IGNORECASE)
_OF_COMMENTS = re.compile(r"\bcomments\b|recentchanges", re.IGNORECASE)
_SHORT_SCRIPT = 1000  # characters


def add_shown(links: LinkList, layout: Layout, inside: Sequence[bool]) -> None:
    navigation = Place.NAVIGATION
    for anchor in layout.anchors:
        if not isinstance(anchor, Anchor):
            for href, text, rel in anchor:
                links.add(href, text, "", navigation, rel is not None and is_weak(rel))
        elif anchor.line < len(inside) and inside[anchor.line]:
            place = _place(layout.lines[anchor.line])
            links.add(anchor.href, anchor.text, _context(anchor, layout.lines, inside), place, is_weak(anchor.rel))
        else:
            links.add(anchor.href, anchor.text, "", navigation, is_weak(anchor.rel))


def add_declared(links: LinkList, head: Head, title: str) -> None:
    """These have no text of their own, and are more of this page, so its title stands for them."""
    for source, name in head.frames:
        shown = unquote(match[1]) if (match := _IN_VIEWER.search(source)) else ""
        if shown and is_document(shown, ""):
            links.add(absolute(shown, links.url_of(source)) or source, name or title, "", Place.FRAME)
        else:
            links.add(source, name, "", Place.FRAME)
    for source, content_type, name in head.embedded:
        if is_document(source, content_type):
            links.add(source, name or title, "", Place.FRAME)
    for link in (*head.relations.get("next", [])[:1], *head.relations.get("prev", [])[:1]):
        links.add(link["href"] or "", tidy(link.get("title") or "") or title, "", Place.NAVIGATION)


def read_alternates(page: Page, head: Head, base: str) -> None:
    """The first feed that is not one of comments, and the first address in each language."""
    for link in head.relations.get("alternate", ()):
        href = link["href"] or ""
        if _FEED_TYPE.match(link.get("type") or ""):
            if not page.feed_url and not _OF_COMMENTS.search(f"{href} {link.get('title')}"):
                page.feed_url = absolute(href, base) or ""
        elif (code := language_code(link.get("hreflang") or "")) and code not in page.translations:
            page.translations[code] = absolute(href, base) or ""


def follow_refresh(page: Page, head: Head, fallback_refresh: str, base: str, links: LinkList) -> None:
    """A refresh or a script's move, on a page with nothing to read, is a redirect. On another a refresh is a link."""
    shown = head.meta.get("refresh")
    is_bare = len(page.text) < LITTLE_TEXT and len(links.links) <= 3
    match = _REFRESH.match(shown or fallback_refresh)
    href = (match[2] or match[3] or match[4] or "") if match else ""
    moved = _scripted_move(head) if is_bare and not shown and not head.has_password_form else ""
    target = absolute(moved or href, base) if moved or match else None
    if not target or target == page.url:
        return
    if is_bare and (shown or moved or len(page.text) < LITTLE_TEXT / 4):
        page.refresh_url = target
    elif shown:
        links.add(target, "", "", Place.NAVIGATION)


def _scripted_move(head: Head) -> str:
    """Where a short script sends every visitor."""
    for source in (*(script.text() for script in head.scripts[:20]), head.onload):
        if len(source) >= _SHORT_SCRIPT:
            continue
        for name, address in _NAMED_ADDRESS.findall(source)[:3]:
            if len(re.findall(rf"\b{name}\s*\+?=", source)) == 1:
                source = re.sub(rf"(?<=[=(])\s*{name}\b", address.replace("\\", ""), source, count=3)
        match = _SCRIPTED_MOVE.search(source)
        if match and not _CONDITIONAL.search(source, 0, match.start()):
            return match[2].replace("\\/", "/")
    return ""


def _place(line: Line) -> Place:
    box = line.box
    if box.tag in HEADINGS:
        return Place.HEADING
    if box.tag in _LIST_ITEMS or (box.parent and box.parent.tag in _LIST_ITEMS):
        # A long paragraph in a cell is running text in a table that lays out the page.
        return Place.LIST if len(line.text) - line.linked < 300 else Place.TEXT
    return Place.TEXT


def _context(anchor: Anchor, lines: list[Line], keep: Sequence[bool]) -> str:
    """The words round a link in its own line; if it stands there alone, those of the neighbouring lines."""
    number = anchor.line
    text = lines[number].text
    # The offset was taken before runs of white space were closed up, so the link starts there or somewhat earlier.
    start = text.rfind(anchor.text, max(anchor.offset - 2000, 0), anchor.offset + len(anchor.text))
    if start < 0:
        start = min(anchor.offset, len(text))
    end = start + len(anchor.text)
    if len(text) - len(anchor.text) > 10:
        return words_around(text, start, end)
    before = lines[number - 1].text[-90:] if number and keep[number - 1] else ""
    after = lines[number + 1].text[:90] if number + 1 < len(lines) and keep[number + 1] else ""
    return words_around(f"{before} {text} {after}", len(before) + 1 + start, len(before) + 1 + end)
