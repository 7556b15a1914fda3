"""The human index: phrases and notes that a person adds to a page.

They hang on the page's key and not on its row, so they outlast a new fetch, a rejection and even the
page's removal. Change them through `PageStore`, which keeps the indexes in step.
"""

import time
from typing import NamedTuple

from focuscrawl.database import Database
from focuscrawl.errors import BadInput
from focuscrawl.terminal import printable

MAX_NOTE_LENGTH = 2_000
SCHEMA = """
CREATE TABLE IF NOT EXISTS notes (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    key INTEGER NOT NULL,
    text TEXT NOT NULL,
    added_at REAL NOT NULL,
    UNIQUE (key, text)
);
"""


class Note(NamedTuple):
    id: int
    text: str
    added_at: float


class Notes:
    def __init__(self, db: Database) -> None:
        self._db = db
        db.ensure(SCHEMA)

    def of(self, key: int) -> list[Note]:
        rows = self._db.execute("SELECT id, text, added_at FROM notes WHERE key = ? ORDER BY id", (key,))
        return [Note(*row) for row in rows]

    def texts(self, key: int) -> list[str]:
        return [note.text for note in self.of(key)]

    def add(self, key: int, text: str) -> None:
        text = " ".join(printable(text).split())
        if not text:
            raise BadInput("The note is empty.")
        if len(text) > MAX_NOTE_LENGTH:
            raise BadInput(f"The note has {len(text):,} characters, and the limit is {MAX_NOTE_LENGTH:,}.")
        self._db.execute("INSERT OR IGNORE INTO notes (key, text, added_at) VALUES (?, ?, ?)", (key, text, time.time()))

    def remove(self, key: int, note_id: int) -> None:
        if note_id not in {note.id for note in self.of(key)}:
            raise BadInput(f"The page has no note {note_id}.")
        self._db.execute("DELETE FROM notes WHERE id = ?", (note_id,))
