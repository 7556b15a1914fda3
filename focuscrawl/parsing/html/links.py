"""A page's links: resolved, one for each key, and no more than the limit."""

import re
from functools import lru_cache, partial
from string import punctuation
from urllib.parse import quote, quote_from_bytes

from frostwork.encoding import codec_name

from focuscrawl.parsing.urls import absolute, hash_key, key_of, origin_of
from focuscrawl.records import Link, Place

_ASCII = bytes(range(128))
_MAX_ANCHOR = 300  # characters
_MAX_CACHED = 500  # characters of a cache's key, so that the caches are bounded in bytes too
_PLAIN_PATH = re.compile(r"[\w~-][\w~./%-]*(?:\?|$)", re.ASCII)
_SAME_IN_FOLDER = re.compile(rf"\.\.?/|{_PLAIN_PATH.pattern}", re.ASCII)
_PLAIN_URL = re.compile(r"https?://(?:(?!xn--)[a-z\d-]++\.)++[a-z]++(?:/[\w~-][\w~.,+-]*+)++/?", re.ASCII)
_WEAK_REL = re.compile("nofollow|ugc|sponsored", re.IGNORECASE)
_WRITTEN_URL = re.compile(r"https?://[^\s<>\"'`|\\^\u2018-\u201f\u3000-\u303f\uff00-\uffef]+")

Target = tuple[str, int]  # a URL and its key
new_link = partial(tuple.__new__, Link)  # from all of its fields, at a third of the cost of `Link(...)`


class LinkList:
    def __init__(self, base: str, limit: int, encoding: str = "UTF-8") -> None:
        self.over_limit = 0
        self._base = base
        self._limit = limit
        self._codec = None if encoding.startswith("UTF") else codec_name(encoding)
        self._links: dict[int, Link] = {}
        self._folder, self._origin = _folder_of(base), origin_of(base)
        self._targets: dict[str, Target | None] = {}  # by href

    @property
    def links(self) -> list[Link]:
        return list(self._links.values())

    def add(self, href: str, anchor: str, context: str, place: Place, nofollow: bool = False) -> None:
        target = self._targets.get(href) or self._target(href)
        if target is None:
            return
        url, key = target
        if known := self._links.get(key):
            # A mention in the content says more than the menu's or a picture's.
            if not anchor or (known.anchor and not (known.place is Place.NAVIGATION is not place)):
                return
            url, nofollow = known.url, nofollow and known.nofollow
        elif len(self._links) >= self._limit:
            self.over_limit += 1
            return
        self._links[key] = new_link((url, key, anchor[:_MAX_ANCHOR], context, place, nofollow, None))

    def url_of(self, href: str) -> str | None:
        """The absolute URL with its fragment. None for a place in this page, and for what is not on the web."""
        target = href[:1] not in "#" and (self._targets.get(href) or self._target(href))
        if not target:
            return None
        fragment = "#" in href and href.partition("#")[2].strip()
        return f"{target[0]}#{quote(fragment, safe=punctuation)}" if fragment else target[0]

    def add_written(self, text: str) -> None:
        """Add the URLs that plain text spells out."""
        for match in _WRITTEN_URL.finditer(text):
            url = match[0].rstrip(".,;:!?]}")
            if url.endswith(")") and "(" not in url:
                url = url.rstrip(").,")
            self.add(url, "", words_around(text, *match.span()), Place.TEXT)

    def _target(self, written: str) -> Target | None:
        href, mark, _ = written.partition("#")
        if mark and href[-1:].isspace():
            href += mark  # a space before the fragment belongs to the path
        if self._codec and not href.isascii():  # a browser sends a query in the page's own encoding
            path, mark, query = href.partition("?")
            href = path + mark + quote_from_bytes(query.encode(self._codec, "xmlcharrefreplace"), safe=_ASCII)
        # No more of the base than the href depends on, so that other pages find it in the cache.
        if href.startswith(("http://", "https://")):
            base = ""
        else:
            base = self._origin if href[:1] == "/" else self._folder if _SAME_IN_FOLDER.match(href) else self._base
        resolve = _resolve if len(href) + len(base) < _MAX_CACHED else _resolve.__wrapped__
        target = self._targets[written] = resolve(href, base)
        return target


def is_weak(rel: str | None) -> bool:
    return bool(rel and _WEAK_REL.search(rel))


def _folder_of(url: str) -> str:
    return url.partition("?")[0].rpartition("/")[0] + "/"


@lru_cache(maxsize=30_000)
def _resolve(href: str, base: str) -> Target | None:
    url = base + href if href[:1] == "/" else href
    if _PLAIN_URL.fullmatch(url):  # most are, and neither a browser nor `canonical` would change them
        return url, hash_key(url.encode())
    resolved = absolute(href, base)
    return (resolved, key_of(resolved)) if resolved else None


def words_around(text: str, start: int, end: int) -> str:
    """About ten words on each side of `text[start:end]`."""
    before, after = text[max(start - 80, 0) : start].split(), text[end : end + 80].split()
    # The outermost word may be cut, but a lone one is a run of a script without spaces.
    if start > 80 and len(before) > 3:
        del before[0]
    if end + 80 < len(text) and len(after) > 3:
        del after[-1]
    return " ".join(before[-10:] + after[:10])
