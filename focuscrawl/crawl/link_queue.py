"""Links on their way into the frontier, and back through it when the models have changed."""

from collections.abc import Sequence
from typing import Protocol

import numpy as np

from focuscrawl.config.topic import Plan
from focuscrawl.frontier.base import Frontier
from focuscrawl.records import Ending, Entry, Link, Place, Role, Tier
from focuscrawl.relevance.evidence import Candidates, Source, gather, pack
from focuscrawl.relevance.lexicon import Lexicon
from focuscrawl.relevance.scoreboard import Scoreboard
from focuscrawl.relevance.strategies import Scorer

SLICE = 1_000  # links scored again in one step
_MAX_SETTLED = 50_000
_FINISHED = -1
_WORTH_WRITING = 0.02  # a smaller change of score is not


class Rules(Protocol):
    def refusal(self, url: str) -> Ending | None:
        """Why a new URL is never to be fetched, if so."""

    def weight(self, url: str) -> float:
        """A factor for the URL's score: 1 normally, and 0 for the waiting tier."""


class LinkQueue:
    def __init__(self, frontier: Frontier, rules: Rules, scorer: Scorer, board: Scoreboard, *, tunnels: bool) -> None:
        self._frontier = frontier
        self._rules = rules
        self._scorer = scorer
        self._board = board
        self._tunnels = tunnels and scorer.focused
        # Keys that another link would tell nothing new of, unless it is nearer to the topic than this distance:
        # finished URLs, and the menus that every page repeats.
        self._settled: dict[int, int] = {}
        self._cursor = 0

    def add(self, parent: Entry | None, source: Source, links: Sequence[Link], lexicon: Lexicon, plan: Plan) -> None:
        fresh = {link.key: link for link in links if self._tells_more(link, source.distance)}
        if not fresh:
            return
        known = self._frontier.lookup(list(fresh))
        depth, parent_url = (parent.depth + 1, parent.url) if parent else (0, "")
        entries, followed, refused = [], [], []
        settled: dict[int, int] = {}
        for key, link in fresh.items():
            entry = known.get(key)
            if key not in known:
                entry = Entry(key, link.url, depth=depth, parent_url=parent_url, anchor=link.anchor)
                entry.request = link.request
                if ending := self._rules.refusal(link.url):
                    refused.append((entry, ending))
                    entry = None
            if entry is None:
                settled[key] = _FINISHED
            elif entry.role is Role.LINK:
                entries.append(entry)
                followed.append(link)
                if link.place is Place.NAVIGATION:
                    settled[key] = source.distance
        if entries:
            evidence = gather(entries, followed, source, lexicon)
            for entry, link, packed in zip(entries, followed, pack(evidence), strict=True):
                entry.evidence = packed
                if depth < entry.depth or (link.anchor and not entry.anchor):
                    entry.depth, entry.parent_url, entry.anchor = min(depth, entry.depth), parent_url, link.anchor
            self._rank(Candidates(entries, evidence), plan)
        if entries or refused:
            self._frontier.add(entries, refused)
        # Only now: if the frontier was away, the call is repeated and must find these links unsettled.
        if len(self._settled) > _MAX_SETTLED:
            self._settled.clear()
        self._settled.update(settled)

    def _tells_more(self, link: Link, distance: int) -> bool:
        settled = self._settled.get(link.key)
        if settled is None:
            return True
        return settled != _FINISHED and (distance < settled or link.place is not Place.NAVIGATION)

    def forget_settled(self) -> None:
        self._settled.clear()

    def rescore_head(self, count: int, plan: Plan) -> None:
        self._rescore(self._frontier.head(count), plan, 0)

    def rescore_slice(self, plan: Plan, *, exactly: bool = False) -> tuple[int, bool]:
        """Go on round the queue. Returns the number of links read, and whether that was the end of a round."""
        cursor, entries = self._frontier.scan(self._cursor, SLICE)
        self._rescore(entries, plan, 0 if exactly else _WORTH_WRITING)
        self._cursor = cursor
        return len(entries), cursor == 0

    def restart_round(self) -> None:
        self._cursor = 0

    def _rescore(self, entries: Sequence[Entry], plan: Plan, tolerance: float) -> None:
        entries = [entry for entry in entries if entry.role is Role.LINK and entry.evidence]
        if not entries:
            return
        before = [(entry.score, entry.tier) for entry in entries]
        self._rank(Candidates.of(entries), plan)
        self._frontier.rescore(
            [
                entry
                for entry, (score, tier) in zip(entries, before, strict=True)
                if abs(entry.score - score) > tolerance or entry.tier is not tier
            ]
        )

    def _rank(self, links: Candidates, plan: Plan) -> None:
        """Set each entry's score and tier."""
        scores = np.nan_to_num(np.asarray(self._scorer.score(links), float)).clip(0, 1).tolist()
        for entry, score, far in zip(links.entries, scores, self._beyond_cutoff(links, plan), strict=True):
            weight = self._rules.weight(entry.url)
            entry.score = min(score * weight, 1.0) if weight else score
            if entry.tier is not Tier.FIRST:
                entry.tier = Tier.WAITING if far or not weight else Tier.NORMAL

    def _beyond_cutoff(self, links: Candidates, plan: Plan) -> list[bool]:
        if not self._scorer.focused:
            return [False] * len(links.entries)
        # A parent may have come to be on topic since, by a label or a lower threshold.
        on_topic = self._board.relevance.take(links.evidence["parents"]).max(axis=1) >= plan.threshold
        cutoff = plan.cutoff if self._tunnels else min(plan.cutoff, 1)
        return list((np.where(on_topic, 0, links.evidence["distance"]) >= cutoff).tolist())
