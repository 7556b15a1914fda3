"""A crawl opened by a command or the console, whether or not it is running."""

from functools import cached_property
from typing import TYPE_CHECKING

from focuscrawl.config.resolve import remembered_plan
from focuscrawl.crawl.sharing import frontier_of
from focuscrawl.crawl.standing import Standing, standing_of
from focuscrawl.environment import from_environment
from focuscrawl.folder import CrawlFolder
from focuscrawl.frontier.base import Frontier
from focuscrawl.records import Ending
from focuscrawl.store.pages import PageStore

if TYPE_CHECKING:
    from focuscrawl.crawl.navigator import Navigator


class _NoRules:
    """Nothing is fetched here, and the crawler asks its own rules before every fetch."""

    def refusal(self, url: str) -> Ending | None:
        return None

    def weight(self, url: str) -> float:
        return 1.0


class StoredCrawl:
    """Each part is opened when first used: the models are slow to load, and Redis may be away."""

    def __init__(self, folder: CrawlFolder) -> None:
        self.folder = folder
        self.store = PageStore(folder)

    @cached_property
    def frontier(self) -> Frontier:
        return frontier_of(self.folder, from_environment("REDIS_URL"))

    @cached_property
    def navigator(self) -> "Navigator":
        from focuscrawl.crawl.navigator import Navigator

        return Navigator(remembered_plan(self.folder), self.folder, self.frontier, self.store, _NoRules())

    def standing(self) -> Standing:
        return standing_of(self.folder, self.frontier, self.store)
