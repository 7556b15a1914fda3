"""What differs between the `topic` spider and somebody's own spider with the add-on."""

import asyncio
import logging
from contextlib import suppress
from typing import Any

from scrapy import Spider, signals

from focuscrawl.config.arguments import ARGUMENTS
from focuscrawl.errors import BadInput, FocusError
from focuscrawl.folder import CrawlFolder
from focuscrawl.records import Document
from focuscrawl.runtime.options import Options, setting
from focuscrawl.runtime.run_modes import AddonCrawling, Crawling
from focuscrawl.scheduler.requests import AddonRequests, Requests
from focuscrawl.scheduler.url_filter import LinkFilter, UrlFilter
from focuscrawl.store.fields import item_fields

logger = logging.getLogger(__name__)


class GuidedSpider(Spider):
    """A spider that makes no requests of its own: the crawl follows each page's links for it."""

    def __init__(self, **arguments: Any) -> None:
        super().__init__()  # as attributes, `allowed_domains` and the like would mislead Scrapy
        self.arguments = arguments


class SpiderMode:
    """For the `topic` spider."""

    url_filter: type[UrlFilter] = LinkFilter
    requests, crawling = Requests, Crawling

    def __init__(self, spider: Spider) -> None:
        self._spider, self._settings = spider, spider.crawler.settings

    def arguments(self) -> dict[str, str]:
        assert isinstance(self._spider, GuidedSpider)
        return self._spider.arguments

    def options(self) -> Options:
        return Options(self._settings)

    def claim(self, folder: CrawlFolder) -> None:
        """Raises `BadInput` if the spider cannot go on with the folder's crawl. Ours can with any."""

    def report(self, failure: FocusError) -> None:
        """Tell the user what ended the run. For our spider, the command does so after its summary."""

    def feed_page(self, topic_name: str, document: Document) -> None:
        """A page that was stored as rejected has come to be kept, and so passes no pipeline."""
        item, spider = item_fields(document, topic_name), self._spider
        spider.crawler.signals.send_catch_log(signals.item_scraped, item=item, response=None, spider=spider)

    def report_refusal(self, failure: FocusError) -> None:
        """Tell the user why the run does not start. It is then raised, for a program that awaits the crawl."""
        self.report(failure)
        # `scrapy crawl` never looks at its task's error, so asyncio would print it again, with a traceback.
        with suppress(RuntimeError):  # under a reactor without asyncio
            if task := asyncio.current_task():
                task.add_done_callback(lambda done: done.cancelled() or done.exception())
        # There Twisted would print it.
        logging.getLogger("twisted").addFilter(lambda record: not record.exc_info or record.exc_info[1] is not failure)


class AddonMode(SpiderMode):
    url_filter, requests, crawling = UrlFilter, AddonRequests, AddonCrawling

    def arguments(self) -> dict[str, str]:
        """The spider has its own arguments, so it gives ours as settings, and has no page limit unless it says."""
        given = {name: setting(self._settings, f"FOCUS_{name.upper()}") for name in ARGUMENTS}
        if given["topic"] is None:
            raise BadInput("focuscrawl.Addon needs a topic: set FOCUS_TOPIC.")
        if given["refresh"] is not None:
            raise BadInput("FOCUS_REFRESH cannot replay another spider's requests. Run `focuscrawl refresh` instead.")
        return {"max_pages": "0"} | {
            name: ",".join(map(str, value)) if isinstance(value, list | tuple) else str(value)
            for name, value in given.items()
            if value is not None
        }

    def options(self) -> Options:
        """Only the spider's requests are fetched. It may want a shell as it came, for the data in its scripts."""
        options = super().options()
        options.sitemaps = options.render_shells = False
        return options

    def claim(self, folder: CrawlFolder) -> None:
        """Stored requests name their spider's callbacks, and its fetched pages would be hidden from another."""
        earlier = folder.db.fact("spider")
        if earlier not in (None, self._spider.name):
            raise BadInput(f"{folder.path} holds a crawl of the spider {earlier!r}. Set another FOCUS_CRAWL_DIR.")
        if earlier:
            logger.warning("Continuing the crawl in %s: what it has fetched is not fetched again.", folder.path)
        folder.db.set_fact("spider", self._spider.name)

    def report(self, failure: FocusError) -> None:
        logger.error("%s", failure)

    def feed_page(self, topic_name: str, document: Document) -> None:
        """The spider's feeds hold its own items."""


def mode_of(spider: Spider) -> SpiderMode:
    return SpiderMode(spider) if isinstance(spider, GuidedSpider) else AddonMode(spider)
