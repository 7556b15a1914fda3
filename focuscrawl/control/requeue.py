"""Finished URLs back into the queue, at the user's wish."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import replace

from focuscrawl.config.scope import Domains
from focuscrawl.frontier.base import Frontier, Record
from focuscrawl.parsing.urls import key_of
from focuscrawl.records import DOWNLOADED, Outcome

# The outcomes that left no stored page, and that another day or a later release may change.
LOST = (DOWNLOADED - {Outcome.KEPT, Outcome.REJECTED}) | {
    Outcome.REDIRECTED,
    Outcome.HTTP_ERROR,
    Outcome.BOT_CHECK,
    Outcome.FAILED,
    Outcome.OVER_LIMIT,
    Outcome.ROBOTS,
    Outcome.TRAP,
    Outcome.LOGIN,
}
_SLICE = 500  # so that a running crawl never waits long for the frontier


def choose(frontier: Frontier, sites: Sequence[str], outcomes: Collection[Outcome]) -> list[Record]:
    """With no sites, those of all. With no outcomes, those that are `LOST`."""
    records = frontier.ended(outcomes or LOST)
    if not outcomes:
        records += _rejected_originals(frontier, records)
    domains = Domains(sites)
    return [record for record in records if not domains or domains.has(record.entry.url)]


def requeue(frontier: Frontier, records: Sequence[Record]) -> Counter[Outcome]:
    """Returns how the URLs had ended."""
    for start in range(0, len(records), _SLICE):
        frontier.reopen([replace(record.entry, attempts=0, hops=0) for record in records[start : start + _SLICE]])
    return Counter(record.result.outcome for record in records if record.result)


def _rejected_originals(frontier: Frontier, records: Sequence[Record]) -> list[Record]:
    """Where a site showed one notice at every URL, the first of them was stored and the others became its copies."""
    results = (record.result for record in records if record.result)
    keys = {key_of(result.other_url) for result in results if result.outcome is Outcome.DUPLICATE}
    originals = filter(None, map(frontier.record, keys))
    return [record for record in originals if record.result and record.result.outcome is Outcome.REJECTED]
