"""The URLs, sites and patterns that were removed from a crawl."""

import json
import re
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Self
from urllib.parse import urlsplit

from focuscrawl.config.scope import Domains, Patterns
from focuscrawl.database import Database
from focuscrawl.parsing.urls import absolute, key_of
from focuscrawl.records import Outcome, Result

if TYPE_CHECKING:
    from focuscrawl.frontier.redis import RedisFrontier

REMOVED = Result(Outcome.REMOVED, "it was removed from this crawl")
_FACT = "removed"
_WITH_PORT = re.compile(r"(\[[^/]*\]|[^:/]+):(\d+)(/.*)?")


@dataclass(frozen=True)
class Targets:
    urls: tuple[str, ...] = ()
    sites: tuple[str, ...] = ()  # as in `denied_domains`, but one may name a port
    patterns: tuple[str, ...] = ()  # as in `exclude`

    def __bool__(self) -> bool:
        return bool(self.urls or self.sites or self.patterns)

    def __or__(self, other: Self) -> "Targets":
        return Targets(*(tuple(dict.fromkeys(ours + theirs)) for ours, theirs in self._beside(other)))

    def __sub__(self, other: Self) -> "Targets":
        _, sites, patterns = (_without(ours, theirs) for ours, theirs in self._beside(other))
        return Targets(tuple(url for url in self.urls if key_of(url) not in other.keys), sites, patterns)

    def covers(self, url: str) -> bool:
        if not url:  # the parent of a seed
            return False
        if self.urls and key_of(absolute(url) or url) in self.keys:
            return True
        on_site = any(domains.has(url) and port in (None, _port_of(url)) for port, domains in self._domains.items())
        return on_site or self._patterns.match(url)

    @cached_property
    def keys(self) -> frozenset[int]:
        return frozenset(map(key_of, self.urls))

    @cached_property
    def _domains(self) -> dict[int | None, Domains]:
        """By port. Those under None hold on every port."""
        entries: dict[int | None, list[str]] = {}
        for site in self.sites:
            if parts := _WITH_PORT.fullmatch(site):
                entries.setdefault(int(parts[2]), []).append(parts[1].strip("[]") + (parts[3] or ""))
            else:
                entries.setdefault(None, []).append(site)
        return {port: Domains(sites) for port, sites in entries.items()}

    @cached_property
    def _patterns(self) -> Patterns:
        return Patterns(self.patterns)

    def _beside(self, other: Self) -> list[tuple[tuple[str, ...], tuple[str, ...]]]:
        return [(self.urls, other.urls), (self.sites, other.sites), (self.patterns, other.patterns)]


def _port_of(url: str) -> int:
    return urlsplit(url).port or (443 if url.startswith("https:") else 80)


def _without(ours: tuple[str, ...], theirs: Iterable[str]) -> tuple[str, ...]:
    return tuple(entry for entry in ours if entry not in theirs)


def _targets(data: dict[str, list[str]]) -> Targets:
    return Targets(**{name: tuple(entries) for name, entries in data.items()})


class Removals:
    """What a folder remembers of them."""

    def __init__(self, db: Database) -> None:
        self._db = db
        self.targets = _targets(db.fact(_FACT, {}))

    def set(self, targets: Targets) -> None:
        if targets != self.targets:
            self._db.set_fact(_FACT, asdict(targets))
            self.targets = targets

    def share(self, frontier: "RedisFrontier", lifted: Targets | None = None) -> None:
        """Add this folder's to those of its shared crawl, and the crawl's to this folder's."""
        theirs = _targets(json.loads(frontier.fact(_FACT) or "{}"))
        self.set((theirs | self.targets) - (lifted or Targets()))
        if self.targets != theirs:
            frontier.set_fact(_FACT, json.dumps(asdict(self.targets)))
