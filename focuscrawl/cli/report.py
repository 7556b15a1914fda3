"""`focuscrawl report`: the collection summed up in one HTML file."""

import argparse
import sys
from pathlib import Path

from focuscrawl.api.exporting import check_outside
from focuscrawl.api.selection import checked_moment
from focuscrawl.cli.support.common import add_json_flag, crawl_root, print_json
from focuscrawl.console.report import Summary, report_html
from focuscrawl.errors import as_bad_input
from focuscrawl.folder import REPORT_NAME, open_folders
from focuscrawl.store.times import MOMENT_FORMS, iso_time
from focuscrawl.terminal import printable


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--out", "-o", metavar="FILE", help="- for standard output; default: report.html in the crawl's folder"
    )
    parser.add_argument(
        "--since", metavar="WHEN", help=f"list what is new or changed since {MOMENT_FORMS}; default: the last run"
    )
    add_json_flag(parser)


def run(args: argparse.Namespace) -> None:
    since = None if args.since is None else checked_moment(args.since)
    root = crawl_root(args)
    path = Path(args.out).expanduser() if args.out else root / REPORT_NAME
    with open_folders(root) as folders:
        check_outside(path, folders)
        summary = Summary(*folders, since=since)
    html = report_html(summary)
    if args.out == "-":
        sys.stdout.buffer.write(html.encode())
        return
    with as_bad_input(f"Cannot write to {path}"):
        path.write_text(html, encoding="utf-8")
    if not args.json:
        print(printable(str(path)))
        return
    counts = {"kept": summary.kept, "new": summary.new.count, "changed": summary.changed.count}
    print_json({"path": str(path), "since": iso_time(summary.since), **counts})
