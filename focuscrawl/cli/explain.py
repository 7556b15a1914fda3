"""`focuscrawl explain`"""

import argparse
from collections.abc import Iterator, Mapping
from dataclasses import asdict

from focuscrawl.api.texts import checked_url
from focuscrawl.cli.support.common import add_json_flag, open_holder, print_json, print_lines
from focuscrawl.control.explanation import Explanation, explain
from focuscrawl.control.stored_crawl import StoredCrawl

_ROLES = {"yes": "labelled yes", "no": "labelled no"}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("url", metavar="URL")
    add_json_flag(parser)


def run(args: argparse.Namespace) -> None:
    url = checked_url(args.url)
    with open_holder(args, url) as folder:
        explanation = explain(StoredCrawl(folder), url)
    if args.json:
        print_json(asdict(explanation))
    else:
        print_lines(_lines(explanation))


def _lines(about: Explanation) -> Iterator[str]:
    yield about.url
    yield f"{about.outcome or about.state}: {about.reason}"
    yield from (f"Did you mean {url}?" for url in about.other_spellings)
    yield from _facts(
        {
            "Title": about.title,
            "Label": {None: "", True: "relevant", False: "not relevant"}[about.label],
            "Subtopic": about.subtopic,
            "Keywords": ", ".join(about.keywords),
            "Also at": " ".join(about.copies),
            "Given as": "" if about.role == "link" else about.role,
        }
    )
    yield from _score("Relevance", about.relevance, about.relevance_parts)
    yield from _facts({"For it": ", ".join(about.words), "Against it": ", ".join(about.words_against)})
    for page in about.like:
        yield from _facts({"Like": f"{page.title} ({_ROLES.get(page.role, page.role)}) {page.url}".strip()})
    yield from _facts({"Anchor": about.anchor})
    yield from _score("Link score", about.score, about.score_parts)
    if len(about.path) > 1:
        yield "Path from a seed:"
        yield from (f"  {url}" for url in about.path)


def _facts(facts: Mapping[str, str]) -> Iterator[str]:
    return (f"{name + ':':12}{value}" for name, value in facts.items() if value)


def _score(name: str, score: float | None, parts: Mapping[str, float]) -> Iterator[str]:
    if score is not None:
        total = f", which is {sum(parts.values()):+.2f} in log-odds" if "base" in parts and 0 < score < 1 else ""
        yield from _facts({name: f"{score:.2f}{total}"})
        yield from (f"  {value:+6.2f}  {part}" for part, value in parts.items())
