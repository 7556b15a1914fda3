"""The WARC files, kept in step with the database.

A record counts once the transaction that notes its end has committed. Whatever lies beyond that
end, left by a kill, a full disk or a rollback, is cut off before anything else is written. Writers
hold the database's write lock, so several processes can share the files.
"""

import os
import time
from collections.abc import Sequence
from contextlib import suppress
from itertools import accumulate
from pathlib import Path

from focuscrawl.folder import CrawlFolder
from focuscrawl.records import Document, RawResponse
from focuscrawl.store.rows import digest_of
from focuscrawl.store.warc import info_record, response_record, text_record

MAX_FILE_BYTES = 10**9  # the size that the WARC standard advises
SCHEMA = """
CREATE TABLE IF NOT EXISTS archived (
    id INTEGER PRIMARY KEY,
    key INTEGER NOT NULL,
    digest INTEGER NOT NULL,  -- of the page's title and text
    is_response INTEGER NOT NULL,
    file INTEGER NOT NULL,
    end_offset INTEGER NOT NULL
);
CREATE INDEX IF NOT EXISTS archived_by_key ON archived (key);
"""
_LATEST_VERSION = "SELECT digest, is_response FROM archived WHERE key = ? ORDER BY id DESC LIMIT 1"


class Archive:
    def __init__(self, folder: CrawlFolder) -> None:
        self._db = folder.db
        self._directory = folder.warc_dir
        # With the id in their names, files copied in from another crawl are never taken for a torn tail.
        self._prefix = f"focuscrawl-{folder.id[:8]}"
        self.was_written = False
        self._db.ensure(SCHEMA)

    def add(self, pages: Sequence[tuple[Document, RawResponse | None]]) -> None:
        """Archive these versions of the pages, but none twice. Call inside a transaction."""
        versions: dict[int, tuple[int, bool]] = {}
        rows, records = [], []
        for document, raw in pages:
            key, url, when, digest = document.key, document.page.url, document.fetched_at, digest_of(document.page)
            latest = versions.get(key) or self._db.execute(_LATEST_VERSION, (key,)).fetchone()
            if not (latest and latest[0] == digest and (latest[1] or raw is None)):
                versions[key] = digest, raw is not None
                rows.append((key, *versions[key]))
                records.append(response_record(url, when, raw) if raw else text_record(url, when, document.page.text))
        if records:
            number, start = self._append(b"".join(records))
            ends = accumulate(map(len, records))
            self._db.executemany(
                "INSERT INTO archived VALUES (NULL, ?, ?, ?, ?, ?)",
                [(*row, number, start + end) for row, end in zip(rows, ends, strict=True)],
            )

    def cut_tail(self) -> None:
        """Make the files end where the database says they do."""
        with self._db.transaction():
            number, end = self._last_record()
            size = _size(self._path(number))
            if 0 < size < end:
                # A power cut kept the commits but not all of the file. Fall back to its last whole record.
                self._db.execute("DELETE FROM archived WHERE file = ? AND end_offset > ?", (number, size))
                number, end = self._last_record()
            if _size(self._path(number)) > end:
                os.truncate(self._path(number), end)
            while self._path(number := number + 1).exists():
                self._path(number).unlink()

    def _append(self, records: bytes) -> tuple[int, int]:
        """Returns the number of the file, and where in it they start."""
        self.was_written = True
        number, end = self._last_record()
        path = self._path(number)
        size, preface = _size(path), b""
        if number == 0 or end >= MAX_FILE_BYTES or size < end:  # the last: the user has moved the file away
            self.cut_tail()
            number, end, size = self._last_record()[0] + 1, 0, 0
            path = self._path(number)
            self._directory.mkdir(exist_ok=True)
            preface = info_record(path.name, time.time())
        try:
            if size > end:
                os.truncate(path, end)
            with path.open("ab") as file:
                file.write(preface + records)
        except OSError:
            with suppress(OSError):
                self.cut_tail()
            raise
        return number, end + len(preface)

    def _last_record(self) -> tuple[int, int]:
        row = self._db.execute("SELECT file, end_offset FROM archived ORDER BY id DESC LIMIT 1").fetchone()
        return (row[0], row[1]) if row else (0, 0)

    def _path(self, number: int) -> Path:
        return self._directory / f"{self._prefix}-{number:05}.warc.gz"


def _size(path: Path) -> int:
    try:
        return path.stat().st_size
    except FileNotFoundError:
        return 0
