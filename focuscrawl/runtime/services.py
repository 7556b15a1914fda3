"""Builds the parts that a running crawl shares. It has no behaviour: each `Component` takes what it uses."""

from contextlib import ExitStack
from functools import partial
from typing import Self

from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured

from focuscrawl.browser.policy import RenderPolicy
from focuscrawl.config.resolve import open_crawl
from focuscrawl.discovery.search import SearchConfig
from focuscrawl.encoder.choice import encoder_for_crawl
from focuscrawl.errors import FocusError
from focuscrawl.focus.navigator import Navigator
from focuscrawl.frontier.base import Frontier, Policy
from focuscrawl.login.accounts import Accounts
from focuscrawl.parsing.pool import ParserPool
from focuscrawl.refresh.frontier import RefreshFrontier
from focuscrawl.refresh.held import HeldReplies
from focuscrawl.refresh.mode import Refresh
from focuscrawl.refresh.notices import Notices
from focuscrawl.refresh.planner import RefreshPlanner
from focuscrawl.removal.rules import Removals
from focuscrawl.runtime.feeds import check_feeds
from focuscrawl.runtime.internals import wake_engine
from focuscrawl.runtime.options import setting
from focuscrawl.runtime.run import Run
from focuscrawl.runtime.run_modes import RunMode
from focuscrawl.runtime.sharing import connect, open_frontier
from focuscrawl.runtime.spider_modes import SpiderMode, mode_of
from focuscrawl.runtime.state import RunState
from focuscrawl.runtime.visit import Visits
from focuscrawl.scheduler.finisher import Finisher
from focuscrawl.scheduler.intake import Intake
from focuscrawl.scheduler.named_hosts import NamedHosts
from focuscrawl.scheduler.readmission import Readmission
from focuscrawl.scheduler.seeder import Seeder
from focuscrawl.scheduler.sitemap_backlog import SitemapBacklog
from focuscrawl.scheduler.sitemap_budget import SitemapBudget
from focuscrawl.scheduler.sitemaps import SitemapQueue
from focuscrawl.scheduler.spent import SpentUrls
from focuscrawl.scheduler.throttle import Throttle
from focuscrawl.scheduler.walls import Walls
from focuscrawl.store.doubts import Doubts
from focuscrawl.store.elastic.config import ElasticConfig
from focuscrawl.store.graph import LinkGraph
from focuscrawl.store.pages import PageStore
from focuscrawl.store.schedule import Schedule


class Services:
    """Loaded as an extension, so that bad input stops the run before a feed or a socket is opened."""

    def __init__(self, crawler: Crawler) -> None:
        assert crawler.spider
        settings, spider_mode = crawler.settings, mode_of(crawler.spider)
        arguments = spider_mode.arguments()
        options = self.options = spider_mode.options()
        check_feeds(settings)
        search = SearchConfig.from_settings(partial(setting, settings), settings["USER_AGENT"])
        self.elastic = ElasticConfig.from_settings(partial(setting, settings))
        redis_url = setting(settings, "REDIS_URL")
        client = connect(redis_url, settings) if redis_url else None

        with ExitStack() as resources:
            folder, plan = open_crawl(arguments, shared=client is not None)
            resources.enter_context(folder)
            spider_mode.claim(folder)
            self.accounts = Accounts(plan)
            self.rendering = RenderPolicy(plan, options)
            frontier, shared = resources.enter_context(open_frontier(folder, client, redis_url))
            if plan.refresh:
                frontier = RefreshFrontier(frontier, folder.db, options.refresh_new_pages)
            store = PageStore(folder)
            resources.callback(store.close)
            named_hosts = NamedHosts(folder.db, shared)
            url_filter = spider_mode.url_filter(plan, options, folder.db, named_hosts, self.accounts.refusal)
            self.encoder = encoder_for_crawl(folder.db, options.encoder)
            url_filter.removed = Removals(folder.db).targets
            navigator = Navigator(
                plan,
                folder,
                frontier,
                store,
                url_filter,
                encoder=self.encoder,
                classifier=options.classifier,
                scorer=options.scorer,
                without=options.without,
            )
            self.parsers = ParserPool(options.limits)
            resources.callback(self.parsers.close)
            self.release = resources.pop_all().close  # closes the folder and all else that the run has opened

        frontier.policy = navigator.policy(
            Policy(options.host_concurrency, options.delay, plan.max_per_site, options.lease_seconds)
        )
        self.folder, self.store, self.navigator, self.url_filter = folder, store, navigator, url_filter
        self.frontier: Frontier = frontier
        self.shared = shared
        self.visits = Visits()
        run = self.run = Run(options.low_harvest_pages)
        self.state = RunState(folder.path, partial(wake_engine, crawler), spider_mode.report)
        self.schedule = Schedule(folder.db, options.refresh_intervals)
        self.throttle = Throttle(frontier, options, settings)
        self._spent = SpentUrls(Doubts(folder.db), frontier, store, run)
        self.walls = Walls(self._spent, self.throttle, run)
        self.readmission = Readmission(frontier, navigator, url_filter, store, options.obey_robots)
        store.on_recovered = partial(spider_mode.feed_page, plan.topic.name)
        budget = SitemapBudget(lambda: run.pages, lambda: navigator.plan.max_pages)
        self.sitemaps = SitemapQueue(
            frontier, navigator, url_filter, SitemapBacklog(folder.db), budget, options.limits, options.sitemaps
        )
        requests = self.requests = spider_mode.requests(crawler.spider, options.limits)
        self.intake = Intake(frontier, navigator, url_filter, requests, options.max_redirects)
        self.seeder = Seeder(folder.db, frontier, navigator, url_filter, shared, search)
        finisher = Finisher(
            folder.db,
            frontier,
            navigator,
            self.intake,
            requests,
            self.throttle,
            self.walls,
            self.schedule,
            run,
            crawler.stats,
        )
        self.mode = self._run_mode(spider_mode, finisher, crawler)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        assert crawler.spider
        try:
            return cls(crawler)
        except FocusError as error:
            mode_of(crawler.spider).report_refusal(error)
            raise

    @classmethod
    def of(cls, crawler: Crawler) -> Self:
        services = crawler.get_extension(cls)
        if services is None:
            raise NotConfigured
        return services

    def _run_mode(self, spider_mode: SpiderMode, finisher: Finisher, crawler: Crawler) -> RunMode:
        frontier, db = self.frontier, self.folder.db
        if isinstance(frontier, RefreshFrontier):
            planner = RefreshPlanner(frontier, self.schedule, self.navigator, self.url_filter)
            held = HeldReplies(frontier, self.run, self.navigator.plan.max_pages)
            return Refresh(
                db,
                frontier,
                planner,
                Notices(db, self.store, planner, held),
                held,
                self.walls,
                self.schedule,
                self.store,
                self.intake,
                finisher,
                self.throttle,
                self.run,
                crawler.stats,
            )
        take_up_shells = partial(self.rendering.take_up_shells, frontier, LinkGraph(db))
        recover = (take_up_shells, self.readmission.start, self._spent.try_samples, self.sitemaps.resume)
        return spider_mode.crawling(
            frontier, self.seeder, finisher, self.throttle, self.run, self.state, self.options, recover
        )
