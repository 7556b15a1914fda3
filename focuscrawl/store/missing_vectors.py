"""Vectors for the kept pages that were stored with no encoder, or with another. Search by meaning needs them."""

from collections.abc import Callable, Iterator

from focuscrawl.database import Database
from focuscrawl.records import Page
from focuscrawl.store.pages import PageStore


def pages_to_encode(db: Database, store: PageStore, is_read: Callable[[str], bool]) -> Iterator[Page]:
    """Those in a language that `is_read`. The vector that the caller gives a page is stored as it asks for the next."""
    for key in store.vectors.kept_without(is_read):
        if (document := store.get(key)) and not document.page.vector:
            yield document.page
            with db.transaction():
                if not store.vectors.get(key):  # a newer version may have been stored meanwhile, with its own
                    store.vectors.put(key, document.page.vector)
                    store.outbox.add(key)
