"""What a removal would take."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from focuscrawl.control.stored_crawl import StoredCrawl
from focuscrawl.frontier.base import Frontier
from focuscrawl.parsing.urls import key_of, site_of
from focuscrawl.records import Entry, Outcome
from focuscrawl.removal.rules import Removals, Targets
from focuscrawl.store.merged import MergedStore

SAMPLE_SIZE = 20
_SCAN_STEP = 2_000
_HOME_PAGE = re.compile(r"https?://[^/]+/(index\.\w+)?")


@dataclass
class Removal:
    pages: int = 0  # stored pages, kept or rejected
    kept: int = 0
    queued: int = 0  # links that now will not be fetched
    sites: Counter[str] = field(default_factory=Counter)  # the stored pages of each
    sample: list[tuple[str, str]] = field(default_factory=list)  # the URL and title of the first pages
    warnings: list[str] = field(default_factory=list)  # what stays, or could not be reached


def with_other_addresses(targets: Targets, crawls: Sequence[StoredCrawl], removal: Removal) -> Targets:
    """A URL stands for the page that it leads to, and for that page's copies, which would else take its place."""
    store, urls, unknown, elsewhere = MergedStore([crawl.folder for crawl in crawls]), [], [], []
    earlier = Removals(crawls[0].folder.db).targets
    for url in targets.urls:
        page = _page_at(url, store, crawls[0].frontier, removal)
        if store.holder(key_of(page)) is None and not (crawls[0].frontier.record(key_of(url)) or earlier.covers(url)):
            unknown.append(url)
        copies = [alias for crawl in crawls for alias in crawl.store.duplicates.aliases(key_of(page))]
        urls += [url, page, *copies]
        elsewhere += [copy for copy in copies if site_of(copy) != site_of(page) and not targets.covers(copy)]
    if unknown:  # a slip of the pen must not pass for a takedown
        removal.warnings.append(f"Not in this crawl, so only kept out: {_listed(unknown)}.")
    if elsewhere:  # one of them may be the original
        removal.warnings.append(f"Also kept out, as copies on other sites: {_listed(elsewhere)}.")
    return targets | Targets(tuple(urls))


def _listed(urls: Sequence[str]) -> str:
    more = f" and {len(urls) - SAMPLE_SIZE:,} more" if len(urls) > SAMPLE_SIZE else ""
    return ", ".join(urls[:SAMPLE_SIZE]) + more


def _page_at(url: str, store: MergedStore, frontier: Frontier, removal: Removal) -> str:
    passed = set()
    while url not in passed and store.holder(key_of(url)) is None:
        passed.add(url)
        record = frontier.record(key_of(url))
        if not (record and record.result and (other := record.result.other_url)):
            break
        if record.result.outcome is Outcome.DUPLICATE and site_of(other) != site_of(url):
            removal.warnings.append(f"{url} is only a copy of {other}, which stays unless you name it too.")
            break
        if record.result.outcome is not Outcome.DUPLICATE and _leads_home(url, other):
            removal.warnings.append(f"{url} only leads to the home page {other}, which stays unless you name it too.")
            break
        url = other
    return url


def _leads_home(url: str, target: str) -> bool:
    """As many sites answer for a page that is gone."""
    return bool(_HOME_PAGE.fullmatch(target)) and not _HOME_PAGE.fullmatch(url)


def count(targets: Targets, crawls: Sequence[StoredCrawl], removal: Removal) -> None:
    for url, title, kept in MergedStore([crawl.folder for crawl in crawls]).rows("url, title, kept"):
        if targets.covers(url):
            removal.pages += 1
            removal.kept += kept
            removal.sites[site_of(url)] += 1
            if len(removal.sample) < SAMPLE_SIZE:
                removal.sample.append((url, title))
    removal.queued = len({entry.key for entry in queued(targets, crawls[0].frontier)})


def queued(targets: Targets, frontier: Frontier) -> Iterator[Entry]:
    yield from filter(None, frontier.lookup(list(targets.keys)).values())
    cursor = 0
    while targets.sites or targets.patterns:
        cursor, entries = frontier.scan(cursor, _SCAN_STEP)
        yield from (entry for entry in entries if targets.covers(entry.url))
        if not cursor:
            break
