"""`focuscrawl reindex`: rebuild the folder's documents in Elasticsearch, or else its embedded index."""

import argparse
import sys
import time
from collections import Counter
from itertools import chain

from focuscrawl.cli.support.common import add_json_flag, crawl_root, print_json
from focuscrawl.cli.support.store_settings import Settings, add_elastic_flags
from focuscrawl.control.rereading import reread
from focuscrawl.encoder.choice import encoder_for_crawl
from focuscrawl.environment import from_environment
from focuscrawl.errors import BadInput, FocusError
from focuscrawl.folder import CrawlFolder, FolderInUse, open_folders
from focuscrawl.store.elastic.client import ElasticClient
from focuscrawl.store.elastic.config import ElasticConfig
from focuscrawl.store.elastic.schema import Origin
from focuscrawl.store.elastic.sender import Sender
from focuscrawl.store.missing_vectors import pages_to_encode
from focuscrawl.store.pages import PageStore

PROGRESS_SECONDS = 5.0


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--embedded", action="store_true", help="rebuild the embedded index even if a server is set")
    parser.add_argument("--prune", action="store_true", help="also delete what other crawls sent to the server's index")
    add_elastic_flags(parser)
    add_json_flag(parser)


def run(args: argparse.Namespace) -> None:
    config = None if args.embedded else Settings(args).elastic()
    if args.prune and not config:
        raise BadInput("--prune works on Elasticsearch. Set FOCUS_ELASTICSEARCH_URL or give --elasticsearch-url.")
    with open_folders(crawl_root(args)) as folders:
        _reread(folders)
        for folder in folders:
            _encode_pages(folder)
        if config:
            _rebuild_elastic(folders, config, prune=args.prune, as_json=args.json)
            return
        count = sum(map(_rebuild_embedded, folders))
    if args.json:
        print_json({"index": "embedded", "indexed": count, "removed": 0, "refused": []})
        return
    print(f"Rebuilt the embedded index. Pages: {count:,}")
    if not args.embedded:
        print("To fill Elasticsearch, set FOCUS_ELASTICSEARCH_URL or give --elasticsearch-url.", file=sys.stderr)


def _reread(folders: list[CrawlFolder]) -> None:
    done: Counter[bool] = Counter()
    reported = time.monotonic()
    for is_read in chain.from_iterable(map(reread, folders)):
        done[is_read] += 1
        if time.monotonic() - reported > PROGRESS_SECONDS:
            print(f"Read {done[True]:,} pages of an earlier release from the WARC files.", file=sys.stderr)
            reported = time.monotonic()
    if done[True]:
        print(f"Pages that gained Markdown and metadata from the WARC files: {done[True]:,}", file=sys.stderr)
    if done[False]:
        print(
            f"Pages whose Markdown stays their plain text, as no WARC file holds their response: {done[False]:,}",
            file=sys.stderr,
        )


def _encode_pages(folder: CrawlFolder) -> None:
    """A running crawl does this itself."""
    setting = from_environment("FOCUS_ENCODER")
    if not folder.is_running() and (encoder := encoder_for_crawl(folder.db, setting, may_download=False)):
        for page in pages_to_encode(folder.db, PageStore(folder), encoder.reads):
            encoder.page_vector(page)


def _rebuild_embedded(folder: CrawlFolder) -> int:
    try:
        # The rebuild is one long transaction, which a crawl could not wait for.
        with CrawlFolder.claim(folder.path) as claimed:
            store = PageStore(claimed)
            store.rebuild_index()
            return store.count_kept()
    except FolderInUse:
        raise BadInput(f"A crawl is running in {folder.path}. Stop it to rebuild the embedded index.") from None


def _rebuild_elastic(folders: list[CrawlFolder], config: ElasticConfig, *, prune: bool, as_json: bool) -> None:
    """Documents are overwritten in place, so the index answers throughout."""
    senders = [Sender(folder) for folder in folders]
    other_crawls = {"bool": {"filter": [Origin.of(folder).other_crawls() for folder in folders]}}
    with ElasticClient(config, folders[0].topic_name) as client:
        removed = sum(_send_all(sender, client) for sender in senders)
        if prune:
            removed += client.delete(other_crawls)
            client.refresh()
        others = client.search({"query": other_crawls, "size": 0, "track_total_hits": True})["hits"]["total"]["value"]
    sent, refused = sum(sender.sent for sender in senders), [one for sender in senders for one in sender.refused]
    if as_json:
        counts = {"indexed": sent, "removed": removed, "of_other_crawls": others}
        print_json({"index": client.index, **counts, "refused": [refusal._asdict() for refusal in refused]})
    else:
        print(f"Rebuilt this crawl's part of {client.index}. Pages: {sent:,}. Removed: {removed:,}.")
        if others:
            print(f"Documents of other crawls in the index: {others:,}. --prune deletes them.")
        for url, reason in refused:
            print(f"Refused {url}: {reason}")
    if refused:
        raise FocusError(f"Elasticsearch refused {len(refused):,} of the pages.")


def _send_all(sender: Sender, client: ElasticClient) -> int:
    """Returns how many documents were removed."""
    sender.begin(client, from_start=True)
    strays = sender.queue_strays(client)
    reported = time.monotonic()
    # The last batch must be empty: a running crawl may have changed a page that was on its way.
    while sender.send_batch(client):
        if time.monotonic() - reported > PROGRESS_SECONDS:
            print(f"Sent {sender.sent:,}; {sender.outbox.pending():,} to go.", file=sys.stderr)
            reported = time.monotonic()
    client.refresh()
    return sender.replaced + strays
