"""`scrapy crawl` with our exit codes, one-line errors, live progress and a closing summary."""

import argparse
import asyncio
import gc
import logging
import sqlite3
import sys
from typing import Any

from scrapy.commands import crawl
from scrapy.crawler import Crawler
from scrapy.exceptions import UsageError

from focuscrawl.cli.progress import Progress, log_plainly
from focuscrawl.cli.summary import print_summary
from focuscrawl.crawl.session import Crawl
from focuscrawl.errors import FocusError
from focuscrawl.terminal import printable

_LOG_SETTINGS = ("LOG_LEVEL", "LOG_FILE", "LOG_ENABLED")
_NEW_OBJECTS = 20_000  # between two searches for cycles; at Python's 700 there would be several for each page


class Command(crawl.Command):
    def process_options(self, args: list[str], opts: argparse.Namespace) -> None:
        super().process_options(args, opts)
        assert self.settings is not None
        level = str(self.settings["LOG_LEVEL"]).upper()
        if level not in logging.getLevelNamesMapping():
            raise UsageError(f"LOG_LEVEL must be DEBUG, INFO, WARNING or ERROR, not {level}.", print_help=False)
        self.settings.set("LOG_LEVEL", level, self.settings.getpriority("LOG_LEVEL") or 0)
        # Whoever sets up the log, as Scrapyd does, gets Scrapy's own.
        self._plain = all((self.settings.getpriority(name) or 0) < 40 for name in _LOG_SETTINGS)
        if self._plain:
            self.settings.set("LOG_INSTALL_ROOT_HANDLER", False, "cmdline")
            log_plainly()

    def run(self, args: list[str], opts: argparse.Namespace) -> None:
        if args != ["topic"]:
            super().run(args, opts)
            return
        try:
            self._crawl(opts.spargs)
        except (FocusError, OSError, sqlite3.OperationalError) as error:
            print(f"focuscrawl: {printable(str(error))}", file=sys.stderr)
            self.exitcode = error.exit_code if isinstance(error, FocusError) else 1
        except KeyboardInterrupt:
            self.exitcode = 130

    def _crawl(self, arguments: dict[str, str]) -> None:
        process = self.crawler_process
        assert process
        gc.freeze()  # modules last as long as the process
        gc.set_threshold(_NEW_OBJECTS)
        crawler = self._create_crawler("topic")
        errors: list[BaseException] = []
        with Progress(crawler, live=self._plain):
            _collect_error(process.crawl(crawler, **arguments), errors)
            process.start()
        if errors:
            raise errors[0]
        crawl = Crawl.of(crawler)
        if crawl.final_standing and (crawl.run.pages or not crawl.failure):
            print_summary(crawl.final_standing, crawl.run, sys.stderr if _feeds_stdout(crawler) else sys.stdout)
        if crawl.failure:
            raise crawl.failure
        if _feed_failed(crawler, crawl):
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


def _feed_failed(crawler: Crawler, crawl: Crawl) -> bool:
    counts = [name for name in crawler.stats.get_stats() if name.startswith("feedexport/")]
    never_opened = crawler.settings.getdict("FEEDS") and crawl.run.kept and not counts
    return bool(never_opened) or any("failed_count" in name for name in counts)


def _feeds_stdout(crawler: Crawler) -> bool:
    return any(str(uri).startswith("stdout:") for uri in crawler.settings.getdict("FEEDS"))
