"""Sitemaps, sitemap indexes, RSS, Atom and lists of URLs, packed or not, each known by its bytes."""

import gzip
import io
import re
import zlib
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime

from focuscrawl.limits import Limits
from focuscrawl.parsing.decoding import to_utf8
from focuscrawl.parsing.unreadable import Unreadable
from focuscrawl.parsing.urls import absolute, key_of
from focuscrawl.parsing.xml_events import UNKNOWN, Tag, attributes_of, tags_of, unescape
from focuscrawl.records import Link, Outcome, Place

_MAX_PACKINGS = 3
_MAX_TITLE = 300  # characters
_ROOT = re.compile(r"<(?:[\w.-]++:)?(?:urlset|sitemapindex|rss|feed|rdf)[\s>/]", re.IGNORECASE)
_FEED_START = re.compile(rb"(?:[^<]|<[?!][^>]*+>)*+<(?:\w+:)?(?:rss|feed|rdf)[\s>]", re.IGNORECASE)
_ENTRIES = frozenset({"url", "sitemap", "item", "entry"})
_ATTACHMENTS = frozenset({"image", "video", "source"})  # with locations and titles of their own
_DATES = frozenset({"lastmod", "updated", "pubdate", "published", "date"})
_LINE = re.compile(r"[^\r\n]+")
_SCHEME = re.compile(r"[a-z][a-z\d+.-]*:", re.IGNORECASE)
_CONTROLS = re.compile("[\0-\x1f\x7f-\x9f]")
_YEAR_OR_MONTH = re.compile(r"\d{4}(-\d\d)?")


@dataclass(slots=True)
class Sitemap:
    pages: list[Link] = field(default_factory=list)  # a feed's titles are the anchors
    lastmod: dict[int, float] = field(default_factory=dict)  # Unix time, by key
    sitemaps: list[Link] = field(default_factory=list)
    ignored: int = 0  # entries with no http(s) URL
    over_limit: int = 0


@dataclass(slots=True)
class _Entry:
    kind: str
    prefix: str = ""
    href: str = ""
    permalink: str = ""
    title: str = ""
    date: str = ""
    base: str | None = None  # for relative links; a sitemap may have none


def read_sitemap(url: str, body: bytes, limits: Limits) -> Sitemap:
    """Raises `Unreadable` for what is no sitemap, or is too large unpacked."""
    body, is_whole = _unpacked(body, limits.max_sitemap_bytes)
    text = to_utf8(body)[0].decode(errors="replace")
    if _ROOT.search(text):
        entries = _xml_entries(text, url)
    elif text.lstrip().startswith("<") or ("://" not in text and text.strip()):
        raise Unreadable("not a sitemap", Outcome.UNSUPPORTED)
    else:
        lines = (line[0].strip() for line in _LINE.finditer(text if is_whole else text.rpartition("\n")[0]))
        entries = (_Entry("line", href=line) for line in lines if line and not line.startswith("#"))
    sitemap = Sitemap()
    seen = {key_of(url)}
    for entry in entries:
        if len(seen) > limits.max_sitemap_urls:
            sitemap.over_limit += 1
        elif (target := _target(entry, url)) is None:
            sitemap.ignored += 1
        elif (key := key_of(target)) not in seen:
            seen.add(key)
            title = " ".join(_CONTROLS.sub(" ", entry.title[:_MAX_TITLE]).split()) if entry.title else ""
            links = sitemap.sitemaps if entry.kind == "sitemap" else sitemap.pages
            links.append(Link(target, key, title, "", Place.SITEMAP))
            if entry.date and (time := _unix_time(entry.date)) is not None:
                sitemap.lastmod[key] = time
    return sitemap


def is_feed(body: bytes) -> bool:
    return _FEED_START.match(body[:2048]) is not None


def _unpacked(body: bytes, limit: int) -> tuple[bytes, bool]:
    """The body without its layers of gzip, and whether it is whole."""
    is_whole = True
    for _ in range(_MAX_PACKINGS):
        if not body.startswith(b"\x1f\x8b"):
            break
        unpacked = io.BytesIO()
        try:
            with gzip.GzipFile(fileobj=io.BytesIO(body)) as stream:
                while unpacked.tell() <= limit and (chunk := stream.read1(2**16)):
                    unpacked.write(chunk)
        except (EOFError, OSError, zlib.error) as error:
            if not unpacked.tell():
                raise Unreadable("damaged gzip") from error
            is_whole = False
        body = unpacked.getvalue()
        if len(body) > limit:
            break
    if len(body) > limit:
        raise Unreadable(f"a sitemap of more than FOCUS_MAX_SITEMAP_BYTES ({limit})", Outcome.OVER_LIMIT)
    return body, is_whole


def _xml_entries(text: str, url: str) -> Iterator[_Entry]:
    entry: _Entry | None = None
    base, is_feed = url, False
    opened = ""  # the element that the text before an end tag must belong to
    in_attachment = False
    for tag in tags_of(text):
        if not tag.closes and tag.name in ("rss", "feed", "rdf"):
            base, is_feed = _base_of(tag, base), True
        elif tag.name in _ENTRIES and is_feed == (tag.name in ("item", "entry")) and _is_own(tag, entry):
            if entry:  # also when its end tag is missing
                yield entry
            entry = None if tag.closes else _Entry(tag.name, tag.prefix, base=_base_of(tag, base) if is_feed else None)
            in_attachment = False
        elif tag.name in _ATTACHMENTS:
            in_attachment = not tag.closes
        elif entry and not in_attachment:
            _read_field(entry, tag, is_leaf=opened == tag.name)
        opened = "" if tag.closes else tag.name
    if entry and entry.href:
        yield entry


def _is_own(tag: Tag, entry: _Entry | None) -> bool:
    return entry is None or tag.prefix == entry.prefix


def _read_field(entry: _Entry, tag: Tag, *, is_leaf: bool) -> None:
    if not tag.closes:
        if tag.name == "link" and entry.kind == "entry" and not entry.href:
            attributes = attributes_of(tag)
            if attributes.get("rel", "alternate") == "alternate":
                entry.href = attributes.get("href", "")
    elif not is_leaf:
        return
    elif tag.name == ("link" if entry.base else "loc"):
        if tag.prefix == entry.prefix or (tag.name == "loc" and tag.prefix not in ("image", "video")):
            entry.href = entry.href or tag.text.strip()
    elif tag.name == "title" and tag.prefix in (entry.prefix, "news"):
        entry.title = entry.title or unescape(tag.text)  # feeds hold HTML, escaped once more
    elif tag.name in _DATES and (not entry.date or tag.name in ("lastmod", "updated")):
        entry.date = tag.text.strip()
    elif tag.name == "guid" and tag.text.lstrip().startswith("http"):
        entry.permalink = tag.text.strip()


def _base_of(tag: Tag, base: str) -> str:
    declared = attributes_of(tag).get("xml:base") if tag.attributes else None
    return (absolute(declared, base) if declared else None) or base


def _target(entry: _Entry, url: str) -> str | None:
    href = entry.href or entry.permalink
    if not href or UNKNOWN in href or "<" in href:
        return None
    # Joining `www.example.org/a` or a line of prose to the sitemap's own URL would invent a page.
    if entry.base or _SCHEME.match(href) or href.startswith("/"):
        return absolute(href, entry.base or url)
    return None


def _unix_time(date: str) -> float | None:
    if _YEAR_OR_MONTH.fullmatch(date):
        date = (date + "-01-01")[:10]
    for read in (datetime.fromisoformat, parsedate_to_datetime):
        try:
            time = read(date)
            return (time if time.tzinfo else time.replace(tzinfo=UTC)).timestamp()
        except (ValueError, OverflowError):
            continue
    return None
