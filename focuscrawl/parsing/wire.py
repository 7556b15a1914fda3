"""The messages between a ParserPool and its child processes: plain values, marshalled, each after its length."""

import marshal
import socket
import time
from dataclasses import fields
from itertools import repeat
from typing import Any

from focuscrawl.parsing.sitemaps import Sitemap
from focuscrawl.records import Link, Page, Place

_HEADER = 8  # bytes
_SLICE = 2000  # links unpacked in one call, which holds the GIL
_PLACES = {place.value: place for place in Place}
_PAGE_FIELDS = tuple(field.name for field in fields(Page) if field.name != "links")


def send(channel: socket.socket, message: Any) -> None:
    data = marshal.dumps(message)
    channel.sendall(len(data).to_bytes(_HEADER) + data)


def receive(channel: socket.socket, deadline: float | None = None) -> Any:
    """Raises EOFError when the other side has gone, and TimeoutError at the `time.monotonic` deadline."""
    size = int.from_bytes(_read(channel, _HEADER, deadline))
    return marshal.loads(_read(channel, size, deadline))


def _read(channel: socket.socket, size: int, deadline: float | None) -> memoryview:
    data = missing = memoryview(bytearray(size))
    while missing:
        if deadline is not None:
            channel.settimeout(max(deadline - time.monotonic(), 0.001))
        count = channel.recv_into(missing)
        if not count:
            raise EOFError
        missing = missing[count:]
    return data


def pack_page(page: Page) -> Any:
    return {name: getattr(page, name) for name in _PAGE_FIELDS}, _pack_links(page.links)


def unpack_page(packed: Any) -> Page:
    values, links = packed
    return Page(**values, links=_unpack_links(links))


def pack_sitemap(sitemap: Sitemap) -> Any:
    pages, sitemaps = _pack_links(sitemap.pages), _pack_links(sitemap.sitemaps)
    return pages, sitemap.lastmod, sitemaps, sitemap.ignored, sitemap.over_limit


def unpack_sitemap(packed: Any) -> Sitemap:
    pages, lastmod, sitemaps, ignored, over_limit = packed
    return Sitemap(_unpack_links(pages), lastmod, _unpack_links(sitemaps), ignored, over_limit)


def _pack_links(links: list[Link]) -> list[bytes]:
    """In columns, which need no Python code for each link."""
    slices = []
    for start in range(0, len(links), _SLICE):
        urls, keys, anchors, contexts, places, weak, _ = zip(*links[start : start + _SLICE], strict=True)
        slices.append(marshal.dumps((urls, keys, anchors, contexts, bytes(places), weak)))
    return slices


def _unpack_links(slices: list[bytes]) -> list[Link]:
    links: list[Link] = []
    for urls, keys, anchors, contexts, places, weak in map(marshal.loads, slices):
        rows = zip(urls, keys, anchors, contexts, map(_PLACES.__getitem__, places), weak, repeat(None))
        links += map(tuple.__new__, repeat(Link), rows)  # half the cost of `Link(...)`
    return links
