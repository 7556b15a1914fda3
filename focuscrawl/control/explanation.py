"""What became of a URL, and why."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from focuscrawl.control.stored_crawl import StoredCrawl
from focuscrawl.control.tracing import other_spellings, path_to
from focuscrawl.frontier.base import Record, UrlState
from focuscrawl.parsing.urls import key_of
from focuscrawl.records import Outcome, Role, Tier

if TYPE_CHECKING:
    from focuscrawl.focus.reasons import LikePage


@dataclass
class Explanation:
    url: str
    state: str  # "unseen", "submitted", or the frontier's word for it
    outcome: str = ""
    reason: str = ""
    role: str = ""
    score: float | None = None  # of its link
    score_parts: dict[str, float] = field(default_factory=dict)
    relevance: float | None = None
    relevance_parts: dict[str, float] = field(default_factory=dict)  # they add up to its log-odds
    words: list[str] = field(default_factory=list)  # of the page, which raised its relevance; strongest first
    words_against: list[str] = field(default_factory=list)
    like: list["LikePage"] = field(default_factory=list)  # the examples and labelled pages that it resembles
    title: str = ""
    subtopic: str = ""
    keywords: list[str] = field(default_factory=list)
    label: bool | None = None
    anchor: str = ""
    path: list[str] = field(default_factory=list)  # from a seed to this URL
    copies: list[str] = field(default_factory=list)  # other URLs of the same page
    other_spellings: list[str] = field(default_factory=list)  # of an unseen URL, those that the crawl knows


def explain(crawl: StoredCrawl, url: str) -> Explanation:
    """`url` comes from `urls.absolute`."""
    key = key_of(url)
    record = crawl.frontier.record(key)
    if key in map(key_of, crawl.steering.submitted):
        when = "the crawl to take it" if crawl.folder.is_running() else "the next run"
        return Explanation(url, "submitted", reason=f"it is waiting for {when}")
    if record is None:
        reason = "no fetched page, sitemap or seed has named it"
        return Explanation(url, "unseen", reason=reason, other_spellings=other_spellings(crawl, url))
    entry = record.entry
    explanation = Explanation(
        entry.url,
        record.state,
        outcome=record.result.outcome.value if record.result else "",
        reason=_reason(record),
        role=entry.role.name.lower(),
        score=entry.score,
        score_parts=crawl.navigator.score_parts(entry) if entry.evidence else {},
        label=crawl.store.labels.get(key),
        anchor=entry.anchor,
        path=path_to(crawl, entry),
        copies=crawl.store.duplicates.aliases(key),
    )
    if document := crawl.store.get(key):
        explanation.relevance, explanation.title = document.relevance, document.page.title
        explanation.subtopic, explanation.keywords = document.subtopic, document.keywords
        if not crawl.steering.runner.plug_ins:
            reasons = crawl.navigator.reasons(document)
            explanation.relevance_parts, explanation.like = reasons.parts, reasons.like
            explanation.words, explanation.words_against = reasons.words, reasons.words_against
    return explanation


def _reason(record: Record) -> str:
    if record.result is None:
        if record.note or record.state is UrlState.LEASED:
            return record.note or "it is being fetched"
        if record.entry.tier is not Tier.WAITING:
            return "links with higher scores come first"
        if record.entry.role is Role.SITEMAP:
            return "its host has given no relevant page yet"
        return "it is beyond the cutoff or in a likely trap, so it is fetched when nothing better is left"
    outcome, reason = record.result
    if outcome is Outcome.REDIRECTED:
        return f"it leads to {reason}"
    if outcome is Outcome.DUPLICATE:
        return f"it is a copy of {reason}"
    return reason or ("its relevance reaches the threshold" if outcome is Outcome.KEPT else "")
