"""Bytes to text, as a browser does it: by byte-order mark, header, meta tag or detection, in that order."""

from codecs import BOM_UTF8

from frostwork.encoding import decode, detect_encoding
from w3lib.encoding import http_content_type_encoding


def to_utf8(body: bytes, content_type: str = "", url: str | None = None) -> tuple[bytes, str]:
    """The text, and the WHATWG name of its encoding. Faults in UTF-8 are left for the reader to replace."""
    encoding = detect_encoding(body, http_content_type_encoding(content_type), url=url)
    return (body if encoding == "UTF-8" else decode(body, encoding).encode()).removeprefix(BOM_UTF8), encoding
