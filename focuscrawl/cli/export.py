"""`focuscrawl export`: write out the kept pages."""

import argparse
import io
import sys
from pathlib import Path
from typing import TextIO

from focuscrawl.cli.common import open_folder
from focuscrawl.errors import BadInput
from focuscrawl.store.exports import FORMATS, write_export
from focuscrawl.store.pages import PageStore
from focuscrawl.store.times import MOMENT_FORMS, read_moment


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--format", choices=FORMATS, default="jsonl", help="default: jsonl")
    parser.add_argument("--since", metavar="WHEN", help=f"only pages new or changed since {MOMENT_FORMS}")
    parser.add_argument("--out", "-o", metavar="FILE", help="write to this file and not to standard output")


def run(args: argparse.Namespace) -> None:
    since = None
    if args.since is not None and (since := read_moment(args.since)) is None:
        raise BadInput(f"--since must be {MOMENT_FORMS}, not {args.since!r}.")
    with open_folder(args) as folder:
        documents = PageStore(folder).kept(since)
        if args.out and args.out != "-":
            with _create(Path(args.out).expanduser(), folder.db.path) as file:
                count = write_export(documents, folder.topic_name, args.format, file)
        else:
            if isinstance(sys.stdout, io.TextIOWrapper):
                sys.stdout.reconfigure(encoding="utf-8", newline="")
            count = write_export(documents, folder.topic_name, args.format, sys.stdout)
    if not count:
        print(
            "No page is new or changed since then." if args.since else "This crawl has kept no page.", file=sys.stderr
        )
    elif args.out:
        print(f"Pages written: {count:,}", file=sys.stderr)


def _create(path: Path, database: Path) -> TextIO:
    if str(path.resolve()).startswith(str(database.resolve())):
        raise BadInput(f"--out {path} is the crawl's own database.")
    try:
        return path.open("w", encoding="utf-8", newline="")
    except OSError as error:
        raise BadInput(f"Cannot write to {path}: {error.strerror}.") from error
