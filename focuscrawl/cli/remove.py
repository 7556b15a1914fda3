"""`focuscrawl remove`: erase pages, and keep them out of the crawl."""

import argparse
import sys
from collections.abc import Iterator

from focuscrawl.api.collection import Collection
from focuscrawl.cli.support.common import confirm, crawl_root, print_lines
from focuscrawl.cli.support.store_settings import Settings, add_elastic_flags
from focuscrawl.errors import BadInput
from focuscrawl.removal.plan import Removal
from focuscrawl.terminal import counted, printable

SITES_SHOWN = 10


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("urls", nargs="*", metavar="URL", help="a page, with its other addresses; or a file of URLs")
    parser.add_argument("--site", action="append", default=[], help="a domain with its subdomains, or a part of one")
    parser.add_argument("--match", action="append", default=[], metavar="PATTERN", help="URLs like '*/tag/*'")
    parser.add_argument("-y", "--yes", action="store_true", help="do not ask")
    instead = parser.add_mutually_exclusive_group()
    instead.add_argument("--list", action="store_true", help="show what has been removed")
    instead.add_argument("--undo", action="store_true", help="let the next crawl fetch these again")
    add_elastic_flags(parser)


def run(args: argparse.Namespace) -> None:
    collection, chosen = Collection(crawl_root(args)), {"site": args.site, "match": args.match}
    if args.list:
        if args.urls or args.site or args.match:
            raise BadInput("--list takes no URL, site or pattern.")
        removed = collection.removed()
        lines = [*removed.urls, *(f"--site {site}" for site in removed.sites)]
        lines += [f"--match '{pattern}'" for pattern in removed.patterns]
        print("\n".join(map(printable, lines)) or "Nothing has been removed.")
        return
    if args.undo:
        print(f"Queued {counted(collection.undo_removal(*args.urls, **chosen), 'URL')} for the next crawl.")
        return
    elastic = Settings(args).elastic()
    planned = collection.removal(*args.urls, **chosen)
    print_lines(_lines(planned))
    if not args.yes:
        confirm("Erase them for good, and never fetch them again? [y/N] ")
    try:
        removal = collection.remove(*args.urls, **chosen, elastic=elastic)
    except KeyboardInterrupt:
        print("Interrupted. No other page is affected; the same command finishes the removal.", file=sys.stderr)
        raise
    print(f"Removed {counted(removal.pages, 'page')}. The collection holds {len(collection):,}.")
    for warning in removal.warnings:
        if warning not in planned.warnings:
            print(printable(f"Warning: {warning}"), file=sys.stderr)


def _lines(removal: Removal) -> Iterator[str]:
    stored = f"{counted(removal.pages, 'stored page')} ({removal.kept:,} kept)"
    yield f"To be removed: {stored} and {counted(removal.queued, 'queued link')}."
    yield from (f"  {url}  {title[:70]}" for url, title in removal.sample)
    if more := removal.pages - len(removal.sample):
        yield f"  and {more:,} more. By site:"
        yield from (f"  {pages:9,}  {site}" for site, pages in removal.sites.most_common(SITES_SHOWN))
    yield from removal.warnings
