"""The Scrapy add-on. Components are named by path, so that importing the package does not import Scrapy."""

from typing import TYPE_CHECKING, Any, Self

if TYPE_CHECKING:
    from scrapy.crawler import Crawler
    from scrapy.settings import Settings

_SCRAPYS = "scrapy.downloadermiddlewares"

# Set at the add-on's priority: whatever the project sets itself wins.
_DEFAULTS: dict[str, Any] = {
    "SCHEDULER": "focuscrawl.scheduler.scheduler.FocusScheduler",
    "DOWNLOADER": "focuscrawl.runtime.downloader.ReportingDownloader",
    "ROBOTSTXT_OBEY": True,
    "DOWNLOAD_DELAY": 1.0,
    "AUTOTHROTTLE_ENABLED": True,
    "AUTOTHROTTLE_START_DELAY": 0.0,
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
        "focuscrawl.runtime.services.Services": -100,  # first, so that it is the one to report a wrong setting
        "scrapy.extensions.throttle.AutoThrottle": None,  # the scheduler does its job
    },
    "DOWNLOADER_MIDDLEWARES": {
        "focuscrawl.middlewares.encode.EncodeMiddleware": 2,
        "focuscrawl.login.middlewares.LoginPageMiddleware": 4,
        "focuscrawl.middlewares.soft_404.Soft404Middleware": 6,
        "focuscrawl.browser.middleware.RenderingMiddleware": 7,
        "focuscrawl.middlewares.parse.ParseMiddleware": 10,
        "focuscrawl.login.middlewares.MaskingMiddleware": 13,
        "focuscrawl.middlewares.robots.RobotsMiddleware": 100,
        "focuscrawl.middlewares.opt_outs.OptOutMiddleware": 101,
        "focuscrawl.middlewares.retry.RetryLaterMiddleware": 551,
        "focuscrawl.middlewares.walls.WallMiddleware": 585,
        "focuscrawl.login.middlewares.LoginMiddleware": 605,
        "focuscrawl.middlewares.address_guard.AddressGuardMiddleware": 760,  # after a proxy has been chosen
        "focuscrawl.login.middlewares.CredentialsMiddleware": 990,
        f"{_SCRAPYS}.robotstxt.RobotsTxtMiddleware": None,
    },
    "SPIDER_MIDDLEWARES": {
        "focuscrawl.middlewares.scoring.ScoringMiddleware": 10,
        "focuscrawl.middlewares.addon.AddonMiddleware": 11,
    },
    "ITEM_PIPELINES": {
        "focuscrawl.pipelines.ClassifyPipeline": 10,
        "focuscrawl.pipelines.StorePipeline": 20,
        "focuscrawl.pipelines.ElasticsearchPipeline": 30,
    },
    "DOWNLOAD_HANDLERS": {
        "http": "focuscrawl.runtime.handlers.HttpHandler",
        "https": "focuscrawl.runtime.handlers.HttpsHandler",
    },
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
        from focuscrawl.runtime.options import complete_settings

        settings.setdict(_DEFAULTS, "addon")
        for setting, components in _COMPONENTS.items():
            for path, order in components.items():
                settings[setting].setdefault(path, order)
        complete_settings(settings)
