"""The stores of a crawl's folders, read as one. Where several hold a page, its latest fetch counts."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from focuscrawl.folder import CrawlFolder
from focuscrawl.records import Document
from focuscrawl.store.pages import History, PageStore


class MergedStore:
    def __init__(self, folders: Sequence[CrawlFolder]) -> None:
        self.folders = folders
        self.stores = [PageStore(folder) for folder in folders]

    def holder(self, key: int) -> int | None:
        """The number of the folder whose copy of the page counts."""
        query = "SELECT fetched_at FROM pages WHERE key = ?"
        rows = (folder.db.execute(query, (key,)).fetchone() for folder in self.folders)
        fetched = {number: row[0] for number, row in enumerate(rows) if row}
        return max(fetched, key=fetched.__getitem__, default=None)

    def get(self, key: int) -> Document | None:
        number = self.holder(key)
        return None if number is None else self.stores[number].get(key)

    def history(self, key: int) -> History | None:
        number = self.holder(key)
        return None if number is None else self.stores[number].history(key)

    def kept(self, since: float | None = None, *, rejected: bool = False) -> Iterator[Document]:
        return self._counting(store.kept(since, rejected=rejected) for store in self.stores)

    def rows(self, columns: str, table: str = "pages") -> Iterator[list[Any]]:
        """These columns of each page. No text is read."""
        for number, folder in enumerate(self.folders):
            found = folder.db.execute(f"SELECT key, {columns} FROM {table}")
            yield from (row for key, *row in found if self._counts(number, key))

    def verdicts(self) -> dict[int, bool]:
        """Whether each page is kept, by its key."""
        return {key: bool(kept) for key, kept in self.rows("key, kept")}

    def best(self, count: int) -> list[Document]:
        found = self._counting(store.best(count) for store in self.stores)
        return sorted(found, key=lambda document: -document.relevance)[:count]

    def least_certain(self, threshold: float, count: int) -> list[Document]:
        found = self._counting(store.least_certain(threshold, count) for store in self.stores)
        return sorted(found, key=lambda document: abs(document.relevance - threshold))[:count]

    def count_kept(self) -> int:
        if len(self.stores) == 1:
            return self.stores[0].count_kept()
        return sum(1 for _ in self.rows("key", "searchable"))

    def _counting(self, by_folder: Iterable[Iterable[Document]]) -> Iterator[Document]:
        return (one for number, documents in enumerate(by_folder) for one in documents if self._counts(number, one.key))

    def _counts(self, number: int, key: int) -> bool:
        return len(self.stores) == 1 or self.holder(key) == number
