"""The labelled pages that `train` and `evaluate` work on: documents, stored pages, and pages fetched for them."""

import argparse
import subprocess
import sys
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from focuscrawl.cli.support.common import add_setting_flag
from focuscrawl.config.topic import Plan, Topic
from focuscrawl.config.topic_file import write_topic_file
from focuscrawl.control.stored_crawl import StoredCrawl
from focuscrawl.errors import BadInput, FocusError
from focuscrawl.folder import CrawlFolder, find_crawls, holds_crawl
from focuscrawl.parsing.html.not_found import says_not_found
from focuscrawl.parsing.urls import key_of
from focuscrawl.parsing.user_files.lists import read_examples, read_labels
from focuscrawl.parsing.user_files.text import local_path
from focuscrawl.records import Page, StopReason
from focuscrawl.store.pages import PageStore
from focuscrawl.terminal import printable

# The fetch is a crawl of its own, which no worker or index is to hear of, and whose harvest means nothing.
_ALONE = ("REDIS_URL=", "ELASTICSEARCH_URL=", "FOCUS_SITEMAPS=0", f"FOCUS_LOW_HARVEST_PAGES={2**31}")


class Labelled(NamedTuple):
    page: Page
    relevant: bool


def add_example_flags(parser: argparse.ArgumentParser) -> None:
    sources = "a folder of documents, URLs, or a file of URLs; may be repeated"
    parser.add_argument("--examples", action="append", default=[], metavar="SOURCE", help=f"relevant pages: {sources}")
    parser.add_argument("--counterexamples", action="append", default=[], metavar="SOURCE", help="the same, for others")
    parser.add_argument("--labels", action="append", default=[], metavar="FILE", help="a CSV of URLs with yes or no")
    add_setting_flag(parser, "a setting for fetching")


def has_example_flags(args: argparse.Namespace) -> bool:
    return bool(args.examples or args.counterexamples or args.labels)


def local_crawls(args: argparse.Namespace) -> list[Path]:
    if args.crawl_dir:
        return [local_path(args.crawl_dir)]
    return [Path()] if holds_crawl(Path()) else find_crawls()


def given_pages(args: argparse.Namespace, plan: Plan) -> list[Labelled]:
    documents: list[Labelled] = []
    urls: list[tuple[str, bool]] = []
    for name, relevant in (("examples", True), ("counterexamples", False)):
        for source in getattr(args, name):
            listed, pages = read_examples(source, name)
            urls += [(url, relevant) for url in listed]
            # A path on this machine is no part of a topic.
            documents += [Labelled(replace(page, url=""), relevant) for page in pages]
    texts = {page.text for page, relevant in documents if relevant}
    if both := next((page for page, relevant in documents if not relevant and page.text in texts), None):
        raise BadInput(f"{(both.title or both.text)[:60]!r} is among both the examples and the counterexamples.")
    for file in args.labels:
        urls += read_labels(local_path(file))
    return documents + pages_at(urls, args, plan)


def own_examples(topic: Topic) -> list[Labelled]:
    return [Labelled(page, True) for page in topic.examples] + [Labelled(page, False) for page in topic.counterexamples]


def labelled_in(paths: Iterable[Path], topic_name: str | None) -> list[Labelled]:
    """The pages labelled in those of the crawls that have this topic, or in all of them."""
    labelled = []
    for path in paths:
        with CrawlFolder.open(path) as folder:
            store = PageStore(folder)
            for label in store.labels.since(0) if topic_name in (None, folder.topic_name) else ():
                if label.relevant is not None and (document := store.get(label.key)):
                    labelled.append(Labelled(document.page, label.relevant))
    return labelled


def distinct(labelled: Iterable[Labelled]) -> list[Labelled]:
    """Of two with the same URL or the same text, the later counts."""
    by_url = {key_of(item.page.url) if "://" in item.page.url else str(at): item for at, item in enumerate(labelled)}
    return list({item.page.text or item.page.title: item for item in by_url.values()}.values())


def with_examples(topic: Topic, labelled: Sequence[Labelled]) -> Topic:
    return replace(
        topic,
        examples=tuple(page for page, relevant in labelled if relevant),
        counterexamples=tuple(page for page, relevant in labelled if not relevant),
    )


def pages_at(labels: Sequence[tuple[str, bool]], args: argparse.Namespace, plan: Plan) -> list[Labelled]:
    """From a crawl that has stored them, or else from the web. One that cannot be had is reported and skipped."""
    wanted = dict.fromkeys(url for url, _ in labels)
    pages: dict[str, Page] = {}
    for path in local_crawls(args) if wanted else ():
        with CrawlFolder.open(path) as folder, suppress(FocusError):  # such as a Redis that is away
            crawl = StoredCrawl(folder)
            pages |= {url: found.page for url in wanted if (found := crawl.store.get(key_of(url)))}
            missing = (url for url in wanted if url not in pages)
            pages |= {url: found.page for url in missing if (found := crawl.store.get(key_of(crawl.final_url(url))))}
    if unstored := [url for url in wanted if url not in pages]:
        pages |= _fetch(unstored, plan, args.set)
    return [Labelled(pages[url], relevant) for url, relevant in labels if url in pages]


def login_tables(plan: Plan) -> list[dict[str, Any]]:
    """As a topic file in any folder would have them."""
    tables = [vars(login) | {"site": list(login.origins)} for login in plan.logins]
    return [{key: value for key, value in table.items() if value and key != "origins"} for table in tables]


def _fetch(urls: Sequence[str], plan: Plan, settings: Sequence[str]) -> Mapping[str, Page]:
    """A crawl stores counterexamples without following their links, so one that has nothing else fetches just them."""
    with TemporaryDirectory() as scratch:
        topic, crawl_dir = Path(scratch, "labelled.toml"), Path(scratch, "crawl")
        Path(scratch, "urls.txt").write_text("\n".join(urls), encoding="utf-8")
        options: dict[str, object] = {"counterexamples": "urls.txt", "search_seeds": False, "max_pages": 0}
        options |= {"render": plan.render, "logins": login_tables(plan)}
        write_topic_file(topic, Topic("labelled", "labelled pages"), options)
        command = [sys.executable, "-P", "-m", "focuscrawl", "crawl", str(topic), f"--crawl-dir={crawl_dir}"]
        command += [f"--set={pair}" for pair in (*settings, *_ALONE)]
        print(f"Fetching {len(urls):,} pages that no crawl has stored.", file=sys.stderr, flush=True)
        code = subprocess.run(command, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL, check=False).returncode
        if code == BadInput.exit_code or not holds_crawl(crawl_dir):
            raise (BadInput if code == BadInput.exit_code else FocusError)("The labelled pages were not fetched.")
        with CrawlFolder.open(crawl_dir) as folder:
            crawl = StoredCrawl(folder)
            if crawl.status().stop_reason in (StopReason.SHUTDOWN, StopReason.KILLED):
                raise FocusError("The fetch was interrupted.")
            return {url: page for url in urls if (page := _fetched(crawl, url))}


def _fetched(crawl: StoredCrawl, url: str) -> Page | None:
    key = key_of(crawl.final_url(url))
    document, record = crawl.store.get(key), crawl.frontier.record(key)
    if document and not says_not_found(document.page):
        return document.page
    if document or not record:
        why = "it says that it was not found"
    else:
        why = record.result.reason if record.result else record.note
    print(printable(f"Skipped {url}: {why or 'it was not reached'}."), file=sys.stderr)
    return None
