"""A crawl's folder: where it is, what is in it, and who may crawl into it."""

import sqlite3
import uuid
from pathlib import Path
from typing import Self

from filelock import FileLock, Timeout

from focuscrawl.database import Database
from focuscrawl.errors import BadInput, FocusError

DEFAULT_ROOT = Path("crawls")
DATABASE_NAME = "crawl.sqlite"
LOCK_NAME = "crawl.lock"
# Long enough to outlast another process that only asks whether the folder is in use.
CLAIM_SECONDS = 0.3


class FolderInUse(BadInput):
    """Another process is crawling into the folder."""


class CrawlFolder:
    def __init__(self, path: Path, lock: FileLock | None = None) -> None:
        self.path = path
        self.warc_dir = path / "warc"
        self.models_dir = path / "models"
        self._lock = lock
        try:
            self.db = Database(path / DATABASE_NAME)
        except sqlite3.DatabaseError as error:
            raise FocusError(f"Cannot open {path / DATABASE_NAME}: {error}.") from error

    @classmethod
    def open(cls, path: Path) -> Self:
        """Open an existing crawl, whether or not it is running."""
        if not holds_crawl(path):
            raise BadInput(f"{path} holds no crawl.")
        return cls(path)

    @classmethod
    def claim(cls, path: Path) -> Self:
        """Open or create a crawl as its only crawler. The system drops the claim if the process dies."""
        lock = FileLock(path / LOCK_NAME, thread_local=False)
        try:
            path.mkdir(parents=True, exist_ok=True)
            lock.acquire(timeout=CLAIM_SECONDS)
        except Timeout:
            raise FolderInUse(f"{path} is in use by a running crawl. Stop it, or choose another crawl_dir.") from None
        except OSError as error:
            raise BadInput(f"Cannot write to crawl_dir {path}: {error.strerror}.") from error
        try:
            folder = cls(path, lock)
        except BaseException:
            lock.release()
            raise
        if folder.db.fact("folder_id") is None:
            folder.db.set_fact("folder_id", uuid.uuid4().hex)
        return folder

    @property
    def id(self) -> str:
        """Tells this folder's documents from others' in a shared index, wherever the folder is moved."""
        return str(self.db.fact("folder_id"))

    @property
    def topic_name(self) -> str:
        return str(self.db.fact("topic_name", ""))

    def is_running(self) -> bool:
        if self._lock:
            return True
        try:
            with FileLock(self.path / LOCK_NAME, timeout=0):
                return False
        except Timeout:
            return True
        except OSError:
            return False

    def close(self) -> None:
        self.db.close()
        if self._lock:
            self._lock.release()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


def holds_crawl(path: Path) -> bool:
    return (path / DATABASE_NAME).is_file()


def find_crawls(root: Path = DEFAULT_ROOT) -> list[Path]:
    """The crawls under `root`, workers' folders included."""
    found = [*root.glob(f"*/{DATABASE_NAME}"), *root.glob(f"*/worker-*/{DATABASE_NAME}")]
    return sorted(database.parent for database in found)
