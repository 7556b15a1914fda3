"""The workers of a shared crawl, as a command sees them from some of their folders."""

from collections import Counter
from collections.abc import Collection, Sequence

from focuscrawl.control.requeue import choose, requeue
from focuscrawl.errors import BadInput
from focuscrawl.folder import CrawlFolder
from focuscrawl.frontier.base import Frontier
from focuscrawl.frontier.redis_team import Member
from focuscrawl.records import Outcome
from focuscrawl.store.merged import MergedStore
from focuscrawl.store.pages import PageStore


def workers_of(frontier: Frontier, folders: Sequence[CrawlFolder]) -> list[Member]:
    """Those that run or hold kept pages. Redis learns of a kill only later, so `folders` speak for themselves."""
    if not (team := frontier.team):
        return []

    known = {member.id: member for member in team.members() if member.kept or member.running}
    for folder in folders:
        kept, running = PageStore(folder).count_kept(), folder.is_running()
        machine = known[folder.id].machine if folder.id in known else ""
        known[folder.id] = Member(folder.id, machine, str(folder.path.resolve()), kept, running)
    return sorted(known.values(), key=lambda member: (member.machine, len(member.path), member.path))


def requeue_absent(
    frontier: Frontier, folders: Sequence[CrawlFolder], sites: Sequence[str], outcomes: Collection[Outcome]
) -> Counter[Outcome]:
    """Queue the stored pages that are neither in `folders` nor with a running worker, as `requeue` does."""
    if not (team := frontier.team):
        raise BadInput("--absent-workers is for a crawl shared through Redis, and this one has only its own folder.")
    stored = {Outcome.KEPT, Outcome.REJECTED}
    if not stored.issuperset(outcomes):
        raise BadInput("Workers hold only kept and rejected pages, so --absent-workers takes no other --outcome.")
    records = choose(frontier, sites, outcomes or stored)
    store, own = MergedStore(folders), {folder.id for folder in folders}
    keys = [record.entry.key for record in records if store.holder(record.entry.key) is None]
    running = [member.id for member in team.members() if member.running and member.id not in own]
    absent = set(keys).difference(*(team.held_by(worker, keys) for worker in running))
    team.give_up(list(absent))
    return requeue(frontier, [record for record in records if record.entry.key in absent])
