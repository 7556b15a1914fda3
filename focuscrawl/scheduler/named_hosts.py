"""The hosts and ports that the user named, which a crawl may enter even if they are private."""

from collections.abc import Iterable

from focuscrawl.database import Database
from focuscrawl.runtime.sharing import Shared
from focuscrawl.scheduler.addresses import endpoint_of


class NamedHosts:
    def __init__(self, db: Database, shared: Shared | None) -> None:
        self._db = db
        self._shared = shared
        db.ensure("CREATE TABLE IF NOT EXISTS named_hosts (endpoint TEXT PRIMARY KEY) WITHOUT ROWID")

    def add(self, urls: Iterable[str]) -> None:
        endpoints = {endpoint_of(url) for url in urls}
        with self._db.transaction():
            self._db.executemany("INSERT OR IGNORE INTO named_hosts VALUES (?)", [(name,) for name in endpoints])
        if self._shared:
            for endpoint in endpoints:
                self._shared.mark(f"named {endpoint}")

    def __contains__(self, endpoint: object) -> bool:
        if self._db.execute("SELECT 1 FROM named_hosts WHERE endpoint = ?", (endpoint,)).fetchone():
            return True
        return bool(self._shared and self._shared.is_marked(f"named {endpoint}"))
