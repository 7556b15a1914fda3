"""The robots.txt and TDMRep files among the captures. What they say about use holds for the pages that follow them."""

from cachetools import LRUCache

from focuscrawl.importing.captures import Capture
from focuscrawl.parsing.opt_outs import TDM_PATH, TdmRules, site_directives
from focuscrawl.parsing.robots import RobotsRules
from focuscrawl.parsing.urls import origin_of
from focuscrawl.scheduler.url_filter import MAX_ORIGINS


class SiteFiles:
    def __init__(self, robots_token: str) -> None:
        self._token = robots_token
        self._robots: LRUCache[str, RobotsRules] = LRUCache(MAX_ORIGINS)
        self._tdm: LRUCache[str, TdmRules] = LRUCache(MAX_ORIGINS)

    def take(self, capture: Capture) -> bool:
        """False unless it is such a file."""
        origin = origin_of(capture.url)
        path, body = capture.url[len(origin) :], capture.body if capture.status == 200 else None
        if body and path == "/robots.txt":
            self._robots[origin] = RobotsRules(body, capture.url, self._token)
        elif body and path == TDM_PATH:
            self._tdm[origin] = TdmRules(body)
        return path in ("/robots.txt", TDM_PATH)

    def directives(self, url: str) -> list[tuple[str, str]]:
        robots, tdm = self._robots.get(origin_of(url)), self._tdm.get(origin_of(url))
        return site_directives(url, robots.opt_outs(url) if robots else (), tdm)
