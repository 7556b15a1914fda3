"""The words that both back ends give for why a URL is not being fetched."""

from typing import NamedTuple

from focuscrawl.frontier.base import Policy, Record
from focuscrawl.frontier.units import SECOND
from focuscrawl.records import Entry, Tier


class Rest(NamedTuple):
    """What is left of a host's rest. Times are in microseconds."""

    left: int
    reason: str
    pace: int

    @property
    def seconds(self) -> float:
        return self.left / SECOND

    def explain(self) -> str:
        if self.reason:
            return self.reason
        return f"it asks for {self.pace / SECOND:g} s between requests" if self.pace else "a pause between requests"


def queued_record(entry: Entry, put_back: str, rest: Rest, site_pages: int, policy: Policy) -> Record:
    note = put_back
    if 0 < policy.max_per_site <= site_pages:
        note = f"its site has reached max_per_site ({policy.max_per_site})"
    elif rest.seconds > policy.short_rest:
        note = f"its host rests for {rest.seconds:.0f} s more: {rest.explain()}"
    return Record(entry, "waiting" if entry.tier == Tier.WAITING else "queued", None, note)


def storable(text: str) -> str:
    """Crawled text may hold half a surrogate pair, which UTF-8 cannot."""
    return text if text.isascii() else text.encode(errors="replace").decode()
