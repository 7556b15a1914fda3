"""A page's links: resolved, one for each key, and no more than the limit."""

import re
from functools import lru_cache
from urllib.parse import quote_from_bytes

from frostwork.encoding import codec_name

from focuscrawl.parsing.urls import absolute, key_of
from focuscrawl.records import Link, Place

_ASCII = bytes(range(128))
_MAX_ANCHOR = 300  # characters
_MAX_CACHED = 300  # characters of an href or a base, so that the caches are bounded in bytes too
_PLAIN_PATH = re.compile(r"[\w~-][\w~./%-]*(?:\?|$)", re.ASCII)
_WRITTEN_URL = re.compile(r"https?://[^\s<>\"'`|\\^\u2018-\u201f\u3000-\u303f\uff00-\uffef]+")


class LinkList:
    def __init__(self, base: str, limit: int, encoding: str = "UTF-8") -> None:
        self.over_limit = 0
        self._base = base
        self._limit = limit
        self._codec = None if encoding.startswith("UTF") else codec_name(encoding)
        self._links: dict[int, Link] = {}
        self._folder = base.partition("?")[0].rpartition("/")[0] + "/"
        self._root = "/".join(base.split("/", 3)[:3]) + "/"

    @property
    def links(self) -> list[Link]:
        return list(self._links.values())

    def add(self, href: str, anchor: str, context: str, place: Place, nofollow: bool = False) -> None:
        target = self._resolve(href)
        if target is None:
            return
        url, key = target
        known = self._links.get(key)
        if known is None:
            if len(self._links) < self._limit:
                self._links[key] = Link(url, key, anchor[:_MAX_ANCHOR], context, place, nofollow)
            else:
                self.over_limit += 1
        elif anchor and (not known.anchor or known.place is Place.NAVIGATION is not place):
            # A mention in the content says more than the menu's or a picture's.
            self._links[key] = Link(known.url, key, anchor[:_MAX_ANCHOR], context, place, nofollow and known.nofollow)

    def add_written(self, text: str) -> None:
        """Add the URLs that plain text spells out."""
        for match in _WRITTEN_URL.finditer(text):
            url = match[0].rstrip(".,;:!?]}")
            if url.endswith(")") and "(" not in url:
                url = url.rstrip(").,")
            self.add(url, "", words_around(text, *match.span()), Place.TEXT)

    def _resolve(self, href: str) -> tuple[str, int] | None:
        """Menus repeat on every page of a site, so look an href up under no more of the base than it depends on."""
        href, mark, _ = href.partition("#")
        if mark and href[-1:].isspace():
            href += mark  # a space before the fragment belongs to the path
        if self._codec and not href.isascii():  # a browser sends a query in the page's own encoding
            path, mark, query = href.partition("?")
            href = path + mark + quote_from_bytes(query.encode(self._codec, "xmlcharrefreplace"), safe=_ASCII)
        base = self._base
        if href.startswith(("/", "http://", "https://")):
            base = self._root
        elif _PLAIN_PATH.match(href) or href.startswith(("../", "./")):
            base = self._folder
        if len(href) > _MAX_CACHED or len(base) > _MAX_CACHED:
            return _target.__wrapped__(href, base)
        return _target(href, base)


@lru_cache(maxsize=30_000)
def _target(href: str, base: str) -> tuple[str, int] | None:
    url = absolute(href, base)
    return (url, key_of(url)) if url else None


def words_around(text: str, start: int, end: int) -> str:
    """About ten words on each side of `text[start:end]`."""
    before, after = text[max(start - 80, 0) : start].split(), text[end : end + 80].split()
    # The outermost word may be cut, but a lone one is a run of a script without spaces.
    if start > 80 and len(before) > 3:
        del before[0]
    if end + 80 < len(text) and len(after) > 3:
        del after[-1]
    return " ".join(before[-10:] + after[:10])
