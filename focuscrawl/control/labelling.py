"""Labelling pages, and what that does to the collection."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from focuscrawl.control.elastic_changes import send_changes
from focuscrawl.control.stored_crawl import StoredCrawl
from focuscrawl.errors import BadInput
from focuscrawl.parsing.urls import key_of
from focuscrawl.store.merged import MergedStore

Verdicts = Mapping[str, bool | None]  # by URL; None withdraws a label

_WAIT_SECONDS = 10.0  # for a running crawl
_POLL_SECONDS = 0.1


@dataclass(frozen=True)
class MovedPage:
    url: str
    title: str
    relevance: float


@dataclass(frozen=True)
class LabelChanges:
    """`left` and `joined` include the labelled pages. They are empty unless the labels have been `applied`."""

    labels: dict[str, bool | None]  # by the URL of the page that got each
    applied: bool
    kept_before: int
    kept: int
    left: list[MovedPage]
    joined: list[MovedPage]


def check_known(crawls: Sequence[StoredCrawl], url: str) -> None:
    """A single URL that the crawl has never seen is most likely mistyped."""
    key = key_of(url)
    is_stored = any(crawl.store.history(key) for crawl in crawls)
    if not (is_stored or crawls[0].store.labels.get(key) is not None or crawls[0].frontier.record(key)):
        raise BadInput(f"This crawl has never seen {url}. To teach it that page, give it as an example.")


def record_labels(crawl: StoredCrawl, verdicts: Verdicts) -> dict[str, bool | None]:
    """Store them without applying them. A label on a redirect or a copy goes to the page itself."""
    labels = {crawl.final_url(url): relevant for url, relevant in verdicts.items()}
    with crawl.steering.changing():
        for url, relevant in labels.items():
            crawl.store.labels.set(key_of(url), url, relevant)
    return labels


def set_labels(crawl: StoredCrawl, verdicts: Verdicts, others: Sequence[StoredCrawl] = ()) -> LabelChanges:
    """Store and apply them, also in the folders of `others` among its workers. The URLs come from `urls.absolute`."""
    crawls = [crawl, *others]
    store = MergedStore([one.folder for one in crawls])
    before = store.verdicts()
    labels = record_labels(crawl, verdicts)
    for other in others:  # any of them may hold a page, or fetch it later
        record_labels(other, labels)
    # Only a page's holder can teach the others its label, so the holders go first, and those they teach go after.
    holders = [one for one in crawls if any(one.store.history(key_of(url)) for url in labels)]
    turns = [*holders, *(one for one in crawls if one not in holders[-1:])]
    answers = [one.apply_changes() or _wait_for_run(one) for one in turns]
    for one in crawls:
        send_changes(one.folder)
    left, joined = moved_pages(store, before) if all(answers) else ([], [])
    return LabelChanges(labels, all(answers), sum(before.values()), store.count_kept(), left, joined)


def moved_pages(store: MergedStore, before: Mapping[int, bool]) -> tuple[list[MovedPage], list[MovedPage]]:
    """Those that have left the collection since these verdicts, and those that have joined, unless by a first fetch."""
    left: list[MovedPage] = []
    joined: list[MovedPage] = []
    rows = store.rows("url, title, relevance, key, kept")
    for url, title, relevance, _, kept in sorted(row for row in rows if before.get(row[3], row[4]) != row[4]):
        (joined if kept else left).append(MovedPage(url, title, relevance))
    return left, joined


def _wait_for_run(crawl: StoredCrawl) -> bool:
    deadline = time.monotonic() + _WAIT_SECONDS
    while not crawl.steering.is_applied and crawl.folder.is_running() and time.monotonic() < deadline:
        time.sleep(_POLL_SECONDS)
    return crawl.steering.is_applied
