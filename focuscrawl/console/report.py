"""A collection summed up in one HTML file. It reads no page text but the best pages', and needs no frontier."""

import json
from base64 import b64encode
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from hashlib import sha256
from heapq import nlargest
from operator import attrgetter
from time import time
from typing import NamedTuple

from markupsafe import Markup

from focuscrawl.config.resolve import remembered_plan
from focuscrawl.console.chart import HarvestPlot, harvest_plot
from focuscrawl.console.markdown import excerpt
from focuscrawl.console.rendering import render, static_text
from focuscrawl.control.steering import HUBS_SHOWN, Steering
from focuscrawl.folder import CrawlFolder
from focuscrawl.parsing.urls import key_of, site_of
from focuscrawl.relevance.collocations import collocations
from focuscrawl.store.history import History
from focuscrawl.store.merged import MergedStore
from focuscrawl.store.pages import PageStore

PHRASES = 40
PAGES = 20
COLLOCATION_PAGES = 200
ROWS = 12
EXCERPT_LENGTH = 220


class Listed(NamedTuple):
    url: str
    title: str
    score: float
    excerpt: str = ""


class Site(NamedTuple):
    name: str
    kept: int
    judged: int


@dataclass(frozen=True)
class Changes:
    count: int
    pages: list[Listed]  # the most relevant


@dataclass(frozen=True)
class Summary:
    topic: str
    description: str
    threshold: float
    made_at: float
    fetched: int
    kept: int
    site_count: int
    phrases: list[tuple[str, int]]  # each with its number of pages
    collocations: list[str]
    subtopics: list[tuple[str, int]]
    languages: list[tuple[str, int]]
    sites: list[Site]
    best: list[Listed]
    hubs: list[Listed]
    since: float
    new: Changes
    changed: Changes
    plot: HarvestPlot


def summarise(*folders: CrawlFolder, since: float | None = None) -> Summary:
    """Of one folder, or of all workers'. Without `since`, changes are counted from the start of the last run."""
    store, plan = MergedStore(folders), remembered_plan(folders[0])
    since = _start_of_last_run(folders) if since is None else since
    phrases, subtopics, languages, kept, judged = (Counter[str]() for _ in range(5))
    new: list[Listed] = []
    changed: list[Listed] = []
    columns = "url, title, relevance, kept, keywords, subtopic, language, first_seen, changed_at"
    for url, title, relevance, is_kept, keywords, subtopic, language, first_seen, changed_at in store.rows(columns):
        site = site_of(url)
        judged[site] += 1
        if is_kept:
            kept[site] += 1
            phrases.update(map(str.lower, json.loads(keywords)))
            subtopics[subtopic] += 1
            languages[language] += 1
            if max(first_seen, changed_at) >= since:
                (new if first_seen >= since else changed).append(Listed(url, title, relevance))
    del subtopics[""], languages[""]
    fetched = len({key for folder in folders for (key,) in folder.db.execute("SELECT key FROM fetches")})
    best = store.best(COLLOCATION_PAGES)
    hubs = {
        hub.url: hub
        for folder, own in zip(folders, store.stores, strict=True)
        for hub in titled_hubs(own, Steering(folder))
    }
    return Summary(
        topic=plan.topic.words,
        description=plan.topic.description,
        threshold=plan.threshold,
        made_at=time(),
        fetched=max(fetched, judged.total()),
        kept=kept.total(),
        site_count=len(kept),
        phrases=_telling(phrases.most_common(PHRASES)),
        collocations=collocations((one.page for one in best), PHRASES // 2),
        subtopics=subtopics.most_common(),
        languages=languages.most_common(ROWS),
        sites=[Site(site, count, judged[site]) for site, count in kept.most_common(ROWS)],
        best=[
            Listed(one.page.url, one.page.title, one.relevance, excerpt(one.page, EXCERPT_LENGTH))
            for one in best[:PAGES]
        ],
        hubs=nlargest(HUBS_SHOWN, hubs.values(), key=attrgetter("score")),
        since=since,
        new=_changes(new),
        changed=_changes(changed),
        plot=harvest_plot(*(folder.db for folder in folders)),
    )


def report_html(summary: Summary) -> str:
    style = static_text("style.css")
    style_hash = b64encode(sha256(style.encode()).digest()).decode()
    return render("report.html", it=summary, plot=summary.plot, style=Markup(style), style_hash=style_hash)


def titled_hubs(store: PageStore, steering: Steering) -> list[Listed]:
    known = [(url, store.history(key_of(url)), score) for url, score in steering.hubs]
    return [Listed(url, page.title if page else "", score) for url, page, score in known]


def _telling(phrases: list[tuple[str, int]]) -> list[tuple[str, int]]:
    """A phrase of one page says little about a collection, unless there is little else."""
    return [pair for rank, pair in enumerate(phrases) if pair[1] > 1 or rank < ROWS]


def _start_of_last_run(folders: Sequence[CrawlFolder]) -> float:
    """Workers that ran at the same time make one run."""
    runs = [run for folder in folders if (run := History(folder.db).last_run())]
    latest = max((run.started_at for run in runs), default=0.0)
    return min((run.started_at for run in runs if (run.ended_at or latest) >= latest), default=latest)


def _changes(pages: Sequence[Listed]) -> Changes:
    return Changes(len(pages), nlargest(PAGES, pages, key=attrgetter("score")))
