"""Views of how a crawl is going."""

from collections import Counter
from collections.abc import Mapping
from contextlib import ExitStack
from types import MappingProxyType

from flask import Flask, abort, g, redirect, url_for
from werkzeug.wrappers import Response

from focuscrawl.console import plan_fields
from focuscrawl.console.catalogue import FAILURES, state_of
from focuscrawl.console.chart import harvest_plot
from focuscrawl.console.context import crawl, crawl_page, link, page_number
from focuscrawl.console.report import Summary, report_html, titled_hubs
from focuscrawl.console.starting import form_of_false_start
from focuscrawl.control.status import downloaded
from focuscrawl.database import Database
from focuscrawl.frontier.base import Frontier, RestCause
from focuscrawl.records import Outcome
from focuscrawl.store.history import Fetch, History

ROWS = 10
FEW_ROWS = 4
RESTING_READ = 100
URLS_LISTED = 100
SAMPLE = 200  # URLs of one outcome that are read for their reasons
CAUSES = 3

MEANINGS: Mapping[Outcome, str] = MappingProxyType(
    {
        Outcome.KEPT: "Kept",
        Outcome.REJECTED: "Not relevant enough",
        Outcome.DUPLICATE: "Copy of another page",
        Outcome.NOINDEX: "Asks not to be indexed",
        Outcome.OPTED_OUT: "Its publisher refuses this purpose",
        Outcome.SOFT_404: "Error page served as found",
        Outcome.EMPTY: "No text",
        Outcome.NEEDS_JAVASCRIPT: "Needs JavaScript",
        Outcome.UNREADABLE: "Unreadable",
        Outcome.SITEMAP: "Sitemap or feed",
        Outcome.REDIRECTED: "Redirected",
        Outcome.HTTP_ERROR: "HTTP error",
        Outcome.BOT_CHECK: "Bot check",
        Outcome.LOGIN: "Login or log-out page",
        Outcome.REMOVED: "Removed by you",
        Outcome.FAILED: "Fetch failed",
        Outcome.OVER_LIMIT: "Over a limit",
        Outcome.UNSUPPORTED: "Not a page",
        Outcome.ROBOTS: "Barred by robots.txt",
        Outcome.OUT_OF_SCOPE: "Out of scope",
        Outcome.PRIVATE_ADDRESS: "Private address",
        Outcome.TRAP: "Crawler trap",
    }
)
_ERRORS = frozenset({Outcome.HTTP_ERROR, Outcome.FAILED, Outcome.UNREADABLE, Outcome.OVER_LIMIT})


class Tally:
    def __init__(self, frontier: Frontier, outcome: Outcome, urls: int) -> None:
        self.outcome, self.meaning, self.urls, self.is_error = outcome, MEANINGS[outcome], urls, outcome in _ERRORS
        # In Redis, finding the URLs of an outcome is too slow to do at every refresh.
        sample = frontier.ended([outcome], SAMPLE) if self.is_error and not frontier.shared else []
        reasons = Counter(record.result.reason for record in sample if record.result and record.result.reason)
        self.causes = [reason for reason, _ in reasons.most_common(CAUSES)]


class Queue:
    """What the frontier says."""

    def __init__(self, frontier: Frontier) -> None:
        self.is_shared, self.counts, away = frontier.shared, frontier.counts(), frontier.resting_hosts(RESTING_READ)
        self.fetched, self.kept = downloaded(self.counts), self.counts.outcomes.get(Outcome.KEPT, 0)
        self.in_flight, self.head, self.sites = frontier.leased()[:FEW_ROWS], frontier.head(ROWS), frontier.sites(ROWS)
        self.resting = [host for host in away if host.cause not in (RestCause.BLOCKED, RestCause.WALLED)][:FEW_ROWS]
        self.walled = [host for host in away if host.cause is RestCause.WALLED]
        self.tallies = [Tally(frontier, *pair) for pair in Counter(self.counts.outcomes).most_common()]


def add_routes(app: Flask) -> None:
    app.get("/crawls/<name>/")(live)
    app.get("/crawls/<name>/outcomes/<word>")(outcome)
    app.get("/crawls/<name>/report")(report)


def live(error: Exception | None = None) -> Response:
    stored = crawl()
    if state_of(stored).word == "failed" and form_of_false_start(stored):
        return redirect(url_for("home", retry=g.name), 303)
    db, history = stored.folder.db, History(stored.folder.db)
    queue, outage = None, ""
    with ExitStack() as snapshot:
        try:
            frontier = stored.frontier
            stored.share_steering()  # a worker that has stopped would not know of what was chosen since
            db.execute("BEGIN")  # read one moment, or a URL could show as both under way and done
            snapshot.callback(db.connection.rollback)
            queue = Queue(frontier)
        except FAILURES as failure:  # Redis is away, but the folder still has much to show
            outage = str(failure)
        latest, plot = [_as_judged_now(db, fetch) for fetch in history.latest_fetches(ROWS)], harvest_plot(db)
    return crawl_page(
        "live.html",
        error,
        queue=queue,
        outage=outage,
        latest=latest,
        plot=plot,
        hubs=titled_hubs(stored),
        site_weights=stored.steering.site_weights,
        limit_field=plan_fields.MAX_PAGES._replace(hint=""),
        last_limit=stored.steering.runner.max_pages,
    )


def outcome(word: str) -> Response:
    wanted = next((known for known in Outcome if known == word), None) or abort(404, "There is no such outcome.")
    if wanted in (Outcome.KEPT, Outcome.REJECTED):
        return redirect(link("search", show=None if wanted is Outcome.KEPT else "rejected"), 303)
    frontier, number = crawl().frontier, page_number()
    total = frontier.counts().outcomes.get(wanted, 0)
    records = frontier.ended([wanted], min(number * URLS_LISTED, total))[(number - 1) * URLS_LISTED :]
    return crawl_page(
        "outcome.html",
        word=word,
        meaning=MEANINGS[wanted],
        records=records,
        total=total,
        number=number,
        size=URLS_LISTED,
    )


def report() -> Response:
    folder = crawl().folder
    response = Response(report_html(Summary(folder)), mimetype="text/html")
    name = g.name if g.name.isascii() else "focuscrawl"
    response.headers.set("Content-Disposition", "attachment", filename=f"{name}-report.html")
    return response


def _as_judged_now(db: Database, fetch: Fetch) -> Fetch:
    row = db.execute("SELECT relevance, kept FROM pages WHERE key = ?", (fetch.key,)).fetchone()
    return fetch._replace(relevance=row[0], outcome=Outcome.KEPT if row[1] else Outcome.REJECTED) if row else fetch
