"""`focuscrawl import`: judge and store the pages of WARC files."""

import argparse

from focuscrawl.cli.support.common import add_setting_flag
from focuscrawl.config.arguments import ARGUMENTS
from focuscrawl.errors import BadInput


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("files", nargs="+", metavar="FILE", help="a WARC file, gzipped or not, or a folder of them")
    summaries = {**ARGUMENTS, "max_pages": "how many pages to import (default: all)"}
    for name, summary in summaries.items():
        if name not in ("crawl_dir", "refresh"):
            parser.add_argument(f"--{name.replace('_', '-')}", help=summary)
    add_setting_flag(parser)


def run(args: argparse.Namespace) -> None:
    from focuscrawl.api.running import run_here

    if not all("=" in pair for pair in args.set):
        raise BadInput("-s needs NAME=VALUE.")
    arguments = {name: value for name in ARGUMENTS if (value := getattr(args, name, None)) is not None}
    run_here(arguments, dict(pair.split("=", 1) for pair in args.set), progress=True, files=args.files)
