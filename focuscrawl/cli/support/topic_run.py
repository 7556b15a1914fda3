"""One run of the `topic` spider in a terminal: progress while it lasts, then a summary or an error."""

import asyncio
import gc
import sys
from typing import Any

from scrapy.crawler import Crawler, CrawlerProcessBase

from focuscrawl.cli.support.progress import Progress
from focuscrawl.cli.support.summary import print_summary
from focuscrawl.errors import FocusError
from focuscrawl.runtime.services import Services


def run_topic(process: CrawlerProcessBase, crawler: Crawler, arguments: dict[str, str], *, live: bool) -> None:
    errors: list[BaseException] = []
    with Progress(crawler, live=live):
        _collect_error(process.crawl(crawler, **arguments), errors)
        process.start()
    gc.freeze()  # or Python would search everything for cycles as it ends
    if errors:
        raise errors[0]
    services = Services.of(crawler)
    status, run, failure = services.run.final_status, services.run, services.state.failure
    if status and (run.pages or not failure):
        print_summary(status, run, services.state.reason, sys.stderr if _feeds_stdout(crawler) else sys.stdout)
    if failure:
        raise failure
    if _feed_failed(crawler, run.kept):
        raise FocusError("The feed could not be written. The pages are stored: `focuscrawl export` gives them.")


def _collect_error(job: Any, errors: list[BaseException]) -> None:
    """Scrapy would only log an error at start-up, with its traceback."""

    def collect(task: "asyncio.Task[None]") -> None:
        if not task.cancelled() and (error := task.exception()):
            errors.append(error)

    if isinstance(job, asyncio.Task):
        job.add_done_callback(collect)
    else:  # a Deferred, under another reactor
        job.addErrback(lambda failure: errors.append(failure.value))


def _feed_failed(crawler: Crawler, kept: int) -> bool:
    counts = [name for name in crawler.stats.get_stats() if name.startswith("feedexport/")]
    never_opened = crawler.settings.getdict("FEEDS") and kept and not counts
    return bool(never_opened) or any("failed_count" in name for name in counts)


def _feeds_stdout(crawler: Crawler) -> bool:
    return any(str(uri).startswith("stdout:") for uri in crawler.settings.getdict("FEEDS"))
