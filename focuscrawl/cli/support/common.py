"""What the commands share."""

import argparse
import json
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from focuscrawl.errors import FocusError
from focuscrawl.folder import CrawlFolder, crawl_folders, only_crawl, open_folders
from focuscrawl.terminal import printable


def crawl_root(args: argparse.Namespace) -> Path:
    """What `--crawl-dir` names, or the only crawl there is: one folder, or the parent of workers' folders."""
    return Path(args.crawl_dir).expanduser() if args.crawl_dir else only_crawl()


def open_folder(args: argparse.Namespace) -> CrawlFolder:
    """The crawl's folder, or its first worker's."""
    root = crawl_root(args)
    return CrawlFolder.open(next(iter(crawl_folders(root)), root))


@contextmanager
def open_holder(args: argparse.Namespace, url: str | None) -> Iterator[CrawlFolder]:
    """As `open_folder`, but among workers' folders it chooses the one that holds this page."""
    from focuscrawl.parsing.urls import key_of
    from focuscrawl.store.merged import MergedStore

    with open_folders(crawl_root(args)) as folders:
        yield folders[(MergedStore(folders).holder(key_of(url)) if url else None) or 0]


def add_json_flag(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print JSON")


def add_setting_flag(parser: argparse.ArgumentParser, summary: str = "a setting") -> None:
    parser.add_argument("-s", "--set", action="append", default=[], metavar="NAME=VALUE", help=summary)


def print_lines(lines: Iterable[str]) -> None:
    print("\n".join(map(printable, lines)), flush=True)


def print_json(value: Any) -> None:
    # ASCII only, so that no control character of a crawled page reaches a terminal.
    print(json.dumps(value, indent=2))


def confirm(question: str) -> None:
    print(question, end="", file=sys.stderr, flush=True)
    if sys.stdin.readline().strip().lower() not in ("y", "yes"):
        raise FocusError("Nothing was changed. Answer yes, or pass --yes.")
