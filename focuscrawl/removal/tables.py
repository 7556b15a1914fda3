"""Removed pages leave a folder's database."""

from collections.abc import Collection
from functools import lru_cache

from focuscrawl.database import Database
from focuscrawl.errors import FocusError
from focuscrawl.removal.rules import Targets
from focuscrawl.store.pages import BATCH, PageStore

# Every other table with a page's `key` or `url` is cleared of it. The queue keeps the URL out, the outbox tells
# Elasticsearch, and the rows of `archived` go with the records themselves.
_SPARED = ("frontier_urls", "outbox", "archived")
_COLUMNS = "SELECT t.name FROM sqlite_master t, pragma_table_info(t.name) c WHERE t.type = 'table' AND c.name = ?"


def covered_keys(db: Database, targets: Targets) -> set[int]:
    """Some tables name a URL even when its page is no longer stored, as after a refresh that found it gone."""
    tables = (_with(db, "key") & _with(db, "url")) - {"aliases"}  # whose key is the original's
    rows = (row for table in tables for row in db.execute(f"SELECT key, url FROM {table}"))
    return {key for key, url in rows if targets.covers(url)}


def erase_rows(db: Database, store: PageStore, keys: Collection[int], targets: Targets) -> None:
    ordered = sorted(keys)
    for start in range(0, len(ordered), BATCH):
        with db.transaction():
            for key in ordered[start : start + BATCH]:
                store.remove(key)
    with db.transaction():
        db.execute("CREATE TEMP TABLE erased (key INTEGER PRIMARY KEY)")
        db.executemany("INSERT INTO erased VALUES (?)", zip(ordered))
        for table in _with(db, "key"):
            db.execute(f"DELETE FROM {table} WHERE key IN erased")
        db.execute("DROP TABLE erased")
        for table in _with(db, "url"):
            urls = [url for (url,) in db.execute(f"SELECT url FROM {table}") if targets.covers(url)]
            db.executemany(f"DELETE FROM {table} WHERE url = ?", zip(urls))


def forget_anchors(db: Database, targets: Targets) -> None:
    """The text of a link on the page is the page's own, and that of a link to it is mostly its title.

    Another spider's request may carry more of the page. Only a link that is yet to be fetched keeps it.
    """
    if "frontier_urls" in {name for (name,) in db.execute(_COLUMNS, ("anchor",))}:  # else the queue is in Redis
        db.connection.create_function("is_removed", 1, lru_cache(10_000)(targets.covers))
        db.execute(
            "UPDATE frontier_urls SET anchor = '', "
            "request = iif(outcome IS NULL AND NOT is_removed(url), request, NULL) "
            "WHERE (anchor != '' OR request IS NOT NULL) AND (is_removed(parent_url) OR is_removed(url))"
        )


def wipe(db: Database, store: PageStore) -> None:
    """A deletion leaves the words in the index's old segments, and the bytes in free space and in the log."""
    store.rebuild_index()
    db.execute("VACUUM")
    (is_blocked, _, _) = db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
    if is_blocked:
        raise FocusError(f"Another program is reading {db.path}, so its old bytes remain. Run the removal again.")


def _with(db: Database, column: str) -> set[str]:
    return {name for (name,) in db.execute(_COLUMNS, (column,))}.difference(_SPARED)
