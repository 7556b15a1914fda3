"""The `Link` header, which says for any format what `<link>` says in HTML."""

import re
from collections.abc import Iterable

from focuscrawl.parsing.urls import absolute, key_of
from focuscrawl.records import Link, Page, Place

_LINK = re.compile(r"<([^<>]*)>([^<]*)")
_RELATIONS = re.compile(r""";\s*rel\s*=\s*(?:"([^"]*)|([^;,\s]*))""", re.IGNORECASE)


def apply_link_headers(page: Page, headers: Iterable[tuple[str, str]], max_links: int) -> None:
    """The page's own markup goes first."""
    declared: dict[str, str] = {}
    for href, parameters in _LINK.findall(",".join(value for name, value in headers if name.lower() == "link")):
        if (match := _RELATIONS.search(parameters)) and (url := absolute(href, page.url)):
            for relation in (match[1] or match[2] or "").lower().split():
                declared.setdefault(relation, url)
    page.canonical_url = page.canonical_url or declared.get("canonical", "")
    for url in filter(None, map(declared.get, ("next", "prev"))):
        key = key_of(url)
        if len(page.links) < max_links and all(link.key != key for link in page.links):
            page.links.append(Link(url, key, page.title, place=Place.NAVIGATION))
