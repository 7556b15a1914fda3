"""`focuscrawl train`: put labelled pages into a topic file, from which each crawl fits its classifier."""

import argparse
import shlex
import shutil
from itertools import count
from pathlib import Path

from focuscrawl.cli.support.common import add_json_flag, print_json, print_lines
from focuscrawl.cli.support.labelled_pages import (
    add_example_flags,
    distinct,
    given_pages,
    has_example_flags,
    labelled_in,
    local_crawls,
    login_tables,
    own_examples,
    with_examples,
)
from focuscrawl.config.arguments import ARGUMENTS
from focuscrawl.config.options import OPTION_NAMES
from focuscrawl.config.resolve import named_topic
from focuscrawl.config.topic import Plan
from focuscrawl.config.topic_file import LOCAL_MODELS, TopicFile, write_topic_file
from focuscrawl.errors import BadInput, as_bad_input
from focuscrawl.folder import DEFAULT_ROOT

MAX_SEEDS = 20


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("topic", nargs="+", metavar="TOPIC", help=ARGUMENTS["topic"])
    add_example_flags(parser)
    parser.add_argument("--replace", action="store_true", help="drop the texts that the topic has, instead of adding")
    add_json_flag(parser)


def run(args: argparse.Namespace) -> None:
    plan, file = named_topic(" ".join(args.topic))
    name = plan.topic.name
    source = file.source if file and isinstance(file.source, Path) else None
    in_place = bool(source and source.parent.resolve() == LOCAL_MODELS.resolve())
    target = source if source and in_place else LOCAL_MODELS / f"{name}.toml"
    if has_example_flags(args):
        given = given_pages(args, plan)
    elif not (given := labelled_in(local_crawls(args), None if args.crawl_dir else name)):
        raise BadInput("There is nothing to learn from. Give --examples or --labels, or label some pages of a crawl.")
    if not given:
        raise BadInput("None of the labelled pages could be had, so no topic was written.")

    # In its own folder a file can go on naming other files. Anywhere else it needs what they hold.
    topic = file.topic if file and in_place else plan.topic
    topic = with_examples(topic, distinct([*([] if args.replace else own_examples(topic)), *given]))
    options = _options(file, plan, in_place=in_place) if file else {}
    if not (plan.seeds or plan.allowed_domains or plan.denied_domains):
        options["seeds"] = [page.url for page in topic.examples if page.url.startswith("http")][:MAX_SEEDS]
    backup = _back_up(target) if target.exists() else None
    write_topic_file(target, topic, options)

    report: dict[str, object] = {"topic": name, "file": str(target), "backup": backup and str(backup)}
    report |= {"examples": len(topic.examples), "counterexamples": len(topic.counterexamples)}
    if args.json:
        print_json(report)
        return
    lines = [
        f"Wrote {target} with {len(topic.examples):,} examples and {len(topic.counterexamples):,} counterexamples."
    ]
    if backup:
        lines.append(f"The file that was there is now {backup}.")
    # A folder goes on with the topic that it remembers, unless it is given a path.
    started = (DEFAULT_ROOT / name).exists() or args.crawl_dir
    lines.append(f"Check it: focuscrawl evaluate {shlex.quote(name)}")
    lines.append(f"Use it:   focuscrawl crawl {shlex.quote(str(target) if started else name)}")
    print_lines(lines)


def _options(file: TopicFile, plan: Plan, *, in_place: bool) -> dict[str, object]:
    options = {key: value for key, value in file.table.items() if key in (*OPTION_NAMES, "crawl_dir")}
    if in_place:
        return options
    urls = {"seeds": plan.seeds, "examples": plan.example_urls, "counterexamples": plan.counterexample_urls}
    return options | urls | {"logins": login_tables(plan)}


def _back_up(path: Path) -> Path:
    names = (path.with_name(f"{path.name}.{number}.bak") for number in count(1))
    backup = next(name for name in names if not name.exists())
    with as_bad_input(f"Cannot keep a copy of {path}, so it stays as it is"):
        shutil.copy2(path, backup)
    return backup
