"""`focuscrawl status`"""

import argparse
from collections.abc import Iterator
from typing import Any

from focuscrawl.cli.common import add_json_flag, open_folder, print_json
from focuscrawl.crawl.standing import Standing
from focuscrawl.crawl.stored_crawl import StoredCrawl
from focuscrawl.terminal import printable


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_json_flag(parser)


def run(args: argparse.Namespace) -> None:
    with open_folder(args, any_worker=True) as folder:
        standing = StoredCrawl(folder).standing()
    if args.json:
        print_json(_as_json(standing))
        return
    for line in _lines(standing):
        print(printable(line))


def _as_json(standing: Standing) -> dict[str, Any]:
    counts = standing.counts
    return {
        "topic": standing.topic,
        "crawl_dir": str(standing.path),
        "running": standing.running,
        "stop_reason": standing.stop_reason,
        "why_stopped": standing.why_stopped,
        "fetched": standing.fetched,
        "kept": standing.kept,
        "kept_in_folder": standing.stored,
        "harvest_ratio": round(standing.harvest, 4),
        "queued": counts.queued,
        "waiting": counts.waiting,
        "leased": counts.leased,
        "outcomes": counts.outcomes,
        "sites": counts.sites,
        "top_sites": [site._asdict() for site in standing.sites],
        "resting_hosts": [host._asdict() for host in standing.resting],
    }


def _lines(standing: Standing) -> Iterator[str]:
    counts = standing.counts
    state = f"stopped: {standing.why_stopped}" if standing.stop_reason else "running" if standing.running else "new"
    yield f"{standing.topic} in {standing.path}, {state}"
    yield f"Fetched {standing.fetched:,} pages and kept {standing.kept:,}: harvest ratio {standing.harvest:.2f}"
    if standing.stored < standing.kept:  # the others are with other workers
        yield f"This folder holds {standing.stored:,} of the kept pages"
    yield f"Queued {counts.queued:,}, waiting {counts.waiting:,}, being fetched {counts.leased:,}"
    yield ""
    yield "Outcomes"
    for outcome, count in sorted(counts.outcomes.items(), key=lambda pair: -pair[1]):
        yield f"  {count:9,}  {outcome}"
    yield ""
    yield f"Sites: {counts.sites:,} (fetched, kept)"
    for site in standing.sites:
        yield f"  {site.downloaded:9,} {site.kept:9,}  {site.site}"
    if standing.resting:
        yield ""
        yield "Hosts at rest (links queued)"
    for host in standing.resting:
        yield f"  {host.queued:9,}  {host.host}, for {host.seconds:,.0f} s more: {host.reason}"
