"""Which URLs a crawl may fetch, and which it should put off."""

import time
from collections.abc import Callable, Iterable

from cachetools import TTLCache

from focuscrawl.config.scope import Scope
from focuscrawl.config.topic import Plan
from focuscrawl.database import Database
from focuscrawl.parsing.kinds import unwanted_url
from focuscrawl.parsing.opt_outs import AI_PURPOSES, TdmRules
from focuscrawl.parsing.robots import RobotsRules
from focuscrawl.parsing.urls import canonical, origin_of, site_of
from focuscrawl.records import Entry, Outcome, Result, Role
from focuscrawl.removal.rules import REMOVED, Targets
from focuscrawl.runtime.options import Options
from focuscrawl.scheduler.addresses import address_refusal
from focuscrawl.scheduler.named_hosts import NamedHosts
from focuscrawl.scheduler.traps import Traps
from focuscrawl.scheduler.wikis import Wikis

MAX_AGE_SECONDS = 23 * 3600  # of a site's rules; RFC 9309 allows 24 hours
MAX_ORIGINS = 10_000
BARRED = Result(Outcome.ROBOTS, "robots.txt bars it")


def robots_cache(clock: Callable[[], float] = time.time) -> TTLCache[str, RobotsRules]:
    """By origin."""
    return TTLCache(MAX_ORIGINS, MAX_AGE_SECONDS, clock)


def allowed_spelling(robots: RobotsRules, url: str) -> str | None:
    """Sites often bar `/page?utm_source=x`. It shares its key with `/page`, which must not be lost with it."""
    if robots.allows(url):
        return url
    plain = canonical(url)
    return plain if plain.count("=") < url.count("=") and robots.allows(plain) else None


class UrlFilter:
    """The rules for any spider. What another spider asks for is its own choice, even an image or a calendar."""

    def __init__(
        self,
        plan: Plan,
        options: Options,
        db: Database,
        named_hosts: NamedHosts,
        login_refusal: Callable[[str], Result | None],
    ) -> None:
        self._scope = Scope(plan)
        self._options = options
        self.named_hosts = named_hosts
        self.robots = robots_cache()
        self.tdm: TTLCache[str, TdmRules] = TTLCache(MAX_ORIGINS, MAX_AGE_SECONDS)  # by origin
        self.wikis = Wikis(db, plan)
        self._purpose = plan.purpose
        self.traps = Traps(options.max_trap_pages)
        self._login_refusal = login_refusal
        self.removed = Targets()
        self.site_weights: dict[str, float] = {}
        self.search_results: set[str] = set()  # they are queued as links, but are in scope as seeds are

    def refusal(self, url: str) -> Result | None:
        """For a link."""
        return self._link_refusal(url, is_seed=url in self.search_results)

    def entry_refusal(self, entry: Entry) -> Result | None:
        """For a URL about to be fetched. The user's own URLs are asked fewer questions than links."""
        if self.removed.covers(entry.url):
            return REMOVED
        if entry.role is Role.LINK:
            if 0 < self._options.max_depth < entry.depth:
                return Result(Outcome.OUT_OF_SCOPE, "deeper than DEPTH_LIMIT")
            return self._link_refusal(entry.url, is_seed=not entry.parent_url)
        if (refusal := self.address_refusal(entry.url)) or entry.role.teaches:
            return refusal
        if entry.role is Role.SITEMAP and entry.parent_url:
            return self._outside(entry.url, self._scope.against_sitemap)
        return self.scope_refusal(entry.url) or self.purpose_refusal(entry.url)

    def _link_refusal(self, url: str, *, is_seed: bool) -> Result | None:
        outside = self._outside(url, self._scope.against_seed if is_seed else self._scope.against_link)
        return outside or self.address_refusal(url) or self._login_refusal(url) or self.purpose_refusal(url)

    def purpose_refusal(self, url: str) -> Result | None:
        robots = self.robots.get(origin_of(url))
        if robots and self._purpose in robots.opt_outs(url):
            return Result(Outcome.ROBOTS, f"robots.txt refuses the purpose {self._purpose}")
        return None

    def weight(self, url: str) -> float:
        weight = self.traps.weight(url)
        return weight * self.site_weights.get(site_of(url), 1.0) if self.site_weights else weight

    def is_blocked(self, url: str) -> bool:
        return bool(self.site_weights) and self.site_weights.get(site_of(url)) == 0

    def scope_refusal(self, url: str) -> Result | None:
        """For a seed, or a page that the crawl already has."""
        return self._outside(url, self._scope.against_seed)

    def resource_refusal(self, url: str) -> Result | None:
        """For what a rendered page loads."""
        return self._outside(url, self._scope.against_resource) or self.address_refusal(url)

    def _outside(self, url: str, objection: Callable[[str], str]) -> Result | None:
        if 0 < self._options.max_url_length < len(url):
            return Result(Outcome.OVER_LIMIT, f"longer than URLLENGTH_LIMIT ({self._options.max_url_length})")
        if self.removed.covers(url):
            return REMOVED
        return Result(Outcome.OUT_OF_SCOPE, reason) if (reason := objection(url)) else None

    def address_refusal(self, url: str, resolved: Iterable[str] = ()) -> Result | None:
        return None if self._options.allow_private_addresses else address_refusal(url, self.named_hosts, resolved)


class LinkFilter(UrlFilter):
    """For the links that the crawl finds by itself."""

    def _link_refusal(self, url: str, *, is_seed: bool) -> Result | None:
        if refusal := super()._link_refusal(url, is_seed=is_seed):
            return refusal
        if not is_seed and (refusal := self.wikis.refusal(url)):
            return refusal
        if unwanted_url(url):
            return Result(Outcome.UNSUPPORTED, "its name shows that it is not a page")
        robots = self.robots.get(origin_of(url))
        return BARRED if robots and not allowed_spelling(robots, url) else self.traps.refusal(url)

    def weight(self, url: str) -> float:
        return 0.0 if self.wikis.should_wait(url) or self._is_reserved(url) else super().weight(url)

    def _is_reserved(self, url: str) -> bool:
        """Such a page is not refused, since its own header may lift what tdmrep.json says."""
        rules = self.tdm.get(origin_of(url)) if self._purpose in AI_PURPOSES else None
        return rules is not None and rules.reserves(url)
