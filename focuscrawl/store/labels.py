"""People's verdicts on pages, numbered so that a running crawl can ask what is new."""

from typing import NamedTuple

from focuscrawl.database import Database

SCHEMA = """
CREATE TABLE IF NOT EXISTS labels (
    serial INTEGER PRIMARY KEY AUTOINCREMENT,
    key INTEGER NOT NULL UNIQUE,
    url TEXT NOT NULL,
    relevant INTEGER
);
"""


class Label(NamedTuple):
    serial: int
    key: int
    url: str
    relevant: bool | None  # None: the verdict was withdrawn


class Labels:
    def __init__(self, db: Database) -> None:
        self._db = db
        db.ensure(SCHEMA)

    def set(self, key: int, url: str, relevant: bool | None) -> None:
        """Replace the page's verdict. Saying the same again changes nothing."""
        with self._db.transaction():
            if self.get(key) != relevant:
                self._db.execute("REPLACE INTO labels (key, url, relevant) VALUES (?, ?, ?)", (key, url, relevant))

    def get(self, key: int) -> bool | None:
        row = self._db.execute("SELECT relevant FROM labels WHERE key = ?", (key,)).fetchone()
        return _verdict(row[0]) if row else None

    def since(self, serial: int) -> list[Label]:
        """The latest verdict of each page that got one after `serial`, oldest first. 0 gives them all."""
        rows = self._db.execute(
            "SELECT serial, key, url, relevant FROM labels WHERE serial > ? ORDER BY serial", (serial,)
        )
        return [Label(serial, key, url, _verdict(relevant)) for serial, key, url, relevant in rows]


def _verdict(stored: int | None) -> bool | None:
    return None if stored is None else bool(stored)
