"""What the commands share."""

import argparse
import json
from pathlib import Path
from typing import Any

from focuscrawl.errors import BadInput
from focuscrawl.folder import DEFAULT_ROOT, CrawlFolder, find_crawls, holds_crawl
from focuscrawl.terminal import without_credentials


def crawl_path(args: argparse.Namespace, *, any_worker: bool = False) -> Path:
    """The folder that `--crawl-dir` names, or the only crawl there is. With `any_worker`, its workers count as one."""
    if args.crawl_dir:
        return Path(args.crawl_dir).expanduser()
    found = [Path()] if holds_crawl(Path()) else find_crawls()
    if not found:
        raise BadInput(f"There is no crawl in {DEFAULT_ROOT}/. Name one with --crawl-dir, or run `focuscrawl crawl`.")
    one_shared_crawl = all(path.parent == found[0].parent != DEFAULT_ROOT for path in found)
    if len(found) > 1 and not (any_worker and one_shared_crawl):
        raise BadInput(f"There are several crawls. Choose one with --crawl-dir: {', '.join(map(str, found))}")
    return found[0]


def open_folder(args: argparse.Namespace, *, any_worker: bool = False) -> CrawlFolder:
    return CrawlFolder.open(crawl_path(args, any_worker=any_worker))


def url_argument(text: str) -> str:
    from focuscrawl.parsing.urls import absolute

    url = absolute(text.strip())
    if url is None:
        raise BadInput(f"{without_credentials(text)!r} is not an http or https URL.")
    return url


def add_json_flag(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print JSON")


def print_json(value: Any) -> None:
    # ASCII only, so that no control character of a crawled page reaches a terminal.
    print(json.dumps(value, indent=2))
