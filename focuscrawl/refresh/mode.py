"""A refresh: what each answer does to the collection.

Only a plain sign that a page has gone removes it. Any doubtful answer leaves the page as it was.
"""

import logging
import time
from collections.abc import Iterable
from dataclasses import dataclass, replace

from scrapy import Request
from scrapy.statscollectors import StatsCollector

from focuscrawl.database import Database
from focuscrawl.errors import FocusError
from focuscrawl.parsing.directives import apply_directives, publishers_refusal
from focuscrawl.parsing.urls import absolute, key_of
from focuscrawl.records import DOWNLOADED, Document, Entry, Outcome, Page, Result, Role, StopReason
from focuscrawl.refresh.frontier import RefreshFrontier
from focuscrawl.refresh.held import HeldReplies
from focuscrawl.refresh.notices import Notices, Ruling
from focuscrawl.refresh.order import Rank
from focuscrawl.refresh.planner import RefreshPlanner
from focuscrawl.runtime.results import Requeue, Verdict
from focuscrawl.runtime.run import Refreshed, Run
from focuscrawl.runtime.run_modes import RunMode
from focuscrawl.runtime.versions import NO_PAGE, digest_of, note_first_visit, version_of
from focuscrawl.runtime.visit import Visit
from focuscrawl.scheduler.finisher import Finisher
from focuscrawl.scheduler.intake import Intake
from focuscrawl.scheduler.throttle import Throttle
from focuscrawl.scheduler.walls import Walls
from focuscrawl.store.graph import LinkGraph
from focuscrawl.store.pages import PageStore
from focuscrawl.store.schedule import Schedule, Version

logger = logging.getLogger(__name__)

MOST_TEXT = 0.8  # of the stored text's length

_NOT_MODIFIED = 304
_TEMPORARY_REDIRECTS = {302, 303, 307}
_GONE_STATUSES = {404, 410}
_GONE = {Outcome.SOFT_404, Outcome.NOINDEX, Outcome.OPTED_OUT, Outcome.ROBOTS, Outcome.REDIRECTED, Outcome.DUPLICATE}
_STORED = {Outcome.KEPT, Outcome.REJECTED}
_BLANK = {Outcome.EMPTY, Outcome.NEEDS_JAVASCRIPT, Outcome.UNREADABLE}
_SAME = Result(Outcome.FAILED, "unchanged")  # never recorded
_DOUBTFUL = Result(Outcome.FAILED, "no sound answer")


@dataclass(eq=False)
class Refresh(RunMode):
    announcement = "Refreshing %r in %s"

    _db: Database
    _frontier: RefreshFrontier
    _planner: RefreshPlanner
    _notices: Notices
    _held: HeldReplies
    _walls: Walls
    _schedule: Schedule
    _store: PageStore
    _intake: Intake
    _finisher: Finisher
    _throttle: Throttle
    _run: Run
    _stats: StatsCollector

    def __post_init__(self) -> None:
        self._graph = LinkGraph(self._db)
        self._tally = self._run.refreshed = Refreshed()
        self._unjudged: dict[Visit, Verdict] = {}

    def start(self) -> None:
        for key in self._store.archive.lost():
            self._schedule.forget_version(key)
        self._planner.start()
        self._planner.make_due(self._store.expired())

    def close(self, reason: str) -> None:
        if unknown := self._frontier.unknown:
            logger.warning("The frontier has forgotten %d of these pages, as after `reset`. Crawl first.", unknown)
        if reason in (StopReason.REFRESHED, StopReason.HOSTS_AWAY, StopReason.MAX_PAGES):
            self._frontier.leave_further_links()
        self._tally.followed = self._frontier.new_pages
        self._tally.left = sum(job.rank not in (Rank.SITEMAPS, Rank.FURTHER) for job in self._frontier.order.waiting())
        self._tally.next_due = self._schedule.next_due()
        for name in ("unchanged", "changed", "new", "removed", "failed"):
            self._stats.set_value(f"focuscrawl/refresh/{name}", getattr(self._tally, name))

    def why_finished(self) -> StopReason:
        if self._throttle.asked_in_vain:
            raise FocusError("No host answered, so nothing was refreshed. The pages are still due.")
        self._throttle.check_outage()
        return StopReason.HOSTS_AWAY if self._frontier.order.waiting() else StopReason.REFRESHED

    def pages_changed(self, keys: Iterable[int]) -> None:
        self._planner.make_due(keys)

    def prepare(self, entry: Entry, request: Request) -> None:
        self._held.attach(entry.key, request)
        if self._frontier.is_revisit(entry.key) and not _is_elsewhere(entry):
            known = self._known(entry)
            for name, value in (("If-None-Match", known.etag), ("If-Modified-Since", known.last_modified)):
                if value:
                    request.headers[name] = value.encode("latin-1")

    def should_judge(self, visit: Visit, page: Page) -> bool:
        entry = visit.entry
        if not self._frontier.is_revisit(entry.key):
            return True
        if verdict := self._verdict_without_judging(visit, page):
            self._unjudged[visit] = verdict
            return False
        self._schedule.hasten(entry.key)  # so that a kill while it is stored leaves it due
        if (twin := self._store.original_of(0, page)) and self._is_later(twin, entry):
            self._planner.judge_again([twin.page.url], Rank.UNSTORED)
        return True

    def finish(self, visit: Visit) -> None:
        if not self._frontier.is_revisit(visit.entry.key):
            verdict = self._finisher.verdict(visit)
            with self._db.transaction():
                self._finisher.close(visit, verdict)
                if isinstance(verdict, Result):
                    self._count_new(visit, verdict)
        elif isinstance(verdict := self._verdict_of_revisit(visit), Requeue):
            self._finisher.close(visit, verdict)
        else:
            self._conclude(visit, verdict)
            self._held.forget(visit.entry.key)
        self._held.hurry_if_late()

    def _doubt_about(self, visit: Visit) -> Verdict | None:
        """None unless the reply may be its site's notice."""
        ruling = self._notices.rule(visit)
        if ruling is Ruling.HOLD:
            self._schedule.hasten(visit.entry.key)  # in case the run ends first
            return Requeue("its site's other pages are asked first")
        return _DOUBTFUL if ruling is Ruling.DOUBT else None

    def _verdict_without_judging(self, visit: Visit, page: Page) -> Verdict | None:
        if not _is_elsewhere(visit.entry) and digest_of(page) == self._known(visit.entry).digest:
            return _SAME
        if doubt := self._doubt_about(visit):
            return doubt
        if _is_elsewhere(visit.entry):
            return Result(Outcome.REDIRECTED, visit.entry.url)
        if page.says_not_found:  # also for an example, which a crawl takes on trust
            return Result(Outcome.SOFT_404, "an error page served as if it were found")
        return _DOUBTFUL if self._looks_damaged(visit, page) else None

    def _verdict_of_revisit(self, visit: Visit) -> Verdict:
        entry = visit.entry
        verdict: Verdict | None = self._unjudged.pop(visit, None)
        if not _is_elsewhere(entry):
            reviewed = self._walls.review(visit, _DOUBTFUL, is_revisit=True)
            if isinstance(reviewed, Requeue):
                return reviewed
        if not (visit.postponed or visit.page):
            verdict = self._verdict_without_page(visit)
        verdict = verdict or self._finisher.verdict_of_reply(visit)
        if isinstance(verdict, Requeue) or not _is_elsewhere(entry) or _is_passing(visit, verdict):
            return verdict
        if not (visit.page or visit.status in _GONE_STATUSES or self._notices.has_lasted(entry.key, entry.url)):
            return _DOUBTFUL  # it leads where we may not look, as to a login page that robots.txt bars
        entry.hops = 0
        return verdict if visit.status in _GONE_STATUSES else self._intake.redirect(visit, entry.url)

    def _verdict_without_page(self, visit: Visit) -> Verdict | None:
        if visit.status == _NOT_MODIFIED:
            return self._take_not_modified(visit)
        followed = visit.successor and self._follow_temporary_redirect(visit, visit.successor)
        return followed or self._doubt_about(visit)

    def _conclude(self, visit: Visit, result: Result) -> None:
        entry = visit.entry
        before = self._frontier.result_of(entry.key)
        with self._db.transaction():
            if result.outcome is Outcome.REDIRECTED:
                self._follow_move(entry, result.other_url)
            if entry.role is Role.SITEMAP:
                result = self._conclude_sitemap(visit, before, result)
            else:
                result = self._conclude_page(visit, before, result)
            self._frontier.conclude(visit.lease, result, self._throttle.delay_left(visit))
            self._check_original(entry, result)

    def _count_new(self, visit: Visit, result: Result) -> None:
        """For a URL that no run has fetched before."""
        entry = visit.entry
        self._tally.new += result.outcome is Outcome.KEPT
        self._planner.concluded.add(entry.key)
        self._check_original(entry, result)
        if entry.role is not Role.SITEMAP and (result.outcome is Outcome.FAILED or visit.status >= 500):
            # It may be a kept page's new address, which a passing error must not lose.
            self._schedule.add(entry.key, entry.url, time.time(), NO_PAGE)
            self._schedule.failed(entry.key, time.time())

    def _known(self, entry: Entry) -> Version:
        """The version last seen, unless a kill has left the store and the frontier at odds."""
        outcome = self._frontier.result_of(entry.key).outcome
        sound = outcome in DOWNLOADED and (outcome is Outcome.KEPT) == self._store.is_kept(entry.key)
        return (self._schedule.version(entry.key) if sound or outcome is Outcome.SITEMAP else None) or Version()

    def _looks_damaged(self, visit: Visit, page: Page) -> bool:
        key, store = visit.entry.key, self._store
        if page.noindex or page.refresh_url or not (stored := store.get(key)):
            return False
        if page.empty_shell or not (page.text or page.title):
            return True
        lost_text = len(page.text) < MOST_TEXT * len(stored.page.text)
        # Without a length to check, only the content shows that a connection broke. The third time it is believed.
        unclosed = page.content_type == "text/html" and visit.raw and b"</html" not in visit.raw.body[-4096:].lower()
        shortened = len(page.text) < len(stored.page.text) and stored.page.text.startswith(page.text[:-20])
        half_rendered = visit.remark and lost_text  # many pages ask in vain for something every time, such as a tracker
        return bool((half_rendered or (unclosed and shortened)) and self._schedule.failures(key) < 2)

    def _is_later(self, twin: Document, entry: Entry) -> bool:
        """A copy that changed before its original did was stored as a page of its own."""
        theirs, ours = self._store.history(twin.key), self._store.history(entry.key)
        return bool(theirs and ours and theirs.first_seen > ours.first_seen)

    def _follow_temporary_redirect(self, visit: Visit, successor: Request) -> Verdict | None:
        """A temporary redirect may end at an error page, or come back. So the revisit looks before it believes."""
        entry = visit.entry
        redirected = 300 <= visit.status < 400 and successor.url != visit.request.url
        if not redirected or (visit.status not in _TEMPORARY_REDIRECTS and not _is_elsewhere(entry)):
            return None
        url = absolute(successor.url)
        if url is None or entry.hops >= self._intake.max_redirects:
            return _DOUBTFUL
        entry.url, entry.hops = url, entry.hops + 1
        if not self._intake.may_follow(entry) or entry.role is Role.SITEMAP:
            return Result(Outcome.REDIRECTED, url) if _is_elsewhere(entry) else _DOUBTFUL
        return Requeue("it redirects for now")

    def _take_not_modified(self, visit: Visit) -> Verdict | None:
        entry, asked = visit.entry, visit.request.headers
        if "If-None-Match" not in asked and "If-Modified-Since" not in asked:
            return None
        wishes = Page(entry.url)
        apply_directives(wishes, visit.directives(visit.headers), visit.agent)
        stored = self._store.get(entry.key) if wishes.noindex or wishes.opt_outs else None
        if stored and (publishers_refusal(wishes, visit.purpose) or set(wishes.opt_outs) - set(stored.page.opt_outs)):
            self._schedule.forget_version(entry.key)  # a header or robots.txt changes no ETag
            return Requeue("its publisher's wishes may have changed")
        return _SAME

    def _follow_move(self, entry: Entry, url: str) -> None:
        key = key_of(url)
        record = self._frontier.record(key)
        if record and record.result and not self._store.history(key) and entry.role is not Role.SITEMAP:
            # It was a copy of this page, or not there yet.
            if self._schedule.version(key):
                self._planner.judge_again([url], Rank.RELEVANT)
            elif record.result.outcome in (Outcome.HTTP_ERROR, Outcome.BOT_CHECK, Outcome.FAILED):
                self._frontier.reopen([replace(record.entry, attempts=0)])
        self._frontier.follow_redirect(url, Rank.SITEMAPS if entry.role is Role.SITEMAP else Rank.RELEVANT)

    def _conclude_sitemap(self, visit: Visit, before: Result, result: Result) -> Result:
        note_first_visit(self._schedule, visit, result)
        return result if visit.sitemap_summary else before

    def _conclude_page(self, visit: Visit, before: Result, result: Result) -> Result:
        """Returns the result that is to stand."""
        key, tally, now = visit.entry.key, self._tally, time.time()
        known = self._schedule.version(key) or Version()
        self._planner.concluded.add(key)
        self._run.pages += result is _SAME or result.outcome in DOWNLOADED
        if result is _SAME or (result.outcome is before.outcome is Outcome.UNREADABLE):
            self._schedule.revisited(key, now, version_of(visit) if visit.page else known, changed=False)
            self._notices.settled(key, visit.entry.url, is_stored=before.outcome in _STORED)
            tally.unchanged += 1
            return before
        if _is_passing(visit, result) and not (result.outcome is before.outcome and result.outcome in _BLANK):
            self._schedule.failed(key, now)
            tally.failed += 1
            return before
        version = version_of(visit) if result.outcome in DOWNLOADED else NO_PAGE
        still_a_copy = known.digest is None and result.outcome is before.outcome is Outcome.DUPLICATE
        changed = version.digest != known.digest and not still_a_copy
        self._schedule.revisited(key, now, version, changed=changed)
        self._update_store(visit.entry, before, result)
        self._notices.settled(key, visit.entry.url, is_stored=result.outcome in _STORED)
        if (result.outcome is Outcome.KEPT) != (before.outcome is Outcome.KEPT):
            tally.new += result.outcome is Outcome.KEPT
            tally.removed += before.outcome is Outcome.KEPT
        else:
            tally.changed += changed
            tally.unchanged += not changed
        return result

    def _update_store(self, entry: Entry, before: Result, result: Result) -> None:
        store = self._store
        # Its copies may now be pages of their own, or take its place.
        self._planner.judge_again(
            store.duplicates.aliases(entry.key), Rank.UNSTORED if result.outcome in _STORED else Rank.RELEVANT
        )
        if result.outcome in _STORED:
            return
        record = self._frontier.record(entry.key)
        url = (record.entry if record else entry).url  # a temporary redirect may have changed the entry's
        store.remove(entry.key)
        if result.outcome not in (Outcome.NOINDEX, Outcome.OPTED_OUT):  # which may still be a hub
            self._graph.add_page(entry.key, url, 0.0)
        if before.outcome is Outcome.DUPLICATE and result.outcome is not Outcome.DUPLICATE:
            store.duplicates.drop_alias(url)

    def _check_original(self, entry: Entry, result: Result) -> None:
        """It may have gone while its copy was on the way."""
        if result.outcome is Outcome.DUPLICATE and not self._store.history(key_of(result.other_url)):
            self._planner.judge_again([entry.url], Rank.RELEVANT)


def _is_elsewhere(entry: Entry) -> bool:
    """Whether a temporary redirect has led the revisit away from its page."""
    return key_of(entry.url) != entry.key


def _is_passing(visit: Visit, result: Result) -> bool:
    if result.outcome is Outcome.HTTP_ERROR:
        return visit.status not in _GONE_STATUSES
    return result.outcome not in _GONE | _STORED
