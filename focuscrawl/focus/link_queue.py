"""Links on their way into the frontier, and back through it when the models have changed."""

from collections.abc import Sequence
from itertools import compress
from typing import NamedTuple, Protocol

import numpy as np
from cachetools import FIFOCache

from focuscrawl.config.topic import Plan
from focuscrawl.frontier.base import Frontier
from focuscrawl.records import RETRY_DISCOUNT, Entry, Link, Place, Result, Role, Tier
from focuscrawl.relevance.evidence import FARTHEST, Candidates, Mark, Source, gather, unpack
from focuscrawl.relevance.lexicon import Lexicon
from focuscrawl.relevance.links.names import NameVectors
from focuscrawl.relevance.scoreboard import Scoreboard
from focuscrawl.relevance.strategies import Scorer

_LINKS_AT_ONCE = 1_000  # queued in one step
_SLICE = 1_000  # links scored again in one step
_REMEMBERED_KEYS = 50_000
_MENU = Place.NAVIGATION
_FINISHED = -1
_STRONG = 0.5  # a link with this score is not held back by the cutoff
_ENOUGH_PARENTS = 6  # further parents like these add little
_BETTER_PARENT = 0.1  # by how much a further parent must beat the best one in relevance
_WORTH_WRITING = 0.02  # smaller changes of score are not written to the frontier


class Rules(Protocol):
    def refusal(self, url: str) -> Result | None:
        """Why a new URL is never to be fetched, if so."""

    def weight(self, url: str) -> float:
        """A factor for the URL's score: 1 normally, and 0 for the waiting tier."""


class FoundLinks(NamedTuple):
    """The links of one page, sitemap or seed search."""

    parent: Entry | None
    source: Source
    links: Sequence[Link]
    lexicon: Lexicon


class LinkQueue:
    def __init__(
        self, frontier: Frontier, rules: Rules, scorer: Scorer, board: Scoreboard, names: NameVectors, *, tunnels: bool
    ) -> None:
        self._frontier = frontier
        self._rules = rules
        self._scorer = scorer
        self._board = board
        self._names = names
        self._tunnels = tunnels and scorer.focused
        # These save looking up links that would add nothing to their URL's evidence. The first has finished URLs, and
        # menu links with the distance from the topic that a further parent must beat. The second has links with
        # enough parents, and the distance, depth and relevance that a further one must beat.
        self._known: FIFOCache[int, int] = FIFOCache(_REMEMBERED_KEYS)
        self._well_cited: FIFOCache[int, tuple[int, int, float]] = FIFOCache(_REMEMBERED_KEYS)
        self._cursor = 0
        self._round_due = False
        self._exact = False  # whether this round writes even small changes

    def add(self, found: FoundLinks, plan: Plan) -> FoundLinks:
        """Queue as many links as fit in one short step, and return the rest."""
        links = self._informative(found)
        if now := {link.key: link for link in links[:_LINKS_AT_ONCE]}:
            self._write(now, found, plan)
        return found._replace(links=links[_LINKS_AT_ONCE:])

    def _write(self, links: dict[int, Link], found: FoundLinks, plan: Plan) -> None:
        known = self._frontier.lookup(list(links))
        new, refused = self._admit([link for key, link in links.items() if key not in known], found.parent)
        entries = new + [entry for entry in known.values() if entry and entry.role is Role.LINK]
        _add_evidence(entries, links, found)
        queued = Candidates.of(entries)
        if entries:
            self._rank(queued, plan)
        if entries or refused:
            self._frontier.add(entries, refused)

        # Only now: if the frontier was away, the call is repeated and must find nothing changed.
        self._board.add_links(queued.evidence[: len(new)])
        if found.source.bucket and new:
            self._board.add_discoveries(found.source.bucket, queued.evidence[: len(new)], [link.score for link in new])
        if found.parent and found.parent.evidence and found.source.bucket:
            self._board.add_new_links(unpack([found.parent.evidence]), len(new))
        self._known.update({key: found.source.distance for key, link in links.items() if link.place is _MENU})
        self._known.update({key: _FINISHED for key, entry in known.items() if entry is None})
        for at in (queued.evidence["parent_count"] >= _ENOUGH_PARENTS).nonzero()[0].tolist():
            entry, evidence = entries[at], queued.evidence[at]
            bar = float(evidence["parent_best"]) + _BETTER_PARENT
            self._well_cited[entry.key] = int(evidence["distance"]), entry.depth, bar

    def unseen(self, links: Sequence[Link]) -> list[Link]:
        """The links whose URLs the crawl has never met."""
        links = [link for link in links if link.key not in self._known]
        known = self._frontier.lookup([link.key for link in links]) if links else {}
        return [link for link in links if link.key not in known]

    def _informative(self, found: FoundLinks) -> list[Link]:
        """The links that add to what is known of their URLs."""
        distance, relevance, depth = found.source.distance, found.source.relevance, _origin(found.parent)[0]
        well_cited = self._well_cited.get
        return [
            link
            for link in found.links
            if (known := self._known.get(link.key, FARTHEST + 1)) != _FINISHED
            and (link.place is not _MENU or distance < known)
            and (not (bar := well_cited(link.key)) or distance < bar[0] or depth < bar[1] or relevance > bar[2])
        ]

    def _admit(self, links: list[Link], parent: Entry | None) -> tuple[list[Entry], list[tuple[Entry, Result]]]:
        depth, parent_url = _origin(parent)
        admitted, refused = [], []
        for link in links:
            entry = Entry(link.key, link.url, 0.0, Tier.NORMAL, Role.LINK, depth, parent_url, link.anchor)
            entry.request = link.request
            if result := self._rules.refusal(link.url):
                refused.append((entry, result))
            else:
                admitted.append(entry)
        return admitted, refused

    @property
    def is_stale(self) -> bool:
        """Whether some queued links were scored by older models, or for an older plan."""
        return self._round_due or self._cursor != 0

    def start_over(self) -> None:
        self._known.clear()
        self._well_cited.clear()
        self._cursor, self._round_due, self._exact = 0, True, True

    def rescore_head(self, count: int, plan: Plan) -> None:
        """After the models have changed. The other links follow slice by slice, so that a buried one can rise."""
        self._rescore(self._frontier.head(count), plan, 0)
        self._round_due = True

    def rescore_keys(self, keys: Sequence[int], plan: Plan) -> None:
        self._rescore([entry for entry in self._frontier.lookup(keys).values() if entry], plan, 0)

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
            entry.score = min(score * (weight or 1), 1.0) * RETRY_DISCOUNT**entry.attempts
            if entry.tier is not Tier.FIRST:
                entry.tier = Tier.WAITING if (far and score < _STRONG) or not weight else Tier.NORMAL
        self._names.ask_for(list(compress(links.entries, links.evidence["marks"] & Mark.ENCODABLE)))

    def _beyond_cutoff(self, links: Candidates, plan: Plan) -> list[bool]:
        if not self._scorer.focused:
            return [False] * len(links.entries)
        # A parent may have come to be on topic since, by a label or a lower threshold.
        on_topic = self._board.relevance.take(links.evidence["parents"]).max(axis=1) >= plan.threshold
        cutoff = plan.cutoff if self._tunnels else min(plan.cutoff, 1)
        return list((np.where(on_topic, 0, links.evidence["distance"]) >= cutoff).tolist())


def _origin(parent: Entry | None) -> tuple[int, str]:
    """The depth and the parent's URL of a link."""
    return (parent.depth + 1, parent.url) if parent else (0, "")


def _add_evidence(entries: list[Entry], links: dict[int, Link], found: FoundLinks) -> None:
    depth, parent_url = _origin(found.parent)
    for entry in entries:
        link = links[entry.key]
        entry.evidence = gather(entry, link, found.source, found.lexicon)
        if link.anchor and not entry.anchor:  # such as a URL from a sitemap
            entry.parent_url, entry.anchor = parent_url, link.anchor
        if depth < entry.depth:
            entry.depth, entry.parent_url, entry.anchor = depth, parent_url, link.anchor
