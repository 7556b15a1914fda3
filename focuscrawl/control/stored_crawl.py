"""A crawl opened by a command or the console, whether or not it is running."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING

from focuscrawl.config.resolve import remembered_plan
from focuscrawl.control.status import CrawlStatus, status_of
from focuscrawl.control.steering import Steering
from focuscrawl.control.workers import workers_of
from focuscrawl.encoder.choice import encoder_of
from focuscrawl.environment import from_environment
from focuscrawl.folder import CrawlFolder, FolderInUse
from focuscrawl.frontier.base import Frontier
from focuscrawl.parsing.urls import key_of, site_of
from focuscrawl.records import Result
from focuscrawl.runtime.sharing import frontier_of
from focuscrawl.store.history import History
from focuscrawl.store.merged import MergedStore
from focuscrawl.store.pages import PageStore

if TYPE_CHECKING:
    from focuscrawl.focus.navigator import Navigator


class _SiteWeights:
    """Nothing is fetched here, and the crawler asks its own rules before every fetch."""

    def __init__(self) -> None:
        self.weights: dict[str, float] = {}

    def refusal(self, url: str) -> Result | None:
        return None

    def weight(self, url: str) -> float:
        return self.weights.get(site_of(url), 1.0) if self.weights else 1.0


class StoredCrawl:
    """Each part is opened when first used: the models are slow to load, and Redis may be away."""

    def __init__(self, folder: CrawlFolder) -> None:
        self.folder = folder
        self.store = PageStore(folder)
        self.steering = Steering(folder)
        self._rules = _SiteWeights()

    @cached_property
    def frontier(self) -> Frontier:
        return frontier_of(self.folder, from_environment("REDIS_URL"))

    @cached_property
    def navigator(self) -> "Navigator":
        from focuscrawl.focus.navigator import Navigator

        plan, encoder = remembered_plan(self.folder), encoder_of(self.folder.db)
        navigator = Navigator(plan, self.folder, self.frontier, self.store, self._rules, encoder=encoder)
        self.steering.guide(navigator, self._rules.weights)
        return navigator

    def status(self) -> CrawlStatus:
        return crawl_status([self.folder], self.frontier)

    def final_url(self, url: str) -> str:
        """The page that a redirect leads to, or that a copy repeats. Otherwise the URL itself."""
        passed = set()
        while url not in passed and not self.store.history(key_of(url)):
            passed.add(url)
            record = self.frontier.record(key_of(url))
            if record and record.result and record.result.other_url:
                url = record.result.other_url
        return url

    def share_steering(self) -> None:
        """Tell the other workers of a shared crawl now. This folder's own run does so once a second."""
        if not self.folder.is_running() and (team := self.frontier.team):
            self.steering.exchange(team.steer)

    def apply_changes(self, interrupted: Callable[[], bool] = lambda: False) -> bool:
        """Apply new labels and steering now: retrain, judge stored pages again, reorder the queue, and save.

        False if that is left to the crawl, because it is running, or it runs with plug-ins that a command
        does not load, or the work was `interrupted`.
        """
        self.share_steering()
        if self.steering.runner.plug_ins:
            return False
        try:
            claimed = CrawlFolder.claim(self.folder.path)
        except FolderInUse:
            return False
        with claimed:
            History(self.folder.db).end_killed_run()
            version = self.steering.version
            vars(self).pop("navigator", None)  # a crawl may have saved newer models since it was loaded
            due = True
            while due and not interrupted():
                due = self.navigator.maintain()
            self.navigator.save()
            self.store.close()
            if not due:
                self.steering.note_hubs(self.navigator)
                self.steering.note_applied(version)
        return not due


def crawl_status(folders: Sequence[CrawlFolder], frontier: Frontier | None = None) -> CrawlStatus:
    """Of one folder, or of workers' folders. Among those, one that runs speaks for all, or else the last to stop."""

    def recency(folder: CrawlFolder) -> tuple[bool, float]:
        run = History(folder.db).last_run()
        return folder.is_running(), run.ended_at or run.started_at if run else 0.0

    latest = max(folders, key=recency)
    frontier = frontier or StoredCrawl(latest).frontier
    merged = MergedStore(folders)
    return replace(
        status_of(latest, frontier, PageStore(latest)),
        path=latest.path if len(folders) == 1 else folders[-1].path.parent,
        stored=merged.count_kept(),
        unarchived=sum(len(store.archive.lost()) for store in merged.stores),
        workers=tuple(workers_of(frontier, folders)),
    )
