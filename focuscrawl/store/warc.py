"""WARC 1.1 records, each its own gzip member.

They are put together here because warcio's writer compresses at the slowest level and spools every
body through a file, which costs more than all the rest of storing a page.
"""

import gzip
import re
import uuid
import zlib
from base64 import b32encode
from hashlib import sha1
from http import HTTPStatus
from io import BytesIO

from isal import isal_zlib

from focuscrawl import __version__
from focuscrawl.records import RawResponse
from focuscrawl.store.times import iso_time
from focuscrawl.terminal import without_credentials

_GZIP = 31
_REASONS = {status.value: status.phrase for status in HTTPStatus}
_HEADER_NAME = re.compile(r"[\w!#$%&'*+.^`|~-]+", re.ASCII)
_LINE_BREAKS = re.compile(r"[\x00-\x08\x0a-\x1f\x7f]+")
_SECRET_HEADER = re.compile(
    r"cookie|auth(?!or$)|token|secret|passw|credential|session|[cx]srf|jwt|(api|access)[-_]?key", re.IGNORECASE
)
# These describe the bytes as they travelled, and the archive holds them unpacked.
_TRANSFER_HEADERS = frozenset(
    {
        "content-length",
        "content-encoding",
        "transfer-encoding",
        "content-md5",
        "content-digest",
        "repr-digest",
        "digest",
    }
)


def response_record(url: str, fetched_at: float, raw: RawResponse) -> bytes:
    lines = [f"HTTP/1.1 {raw.status} {_REASONS.get(raw.status, 'Unknown')}"]
    lines += [
        f"{name}: {without_credentials(_LINE_BREAKS.sub(' ', value))}"
        for name, value in raw.headers
        if _HEADER_NAME.fullmatch(name) and name.lower() not in _TRANSFER_HEADERS and not _SECRET_HEADER.search(name)
    ]
    lines.append(f"Content-Length: {len(raw.body)}")
    fields = {
        **_target(url),
        "WARC-Payload-Digest": _digest(raw.body),
        "Content-Type": "application/http; msgtype=response",
    }
    return _record("response", fetched_at, fields, _head(lines), raw.body)


def text_record(url: str, fetched_at: float, text: str) -> bytes:
    """For a page that came to be kept when its response was no longer at hand."""
    fields = {**_target(url), "Content-Type": "text/plain; charset=utf-8"}
    return _record("conversion", fetched_at, fields, text.encode(errors="replace"))


def info_record(file_name: str, now: float) -> bytes:
    block = _head([f"software: focuscrawl/{__version__}", "format: WARC File Format 1.1"])
    return _record("warcinfo", now, {"WARC-Filename": file_name, "Content-Type": "application/warc-fields"}, block)


def last_response(records: bytes, url: str) -> RawResponse | None:
    """Of the URL, among records that were written here. None if they are damaged."""
    from warcio.archiveiterator import ArchiveIterator

    found = None
    try:
        for record in ArchiveIterator(BytesIO(gzip.decompress(records))):  # gzip checks the CRC; warcio would not
            if record.rec_type == "response" and _target(url).items() <= set(record.rec_headers.headers):
                http = record.http_headers
                found = RawResponse(int(http.get_statuscode()), http.headers, record.raw_stream.read())
    except (OSError, EOFError, zlib.error):
        return None
    return found


def _target(url: str) -> dict[str, str]:
    return {"WARC-Target-URI": _LINE_BREAKS.sub("", without_credentials(url)).replace(" ", "%20")}


def _record(kind: str, when: float, fields: dict[str, str], *block: bytes) -> bytes:
    lines = [
        "WARC/1.1",
        f"WARC-Type: {kind}",
        f"WARC-Record-ID: <{uuid.uuid4().urn}>",
        f"WARC-Date: {iso_time(when)}",
        *(f"{name}: {value}" for name, value in fields.items()),
        f"WARC-Block-Digest: {_digest(*block)}",
        f"Content-Length: {sum(map(len, block))}",
    ]
    return isal_zlib.compress(b"".join((_head(lines), *block, b"\r\n\r\n")), 1, _GZIP)


def _head(lines: list[str]) -> bytes:
    return "\r\n".join([*lines, "", ""]).encode(errors="replace")


def _digest(*parts: bytes) -> str:
    digest = sha1(usedforsecurity=False)
    for part in parts:
        digest.update(part)
    return f"sha1:{b32encode(digest.digest()).decode()}"
