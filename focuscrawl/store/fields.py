"""A kept page as feeds, exports and Elasticsearch show it."""

from dataclasses import dataclass, field, fields
from typing import Any

from focuscrawl.parsing.urls import site_of
from focuscrawl.records import Document
from focuscrawl.store.times import iso_time


@dataclass(frozen=True, slots=True)
class StoredPage:
    """As the Python API gives it."""

    url: str
    title: str
    text: str = field(repr=False)
    topic: str = field(repr=False)
    subtopic: str
    relevance: float
    keywords: list[str] = field(repr=False)
    language: str = field(repr=False)
    site: str = field(repr=False)
    content_type: str = field(repr=False)
    fetched_at: str = field(repr=False)  # ISO 8601, in UTC
    depth: int = field(repr=False)
    parent_url: str = field(repr=False)
    anchor: str = field(repr=False)
    markdown: str = field(repr=False)
    published: str = field(repr=False)
    author: str = field(repr=False)
    license: str = field(repr=False)
    opt_outs: list[str] = field(repr=False)


FIELD_NAMES = tuple(one.name for one in fields(StoredPage))


def item_fields(document: Document, topic_name: str) -> dict[str, Any]:
    page = document.page
    return {
        "url": page.url,
        "title": page.title,
        "text": page.text,
        "topic": topic_name,
        "subtopic": document.subtopic,
        "relevance": float(document.relevance),
        "keywords": list(document.keywords),
        "language": page.language,
        "site": site_of(page.url),
        "content_type": page.content_type,
        "fetched_at": iso_time(document.fetched_at),
        "depth": document.depth,
        "parent_url": document.parent_url,
        "anchor": document.anchor,
        "markdown": page.markdown or page.text,
        "published": page.published,
        "author": page.author,
        "license": page.license,
        "opt_outs": list(page.opt_outs),
    }
