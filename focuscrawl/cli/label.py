"""`focuscrawl label`: tell a crawl which of its pages are relevant."""

import argparse
import sys
from collections.abc import Sequence
from dataclasses import asdict

from focuscrawl.api.collection import Collection
from focuscrawl.api.texts import checked_url
from focuscrawl.cli.support.common import add_json_flag, crawl_root, print_json
from focuscrawl.config.resolve import remembered_plan
from focuscrawl.config.values import count
from focuscrawl.control.labelling import LabelChanges, record_labels
from focuscrawl.control.stored_crawl import StoredCrawl
from focuscrawl.errors import BadInput
from focuscrawl.parsing.urls import key_of
from focuscrawl.parsing.user_files.lists import read_labels
from focuscrawl.parsing.user_files.tables import label_of
from focuscrawl.parsing.user_files.text import local_path
from focuscrawl.records import Document
from focuscrawl.store.merged import MergedStore
from focuscrawl.terminal import printable

EXCERPT = 300  # characters
MOVED_SHOWN = 20  # pages that left, and pages that joined
_WORDS = {True: "yes", False: "no", None: "clear"}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("url", nargs="?", metavar="URL", help="without one, the least certain pages")
    parser.add_argument("verdict", nargs="?", metavar="yes|no|clear")
    parser.add_argument("--file", metavar="FILE", help="a CSV of URLs with yes or no")
    parser.add_argument("--limit", default="10", metavar="N", help="how many uncertain pages (default 10)")
    add_json_flag(parser)


def run(args: argparse.Namespace) -> None:
    limit = count("--limit", args.limit)
    if args.url and args.file:
        raise BadInput("Give a URL or --file, not both.")
    given: dict[str, bool | None] = {checked_url(args.url): _verdict(args.verdict)} if args.url else {}
    given.update(read_labels(local_path(args.file)) if args.file else [])
    collection = Collection(crawl_root(args))
    if given or (given := _review(collection, limit, as_json=args.json)):
        _report(collection, collection.label_all(given, only_known=bool(args.url)), as_json=args.json)


def _review(collection: Collection, limit: int, *, as_json: bool) -> dict[str, bool | None]:
    """List the least certain pages, or on a terminal ask about them."""
    with collection.folders() as folders:
        uncertain = MergedStore(folders).least_certain(remembered_plan(folders[0]).threshold, limit)
        if not uncertain:
            print("There is no stored page without a label.", file=sys.stderr)
        if not as_json and sys.stdin.isatty() and sys.stdout.isatty():
            return _ask([StoredCrawl(folder) for folder in folders], uncertain)
    _list(uncertain, as_json=as_json)
    return {}


def _verdict(word: str | None) -> bool | None:
    if word and word.lower() == "clear":
        return None
    relevant = label_of(word or "")
    if relevant is None:
        raise BadInput(f"After the URL give yes, no or clear{f', not {word!r}' if word else ''}.")
    return relevant


def _report(collection: Collection, changes: LabelChanges, *, as_json: bool) -> None:
    with collection.folders() as folders:
        store, running = MergedStore(folders), any(folder.is_running() for folder in folders)
        stored = {url: store.holder(key_of(url)) is not None for url in changes.labels}
    if as_json:
        labels = [{"url": url, "label": relevant, "stored": stored[url]} for url, relevant in changes.labels.items()]
        print_json(asdict(changes) | {"labels": labels})
        return
    for url, relevant in changes.labels.items():
        later = "" if stored[url] or relevant is None else "  (not stored; it counts once it is fetched)"
        print(printable(f"{_WORDS[relevant]:5}  {url}{later}"))
    for heading, pages in (("Left", changes.left), ("Joined", changes.joined)):
        if pages:
            print(f"{heading} the collection:")
        for page in pages[:MOVED_SHOWN]:
            print(printable(f"  {page.relevance:.2f}  {page.url}  {page.title}"))
        if len(pages) > MOVED_SHOWN:
            print(f"  and {len(pages) - MOVED_SHOWN:,} more (--json lists all)")
    if changes.applied:
        moved = f"{len(changes.left):,} left and {len(changes.joined):,} joined"
        print(f"{changes.kept:,} pages are kept, and {changes.kept_before:,} were before: {moved}.")
    else:
        print("The running crawl takes this in." if running else "The next run takes this in.")


def _list(documents: Sequence[Document], *, as_json: bool) -> None:
    if as_json:
        print_json(
            [
                {"url": item.page.url, "title": item.page.title, "relevance": item.relevance, "kept": item.kept}
                for item in documents
            ]
        )
        return
    for document in documents:
        print(printable(f"{document.relevance:.2f}  {document.page.url}  {document.page.title}"))


def _ask(crawls: Sequence[StoredCrawl], documents: Sequence[Document]) -> dict[str, bool | None]:
    """Each answer is stored at once, so that Ctrl-C loses none."""
    answers: dict[str, bool | None] = {}
    for number, document in enumerate(documents, 1):
        page = document.page
        print(printable(f"[{number}/{len(documents)}] {page.title}  (relevance {document.relevance:.2f})"))
        print(printable(page.url), printable(" ".join(page.text[: 2 * EXCERPT].split())[:EXCERPT]), sep="\n")
        answer = _answer()
        print()
        if answer == "q":
            break
        if answer != "s":
            for crawl in crawls:
                answers |= record_labels(crawl, {page.url: answer == "y"})
    return answers


def _answer() -> str:
    while True:
        try:
            word = input("Relevant? [y]es, [n]o, [s]kip, [q]uit: ").strip().lower() or "skip"
        except EOFError:
            return "q"
        if any(choice.startswith(word) for choice in ("yes", "no", "skip", "quit")):
            return word[0]
