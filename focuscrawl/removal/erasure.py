"""Carries out a removal.

The rule is stored first, so the pages stay out from then on. Each later step takes whatever the rules cover
and is atomic or can be repeated, so a removal that was interrupted is completed by the next one.
"""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path

from focuscrawl.control.stored_crawl import StoredCrawl
from focuscrawl.errors import BadInput
from focuscrawl.folder import REPORT_NAME, CrawlFolder, FolderInUse, holds_report
from focuscrawl.frontier.base import Frontier
from focuscrawl.frontier.redis import RedisFrontier
from focuscrawl.parsing.urls import key_of
from focuscrawl.records import Outcome
from focuscrawl.relevance.model_file import drop_samples
from focuscrawl.removal import plan, tables, warc_files
from focuscrawl.removal.plan import Removal
from focuscrawl.removal.rules import REMOVED, Removals, Targets
from focuscrawl.store.history import History

_KEYS_AT_ONCE = 1_000


def preview(folders: Sequence[CrawlFolder], targets: Targets) -> Removal:
    return _plan([StoredCrawl(folder) for folder in folders], targets)[1]


def erase(paths: Sequence[Path], targets: Targets) -> Removal:
    with _claimed(paths) as crawls:
        targets, removal = _plan(crawls, targets)
        frontier = crawls[0].frontier
        targets = _change_rules(crawls, added=targets, lifted=Targets())
        keys = set(targets.keys).union(*(tables.covered_keys(crawl.folder.db, targets) for crawl in crawls))
        _end_urls(frontier, keys | {entry.key for entry in plan.queued(targets, frontier)})
        _requeue_copies(crawls, keys, targets)
        # With those that the workers of other machines removed, and this one's models may have learnt.
        unlearnt = keys | {record.entry.key for record in frontier.ended([Outcome.REMOVED])}
        if isinstance(frontier, RedisFrontier):
            _erase_shared(frontier, keys, unlearnt, targets)
        for crawl in crawls:
            drop_samples(crawl.folder.models_dir, unlearnt)
            removal.warnings += _erase_stored(crawl, keys, targets)
        removal.warnings += _delete_reports(paths)
    return removal


def lift(paths: Sequence[Path], targets: Targets) -> int:
    """Let the crawl fetch these again. Returns how many URLs were queued."""
    with _claimed(paths) as crawls:
        before = _change_rules(crawls, added=Targets(), lifted=Targets())
        if (before - targets) == before:
            raise BadInput("That was not removed, or not in these words. `focuscrawl remove --list` shows what was.")
        left, frontier = before - targets, crawls[0].frontier
        entries = [record.entry for record in frontier.ended([Outcome.REMOVED])]
        freed = [replace(entry, attempts=0, hops=0) for entry in entries if not left.covers(entry.url)]
        frontier.reopen(freed)
        _change_rules(crawls, added=Targets(), lifted=targets)
    return len(freed)


def _plan(crawls: Sequence[StoredCrawl], targets: Targets) -> tuple[Targets, Removal]:
    removal = Removal()
    targets = plan.with_other_addresses(targets, crawls, removal)
    plan.count(targets, crawls, removal)
    if not (removal.pages or removal.queued or any(_has_met(crawl, targets) for crawl in crawls)):
        raise BadInput("Nothing in this crawl matches. To keep a site out beforehand, use denied_domains or exclude.")
    return targets, removal


def _has_met(crawl: StoredCrawl, targets: Targets) -> bool:
    return bool(
        not (targets - Removals(crawl.folder.db).targets)
        or crawl.frontier.lookup(list(targets.keys))
        or tables.covered_keys(crawl.folder.db, targets)
        or warc_files.holds_any(crawl.folder, targets)
    )


@contextmanager
def _claimed(paths: Sequence[Path]) -> Iterator[list[StoredCrawl]]:
    """A running crawl would write back the models that it has in memory, and append to the files being rewritten."""
    with ExitStack() as stack:
        try:
            crawls = [StoredCrawl(stack.enter_context(CrawlFolder.claim(path))) for path in paths]
        except FolderInUse:
            raise FolderInUse("The crawl is running. Stop it first; it goes on afterwards where it was.") from None
        frontier, ours = crawls[0].frontier, {crawl.folder.id for crawl in crawls}
        if isinstance(frontier, RedisFrontier) and any(worker.id not in ours for worker in frontier.workers()):
            raise FolderInUse("Other workers are on this crawl. Stop them, or wait for their leases to run out.")
        for crawl in crawls:
            History(crawl.folder.db).end_killed_run()
        yield crawls


def _change_rules(crawls: Sequence[StoredCrawl], *, added: Targets, lifted: Targets) -> Targets:
    """Returns all that the crawl keeps out from now on."""
    frontier, targets = crawls[0].frontier, added
    for removals in (each := [Removals(crawl.folder.db) for crawl in crawls]):
        targets = removals.targets | targets
    for removals in each:
        removals.set(targets - lifted)
        if isinstance(frontier, RedisFrontier):
            removals.share(frontier, lifted)
    return each[0].targets


def _end_urls(frontier: Frontier, keys: set[int]) -> None:
    ordered = sorted(keys)
    for start in range(0, len(ordered), _KEYS_AT_ONCE):
        frontier.amend(dict.fromkeys(ordered[start : start + _KEYS_AT_ONCE], REMOVED), queued_too=True)


def _requeue_copies(crawls: Sequence[StoredCrawl], keys: set[int], targets: Targets) -> None:
    """A junk site may have been stored first, and the site that it copies then passed over as its duplicate."""
    frontier = crawls[0].frontier
    copies = [
        replace(record.entry, attempts=0, hops=0)
        for record in frontier.ended([Outcome.DUPLICATE])
        if record.result and key_of(record.result.other_url) in keys and not targets.covers(record.entry.url)
    ]
    frontier.reopen(copies)


def _erase_shared(frontier: RedisFrontier, keys: set[int], unlearnt: set[int], targets: Targets) -> None:
    frontier.team.give_up(sorted(keys))
    for key in keys:
        frontier.team.forget_fingerprint(key)
    frontier.drop_lessons(lambda lesson: _key_in(lesson) in unlearnt)
    frontier.forget_anchors(targets.covers)


def _key_in(lesson: bytes) -> int:
    """In every release a lesson is a line of header, and then a row that begins with its page's key."""
    return int.from_bytes(lesson.partition(b"\n")[2][:8], "little", signed=True)


def _erase_stored(crawl: StoredCrawl, keys: set[int], targets: Targets) -> list[str]:
    folder, store = crawl.folder, crawl.store
    store.archive.repair()
    if any(label.key in keys for label in store.labels.since(0)):
        with crawl.steering.changing():  # the pages that those labels moved are to move back
            pass
    crawl.steering.forget_hubs(targets.covers)
    tables.erase_rows(folder.db, store, keys, targets)
    tables.forget_anchors(folder.db, targets)
    warnings = list(warc_files.erase_records(folder, targets))
    store.archive.repair()
    tables.wipe(folder.db, store)
    return warnings


def _delete_reports(paths: Sequence[Path]) -> Iterator[str]:
    """A report quotes titles and key phrases."""
    for folder in {*paths, *(path.parent for path in paths if path.name.startswith("worker-"))}:
        if holds_report(folder):
            report = folder / REPORT_NAME
            report.unlink()
            yield f"{report} was deleted, as it may quote the pages. `focuscrawl report` writes it again."
