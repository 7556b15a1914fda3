"""The WARC files, kept in step with the database.

A record counts once the transaction that notes its end has committed. Whatever lies beyond that end
is taken off before anything else is written: a torn record is dropped, and whole ones are set aside,
since the database may be an older copy. Writers hold the database's write lock, so several processes
can share the files.
"""

import logging
import os
import time
import zlib
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path

from focuscrawl.folder import CrawlFolder
from focuscrawl.records import Document, RawResponse
from focuscrawl.store.rows import digest_of
from focuscrawl.store.warc import info_record, last_response, response_record, text_record

logger = logging.getLogger(__name__)

MAX_FILE_BYTES = 10**9  # the size that the WARC standard advises
SET_ASIDE = "set-aside"  # beside `warc/`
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
CREATE TABLE IF NOT EXISTS lost_records (key INTEGER PRIMARY KEY);  -- pages whose latest record was cut off
"""
_LATEST_VERSION = "SELECT digest, is_response FROM archived WHERE key = ? ORDER BY id DESC LIMIT 1"
_CUT_OFF = """
SELECT key FROM archived a WHERE file = ? AND end_offset > ? AND id = (SELECT max(id) FROM archived WHERE key = a.key)
"""
_RESPONSE = """
SELECT file, coalesce((SELECT iif(file = a.file, end_offset, 0) FROM archived WHERE id < a.id ORDER BY id DESC), 0),
end_offset FROM archived a WHERE key = ? AND digest = ? AND is_response ORDER BY id DESC LIMIT 1
"""
_CHUNK_BYTES = 1 << 16
_DRAFT_FACT = "archive_draft"  # the file whose draft the database describes


class Archive:
    def __init__(self, folder: CrawlFolder) -> None:
        self._db = folder.db
        self._directory = folder.warc_dir
        # With the id in their names, files copied in from another crawl are never taken for a torn tail.
        self._prefix = f"focuscrawl-{folder.id[:8]}"
        self.was_written = False
        self._db.ensure(SCHEMA)

    def add(self, document: Document, raw: RawResponse | None) -> None:
        """Archive this version of the page, but not twice. Call inside a transaction."""
        if document.page.noarchive:
            return
        key, url, when, digest = document.key, document.page.url, document.fetched_at, digest_of(document.page)
        refills = raw and self._db.execute("DELETE FROM lost_records WHERE key = ?", (key,)).rowcount
        latest = self._db.execute(_LATEST_VERSION, (key,)).fetchone()
        if not refills and latest and latest[0] == digest and (latest[1] or raw is None):
            return
        record = response_record(url, when, raw) if raw else text_record(url, when, document.page.text)
        row = (key, digest, raw is not None, *self._append(record))
        self._db.execute("INSERT INTO archived VALUES (NULL, ?, ?, ?, ?, ?)", row)

    def response_of(self, document: Document) -> RawResponse | None:
        """The response that this version of the page came from. None if no file holds it whole."""
        row = self._db.execute(_RESPONSE, (document.key, digest_of(document.page))).fetchone()
        if row is None:
            return None
        number, start, end = row
        try:
            with self._path(number).open("rb") as file:
                file.seek(start)
                return last_response(file.read(end - start), document.page.url)
        except FileNotFoundError:
            return None

    def note_reread(self, old: Document, new: Document) -> None:
        """The same record now gives another text."""
        change = (digest_of(new.page), old.key, digest_of(old.page))
        self._db.execute("UPDATE archived SET digest = ? WHERE key = ? AND digest = ?", change)

    def lost(self) -> list[int]:
        """The keys of the kept pages whose records were in the lost part of a file. It changes nothing."""
        keys = {key for (key,) in self._db.execute("SELECT key FROM lost_records")}
        for number, size in self._shortened():
            keys.update(key for (key,) in self._db.execute(_CUT_OFF, (number, size)))
        is_kept = "SELECT 1 FROM pages WHERE key = ? AND kept AND NOT noarchive"
        return sorted(key for key in keys if self._db.execute(is_kept, (key,)).fetchone())

    def repair(self) -> None:
        """Make the files end where the database says they do, and the database where a shortened file does."""
        with self._db.transaction():
            self._move_draft()
            for number, size in self._shortened():
                self._forget_beyond(number, size)
            number, end = self._last_record()
            self._cut(self._path(number), end)
            for path in sorted(self._directory.glob(f"{self._prefix}-{'[0-9]' * 5}.warc.gz")):
                if path.name > self._path(number).name:
                    self._cut(path, 0)

    def replace_with_draft(self, path: Path, dropped: Sequence[tuple[int, int]]) -> None:
        """Its draft is the file without the records at these offsets. Once that is noted, `repair` can finish."""
        number = next((number for number in self._numbers() if self._path(number) == path), None)
        if number is None:
            draft_of(path).replace(path)
            return
        self._db.execute("PRAGMA synchronous = FULL")  # a power cut must not keep the new file with the old offsets
        with self._db.transaction():
            query = "SELECT id, end_offset FROM archived WHERE file = ? ORDER BY end_offset"
            shift, later = 0, list(reversed(dropped))
            for row, end in self._db.execute(query, (number,)).fetchall():
                while later and later[-1][1] < end:
                    shift += later[-1][1] - later.pop()[0]
                if later and later[-1][1] == end:
                    self._db.execute("DELETE FROM archived WHERE id = ?", (row,))
                elif shift:
                    self._db.execute("UPDATE archived SET end_offset = ? WHERE id = ?", (end - shift, row))
            self._db.set_fact(_DRAFT_FACT, path.name)
        self.repair()

    def moved_away(self) -> list[str]:
        return [path.name for path in map(self._path, self._numbers()) if not path.exists()]

    def _numbers(self) -> list[int]:
        return [number for (number,) in self._db.execute("SELECT DISTINCT file FROM archived ORDER BY file")]

    def _move_draft(self) -> None:
        if name := self._db.fact(_DRAFT_FACT):
            with suppress(FileNotFoundError):
                draft_of(self._directory / name).replace(self._directory / name)
            self._db.set_fact(_DRAFT_FACT, "")

    def _shortened(self) -> list[tuple[int, int]]:
        """Each such file's number and size. One that is missing is taken to have been moved away on purpose."""
        ends = self._db.execute("SELECT file, max(end_offset) FROM archived GROUP BY file").fetchall()
        files = [(number, self._path(number), end) for number, end in ends]
        return [(number, _size(path)) for number, path, end in files if path.exists() and _size(path) < end]

    def _forget_beyond(self, number: int, size: int) -> None:
        """Fall back to the file's last whole record."""
        path = self._path(number)
        logger.warning("The archive file %s is shorter than it was written.", path)
        self._db.execute(f"INSERT OR IGNORE INTO lost_records {_CUT_OFF}", (number, size))
        self._db.execute("DELETE FROM archived WHERE file = ? AND end_offset > ?", (number, size))
        whole = 0
        # The file is read, not the database, which may be of another day than the file.
        with suppress(zlib.error):
            for end in _record_ends(path, 0):
                whole = end
        self._cut(path, whole)

    def _cut(self, path: Path, end: int) -> None:
        if _size(path) > end and _holds_pages(path, end):
            aside = self._directory.with_name(SET_ASIDE) / f"{time.time_ns()}-{path.name}"
            aside.parent.mkdir(exist_ok=True)
            copy_without(path, [(0, end)], aside)
            logger.warning(
                "%s held records that the database does not know, as after a kill or with a restored database. "
                "They are now in %s.",
                *(path, aside),
            )
        if not end:
            path.unlink(missing_ok=True)
        elif _size(path) > end:
            os.truncate(path, end)

    def _append(self, record: bytes) -> tuple[int, int]:
        """Returns the number of the file, and where in it the record ends."""
        self.was_written = True
        number, end = self._last_record()
        if number == 0 or end >= MAX_FILE_BYTES or _size(self._path(number)) != end:
            self.repair()
            number, end = self._last_record()
        if number == 0 or end >= MAX_FILE_BYTES or _size(self._path(number)) != end:  # the last: it was moved away
            number, end = number + 1, 0
            self._directory.mkdir(exist_ok=True)
            record = info_record(self._path(number).name, time.time()) + record
        try:
            with self._path(number).open("ab") as file:
                file.write(record)
        except OSError:
            with suppress(OSError):
                self.repair()
            raise
        return number, end + len(record)

    def _last_record(self) -> tuple[int, int]:
        row = self._db.execute("SELECT file, end_offset FROM archived ORDER BY id DESC LIMIT 1").fetchone()
        return (row[0], row[1]) if row else (0, 0)

    def _path(self, number: int) -> Path:
        return self._directory / f"{self._prefix}-{number:05}.warc.gz"


def draft_of(path: Path) -> Path:
    return path.with_name(f"{path.name}.new")


def _size(path: Path) -> int:
    try:
        return path.stat().st_size
    except FileNotFoundError:
        return 0


def _record_ends(path: Path, start: int) -> Iterator[int]:
    """Where each whole record from `start` on ends. Raises `zlib.error` at bytes that are no record."""
    with path.open("rb") as file:
        file.seek(start)
        member = zlib.decompressobj(wbits=31)
        while chunk := file.read(_CHUNK_BYTES):
            member.decompress(chunk)
            if member.eof:
                yield file.seek(-len(member.unused_data), os.SEEK_CUR)
                member = zlib.decompressobj(wbits=31)


def _holds_pages(path: Path, start: int) -> bool:
    """False if there is only a torn record from `start` on, or the file's own description."""
    try:
        return any(islice(_record_ends(path, start), 0 if start else 1, None))
    except zlib.error:
        return True  # there is no telling what it is


def copy_without(path: Path, spans: Sequence[tuple[int, int]], target: Path) -> None:
    """Whole and on the disk, or not at all."""
    try:
        with path.open("rb") as source, target.open("wb") as copy:
            for start, end in [*spans, (path.stat().st_size, 0)]:
                while data := source.read(min(start - source.tell(), 1 << 20)):
                    copy.write(data)
                source.seek(end)
            copy.flush()
            os.fsync(copy.fileno())
    except BaseException:
        target.unlink(missing_ok=True)
        raise
