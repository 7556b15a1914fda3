"""URLs and sites that the user gives to a crawl, and what really becomes of each."""

from collections.abc import Sequence
from typing import NamedTuple

from focuscrawl.config import values
from focuscrawl.config.resolve import remembered_plan
from focuscrawl.config.scope import Scope
from focuscrawl.config.topic import Plan
from focuscrawl.console.catalogue import state_of
from focuscrawl.console.forms import quoted
from focuscrawl.control.steering import BLOCK
from focuscrawl.control.stored_crawl import StoredCrawl
from focuscrawl.errors import BadInput
from focuscrawl.frontier.base import Record, UrlState
from focuscrawl.parsing.urls import key_of, site_of, site_of_host, suffix_list
from focuscrawl.parsing.user_files.typed_urls import typed_url
from focuscrawl.records import DOWNLOADED, Outcome
from focuscrawl.removal.rules import REMOVED, Removals

_ALL_SITES = 1_000_000


class Submitted(NamedTuple):
    url: str
    is_queued: bool
    words: str


def submit(crawl: StoredCrawl, urls: Sequence[str]) -> list[Submitted]:
    plan, state = remembered_plan(crawl.folder), state_of(crawl).word
    scope, weights, full = Scope(plan), crawl.steering.site_weights, _full_sites(crawl, plan)
    when = {"running": "", "pausing": " for when you resume", "paused": " for when you resume"}
    queued = f"Queued{when.get(state, ' for the next run')}."
    removed, results = Removals(crawl.folder.db).targets, []
    for url in urls:
        record, site = crawl.frontier.record(key_of(url)), site_of(url)
        if refusal := REMOVED.reason if removed.covers(url) else _refusal(record) or scope.against_seed(url):
            results.append(Submitted(url, False, f"Not queued: {refusal}."))
        elif weights.get(site) == BLOCK:
            results.append(Submitted(url, True, f"It waits until you unblock {site}."))
        elif site in full:
            results.append(Submitted(url, True, f"It waits, because {site} has reached max_per_site."))
        else:
            results.append(Submitted(url, True, f"{queued} {_earlier(record)}".strip()))
    crawl.steering.submit([result.url for result in results if result.is_queued])
    return results


def typed_domains(crawl: StoredCrawl, label: str, text: str) -> list[str]:
    """As in `denied_domains`. A name without a dot must be one that the crawl knows."""
    entries = values.denied_domains(label, text)
    if not entries:
        raise BadInput("Give a site, such as example.org.")
    for host in (entry.partition("/")[0] for entry in entries):
        is_domain = ":" in host or (typed_url(host) and suffix_list()(host).domain)
        if not (is_domain or host in crawl.steering.site_weights or site_of_host(host) in fetched_sites(crawl)):
            raise BadInput(f"{quoted(text)} is not a site. Give its domain, such as example.org.")
    return entries


def typed_sites(crawl: StoredCrawl, label: str, text: str) -> list[str]:
    """A host or a URL stands for its site."""
    hosts = (entry.partition("/")[0] for entry in typed_domains(crawl, label, text))
    return list(dict.fromkeys(site_of_host(f"[{host}]" if ":" in host else host) for host in hosts))


def fetched_sites(crawl: StoredCrawl) -> dict[str, int]:
    return {counts.site: counts.downloaded for counts in crawl.frontier.sites(_ALL_SITES)}


def _full_sites(crawl: StoredCrawl, plan: Plan) -> set[str]:
    return (
        {site for site, pages in fetched_sites(crawl).items() if pages >= plan.max_per_site}
        if plan.max_per_site
        else set()
    )


def _refusal(record: Record | None) -> str:
    if record and record.state is UrlState.LEASED:
        return "it is being fetched now"
    if not (record and record.result):
        return ""
    outcome = record.result.outcome
    if outcome is Outcome.REDIRECTED:
        return f"it was fetched already, and leads to {record.result.other_url}"
    if outcome in DOWNLOADED or outcome is Outcome.SITEMAP:
        return f"it was fetched already ({outcome})"
    return ""


def _earlier(record: Record | None) -> str:
    if record is None:
        return ""
    if record.result:
        return f"Its last try ended so: {record.result.reason or record.result.outcome}."
    return f"It was in the queue already{f', and {record.note}' if record.note else ''}."
