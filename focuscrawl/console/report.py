"""A collection summed up in one HTML file. It reads no page text but the best pages', and needs no frontier."""

import json
from base64 import b64encode
from collections import Counter
from collections.abc import Sequence
from hashlib import sha256
from heapq import nlargest
from operator import attrgetter
from time import time
from typing import NamedTuple

from markupsafe import Markup

from focuscrawl.config.resolve import remembered_plan
from focuscrawl.console.chart import harvest_plot
from focuscrawl.console.markdown import excerpt
from focuscrawl.console.rendering import render, static_text
from focuscrawl.control.steering import HUBS_SHOWN
from focuscrawl.control.stored_crawl import StoredCrawl
from focuscrawl.folder import CrawlFolder
from focuscrawl.parsing.urls import key_of, site_of
from focuscrawl.relevance.collocations import collocations
from focuscrawl.store.history import History
from focuscrawl.store.merged import MergedStore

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


class Changes:
    def __init__(self, pages: Sequence[Listed]) -> None:
        self.count, self.pages = len(pages), nlargest(PAGES, pages, key=attrgetter("score"))


class Summary:
    """Of one folder, or of all workers'. Without `since`, changes are counted from the start of the last run."""

    def __init__(self, *folders: CrawlFolder, since: float | None = None) -> None:
        store = MergedStore(folders)
        self.plan, self.made_at = remembered_plan(folders[0]), time()
        self.since = _start_of_last_run(folders) if since is None else since
        self._count(store)
        fetched = {key for folder in folders for (key,) in folder.db.execute("SELECT key FROM fetches")}
        self.fetched = max(len(fetched), self.judged.total())
        best = store.best(COLLOCATION_PAGES)
        self.collocations = collocations((one.page for one in best), PHRASES // 2)
        self.best = [
            Listed(one.page.url, one.page.title, one.relevance, excerpt(one.page, EXCERPT_LENGTH))
            for one in best[:PAGES]
        ]
        hubs = {hub.url: hub for folder in folders for hub in titled_hubs(StoredCrawl(folder))}
        self.hubs = nlargest(HUBS_SHOWN, hubs.values(), key=attrgetter("score"))
        self.plot = harvest_plot(*(folder.db for folder in folders))

    def _count(self, store: MergedStore) -> None:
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
                if max(first_seen, changed_at) >= self.since:
                    (new if first_seen >= self.since else changed).append(Listed(url, title, relevance))
        del subtopics[""], languages[""]
        self.kept, self.site_count, self.sites, self.judged = kept.total(), len(kept), kept.most_common(ROWS), judged
        self.phrases = _telling(phrases.most_common(PHRASES))
        self.subtopics, self.languages = subtopics.most_common(), languages.most_common(ROWS)
        self.new, self.changed = Changes(new), Changes(changed)


def report_html(summary: Summary) -> str:
    style = static_text("style.css")
    style_hash = b64encode(sha256(style.encode()).digest()).decode()
    return render("report.html", it=summary, plot=summary.plot, style=Markup(style), style_hash=style_hash)


def titled_hubs(crawl: StoredCrawl) -> list[Listed]:
    known = [(url, crawl.store.history(key_of(url)), score) for url, score in crawl.steering.hubs]
    return [Listed(url, page.title if page else "", score) for url, page, score in known]


def _telling(phrases: list[tuple[str, int]]) -> list[tuple[str, int]]:
    """A phrase of one page says little about a collection, unless there is little else."""
    return [pair for rank, pair in enumerate(phrases) if pair[1] > 1 or rank < ROWS]


def _start_of_last_run(folders: Sequence[CrawlFolder]) -> float:
    """Workers that ran at the same time make one run."""
    runs = [run for folder in folders if (run := History(folder.db).last_run())]
    latest = max((run.started_at for run in runs), default=0.0)
    return min((run.started_at for run in runs if (run.ended_at or latest) >= latest), default=latest)
