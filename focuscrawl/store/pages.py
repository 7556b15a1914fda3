"""Every judged page of a crawl. Each change reaches the text index, the archive and the outbox with it.

A method that writes is one transaction, or joins the caller's.
"""

import sqlite3
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from typing import NamedTuple

from focuscrawl.errors import BadInput
from focuscrawl.folder import CrawlFolder
from focuscrawl.parsing.copies import is_copy
from focuscrawl.parsing.opt_outs import in_order
from focuscrawl.records import Document, Page, RawResponse
from focuscrawl.store import rows
from focuscrawl.store.archive import Archive
from focuscrawl.store.duplicates import Duplicates
from focuscrawl.store.labels import Labels
from focuscrawl.store.notes import Note, Notes
from focuscrawl.store.outbox import Outbox
from focuscrawl.store.search.text_index import TextIndex
from focuscrawl.store.vectors import PageVectors

BATCH = 200
_UPSERT = f"""
INSERT INTO pages ({", ".join(rows.COLUMNS)}, first_seen, changed_at) VALUES ({"?, " * len(rows.COLUMNS)} ?, ?)
ON CONFLICT (key) DO UPDATE SET {", ".join(f"{name} = excluded.{name}" for name in rows.COLUMNS[1:])}
RETURNING id
"""
_REPACK = "UPDATE page_texts SET packed = ? WHERE id = (SELECT id FROM pages WHERE key = ?)"
_UNLABELLED = "NOT EXISTS (SELECT 1 FROM labels WHERE labels.key = pages.key AND relevant IS NOT NULL)"


class History(NamedTuple):
    url: str
    title: str
    first_seen: float  # when it was first stored, or came to be kept
    changed_at: float  # when the title or text last changed, or the page came to be kept


class PageStore:
    def __init__(self, folder: CrawlFolder) -> None:
        self._db = db = folder.db
        db.ensure(rows.SCHEMA)
        self.labels = Labels(db)
        self.outbox = Outbox(db)
        self.vectors = PageVectors(db)
        self.on_recovered: Callable[[Document], None] | None = None  # told of a page that `rejudge` comes to keep
        self._dropped: set[int] = set()  # by `rejudge`; these were kept before, so they are no news
        self._notes = Notes(db)
        self._index = TextIndex(db)
        self.duplicates = Duplicates(db)
        self.archive = Archive(folder)
        if self._index.unwritten():
            # On a full disk, the other pages can still be read.
            with suppress(sqlite3.OperationalError), db.transaction():
                for document in filter(None, map(self.get, self._index.unwritten())):
                    self._index.remove(document, [])
                    self._index.add(document, self._notes.texts(document.key))

    def save(self, document: Document, raw: RawResponse | None = None, now: float | None = None) -> None:
        """Store a page or its new version. Saving it again adds nothing. `now` is for one that was fetched earlier."""
        document = rows.storable(document)
        with self._db.transaction():
            self._write(self.get(document.key), document, now or document.fetched_at)
            if document.kept:
                self.archive.add(document, raw)

    def rejudge(self, key: int, relevance: float, kept: bool, subtopic: str, keywords: Sequence[str]) -> None:
        """Change the verdict on a stored page; nothing happens if there is none."""
        with self._db.transaction():
            if old := self.get(key):
                new = replace(old, relevance=relevance, kept=kept, subtopic=subtopic, keywords=list(keywords))
                new = rows.storable(new)
                self._write(old, new, time.time())
                if kept:
                    self.archive.add(new, None)
                self._report_verdict(old, new)

    def _report_verdict(self, old: Document, new: Document) -> None:
        if old.kept and not new.kept:
            self._dropped.add(new.key)
        elif new.kept and not old.kept and self.on_recovered and new.key not in self._dropped:
            self.on_recovered(new)

    def of_format_1(self) -> list[int]:
        """The keys of the pages that were stored before there was Markdown or metadata."""
        return [key for (key,) in self._db.execute(rows.OF_FORMAT_1)]

    def reread(self, old: Document, page: Page) -> None:
        """Take a new parse of the same response. The verdict stays, and the page does not count as changed."""
        with self._db.transaction():
            current, history = self.get(old.key), self.history(old.key)
            if current and history and current.page == old.page:  # else a running crawl has fetched it again
                opt_outs = in_order({*current.page.opt_outs, *page.opt_outs})
                new = rows.storable(replace(current, page=replace(page, opt_outs=opt_outs)))
                self._write(current, new, history.changed_at)
                self._db.execute(_REPACK, (rows.packed_texts(new.page), new.key))
                self.archive.note_reread(current, new)

    def remove(self, key: int) -> None:
        """Forget a page. Its notes, its label and what was archived stay."""
        with self._db.transaction():
            if not (old := self.get(key)):
                return
            if old.kept:
                self._index.remove(old, self._notes.texts(key))
                self.outbox.add(key)
            (page_id,) = self._db.execute("DELETE FROM pages WHERE key = ? RETURNING id", (key,)).fetchall()[0]
            self._db.execute("DELETE FROM page_texts WHERE id = ?", (page_id,))
            self.duplicates.replace(page_id, old.page, None)

    def get(self, key: int) -> Document | None:
        found = self._select("WHERE key = ?", key)
        return found[0] if found else None

    def latest_of(self, host: str, count: int) -> list[Document]:
        """The kept and rejected pages of a host that were stored last."""
        return self._select("WHERE instr(url, ?) IN (5, 6) ORDER BY id DESC LIMIT ?", f"://{host}/", count)

    def scan(self, after_key: int | None, count: int) -> list[Document]:
        """Kept and rejected pages in the order of their keys."""
        if after_key is None:
            return self._select("ORDER BY key LIMIT ?", count)
        return self._select("WHERE key > ? ORDER BY key LIMIT ?", after_key, count)

    def kept(self, since: float | None = None, *, rejected: bool = False) -> Iterator[Document]:
        """Or else the `rejected`, in the order they were first stored; with `since`, those new or changed from then on.

        It reads in batches, so a slow reader does not keep a running crawl's log from being emptied.
        """
        query = f"{rows.SELECT} WHERE id > ? AND kept != ? AND changed_at >= ? ORDER BY id LIMIT {BATCH}"
        last_id = 0
        while batch := self._db.execute(query, (last_id, rejected, since or 0)).fetchall():
            last_id = batch[-1][-1]
            yield from map(rows.document_of, batch)

    def best(self, count: int) -> list[Document]:
        return self._select("WHERE kept ORDER BY relevance DESC LIMIT ?", count)

    def least_certain(self, threshold: float, count: int) -> list[Document]:
        """The unlabelled pages, kept or not, whose relevance is nearest to the threshold."""
        above = self._select(f"WHERE relevance >= ? AND {_UNLABELLED} ORDER BY relevance LIMIT ?", threshold, count)
        below = self._select(f"WHERE relevance < ? AND {_UNLABELLED} ORDER BY relevance DESC LIMIT ?", threshold, count)
        return sorted(above + below, key=lambda document: abs(document.relevance - threshold))[:count]

    def count_kept(self) -> int:
        return int(self._db.execute("SELECT count(*) FROM searchable").fetchone()[0])

    def is_kept(self, key: int) -> bool:
        return bool(self._db.execute("SELECT 1 FROM searchable WHERE key = ?", (key,)).fetchone())

    def refusing(self, purpose: str) -> set[int]:
        """The keys of the pages whose publishers refuse it. They were stored for another purpose."""
        return {key for (key,) in self._db.execute("SELECT key FROM pages WHERE instr(opt_outs, ?)", (purpose,))}

    def expired(self) -> list[int]:
        """The keys of the pages whose `unavailable_after` date has passed."""
        query = "SELECT key FROM pages WHERE expires_at AND expires_at <= ?"
        return [key for (key,) in self._db.execute(query, (time.time(),))]

    def history(self, key: int) -> History | None:
        row = self._db.execute("SELECT url, title, first_seen, changed_at FROM pages WHERE key = ?", (key,)).fetchone()
        return History(*row) if row else None

    def original_of(self, key: int, page: Page) -> Document | None:
        """The page that this one copies, among those stored before it."""
        look_alikes = filter(None, map(self.get, self.duplicates.look_alikes(key, page)))
        return next((other for other in look_alikes if is_copy(page, other.page)), None)

    def notes(self, key: int) -> list[Note]:
        return self._notes.of(key)

    def add_note(self, key: int, text: str) -> None:
        with self._changing_notes(key):
            self._notes.add(key, text)

    def remove_note(self, key: int, note_id: int) -> None:
        with self._changing_notes(key):
            self._notes.remove(key, note_id)

    def rebuild_index(self) -> None:
        """Build the embedded index anew. Searches see the old one until the new one is whole."""
        with self._db.transaction():
            self._index.clear()
            for document in self.kept():
                self._index.add(document, self._notes.texts(document.key))

    def close(self) -> None:
        """Leave the archive whole even if the last save was rolled back. The folder stays open."""
        if self.archive.was_written:
            # On a failing disk this must not hide the first error; the next run's `repair` makes up for it.
            with suppress(OSError, sqlite3.Error):
                self.archive.repair()

    def _select(self, clause: str, *parameters: float | str) -> list[Document]:
        return [rows.document_of(row) for row in self._db.execute(f"{rows.SELECT} {clause}", parameters)]

    def _write(self, old: Document | None, new: Document, now: float) -> None:
        if old != new:
            self._write_rows(old, new, now)
            self._write_index(old, new)
        if new.page.vector and not (old and old.page.vector == new.page.vector):
            self.vectors.put(new.key, new.page.vector)
        elif old and not new.page.vector and (old.page.title, old.page.text) != (new.page.title, new.page.text):
            self.vectors.drop(new.key)

    def _write_rows(self, old: Document | None, new: Document, now: float) -> None:
        (page_id,) = self._db.execute(_UPSERT, (*rows.values_of(new), now, now)).fetchall()[0]
        if not old or rows.texts_of(old.page) != rows.texts_of(new.page):  # or a page of format 1 would pass for new
            self._db.execute("REPLACE INTO page_texts VALUES (?, ?)", (page_id, rows.packed_texts(new.page)))
        if not old or old.page != new.page:
            self.duplicates.replace(page_id, old.page if old else None, new.page)
        if not old:
            self.duplicates.drop_alias(new.page.url)
        elif new.kept and not old.kept:
            self._db.execute("UPDATE pages SET first_seen = ?1, changed_at = ?1 WHERE id = ?2", (now, page_id))
        elif (old.page.title, old.page.text) != (new.page.title, new.page.text):
            self._db.execute("UPDATE pages SET changed_at = ? WHERE id = ?", (now, page_id))

    def _write_index(self, old: Document | None, new: Document) -> None:
        indexed = old if old and old.kept else None
        if not indexed and not new.kept:
            return
        self.outbox.add(new.key)
        if indexed and new.kept and (indexed.page, indexed.keywords) == (new.page, new.keywords):
            self._index.update(new)
            return
        if indexed:
            self._index.remove(indexed, self._notes.texts(new.key))
        if new.kept:
            self._index.add(new, self._notes.texts(new.key))

    @contextmanager
    def _changing_notes(self, key: int) -> Iterator[None]:
        with self._db.transaction():
            if not (document := self.get(key)):
                raise BadInput("That page is not stored in this crawl.")
            before = self._notes.texts(key)
            yield
            if document.kept:
                self._index.remove(document, before)
                self._index.add(document, self._notes.texts(key))
                self.outbox.add(key)
