"""`scrapy crawl` with our exit codes, one-line errors, live progress and a closing summary."""

import argparse
import gc
import logging
import os
import sqlite3
import sys

from scrapy.commands import crawl
from scrapy.exceptions import UsageError

from focuscrawl.errors import FocusError
from focuscrawl.terminal import printable

_LOG_SETTINGS = ("LOG_LEVEL", "LOG_FILE", "LOG_ENABLED")
_NEW_OBJECTS = 20_000  # between two searches for cycles; at Python's 700 there would be several for each page


class Command(crawl.Command):
    def process_options(self, args: list[str], opts: argparse.Namespace) -> None:
        # Before the crawl's libraries load: BLAS would start a thread for each core, which would only spin.
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
        gc.set_threshold(_NEW_OBJECTS)
        # First, as this searches all loaded modules once for each frame of the stack, which costs 0.3 s further down.
        import scrapy.core.downloader.contextfactory  # noqa: F401

        from focuscrawl.cli.support.progress import log_plainly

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
        except (FocusError, OSError, sqlite3.Error) as error:
            print(f"focuscrawl: {printable(str(error))}", file=sys.stderr)
            self.exitcode = error.exit_code if isinstance(error, FocusError) else 1
        except KeyboardInterrupt:
            self.exitcode = 130

    def _crawl(self, arguments: dict[str, str]) -> None:
        from focuscrawl.cli.support.topic_run import run_topic

        assert self.crawler_process
        self._ask_for_contact(arguments.get("seeds", ""))
        gc.freeze()  # modules last as long as the process
        run_topic(self.crawler_process, self._create_crawler("topic"), arguments, live=self._plain)

    def _ask_for_contact(self, seeds: str) -> None:
        from focuscrawl.config.contact import ask_for_contact, is_local
        from focuscrawl.parsing.user_agent import has_contact
        from focuscrawl.parsing.user_files.typed_urls import split_list, typed_url
        from focuscrawl.runtime.options import setting

        assert self.settings is not None
        own_agent = self.settings["USER_AGENT"] if self.settings.getpriority("USER_AGENT") else ""
        if setting(self.settings, "FOCUS_CONTACT") or has_contact(own_agent or ""):
            return
        if not is_local([typed_url(seed) or "" for seed in split_list(seeds)]) and (contact := ask_for_contact()):
            self.settings.set("FOCUS_CONTACT", contact, "project")
