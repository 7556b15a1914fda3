"""`focuscrawl refresh`: the `topic` spider with `refresh=1`, on a folder that exists."""

import argparse

from focuscrawl.cli.crawl import add_spider_options, run_spider, spider_options
from focuscrawl.cli.support.common import crawl_root, open_folder
from focuscrawl.environment import from_environment
from focuscrawl.errors import BadInput
from focuscrawl.folder import crawl_folders, holds_crawl
from focuscrawl.runtime.sharing import REDIS_FACT


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--all", action="store_true", help="revisit every page, due or not")
    parser.add_argument("--max-pages", metavar="N", help="stop after N pages, relevant ones and hubs first")
    add_spider_options(parser)


def run(args: argparse.Namespace) -> None:
    if not holds_crawl(root := crawl_root(args)) and len(found := crawl_folders(root)) > 1:
        raise BadInput(f"This crawl has several workers. Choose one with --crawl-dir: {', '.join(map(str, found))}")
    with open_folder(args) as folder:
        path, redis_url = folder.path, folder.db.fact(REDIS_FACT)
    # First, so that the user's own -s wins.
    remembered = [f"--set=REDIS_URL={redis_url}"] if redis_url and not from_environment("REDIS_URL") else []
    arguments = {"crawl_dir": str(path), "refresh": "all" if args.all else "1", "max_pages": args.max_pages}
    run_spider(arguments, [*remembered, *spider_options(args)])
