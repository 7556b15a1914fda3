"""Which pages an export or a loop takes."""

from collections.abc import Iterator
from datetime import date
from itertools import islice
from typing import TypedDict

from focuscrawl.config import values
from focuscrawl.errors import BadInput
from focuscrawl.records import Document
from focuscrawl.store.merged import MergedStore
from focuscrawl.store.search.indexes import open_index
from focuscrawl.store.search.listing import Listing
from focuscrawl.store.search.query import Query, parse_query
from focuscrawl.store.search.searcher import matching_keys
from focuscrawl.store.times import MOMENT_FORMS, read_moment


class Choice(TypedDict, total=False):
    """The keyword arguments that choose pages. A page must pass all that are given."""

    rejected: bool  # the rejected pages in place of the kept ones
    purpose: str | None  # leave out the pages whose publishers refuse it
    query: str | Query | None  # what this search finds, best first
    since: str | date | None  # new or changed from then on
    limit: int | None  # at most so many pages


class Selection:
    def __init__(self, choice: Choice) -> None:
        """Checks everything now, before a file is opened or a loop begins."""
        values.table("the choice of pages", dict(choice), tuple(Choice.__annotations__))
        purpose, query, since, limit = (choice.get(name) for name in ("purpose", "query", "since", "limit"))
        self.rejected = bool(choice.get("rejected"))
        self.purpose = None if purpose is None else values.purpose("purpose", purpose)
        self.query = None if query is None else _query(query)
        self.since = None if since is None else checked_moment(since)
        self.limit = None if limit is None else values.count("limit", limit)

    def documents(self, store: MergedStore) -> Iterator[Document]:
        found = self._found(store, self.query) if self.query else store.kept(self.since, rejected=self.rejected)
        return islice((document for document in found if self.purpose not in document.page.opt_outs), self.limit)

    def change(self, store: MergedStore, document: Document) -> str:
        history = store.history(document.key)
        return "changed" if history and history.first_seen < (self.since or 0) else "new"

    def _found(self, store: MergedStore, query: Query) -> Iterator[Document]:
        for key in self._keys(store, query):
            history = store.history(key)
            if history and history.changed_at >= (self.since or 0) and (document := store.get(key)):
                yield document

    def _keys(self, store: MergedStore, query: Query) -> list[int]:
        if self.rejected:
            return Listing(store.folders, query, kept=False).keys()
        with open_index(store.folders) as index:
            return matching_keys(index, query)


def _query(given: object) -> Query:
    query = given if isinstance(given, Query) else parse_query(values.text("query", given))
    if query.is_empty:
        raise BadInput("The query has no word or filter.")
    return query


def checked_moment(given: object) -> float:
    moment = read_moment(given.isoformat() if isinstance(given, date) else str(given))
    if moment is None:
        raise BadInput(f"--since must be {MOMENT_FORMS}, not {given!r}.")
    return moment
