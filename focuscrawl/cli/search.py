"""`focuscrawl search`: search the kept pages. `similar` shares its flags and its output."""

import argparse
import io
import os
import re
import sys
import textwrap
from collections.abc import Sequence
from typing import Any

from focuscrawl.api.collection import Collection
from focuscrawl.cli.support.common import add_json_flag, crawl_root, print_json
from focuscrawl.cli.support.store_settings import Settings, add_elastic_flags
from focuscrawl.errors import BadInput
from focuscrawl.store.elastic.config import ElasticConfig
from focuscrawl.store.search.base import Results
from focuscrawl.store.search.query import MAX_QUERY_LENGTH, Mode, Query, read_query
from focuscrawl.store.search.snippets import Marked
from focuscrawl.terminal import printable

_FILTERS = {
    "site": ("DOMAIN", "only this domain and its subdomains"),
    "subtopic": ("NAME", "only this subtopic"),
    "language": ("CODE", "only this language, such as de or German"),
    "title": ("WORDS", "only pages with this in their title"),
    "url": ("PART", "only pages with this in their URL; * is any text"),
    "published": ("WHEN", "only pages published then: 2026, 2026-03, 2024..2026 or an age such as 30d"),
    "after": ("WHEN", "only pages fetched from then on: a date, a time, or an age such as 7d"),
    "before": ("WHEN", "only pages fetched before then"),
}
_MODES = {
    Mode.WORDS: "find only pages that hold every word, even for a question",
    Mode.MEANING: "rank by meaning, even for a short query",
}
_FLAG = re.compile(r"--$|--[a-z][a-z-]*(=|$)|-[hs]$|-s[A-Z_]+=")
_BOLD, _MATCH, _DIM, _PLAIN = "\x1b[1m", "\x1b[1;33m", "\x1b[2m", "\x1b[0m"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "query",
        nargs="+",
        metavar="QUERY",
        help='a question, or words, "a phrase", -excluded, this OR that, site:a.org',
    )
    modes = parser.add_mutually_exclusive_group()
    for mode, summary in _MODES.items():
        modes.add_argument(f"--{mode}", action="store_const", const=mode, dest="mode", help=summary)
    add_result_flags(parser)


def run(args: argparse.Namespace) -> None:
    query, elastic = read_flags(args, " ".join(word.strip() for word in args.query), args.mode)
    show(Collection(crawl_root(args)).find(query, args.limit, offset_of(args), elastic), args)


def add_result_flags(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--within", action="append", default=[], metavar="QUERY", help="search within these results")
    parser.add_argument("--limit", type=int, default=10, metavar="N", help="results on a page (default: 10)")
    parser.add_argument("--page", type=int, default=1, metavar="N", help="which page of results (default: 1)")
    for name, (metavar, summary) in _FILTERS.items():
        parser.add_argument(f"--{name}", action="append", default=[], metavar=metavar, help=summary)
    parser.add_argument("--elasticsearch", action="store_true", help="search the topic's index at ELASTICSEARCH_URL")
    add_elastic_flags(parser)
    add_json_flag(parser)
    _take_exclusions_as_words(parser)


def read_flags(
    args: argparse.Namespace, text: str = "", mode: Mode | None = None
) -> tuple[Query, ElasticConfig | None]:
    """The query, and the server to ask if there is one."""
    if args.limit < 0 or args.page < 1:
        raise BadInput("--limit must be 0 or more, and --page 1 or more.")
    settings = Settings(args, "MAX_QUERY_LENGTH")
    filters = {name: [value.strip() for value in getattr(args, name)] for name in _FILTERS}
    query = read_query(text, args.within, mode, _max_length(settings), **filters)
    if not (args.elasticsearch or settings.given.get("ELASTICSEARCH_URL")):
        return query, None
    if not (elastic := settings.elastic()):
        raise BadInput("--elasticsearch needs the variable FOCUS_ELASTICSEARCH_URL, or --elasticsearch-url.")
    return query, elastic


def offset_of(args: argparse.Namespace) -> int:
    return int((args.page - 1) * args.limit)


def show(results: Results, args: argparse.Namespace) -> None:
    if args.json:
        print_json(results.as_json())
    else:
        _show(results, offset_of(args), args.page)


def _take_exclusions_as_words(parser: argparse.ArgumentParser) -> None:
    """argparse would read `-spam` as a flag. With a space in front it is a word of the query."""
    parse = parser.parse_known_args

    def parse_known_args(words: Sequence[str], namespace: Any = None) -> Any:
        return parse([f" {word}" if word[:1] == "-" and not _FLAG.match(word) else word for word in words], namespace)

    parser.parse_known_args = parse_known_args  # type: ignore[method-assign,assignment]


def _max_length(settings: Settings) -> int:
    text = settings.get("MAX_QUERY_LENGTH") or str(MAX_QUERY_LENGTH)
    if not re.fullmatch(r"[1-9][0-9]{0,8}", text):
        raise BadInput(f"FOCUS_MAX_QUERY_LENGTH must be a whole number above 0, not {text!r}.")
    return int(text)


def _show(results: Results, offset: int, page: int) -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")
    colour = sys.stdout.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
    for rank, hit in enumerate(results.hits, offset + 1):
        title = hit.title if hit.title.text else Marked("(no title)")
        lines = [_styled(Marked(printable(hit.url)), _DIM, colour), _styled(hit.snippet, "", colour)]
        lines += [f"Note: {printable(note)}" for note in hit.notes]
        print(f"{rank}. {_styled(title, _BOLD, colour)}", textwrap.indent("\n".join(lines), "   "), "", sep="\n")
    last = offset + len(results.hits)
    if not results.total:
        print("Nothing found.")
    elif not results.hits:
        print(f"Found {results.total:,}, and none of them is on this page of results.")
    else:
        more = f" For more, add --page {page + 1}." if last < results.total else ""
        print(f"Results {offset + 1:,} to {last:,} of {results.total:,}.{more}")
    if results.suggestion:
        print(f"Did you mean: {results.suggestion}")


def _styled(marked: Marked, style: str, colour: bool) -> str:
    if not colour:
        return marked.text
    return "".join(f"{_MATCH if is_match else style}{text}{_PLAIN}" for text, is_match in marked.segments())
