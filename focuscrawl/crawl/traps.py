"""Finding URL patterns that go on for ever, such as calendars and shop filters.

A trap and a real paginated list both link to more of themselves. The list also leads elsewhere, and a
book's next chapter says something new. A pattern that does neither loses priority rather than its
links, because a wrong guess must not lose pages. Only a very long run of look-alikes is refused.
"""

import re
from collections import Counter, deque
from dataclasses import dataclass, field

from focuscrawl.parsing.fingerprint import similarity
from focuscrawl.parsing.urls import host_of
from focuscrawl.records import Ending, Entry, Outcome, Page

MAX_PATTERNS = 5_000
MAX_SEGMENT_REPEATS = 3
ALIKE = 0.5  # similarity from which two pages count as look-alikes
# A dull page adds to its pattern's staleness; past the grace, each point costs a share of priority.
LOOK_ALIKE_POINTS = 3
REPEATED_ANCHOR_POINTS = 1
GRACE_POINTS = 6
DECAY = 0.85
LEAST_WEIGHT = 0.05

_MONTHS = "january|february|march|april|may|june|july|august|september|october|november|december"
_COUNTER = re.compile(rf"\d+|\b(?:{_MONTHS})\b", re.IGNORECASE)


def pattern_of(url: str) -> str:
    path, question_mark, _ = url.partition("?")
    _, _, host, path = path.split("/", 3)
    return f"{host}/{_COUNTER.sub('#', path)}{question_mark}"


def _grows_by_itself(url: str) -> bool:
    """A relative link that should have been absolute adds the same segments at every step."""
    if url.count("/") < 6:
        return False
    segments = url.partition("?")[0].split("/")[3:]
    if len(set(segments)) == len(segments):
        return False
    names = Counter(segment for segment in segments if segment and not segment.isdigit())
    return any(count > MAX_SEGMENT_REPEATS for count in names.values())


@dataclass
class _Pattern:
    staleness: int = 0
    look_alikes: int = 0
    anchors: deque[str] = field(default_factory=lambda: deque(maxlen=32))
    fingerprints: deque[bytes] = field(default_factory=lambda: deque(maxlen=4))


class Traps:
    def __init__(self, max_look_alikes: int) -> None:
        self._max_look_alikes = max_look_alikes
        self._patterns: dict[str, _Pattern] = {}  # least recently seen first
        self._stale_hosts: set[str] = set()

    def refusal(self, url: str) -> Ending | None:
        if _grows_by_itself(url):
            return Ending(Outcome.TRAP, "its path repeats itself")
        pattern = self._stale_pattern(url)
        if pattern and pattern.look_alikes >= self._max_look_alikes:
            return Ending(Outcome.TRAP, f"{pattern.look_alikes} pages like {pattern_of(url)} brought nothing new")
        return None

    def weight(self, url: str) -> float:
        pattern = self._stale_pattern(url)
        weight = DECAY ** max(pattern.staleness - GRACE_POINTS, 0) if pattern else 1.0
        return weight if weight >= LEAST_WEIGHT else 0.0

    @staticmethod
    def feeds_itself(entry: Entry) -> bool:
        return bool(entry.parent_url) and pattern_of(entry.url) == pattern_of(entry.parent_url)

    def observe(self, entry: Entry, page: Page, new_urls: list[str]) -> None:
        """Take note of a page that `feeds_itself`, and of those of its links that were never seen before."""
        name = pattern_of(entry.url)
        pattern = self._patterns.pop(name, None) or _Pattern()
        self._patterns[name] = pattern
        if len(self._patterns) > MAX_PATTERNS:
            del self._patterns[next(iter(self._patterns))]
        anchor = _COUNTER.sub("#", entry.anchor.lower())
        leads_elsewhere = any(pattern_of(url) != name for url in new_urls)
        alike = not page.fingerprint or any(similarity(page.fingerprint, old) >= ALIKE for old in pattern.fingerprints)
        if leads_elsewhere or not (alike or anchor in pattern.anchors):
            pattern.staleness = min(pattern.staleness, 4 * GRACE_POINTS) // 2
        else:
            pattern.staleness += LOOK_ALIKE_POINTS if alike else REPEATED_ANCHOR_POINTS
        pattern.look_alikes = pattern.look_alikes + 1 if alike and not leads_elsewhere else 0
        pattern.anchors.append(anchor)
        if page.fingerprint:
            pattern.fingerprints.append(page.fingerprint)
        if pattern.staleness > GRACE_POINTS:
            self._stale_hosts.add(host_of(entry.url))

    def _stale_pattern(self, url: str) -> _Pattern | None:
        return self._patterns.get(pattern_of(url)) if host_of(url) in self._stale_hosts else None
