"""`focuscrawl note`: add a phrase or a note to a page, list them, or remove one."""

import argparse
import sys

from focuscrawl.cli.support.common import add_json_flag, open_holder, print_json
from focuscrawl.control.elastic_changes import send_changes
from focuscrawl.errors import BadInput
from focuscrawl.parsing.urls import absolute, key_of
from focuscrawl.store.pages import PageStore
from focuscrawl.store.times import iso_time
from focuscrawl.terminal import printable, without_credentials


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("url", metavar="URL", help="a stored page")
    parser.add_argument("text", nargs="*", metavar="TEXT", help="what to add; without it, the notes are listed")
    parser.add_argument("--remove", type=int, metavar="N", help="remove the note with this number")
    add_json_flag(parser)


def run(args: argparse.Namespace) -> None:
    url = absolute(printable(args.url))
    with open_holder(args, url) as folder:
        store = PageStore(folder)
        if not url or not store.history(key := key_of(url)):
            raise BadInput(f"This crawl has stored no page at {without_credentials(args.url)}.")
        with folder.db.transaction():
            if args.remove is not None:
                store.remove_note(key, args.remove)
            if args.text:
                store.add_note(key, " ".join(args.text))
        if args.text or args.remove is not None:
            send_changes(folder)
        notes = store.notes(key)
        if notes and not store.is_kept(key):
            print("The page was rejected, so no search finds it. Its notes count once it is kept.", file=sys.stderr)
    if args.json:
        print_json([{"id": note.id, "text": note.text, "added_at": iso_time(note.added_at)} for note in notes])
    else:
        print("\n".join(f"{note.id}. {note.text}" for note in notes) or "The page has no notes.")
