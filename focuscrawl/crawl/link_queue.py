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

_SLICE = 1_000  # links scored again in one step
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
        self._round_due = False
        self._exact = False  # whether this round writes even small changes

    def add(self, parent: Entry | None, source: Source, links: Sequence[Link], lexicon: Lexicon, plan: Plan) -> None:
        fresh = {link.key: link for link in links if self._tells_more(link, source.distance)}
        if not fresh:
            return
        depth, parent_url = (parent.depth + 1, parent.url) if parent else (0, "")
        known = self._frontier.lookup(list(fresh))
        new, refused = self._admit([link for key, link in fresh.items() if key not in known], depth, parent_url)
        entries = [*new, *(entry for entry in known.values() if entry and entry.role is Role.LINK)]
        if entries:
            followed = [fresh[entry.key] for entry in entries]
            evidence = gather(entries, followed, source, lexicon)
            for entry, link, packed in zip(entries, followed, pack(evidence), strict=True):
                entry.evidence = packed
                if link.anchor and not entry.anchor:  # such as a URL from a sitemap
                    entry.parent_url, entry.anchor = parent_url, link.anchor
                if depth < entry.depth:
                    entry.depth, entry.parent_url, entry.anchor = depth, parent_url, link.anchor
            self._rank(Candidates(entries, evidence), plan)
        if entries or refused:
            self._frontier.add(entries, refused)

        # Only now: if the frontier was away, the call is repeated and must find nothing changed.
        if source.bucket and new:
            self._board.add_discoveries(source.bucket, evidence[: len(new)], [entry.score for entry in new])
        if len(self._settled) > _MAX_SETTLED:
            self._settled.clear()
        self._settled.update({key: source.distance for key, link in fresh.items() if link.place is Place.NAVIGATION})
        self._settled.update({key: _FINISHED for key, entry in known.items() if entry is None})

    def _admit(self, links: list[Link], depth: int, parent_url: str) -> tuple[list[Entry], list[tuple[Entry, Ending]]]:
        admitted, refused = [], []
        for link in links:
            entry = Entry(link.key, link.url, 0.0, Tier.NORMAL, Role.LINK, depth, parent_url, link.anchor)
            entry.request = link.request
            if ending := self._rules.refusal(link.url):
                refused.append((entry, ending))
            else:
                admitted.append(entry)
        return admitted, refused

    def _tells_more(self, link: Link, distance: int) -> bool:
        settled = self._settled.get(link.key)
        if settled is None:
            return True
        return settled != _FINISHED and (distance < settled or link.place is not Place.NAVIGATION)

    @property
    def is_stale(self) -> bool:
        """Whether some queued links were scored by older models, or for an older plan."""
        return self._round_due or self._cursor != 0

    def start_over(self) -> None:
        self._settled.clear()
        self._cursor, self._round_due, self._exact = 0, True, True

    def rescore_head(self, count: int, plan: Plan) -> None:
        """After the models have changed. The other links follow slice by slice, so that a buried one can rise."""
        self._rescore(self._frontier.head(count), plan, 0)
        self._round_due = True

    def rescore_slice(self, plan: Plan) -> int:
        """Go on round the queue. Returns about how many links that took."""
        cursor, entries = self._frontier.scan(self._cursor, _SLICE)
        self._rescore(entries, plan, 0 if self._exact else _WORTH_WRITING)
        if self._cursor == 0:
            self._round_due = False
        self._cursor = cursor
        self._exact = self._exact and cursor != 0
        return max(len(entries), _SLICE // 10)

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
