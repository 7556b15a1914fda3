"""The responses in a WARC file. warcio reads each record; finding the next one after damage is done here."""

import os
import re
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any, NamedTuple

from warcio.bufferedreaders import ChunkedDataReader
from warcio.recordloader import ArcWarcRecordLoader

from focuscrawl.parsing.kinds import unwanted_type
from focuscrawl.parsing.urls import absolute
from focuscrawl.store.gzip_members import MAGIC, find, members
from focuscrawl.store.times import read_moment

RECORD_START = re.compile(rb"WARC/[01]\.\d\d?\r?\n[A-Z]", re.IGNORECASE)
_RECORD_END = re.compile(rb"\r\n\r\n|[\r\n]*(WARC/|\Z)")
_PADDING = b"\r\n\t \0\xef\xbb\xbf"
_PEEK = 64
_HOLDS_PAGE = ("response", "resource", "conversion")
_VALIDATORS = ("etag", "last-modified")


@dataclass
class Capture:
    url: str
    at: float  # Unix time
    status: int
    headers: list[tuple[str, str]]
    body: bytes | None  # None if it is too large, or of a type that is no page
    is_too_large: bool
    is_text_only: bool  # somebody's extract of the page


class Damage(NamedTuple):
    offset: int  # in the file


class WarcReader:
    def __init__(self, max_bytes: int, scratch: Path) -> None:
        self.position = 0  # in the file being read
        self._saved_at = 0.0  # its date, for records that have no credible one
        self._max_bytes = max_bytes
        self._scratch = scratch
        self._loader = ArcWarcRecordLoader(verify_http=False, arc2warc=False)

    def read(self, path: Path) -> Iterator[Capture | Damage]:
        """A stretch of damage is reported once."""
        in_damage, self._saved_at = False, float(int(path.stat().st_mtime))
        with path.open("rb") as file:
            for offset, found in self._packed(file) if _is_packed(file) else self._plain(file):
                self.position = offset
                if isinstance(found, Capture):
                    yield found
                elif found is False and not in_damage:
                    yield Damage(self.position)
                in_damage = found is False

    def _packed(self, file: IO[bytes]) -> Iterator[tuple[int, Capture | bool]]:
        """A member is usually one record, but `gzip` makes one of a whole file."""
        for member in members(file, self._scratch):
            for _, found in self._plain(member.data, in_doubt=member.is_corrupt):
                yield member.start, found
            if not member.is_whole:
                yield member.start, False

    def _plain(self, file: IO[bytes], *, in_doubt: bool = False) -> Iterator[tuple[int, Capture | bool]]:
        """Each record's offset, with its capture, or else whether it is sound."""
        start, size = 0, file.seek(0, os.SEEK_END)
        while start < size:
            file.seek(start)
            ahead = file.read(_PEEK)
            if padding := len(ahead) - len(ahead.lstrip(_PADDING)):
                start += padding
                continue
            file.seek(start)
            found, end = self._record(file, size, in_doubt) if RECORD_START.match(ahead) else (False, 0)
            yield start, found
            start = end or find(RECORD_START, file, start + 1)

    def _record(self, file: IO[bytes], size: int, in_doubt: bool) -> tuple[Capture | bool, int]:
        """Also where it ends, or 0 if it is broken."""
        try:
            record = self._loader.parse_record_stream(file, known_format="warc", check_digests=in_doubt)
            end = file.tell() + record.raw_stream.limit
            if end > size or _is_spliced(record) or not _ends_at(file, end):
                return False, 0
            capture = self._capture(record)
            while in_doubt and record.raw_stream.read(1 << 16):
                pass
        except OSError:
            raise
        except Exception:  # warcio has no one error for a malformed record
            return False, 0
        return (False, 0) if in_doubt and not record.digest_checker.passed else (capture or True, end)

    def _capture(self, record: Any) -> Capture | None:
        fields, http = record.rec_headers, record.http_headers
        url = absolute(fields.get_header("WARC-Target-URI") or "")
        if url is None or record.rec_type not in _HOLDS_PAGE or not record.length:
            return None
        if fields.get_header("WARC-Segment-Number"):
            return None
        status, headers = (int(http.get_statuscode()), http.headers) if http else (200, [])
        if not http and record.content_type:
            headers = [("Content-Type", record.content_type)]
        named = {name.lower(): value.lower() for name, value in headers}
        is_wanted = not unwanted_type(named.get("content-type", ""))
        body, is_too_large = None, is_wanted and 0 < self._max_bytes < record.raw_stream.limit
        if is_wanted and not is_too_large:
            is_chunked = "chunked" in named.get("transfer-encoding", "")
            body = (ChunkedDataReader(record.raw_stream) if is_chunked else record.raw_stream).read()
        # With its validators, a refresh would be told that the cut page is up to date.
        untrue = [*_VALIDATORS] if fields.get_header("WARC-Truncated") else []
        if "gzip" in named.get("content-encoding", "") and body and not body.startswith(MAGIC):
            untrue.append("content-encoding")  # the archiver had unpacked it
        headers = [(name, value) for name, value in headers if name.lower() not in untrue]
        stated = read_moment(fields.get_header("WARC-Date") or "")
        at = stated if stated and stated <= time.time() else self._saved_at
        return Capture(url, at, status, headers, body, is_too_large, record.rec_type == "conversion")


def _is_packed(file: IO[bytes]) -> bool:
    """Its first bytes may be the damaged ones."""
    file.seek(0)
    head = file.read(1 << 20)
    return head.startswith(MAGIC) or (MAGIC in head and not RECORD_START.search(head))


def _is_spliced(record: Any) -> bool:
    """A record that was cut off within its header runs into the next, whose page would get its URL."""
    names = [name.lower() for name, _ in record.rec_headers.headers]
    return names.count("warc-type") != 1 or names.count("warc-target-uri") > 1


def _ends_at(file: IO[bytes], end: int) -> bool:
    here = file.tell()
    file.seek(end)
    after = file.read(_PEEK)
    file.seek(here)
    return bool(_RECORD_END.match(after))
