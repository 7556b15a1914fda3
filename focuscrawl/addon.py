"""The Scrapy add-on. Components are named by path, so that importing the package does not import Scrapy."""

from typing import TYPE_CHECKING, Any, Self

if TYPE_CHECKING:
    from scrapy.crawler import Crawler
    from scrapy.settings import Settings

_OURS = "focuscrawl.crawl"
_SCRAPYS = "scrapy.downloadermiddlewares"

# Set at the add-on's priority: whatever the project sets itself wins.
_DEFAULTS: dict[str, Any] = {
    "SCHEDULER": f"{_OURS}.scheduler.FocusScheduler",
    "DOWNLOADER": f"{_OURS}.downloader.ReportingDownloader",
    "ROBOTSTXT_OBEY": True,
    "DOWNLOAD_DELAY": 1.0,
    "AUTOTHROTTLE_ENABLED": True,
    "CONCURRENT_REQUESTS": 32,
    "CONCURRENT_REQUESTS_PER_DOMAIN": 1,
    "DOWNLOAD_VERIFY_CERTIFICATES": True,
    "DOWNLOAD_MAXSIZE": 64 * 2**20,
    "DOWNLOAD_WARNSIZE": 0,
    "DOWNLOAD_TIMEOUT": 60,
    "TELNETCONSOLE_ENABLED": False,
    "REMOTE_CONTROL_ENABLED": False,
}

_COMPONENTS: dict[str, dict[str, int | str | None]] = {
    "EXTENSIONS": {
        f"{_OURS}.session.Crawl": -100,  # first, so that it is the one to report a wrong setting
        "scrapy.extensions.throttle.AutoThrottle": None,  # the scheduler does its job
    },
    "DOWNLOADER_MIDDLEWARES": {
        f"{_OURS}.logins.LoginPageMiddleware": 4,
        f"{_OURS}.rendering.RenderingMiddleware": 7,
        f"{_OURS}.reading.ReadingMiddleware": 10,
        f"{_OURS}.logins.MaskingMiddleware": 13,
        f"{_OURS}.robots.RobotsMiddleware": 100,
        f"{_OURS}.retries.RetryLaterMiddleware": 551,
        f"{_OURS}.logins.LoginMiddleware": 605,
        f"{_OURS}.guard.AddressGuardMiddleware": 760,  # after a proxy has been chosen
        f"{_OURS}.logins.CredentialsMiddleware": 990,
        f"{_SCRAPYS}.robotstxt.RobotsTxtMiddleware": None,
    },
    "SPIDER_MIDDLEWARES": {f"{_OURS}.scoring.ScoringMiddleware": 10},
    "ITEM_PIPELINES": {
        f"{_OURS}.pipelines.ClassifyPipeline": 10,
        f"{_OURS}.pipelines.StorePipeline": 20,
        f"{_OURS}.pipelines.ElasticsearchPipeline": 30,
    },
    "DOWNLOAD_HANDLERS": {"https": f"{_OURS}.tls.HttpsHandler"},
}


class Addon:
    """Gives a spider the focused scheduler and the scoring.

    Enable it with `ADDONS = {"focuscrawl.Addon": 0}` and name the topic in `FOCUS_TOPIC`.
    """

    @classmethod
    def from_crawler(cls, crawler: "Crawler") -> Self:
        from scrapy.exceptions import NotConfigured

        if crawler.spider is None:  # as in `scrapy shell`, which crawls nothing
            raise NotConfigured
        return cls()

    def update_settings(self, settings: "Settings") -> None:
        from focuscrawl.crawl.options import complete_settings

        settings.setdict(_DEFAULTS, "addon")
        for setting, components in _COMPONENTS.items():
            for path, order in components.items():
                settings[setting].setdefault(path, order)
        complete_settings(settings)
