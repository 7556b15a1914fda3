"""The whole numbers that both back ends store for order and for time. `lua/common/base.lua` mirrors them.

A *priority* is one number, lowest first, small enough for a double to hold exactly. From the top:
2 bits of tier, 20 of score (inverted), 30 of the order of arrival, and 1 that marks a sitemap.
"""

from focuscrawl.records import Entry, Role

SCORE_STEPS = 1_000_000
SECOND = 1_000_000  # times are in microseconds, so that a wait ends exactly when its rest does
LONGEST_SECONDS = 10 * 365 * 86_400

_SCORE_BITS = 20
_RANK_SHIFT = 31
_SERIALS = 1 << 30


def rank_of(entry: Entry) -> int:
    """Tier and score together. A score outside 0 to 1 ranks as the nearer end, and NaN as 0."""
    score = entry.score
    steps = SCORE_STEPS if score >= 1 else round(score * SCORE_STEPS) if score > 0 else 0
    return entry.tier << _SCORE_BITS | SCORE_STEPS - steps


def priority_of(entry: Entry, serial: int) -> int:
    return rank_of(entry) << _RANK_SHIFT | serial % _SERIALS << 1 | (entry.role == Role.SITEMAP)


def reranked(priority: int, entry: Entry) -> int:
    return rank_of(entry) << _RANK_SHIFT | arrival_of(priority)


def tier_of(priority: int) -> int:
    return priority >> _RANK_SHIFT + _SCORE_BITS


def steps_of(priority: int) -> int:
    """The score, from 0 to `SCORE_STEPS`."""
    return SCORE_STEPS - (priority >> _RANK_SHIFT) % (1 << _SCORE_BITS)


def arrival_of(priority: int) -> int:
    return priority % (1 << _RANK_SHIFT)


def is_sitemap(priority: int) -> bool:
    return priority % 2 == 1


def span(seconds: float) -> int:
    """A duration in microseconds. Servers choose some of them, so any float must do."""
    return round(min(seconds, LONGEST_SECONDS) * SECOND) if seconds > 0 else 0
