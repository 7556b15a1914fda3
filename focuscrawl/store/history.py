"""The order in which pages were downloaded, and how the runs went."""

import time
from typing import NamedTuple

from focuscrawl.database import Database
from focuscrawl.records import Entry, Outcome, StopReason

_SCHEMA = """
CREATE TABLE IF NOT EXISTS fetches (
    serial INTEGER PRIMARY KEY, key INTEGER NOT NULL, url TEXT NOT NULL, at REAL NOT NULL,
    predicted REAL NOT NULL, relevance REAL, outcome TEXT NOT NULL
);
CREATE TABLE IF NOT EXISTS runs (
    serial INTEGER PRIMARY KEY, started_at REAL NOT NULL, ended_at REAL, reason TEXT NOT NULL DEFAULT '',
    message TEXT NOT NULL DEFAULT ''
);
"""


class Fetch(NamedTuple):
    serial: int
    key: int
    url: str
    at: float
    predicted: float  # the link's score when it was fetched
    relevance: float | None  # None for a page that was not judged
    outcome: str


class PastRun(NamedTuple):
    started_at: float
    ended_at: float | None  # None while it runs, and for ever if it was killed
    reason: str
    message: str  # the error that ended it


class History:
    def __init__(self, db: Database) -> None:
        self._db = db
        db.ensure(_SCHEMA)

    def add_fetch(self, entry: Entry, relevance: float | None, outcome: Outcome) -> None:
        row = (entry.key, entry.url, time.time(), entry.score, relevance, outcome.value)
        self._db.execute("INSERT INTO fetches VALUES (NULL, ?, ?, ?, ?, ?, ?)", row)

    def latest_fetches(self, count: int) -> list[Fetch]:
        return [Fetch(*row) for row in self._db.execute("SELECT * FROM fetches ORDER BY serial DESC LIMIT ?", (count,))]

    def begin_run(self) -> None:
        self._db.execute("INSERT INTO runs (started_at) VALUES (?)", (time.time(),))

    def end_run(self, reason: str, message: str) -> None:
        self._db.execute(
            "UPDATE runs SET ended_at = ?, reason = ?, message = ? WHERE serial = (SELECT max(serial) FROM runs)",
            (time.time(), reason, message),
        )

    def end_killed_run(self) -> None:
        """For whoever claims the folder without running its crawl. The claim would make such a run look alive."""
        if (run := self.last_run()) and run.ended_at is None:
            self.end_run(StopReason.KILLED, "")

    def last_run(self) -> PastRun | None:
        row = self._db.execute("SELECT started_at, ended_at, reason, message FROM runs ORDER BY serial DESC").fetchone()
        return PastRun(*row) if row else None
