"""Which pages are rendered, and whether they can be. Nothing here imports Playwright."""

import shutil
from functools import cached_property
from importlib.util import find_spec

from scrapy.utils.asyncio import is_asyncio_available

from focuscrawl.config.topic import Plan
from focuscrawl.errors import BadInput
from focuscrawl.frontier.base import Frontier
from focuscrawl.parsing.urls import hostname_of
from focuscrawl.records import Entry, Outcome, Role, Tier
from focuscrawl.runtime.options import Options
from focuscrawl.store.graph import LinkGraph

_PROGRAMS = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome")


class RenderPolicy:
    """Raises `BadInput` if sites are chosen and there is no browser."""

    def __init__(self, plan: Plan, options: Options) -> None:
        self._sites = () if plan.render == ("none",) else plan.render
        self._options = options
        self._least_score = min(options.render_min_score, plan.threshold)
        self.renders_shells = options.render_shells and plan.render != ("none",)
        if options.chromium and not self.chromium:
            raise BadInput(f"The setting FOCUS_CHROMIUM={options.chromium!r} is wrong: there is no such program.")
        if self._sites and self.obstacle:
            raise BadInput(f"render={','.join(self._sites)} needs a browser. {self.obstacle}")

    @cached_property
    def chromium(self) -> str | None:
        programs = [self._options.chromium] if self._options.chromium else _PROGRAMS
        return next(filter(None, map(shutil.which, programs)), None)

    @cached_property
    def obstacle(self) -> str:
        """What the user must do before anything can be rendered. Set anew if Chromium does not start."""
        steps = []
        if find_spec("playwright") is None:
            steps.append('run `pip install ".[browser]"` in the clone of focuscrawl')
        if not self.chromium:
            steps.append("install Chromium, or give its path in FOCUS_CHROMIUM")
        if not is_asyncio_available():
            steps.append("leave TWISTED_REACTOR at its default")
        return f"To render pages, {', and '.join(steps)}." if steps else ""

    @property
    def remedy(self) -> str:
        """For the shells that a run has left."""
        if self.renders_shells and self.obstacle:
            return f"{self.obstacle} The next run then takes them up."
        return "To render them, name their sites in `render`, or give render=all."

    def is_chosen(self, url: str) -> bool:
        if not self._sites:
            return False
        host = f".{hostname_of(url)}"
        return self._sites == ("all",) or any(host.endswith(f".{site}") for site in self._sites)

    def is_promising(self, entry: Entry, relevance: float) -> bool:
        """`relevance` is the shell's own, which has a title at most."""
        score = 0.0 if entry.tier is Tier.WAITING else entry.score
        return entry.role is not Role.LINK or max(score, relevance) >= self._least_score

    def take_up_shells(self, frontier: Frontier, graph: LinkGraph) -> None:
        """Queue again the shells that earlier runs could not render."""
        if not (self.renders_shells and frontier.counts().outcomes.get(Outcome.NEEDS_JAVASCRIPT)) or self.obstacle:
            return
        shells = [record.entry for record in frontier.ended([Outcome.NEEDS_JAVASCRIPT])]
        frontier.reopen(
            [one for one in shells if self.is_chosen(one.url) or self.is_promising(one, graph.relevance(one.key))]
        )
