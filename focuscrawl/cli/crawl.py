"""`focuscrawl crawl`: the `topic` spider, from any folder."""

import argparse
import os
from collections.abc import Mapping, Sequence

from focuscrawl.cli.support.common import add_setting_flag
from focuscrawl.config.arguments import ARGUMENTS


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("topic", nargs="*", metavar="TOPIC", help=ARGUMENTS["topic"])
    for name, summary in ARGUMENTS.items():
        if name not in ("topic", "crawl_dir"):
            parser.add_argument(f"--{name.replace('_', '-')}", help=summary)
    add_spider_options(parser)


def add_spider_options(parser: argparse.ArgumentParser) -> None:
    add_setting_flag(parser)
    parser.add_argument("-o", dest="append", metavar="FILE", help="append this run's kept pages to a feed")
    parser.add_argument("-O", dest="overwrite", metavar="FILE", help="the same, replacing the file")


def run(args: argparse.Namespace) -> None:
    arguments = {name: getattr(args, name) for name in ARGUMENTS} | {
        "topic": " ".join(args.topic) if args.topic else None
    }
    run_spider(arguments, spider_options(args))


def spider_options(args: argparse.Namespace) -> list[str]:
    feeds = [f"{flag}={file}" for flag, file in (("-o", args.append), ("-O", args.overwrite)) if file]
    return [*(f"--set={pair}" for pair in args.set), *feeds]


def run_spider(arguments: Mapping[str, str | None], options: Sequence[str]) -> None:
    """Ends the process with the crawl's exit code."""
    from scrapy.cmdline import execute

    # Our settings, even inside another Scrapy project.
    os.environ["SCRAPY_SETTINGS_MODULE"] = "focuscrawl.settings"
    given = [word for name, value in arguments.items() if value is not None for word in ("-a", f"{name}={value}")]
    execute(["scrapy", "crawl", "topic", *given, *options])
