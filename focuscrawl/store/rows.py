"""A document as rows of the database, and back."""

import codecs
import json
import sys
import zlib
from collections.abc import Sequence
from dataclasses import replace
from hashlib import sha1
from operator import attrgetter
from typing import Any

from focuscrawl.errors import DamagedText
from focuscrawl.records import Document, Page

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

# Texts have a table of their own, so that counting and ranking never read them.
SCHEMA = """
CREATE TABLE IF NOT EXISTS pages (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    key INTEGER NOT NULL UNIQUE,
    url TEXT NOT NULL,
    title TEXT NOT NULL,
    language TEXT NOT NULL,
    content_type TEXT NOT NULL,
    fingerprint BLOB NOT NULL,
    relevance REAL NOT NULL,
    fetched_at REAL NOT NULL,
    kept INTEGER NOT NULL,
    subtopic TEXT NOT NULL,
    keywords TEXT NOT NULL,  -- a JSON list
    depth INTEGER NOT NULL,
    parent_url TEXT NOT NULL,
    anchor TEXT NOT NULL,
    first_seen REAL NOT NULL,
    changed_at REAL NOT NULL,  -- when the title or text last changed, or the page came to be kept
    published TEXT NOT NULL DEFAULT '',
    author TEXT NOT NULL DEFAULT '',
    license TEXT NOT NULL DEFAULT '',
    opt_outs TEXT NOT NULL DEFAULT '[]',  -- a JSON list
    noarchive INTEGER NOT NULL DEFAULT 0,
    expires_at REAL NOT NULL DEFAULT 0
);
CREATE INDEX IF NOT EXISTS pages_by_relevance ON pages (relevance, kept);
CREATE TABLE IF NOT EXISTS page_texts (
    id INTEGER PRIMARY KEY,
    packed BLOB NOT NULL  -- see `packed_texts`
);
"""
# The columns that are attributes of a `Document`, and of its `Page`.
_OF_DOCUMENT = ("key", "relevance", "fetched_at", "kept", "subtopic", "keywords", "depth", "parent_url", "anchor")
_SHORT_TEXTS = ("url", "title", "language", "content_type", "published", "author", "license")
_OF_PAGE = (*_SHORT_TEXTS, "fingerprint", "opt_outs", "noarchive", "expires_at")
_PACKED_TEXTS = ("text", "headings", "meta", "emphasis", "markdown", "canonical_url", "amp_url")  # the order is stored
COLUMNS = (*_OF_DOCUMENT, *_OF_PAGE)
SELECT = f"""SELECT {", ".join(COLUMNS)}, packed, vector, id
FROM pages JOIN page_texts USING (id) LEFT JOIN page_vectors USING (key)"""
_SEPARATOR = b"\xff"  # never part of UTF-8
_WITH_CHECKSUM: dict[int, int] = {zstd.CompressionParameter.checksum_flag: 1}  # or damage could pass for text
_ZSTD_MAGIC = b"\x28\xb5\x2f\xfd"
OF_FORMAT_1 = f"SELECT key FROM pages JOIN page_texts USING (id) WHERE substr(packed, 1, 4) != x'{_ZSTD_MAGIC.hex()}'"
texts_of = attrgetter(*_PACKED_TEXTS)
_column_values = attrgetter(*_OF_DOCUMENT, *(f"page.{name}" for name in _OF_PAGE))


def storable(document: Document) -> Document:
    """The document as it will be read back: only what is stored, and without lone surrogates."""
    page = document.page
    stored: dict[str, Any] = {name: getattr(page, name) for name in (*_OF_PAGE, "vector")}
    stored |= {name: _encodable(getattr(page, name)) for name in (*_SHORT_TEXTS, *_PACKED_TEXTS)}
    stored |= {"markdown": stored["markdown"] or stored["text"], "opt_outs": list(page.opt_outs)}
    return replace(
        document,
        page=Page(**stored),
        relevance=float(document.relevance),
        kept=bool(document.kept),
        subtopic=_encodable(document.subtopic),
        keywords=[_encodable(keyword) for keyword in document.keywords],
        parent_url=_encodable(document.parent_url),
        anchor=_encodable(document.anchor),
    )


def values_of(document: Document) -> list[Any]:
    """In the order of `COLUMNS`."""
    return [json.dumps(one, ensure_ascii=False) if isinstance(one, list) else one for one in _column_values(document)]


def packed_texts(page: Page) -> bytes:
    """Zstandard sees far enough back to store the Markdown as little more than its differences from the text."""
    return zstd.compress(_SEPARATOR.join(text.encode() for text in texts_of(page)), options=_WITH_CHECKSUM)


def _unpacked_texts(packed: bytes) -> list[str]:
    if packed.startswith(_ZSTD_MAGIC):
        return [part.decode() for part in zstd.decompress(packed).split(_SEPARATOR)]
    texts = [part.decode() for part in zlib.decompress(packed).split(_SEPARATOR)]  # format 1, which had no Markdown
    return [*texts, texts[0]]


def document_of(row: Sequence[Any]) -> Document:
    """From a row of `SELECT`."""
    *values, packed, vector, _ = row
    own = dict(zip(_OF_DOCUMENT, values, strict=False))
    page = dict(zip(_OF_PAGE, values[len(own) :], strict=True))
    try:
        page.update(zip(_PACKED_TEXTS, _unpacked_texts(packed), strict=False))  # earlier rows lack the last ones
    except (zstd.ZstdError, zlib.error) as error:
        raise DamagedText(f"the text of {page['url']} cannot be read") from error
    page.update(opt_outs=json.loads(page["opt_outs"]), noarchive=bool(page["noarchive"]), vector=vector or b"")
    own.update(kept=bool(own["kept"]), keywords=json.loads(own["keywords"]))
    return Document(page=Page(**page), **own)


def digest_of(page: Page) -> int:
    """Equal for two fetches of a page that a reader would call unchanged."""
    digest = sha1(_SEPARATOR.join((page.title.encode(), page.text.encode())), usedforsecurity=False).digest()
    return int.from_bytes(digest[:8], "big", signed=True)


def _encodable(text: str) -> str:
    try:
        codecs.readbuffer_encode(text)  # unlike `encode`, this leaves the UTF-8 in the string for all who want it later
    except UnicodeEncodeError:
        return text.encode(errors="replace").decode()
    return text
