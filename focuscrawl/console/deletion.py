"""Deleting a crawl: its folder's files, its documents in Elasticsearch, and its queue in Redis."""

from contextlib import suppress
from pathlib import Path

from filelock import FileLock, Timeout

from focuscrawl.console.catalogue import FAILURES, collection_root, opened
from focuscrawl.control.stored_crawl import StoredCrawl
from focuscrawl.errors import FocusError
from focuscrawl.folder import CLAIM_SECONDS, DATABASE_NAME, LOCK_NAME, REPORT_NAME, FolderInUse, holds_report
from focuscrawl.records import Outcome
from focuscrawl.relevance.model_file import FILE_NAME
from focuscrawl.store.archive import SET_ASIDE
from focuscrawl.store.elastic.config import ElasticConfig

# The folder may be one of the user's own, so only what a crawl writes is deleted. The database is last,
# so that the crawl stays listed until the rest has gone.
_FILES = (
    "warc/focuscrawl-*.warc.gz",
    "warc/focuscrawl-*.warc.gz.new",
    f"{SET_ASIDE}/*.warc.gz",
    f"models/{FILE_NAME}",
    f"models/{FILE_NAME}.tmp",
    *(DATABASE_NAME + ending for ending in ("-wal", "-shm", "-journal", "")),
)


def delete_crawl(path: Path, elastic: ElasticConfig | None) -> list[str]:
    """Returns what could not be reached, and so stays. A damaged crawl can be deleted too."""
    try:
        with FileLock(path / LOCK_NAME, timeout=CLAIM_SECONDS):
            left = _leave_servers(path, elastic)
            with suppress(OSError):
                if holds_report(path):
                    (path / REPORT_NAME).unlink()
            for file in (file for pattern in _FILES for file in list(path.glob(pattern))):
                file.unlink(missing_ok=True)
            (path / LOCK_NAME).unlink(missing_ok=True)
    except Timeout:
        raise FolderInUse("The crawl is running. Stop it first.") from None
    for folder in (path / "warc", path / SET_ASIDE, path / "models", path, collection_root(path)):
        with suppress(OSError):  # it holds something else
            if folder.resolve() != Path.cwd():
                folder.rmdir()
    return left


def _leave_servers(path: Path, elastic: ElasticConfig | None) -> list[str]:
    left = []
    try:
        with opened(path) as crawl:
            try:
                _leave_index(crawl, elastic)
            except FocusError as error:
                left.append(f"Its pages are still in Elasticsearch. {error}")
            try:
                _leave_redis(crawl)
            except FocusError as error:
                left.append(f"Its queue is still in Redis. {error}")
    except FAILURES:
        left.append("It could not be read, so anything that it had in Elasticsearch or Redis is still there.")
    return left


def _leave_index(crawl: StoredCrawl, elastic: ElasticConfig | None) -> None:
    if not crawl.store.outbox.position():
        return
    if elastic is None:
        raise FocusError("This console was started without FOCUS_ELASTICSEARCH_URL.")
    from focuscrawl.store.elastic.client import ElasticClient  # slow to import

    with ElasticClient(elastic, crawl.folder.topic_name) as client:
        client.refresh()
        client.delete({"term": {"folder": crawl.folder.id}})
        client.refresh()


def _leave_redis(crawl: StoredCrawl) -> None:
    """The last worker takes the queue with it. Any other gives its pages up."""
    from focuscrawl.frontier.redis import RedisFrontier

    frontier = crawl.frontier
    if not isinstance(frontier, RedisFrontier):
        return
    folder, team = crawl.folder, frontier.team
    members = team.members()
    others = [member for member in members if member.id != folder.id]
    if folder.shared_crawl_id and others == members:  # Redis was emptied since, and what it has now is not ours
        return
    is_needed = any(member.kept or member.running for member in others)
    if others and not is_needed:
        rejected = [record.entry.key for record in frontier.ended([Outcome.REJECTED])]
        is_needed = any(team.held_by(member.id, rejected) for member in others)
    if is_needed:
        team.hold({})
    else:
        frontier.reset()
