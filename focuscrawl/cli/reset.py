"""`focuscrawl reset`"""

import argparse

from focuscrawl.cli.support.common import confirm, open_folder
from focuscrawl.config.names import topic_name
from focuscrawl.environment import from_environment
from focuscrawl.errors import BadInput, FocusError
from focuscrawl.frontier.redis import RedisFrontier
from focuscrawl.runtime.sharing import REDIS_FACT, connect
from focuscrawl.terminal import without_credentials


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--topic", help="the topic's name, when no worker's folder is at hand")
    parser.add_argument("--redis-url", help="default: FOCUS_REDIS_URL, else the one that the folder used")
    parser.add_argument("-y", "--yes", action="store_true", help="do not ask")


def run(args: argparse.Namespace) -> None:
    url = args.redis_url or from_environment("REDIS_URL")
    if args.topic:
        topic = topic_name(args.topic)
    else:
        with open_folder(args) as folder:
            if not folder.db.fact(REDIS_FACT):
                raise BadInput(f"{folder.path} is no shared crawl. To start it afresh, delete the folder.")
            topic, url = folder.topic_name, url or folder.db.fact(REDIS_FACT)
    if not url:
        raise BadInput("Name the server with --redis-url or FOCUS_REDIS_URL.")
    frontier = RedisFrontier(connect(url), topic, "reset")
    if workers := frontier.workers():
        raise FocusError(f"{len(workers)} workers are on this crawl. Stop them, or wait for their leases to run out.")
    counts = frontier.counts()
    urls = counts.queued + counts.waiting + counts.leased + sum(counts.outcomes.values())
    if not args.yes:
        confirm(f"Forget the {urls:,} URLs of {topic!r} at {without_credentials(url)}? [y/N] ")
    frontier.reset()
    print(f"Forgot the shared crawl {topic!r}. The workers' folders and Elasticsearch are as they were.")
