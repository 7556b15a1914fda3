"""`scrapy crawl topic -a topic=speech`"""

from collections.abc import AsyncIterator
from typing import Any

from scrapy.http import Response
from scrapy.settings import SETTINGS_PRIORITIES, BaseSettings

from focuscrawl.crawl.pipelines import PageItem
from focuscrawl.crawl.session import Crawl, GuidedSpider


class TopicSpider(GuidedSpider):
    name = "topic"

    @classmethod
    def update_settings(cls, settings: BaseSettings) -> None:
        super().update_settings(settings)
        addons = {"focuscrawl.Addon": 0} | settings.getdict("ADDONS")
        settings.set("ADDONS", addons, max(settings.getpriority("ADDONS") or 0, SETTINGS_PRIORITIES["spider"]))

    async def start(self) -> AsyncIterator[Any]:
        crawl = Crawl.of(self.crawler)
        with crawl.guarded():
            await crawl.seeder.search()
        return
        yield  # Scrapy wants a generator, but seeds go straight into the frontier

    def parse(self, response: Response, **kwargs: Any) -> PageItem | None:
        visit = Crawl.of(self.crawler).visit_of(response.request)
        return PageItem(visit) if visit and visit.document else None
