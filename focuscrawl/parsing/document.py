"""A response's bytes to a Page: HTML, a document or text, whatever the URL and the Content-Type claim."""

import re
from collections.abc import Sequence

from focuscrawl.limits import Limits
from focuscrawl.parsing.copies import digest_of_details
from focuscrawl.parsing.decoding import to_utf8
from focuscrawl.parsing.directives import apply_directives
from focuscrawl.parsing.documents.text import parse_plain_text
from focuscrawl.parsing.fingerprint import with_details
from focuscrawl.parsing.html.layout import tidy
from focuscrawl.parsing.html.not_found import says_not_found
from focuscrawl.parsing.html.page import parse_html
from focuscrawl.parsing.kinds import DOCUMENT_TYPES, extension_of
from focuscrawl.parsing.language import detect_language
from focuscrawl.parsing.link_headers import apply_link_headers
from focuscrawl.parsing.sketching import fingerprint
from focuscrawl.parsing.unreadable import Unreadable
from focuscrawl.parsing.user_agent import AGENT
from focuscrawl.records import Outcome, Page

__all__ = ["Unreadable", "parse"]

_SNIFFED = 2048  # bytes
_PDF = re.compile(rb"(?:[^<]{0,1024}[\r\n\0])?(?:\xef\xbb\xbf|[ \t]*)%PDF-\d")
_OTHER_FORMAT = re.compile(
    rb"\x89PNG|GIF8[79]a|\xff\xd8\xff|\x1f\x8b|\x7fELF|OggS\0|fLaC\0|ID3[\2-\4]|\xd0\xcf\x11\xe0|%!PS|\{\\rtf"
    rb"|RIFF....(?:WAVE|AVI |WEBP)|\0...ftyp|\x1aE\xdf\xa3|BZh\d1AY|\xfd7zXZ|7z\xbc\xaf|Rar!\x1a|wOF[F2]",
    re.DOTALL,
)
_TEXT_BYTES = bytes([*range(9, 14), 27, *range(32, 256)])
_PROLOGUE = rb"(?:\s|<\?[^>]*>|<!--.*?-->)*+"
_HTML_START = re.compile(
    _PROLOGUE + rb"<(?:!doctype\s+html|html|head|body|title|meta|script|frameset|div|table|h[1-6]|p|a|ul)[\s>]",
    re.IGNORECASE | re.DOTALL,
)
_XML_START = re.compile(
    _PROLOGUE + rb"(?:<!doctype[^>]*>\s*)?<(?:rss|feed|rdf:rdf|urlset|sitemapindex)[\s>]", re.IGNORECASE | re.DOTALL
)
_EMPTY_ELEMENT = re.compile(rb"<(script|title|textarea|style|iframe|a)(\s[^<>]*)?/>")
_HTML_TYPES = frozenset({"text/html", "application/xhtml+xml"})
_TEXT_TYPES = frozenset({"text/plain", "text/x-rst"})
_MARKDOWN_TYPES = frozenset({"text/markdown", "text/x-markdown"})
_VAGUE_TYPES = frozenset({"", "application/octet-stream", "binary/octet-stream", "application/unknown", "*/*"})


def parse(
    url: str,
    body: bytes,
    content_type: str = "",
    *,
    headers: Sequence[tuple[str, str]] = (),
    agent: str = AGENT,
    limits: Limits = Limits(),  # noqa: B008 - frozen
) -> Page:
    """Raises `Unreadable`. `agent` is the name by which `headers` and meta tags may address the crawler."""
    media_type = re.split("[;,]", content_type, maxsplit=1)[0].strip().lower()
    if b"%PDF-" in body[:_SNIFFED] and _PDF.match(body):
        from focuscrawl.parsing.documents.pdf import parse_pdf  # many crawls meet no PDF

        page = parse_pdf(url, body, limits)
    elif body.startswith(b"PK\x03\x04"):
        from focuscrawl.parsing.documents.office import parse_office

        page = parse_office(url, body, limits, is_expected=_is_named_a_document(url, media_type))
    else:
        page = _parse_text_or_html(url, body, content_type, media_type, limits)
    apply_link_headers(page, headers, limits.max_links_per_page)
    apply_directives(page, [*headers, *page.meta_tags], agent)
    page.meta_tags = []
    sample = page.text if len(page.text) > 200 else f"{page.title}\n{page.text}"
    page.language = detect_language(sample, page.language)
    name = page.title + "\n" + page.headings.partition("\n")[0]
    page.fingerprint = with_details(fingerprint(page.text, name), digest_of_details(page))
    page.details = ""
    return page


def _is_named_a_document(url: str, media_type: str) -> bool:
    return media_type in DOCUMENT_TYPES.values() or extension_of(url) in DOCUMENT_TYPES


def _parse_text_or_html(url: str, body: bytes, content_type: str, media_type: str, limits: Limits) -> Page:
    if _OTHER_FORMAT.match(body) or _is_binary(body[:_SNIFFED], content_type):
        if _is_named_a_document(url, media_type):
            raise Unreadable("the document is damaged or locked, or of another format than it claims")
        raise Unreadable("neither HTML, a document nor text", Outcome.UNSUPPORTED)
    text, encoding = to_utf8(body, content_type, url)
    is_plain = media_type in _TEXT_TYPES or media_type in _VAGUE_TYPES
    if media_type in _MARKDOWN_TYPES or (is_plain and extension_of(url) in ("md", "markdown")):
        from focuscrawl.parsing.documents.markdown import parse_markdown  # many crawls meet none

        return parse_markdown(url, text.decode(errors="replace"), limits)
    start = text[:_SNIFFED]
    if _XML_START.match(start):
        raise Unreadable("XML that is no page", Outcome.UNSUPPORTED)
    if "xml" in media_type:  # to an HTML parser, `<script/>` would swallow the rest
        text = _EMPTY_ELEMENT.sub(rb"<\1\2></\1>", text)
    if media_type in _HTML_TYPES or _HTML_START.match(start):
        return parse_html(url, text, encoding, limits)
    if media_type in _VAGUE_TYPES and start.lstrip().startswith(b"<") and not start.startswith(b"<?xml"):
        return parse_html(url, text, encoding, limits)
    if media_type in _TEXT_TYPES or (media_type in _VAGUE_TYPES and not start.startswith(b"<?xml")):
        page = parse_plain_text(url, text.decode(errors="replace"), limits)
        page.says_not_found = says_not_found(page)
        return page
    if media_type in DOCUMENT_TYPES.values():
        raise Unreadable("labelled as a document, but is none")
    raise Unreadable(f"content of type {tidy(media_type)[:80] or 'XML'}", Outcome.UNSUPPORTED)


def _is_binary(start: bytes, content_type: str) -> bool:
    """A few stray control bytes do not make text binary, and neither do the zeros of UTF-16."""
    if start.startswith((b"\xff\xfe", b"\xfe\xff", b"<\0", b"\0<")) or "utf-16" in content_type.lower():
        return False
    return len(start.translate(None, _TEXT_BYTES)) > 4 + len(start) / 20 and not _HTML_START.match(start)
