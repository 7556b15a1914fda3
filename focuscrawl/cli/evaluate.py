"""`focuscrawl evaluate`: how well the classifier tells labelled pages apart when it has not seen them."""

import argparse
from collections.abc import Iterator
from typing import Any

from focuscrawl.cli.support.common import add_json_flag, open_folder, print_json, print_lines
from focuscrawl.cli.support.labelled_pages import (
    Labelled,
    add_example_flags,
    distinct,
    given_pages,
    has_example_flags,
    labelled_in,
    local_crawls,
    own_examples,
    pages_at,
    with_examples,
)
from focuscrawl.config.resolve import named_topic, remembered_plan
from focuscrawl.config.topic import Plan, Topic
from focuscrawl.errors import BadInput
from focuscrawl.relevance.evaluation import evaluate

MISTAKES_SHOWN = 10


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("topic", nargs="*", metavar="TOPIC", help="a topic; by default, the crawl's")
    add_example_flags(parser)
    add_json_flag(parser)


def run(args: argparse.Namespace) -> None:
    plan = _plan(args)
    labelled, train_only = _split(args, plan)
    try:
        result = evaluate(with_examples(plan.topic, train_only), labelled, plan.threshold)
    except BadInput as error:
        raise BadInput(f"{error} Give --examples and --counterexamples, or --labels, or label more pages.") from None
    judged = sorted(zip(labelled, result.relevance, strict=True), key=lambda pair: -abs(pair[0].relevant - pair[1]))
    report = {
        "topic": plan.topic.name,
        "examples": sum(item.relevant for item in labelled),
        "counterexamples": sum(not item.relevant for item in labelled),
        "folds": result.folds,
        "threshold": plan.threshold,
        **{name: round(getattr(result, name), 4) for name in ("precision", "recall", "f1")},
        "terms_for": [{"term": term, "weight": round(weight, 4)} for term, weight in result.terms_for],
        "terms_against": [{"term": term, "weight": round(weight, 4)} for term, weight in result.terms_against],
        "mistakes": [
            {"url": page.url, "title": page.title or page.text[:70], "label": relevant, "relevance": round(found, 4)}
            for (page, relevant), found in judged
            if (found >= plan.threshold) != relevant
        ],
    }
    if args.json:
        print_json(report)
    else:
        print_lines(_lines(report))


def _plan(args: argparse.Namespace) -> Plan:
    if args.topic:
        return named_topic(" ".join(args.topic))[0]
    if has_example_flags(args) and len(local_crawls(args)) != 1:
        return Plan(Topic(name="", words=""))
    with open_folder(args) as folder:
        return remembered_plan(folder)


def _split(args: argparse.Namespace, plan: Plan) -> tuple[list[Labelled], list[Labelled]]:
    """The pages to test on, and those only to train on. None is among both."""
    own = own_examples(plan.topic)
    if has_example_flags(args):
        tested = distinct(given_pages(args, plan))
        tested_pages = {id(item.page) for item in tested}
        return tested, [item for item in distinct([*own, *tested]) if id(item.page) not in tested_pages]
    urls = [(url, True) for url in plan.example_urls] + [(url, False) for url in plan.counterexample_urls]
    labels = labelled_in(local_crawls(args), None if args.crawl_dir else plan.topic.name)
    return distinct([*own, *pages_at(urls, args, plan), *labels]), []


def _lines(report: dict[str, Any]) -> Iterator[str]:
    yield (
        f"{report['examples']:,} relevant and {report['counterexamples']:,} other pages, "
        f"in {report['folds']} folds at the threshold {report['threshold']:g}"
    )
    yield f"Precision {report['precision']:.2f}  Recall {report['recall']:.2f}  F1 {report['f1']:.2f}"
    for side in ("for", "against"):
        yield f"Strongest terms {side}: {', '.join(item['term'] for item in report[f'terms_{side}']) or 'none'}"
    if report["mistakes"]:
        yield "Misjudged (label, relevance):"
    for page in report["mistakes"][:MISTAKES_SHOWN]:
        yield f"  {'yes' if page['label'] else 'no':3}  {page['relevance']:.2f}  {page['title'][:70]}  {page['url']}"
