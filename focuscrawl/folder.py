"""A crawl's folder: where it is, what is in it, and who may crawl into it."""

import sqlite3
import uuid
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Self

from focuscrawl.database import Database
from focuscrawl.errors import BadInput, DamagedText, FocusError

if TYPE_CHECKING:
    from filelock import FileLock  # slow to import, and a search needs no lock

DEFAULT_ROOT = Path("crawls")
DATABASE_NAME = "crawl.sqlite"
LOCK_NAME = "crawl.lock"
REPORT_NAME = "report.html"
# Long enough to outlast another process that only asks whether the folder is in use.
CLAIM_SECONDS = 0.3


class FolderInUse(BadInput):
    """Another process is crawling into the folder."""


class CrawlFolder:
    def __init__(self, path: Path, lock: "FileLock | None" = None) -> None:
        self.path = path
        self.warc_dir = path / "warc"
        self.models_dir = path / "models"
        self._lock = lock
        # SQLite would take an emptied file for a new database.
        if holds_crawl(path) and not (path / DATABASE_NAME).stat().st_size and any(self.warc_dir.glob("*")):
            raise damaged(path, "it is empty")
        try:
            self.db = Database(path / DATABASE_NAME)
            self.db.fact("folder_id")  # so that a damaged schema shows here
        except sqlite3.DatabaseError as error:
            if is_damage(error):
                raise damaged(path, error) from error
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
        from filelock import FileLock, Timeout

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
    def shared_crawl_id(self) -> str:
        """Of the crawl in Redis that this folder last worked on; empty if there is none."""
        return str(self.db.fact("shared_crawl_id", ""))

    @property
    def topic_name(self) -> str:
        return str(self.db.fact("topic_name", ""))

    def is_running(self) -> bool:
        from filelock import FileLock, Timeout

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

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        self.close()
        if error and is_damage(error):
            raise damaged(self.path, error) from error


def is_damage(error: BaseException) -> bool:
    """Whether it comes of a corrupt database."""
    if isinstance(error, sqlite3.OperationalError) and str(error).startswith("Could not decode to UTF-8"):
        return True  # Python's own finding, which has no code
    code = getattr(error, "sqlite_errorcode", 0) & 0xFF
    return code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB) or isinstance(error, DamagedText)


def damaged(path: Path, cause: BaseException | str) -> FocusError:
    return FocusError(
        f"{path / DATABASE_NAME} is damaged ({cause}). "
        "Restore it from a backup, or `focuscrawl import` the files in warc/ into a new folder."
    )


def holds_crawl(path: Path) -> bool:
    return (path / DATABASE_NAME).is_file()


def holds_report(path: Path) -> bool:
    """The folder may be the user's own, and so may a file of that name."""
    return (path / REPORT_NAME).is_file() and b"focuscrawl report</title>" in (path / REPORT_NAME).read_bytes()


def crawl_folders(path: Path) -> list[Path]:
    """The folders of the crawl at `path`: itself if it holds one, and its workers' in the order of their numbers."""
    workers = sorted(path.glob("worker-*"), key=lambda worker: (len(worker.name), worker.name))
    return [folder for folder in (path, *workers) if holds_crawl(folder)]


@contextmanager
def open_folders(path: Path) -> Iterator[list[CrawlFolder]]:
    """At least one. A page may be in several of them, and then its latest fetch counts."""
    with ExitStack() as stack:
        folders = [stack.enter_context(CrawlFolder.open(folder)) for folder in crawl_folders(path) or [path]]
        try:
            yield folders
        except Exception as error:
            if len(folders) > 1 and is_damage(error):  # or the last folder to be opened would get the blame
                unsound = (folder.path for folder in folders if not folder.db.is_sound())
                raise damaged(next(unsound, path / "worker-*"), error) from error
            raise


def only_crawl() -> Path:
    """The working folder if it is a crawl's, else the one crawl in `crawls/`. Workers' folders count as one."""
    if crawl_folders(Path()):
        return Path()
    found = [path for path in sorted(DEFAULT_ROOT.glob("*")) if crawl_folders(path)]
    if not found:
        raise BadInput(f"There is no crawl in {DEFAULT_ROOT}/. Name one with --crawl-dir, or run `focuscrawl crawl`.")
    if len(found) > 1:
        raise BadInput(f"There are several crawls. Choose one with --crawl-dir: {', '.join(map(str, found))}")
    return found[0]


def find_crawls(root: Path = DEFAULT_ROOT) -> list[Path]:
    """The crawls under `root`, workers' folders included."""
    found = [*root.glob(f"*/{DATABASE_NAME}"), *root.glob(f"*/worker-*/{DATABASE_NAME}")]
    return sorted(database.parent for database in found)
