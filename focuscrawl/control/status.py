"""How a crawl stands, for `status`, the closing summary and the console."""

from dataclasses import dataclass
from pathlib import Path

from focuscrawl.folder import CrawlFolder
from focuscrawl.frontier.base import Counts, Frontier, RestingHost, SiteCounts
from focuscrawl.frontier.redis_team import Member
from focuscrawl.records import DOWNLOADED, Outcome, StopReason
from focuscrawl.store.history import History, PastRun
from focuscrawl.store.pages import PageStore

SHOWN = 10
BEST_SHOWN = 5
RESTING_SHOWN = 50
ARCHIVE_GAP = "Kept pages missing from a shortened WARC file: {:,}. A refresh archives them again."

REASONS: dict[str, str] = {
    StopReason.FINISHED: "nothing is left to fetch",
    StopReason.REFRESHED: "the refresh is complete",
    StopReason.IMPORTED: "the import is complete",
    StopReason.MAX_PAGES: "max_pages was reached",
    StopReason.MAX_PER_SITE: "every site with queued links has reached max_per_site",
    StopReason.HOSTS_AWAY: "the remaining hosts refuse us or are not answering, or ask for long waits or a login",
    StopReason.LOW_HARVEST: "recent harvest was near zero",
    StopReason.BLOCKED: "the remaining links lead to blocked sites, or to hosts that are away",
    StopReason.STOPPED: "it was stopped from the console",
    StopReason.SHUTDOWN: "it was interrupted",
    StopReason.KILLED: "it was killed",
}


@dataclass(frozen=True)
class CrawlStatus:
    topic: str
    path: Path
    running: bool
    last_run: PastRun | None
    counts: Counts  # of the whole crawl, with all its workers
    stored: int  # kept pages in this folder
    sites: list[SiteCounts]
    resting: list[RestingHost]
    best: list[tuple[float, str, str]]  # relevance, title, URL
    key_phrase: str  # of the best page: a search that is sure to find something
    unarchived: int = 0  # kept pages that a shortened WARC file has lost
    workers: tuple[Member, ...] = ()  # of a shared crawl

    @property
    def fetched(self) -> int:
        return downloaded(self.counts)

    @property
    def kept(self) -> int:
        return self.counts.outcomes.get(Outcome.KEPT, 0)

    @property
    def harvest(self) -> float:
        return self.kept / max(self.fetched, 1)

    @property
    def stop_reason(self) -> str:
        """Empty while the crawl runs, and before its first run."""
        if self.last_run is None or self.last_run.ended_at is not None:
            return self.last_run.reason if self.last_run else ""
        return "" if self.running else StopReason.KILLED

    @property
    def why_stopped(self) -> str:
        message = self.last_run.message if self.last_run else ""
        return message or REASONS.get(self.stop_reason, self.stop_reason)


def downloaded(counts: Counts) -> int:
    return sum(counts.outcomes.get(outcome, 0) for outcome in DOWNLOADED)


def status_of(folder: CrawlFolder, frontier: Frontier, store: PageStore) -> CrawlStatus:
    best = store.best(BEST_SHOWN)
    return CrawlStatus(
        topic=folder.topic_name,
        path=folder.path,
        running=folder.is_running(),
        last_run=History(folder.db).last_run(),
        counts=frontier.counts(),
        stored=store.count_kept(),
        sites=frontier.sites(SHOWN),
        resting=frontier.resting_hosts(RESTING_SHOWN),
        best=[(one.relevance, one.page.title, one.page.url) for one in best],
        key_phrase=next((phrase for one in best for phrase in one.keywords), folder.topic_name),
    )


def why_nothing_was_fetched(frontier: Frontier) -> str:
    telling = set(Outcome) - {Outcome.SITEMAP, Outcome.REDIRECTED}
    records = frontier.ended(telling, 3) or frontier.ended([Outcome.REDIRECTED], 3)
    causes = [f"{host.host}: {host.reason}" for host in frontier.resting_hosts(3)]
    causes += [f"{record.entry.url}: {record.result.reason}" for record in records if record.result]
    return f"No page could be fetched. {'; '.join(causes) or 'There was no URL to start from'}."
