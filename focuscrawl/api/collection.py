"""A crawl's pages, whether or not it is running."""

import os
import sqlite3
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import reduce
from operator import or_
from pathlib import Path
from typing import IO, TYPE_CHECKING, Unpack

from focuscrawl.api import exporting
from focuscrawl.api.exporting import Destination
from focuscrawl.api.results import Hit, Hits
from focuscrawl.api.selection import Choice, Selection
from focuscrawl.api.texts import Texts, checked_url, texts_of
from focuscrawl.errors import BadInput, FocusError
from focuscrawl.folder import CrawlFolder, only_crawl, open_folders
from focuscrawl.parsing.urls import key_of
from focuscrawl.records import Document
from focuscrawl.store.chunks import CHUNK_SIZE, Chunk, chunks_of
from focuscrawl.store.elastic.config import ElasticConfig
from focuscrawl.store.fields import StoredPage, item_fields
from focuscrawl.store.merged import MergedStore
from focuscrawl.store.search.base import Results
from focuscrawl.store.search.indexes import open_index
from focuscrawl.store.search.query import Query, read_query
from focuscrawl.store.search.searcher import search, similar

if TYPE_CHECKING:
    from focuscrawl.control.labelling import LabelChanges
    from focuscrawl.control.status import CrawlStatus
    from focuscrawl.removal.plan import Removal
    from focuscrawl.removal.rules import Targets


class Collection:
    """The crawl in a folder, or in its `worker-N` folders. With no `path`, the only crawl in `crawls/`.

    Each call opens the folders anew. So there is nothing to close, threads may share a collection, and it
    sees what a running crawl has stored meanwhile.
    """

    def __init__(self, path: str | os.PathLike[str] | None = None) -> None:
        self.path = only_crawl() if path is None else Path(path).expanduser()
        self._root = self.path.absolute()  # the program may change its working folder
        with self.folders() as folders:
            self.topic = folders[0].topic_name

    def __repr__(self) -> str:
        return f"Collection({str(self.path)!r})"

    def __len__(self) -> int:
        """How many pages are kept."""
        with self.folders() as folders:
            return MergedStore(folders).count_kept()

    def __iter__(self) -> Iterator[StoredPage]:
        return self.pages()

    def pages(self, **choice: Unpack[Choice]) -> Iterator[StoredPage]:
        """The kept pages, or those of the `choice`, read as they are asked for."""
        documents = self._documents(Selection(choice))
        return (StoredPage(**item_fields(document, self.topic)) for document in documents)

    def chunks(self, size: int = CHUNK_SIZE, **choice: Unpack[Choice]) -> Iterator[Chunk]:
        """The same pages, cut into passages of at most `size` characters."""
        size = exporting.checked_chunk_size(size)
        return (chunk for document in self._documents(Selection(choice)) for chunk in chunks_of(document, size))

    def export(
        self, out: Destination, format: str = "jsonl", *, chunk_size: int = CHUNK_SIZE, **choice: Unpack[Choice]
    ) -> int:
        """Write jsonl, csv, urls or chunks to a file or a stream, or markdown to a folder. Returns how many pages."""
        selection, size = Selection(choice), exporting.checked_chunk_size(chunk_size)
        with self.folders() as folders:
            return exporting.export(MergedStore(folders), selection, out, format, size)

    def pack(self, keys: Iterable[int], out: IO[bytes], format: str) -> None:
        """`export` for the console, which orders its own list and sends one file. Markdown is a ZIP archive."""
        with self.folders() as folders:
            exporting.pack(MergedStore(folders), keys, out, format)

    def page(self, url: str) -> StoredPage | None:
        """The stored page at this URL, kept or rejected."""
        with self.folders() as folders:
            document = MergedStore(folders).get(key_of(checked_url(url)))
        return StoredPage(**item_fields(document, self.topic)) if document else None

    def search(self, query: str, limit: int = 10, offset: int = 0, mode: str | None = None, **filters: Texts) -> Hits:
        """Keywords, operators or a question, as `focuscrawl search` takes them. `mode` is "words" or "meaning"."""
        return _hits(self.find(_query(query, mode, filters), limit, offset))

    def similar(self, url: str, limit: int = 10, offset: int = 0, **filters: Texts) -> Hits:
        """The kept pages most like the stored page at this URL."""
        return _hits(self.find_similar(url, _query("", None, filters), limit, offset))

    def find(self, query: Query, limit: int = 10, offset: int = 0, elastic: ElasticConfig | None = None) -> Results:
        """`search` for the commands and the console, which build their query and mark its matches."""
        _check_stretch(limit, offset)
        with self.folders() as folders, open_index(folders, elastic) as index:
            return search(index, query, limit, offset)

    def find_similar(
        self, url: str, among: Query, limit: int = 10, offset: int = 0, elastic: ElasticConfig | None = None
    ) -> Results:
        """What `find` is to `search`."""
        _check_stretch(limit, offset)
        with self.folders() as folders, open_index(folders, elastic) as index:
            return similar(index, checked_url(url), among, limit, offset)

    def label(self, url: str, relevant: bool | None) -> "LabelChanges":
        """Say whether a page is on topic, or withdraw that with None. The stored pages are judged again."""
        if relevant not in (True, False, None):
            raise BadInput(f"relevant must be True, False or None, not {relevant!r}.")
        return self.label_all({checked_url(url): None if relevant is None else bool(relevant)}, only_known=True)

    def label_all(self, verdicts: Mapping[str, bool | None], *, only_known: bool = False) -> "LabelChanges":
        """`label` for the command, whose file of labels may name pages that are yet to be fetched."""
        from focuscrawl.control.labelling import check_known, set_labels
        from focuscrawl.control.stored_crawl import StoredCrawl

        with self.folders() as folders:
            crawls = [StoredCrawl(folder) for folder in folders]
            for url in verdicts if only_known else ():
                check_known(crawls, url)
            return set_labels(crawls[0], verdicts, crawls[1:])

    def remove(
        self, *urls: Texts, site: Texts = None, match: Texts = None, elastic: ElasticConfig | None = None
    ) -> "Removal":
        """Erase pages for good and keep them out. Elasticsearch is by default the one that the environment names."""
        from focuscrawl.api import removing

        with self.folders() as folders:
            return removing.remove(folders, removing.targets_of(urls, site, match), elastic)

    def removal(self, *urls: Texts, site: Texts = None, match: Texts = None) -> "Removal":
        """What `remove` would take. It changes nothing."""
        from focuscrawl.api.removing import targets_of
        from focuscrawl.removal.erasure import preview

        with self.folders() as folders:
            return preview(folders, targets_of(urls, site, match))

    def removed(self) -> "Targets":
        """The URLs, sites and patterns that are kept out."""
        from focuscrawl.removal.rules import Removals, Targets

        with self.folders() as folders:
            return reduce(or_, (Removals(folder.db).targets for folder in folders), Targets())

    def undo_removal(self, *urls: Texts, site: Texts = None, match: Texts = None) -> int:
        """Let the next crawl fetch these again. Returns how many URLs were queued."""
        from focuscrawl.api.removing import targets_of
        from focuscrawl.removal.erasure import lift

        with self.folders() as folders:
            return lift([folder.path for folder in folders], targets_of(urls, site, match))

    def status(self) -> "CrawlStatus":
        from focuscrawl.control.stored_crawl import crawl_status

        with self.folders() as folders:
            return crawl_status(folders)

    @contextmanager
    def folders(self) -> Iterator[list[CrawlFolder]]:
        try:
            with open_folders(self.path if self.path.absolute() == self._root else self._root) as folders:
                yield folders
        except sqlite3.Error as error:
            raise FocusError(f"Cannot use the crawl in {self.path}: {error}.") from error

    def _documents(self, selection: Selection) -> Iterator[Document]:
        with self.folders() as folders:
            yield from selection.documents(MergedStore(folders))


def _query(text: str, mode: str | None, filters: dict[str, Texts]) -> Query:
    if not isinstance(text, str):
        raise BadInput(f"The query must be text, not {type(text).__name__}.")
    query = read_query(text, mode=mode)
    for name, given in filters.items():
        query.restrict(name, *texts_of(name, given))
    return query


def _check_stretch(limit: int, offset: int) -> None:
    if not all(isinstance(number, int) and number >= 0 for number in (limit, offset)):
        raise BadInput("limit and offset must be whole numbers, 0 or more.")


def _hits(results: Results) -> Hits:
    hits = (Hit(hit.url, hit.title.text, hit.snippet.text, hit.score) for hit in results.hits)
    return Hits(hits, results.total, results.suggestion)
