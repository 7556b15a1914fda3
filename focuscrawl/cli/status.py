"""`focuscrawl status`"""

import argparse
from collections.abc import Iterator
from typing import Any

from focuscrawl.api.collection import Collection
from focuscrawl.cli.support.common import add_json_flag, crawl_root, print_json, print_lines
from focuscrawl.control.status import ARCHIVE_GAP, CrawlStatus
from focuscrawl.frontier.base import RestCause


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_json_flag(parser)


def run(args: argparse.Namespace) -> None:
    status = Collection(crawl_root(args)).status()
    if args.json:
        print_json(_as_json(status))
    else:
        print_lines(_lines(status))


def _as_json(status: CrawlStatus) -> dict[str, Any]:
    counts = status.counts
    return {
        "topic": status.topic,
        "crawl_dir": str(status.path),
        "running": status.running,
        "stop_reason": status.stop_reason,
        "why_stopped": status.why_stopped,
        "fetched": status.fetched,
        "kept": status.kept,
        "kept_in_folder": status.stored,
        "harvest_ratio": round(status.harvest, 4),
        "queued": counts.queued,
        "waiting": counts.waiting,
        "leased": counts.leased,
        "outcomes": counts.outcomes,
        "sites": counts.sites,
        "top_sites": [site._asdict() for site in status.sites],
        "resting_hosts": [host._asdict() for host in status.resting],
        "missing_from_archive": status.unarchived,
        "workers": [worker._asdict() for worker in status.workers],
    }


def _lines(status: CrawlStatus) -> Iterator[str]:
    counts = status.counts
    state = f"stopped: {status.why_stopped}" if status.stop_reason else "running" if status.running else "new"
    yield f"{status.topic} in {status.path}, {state}"
    yield f"Fetched {status.fetched:,} pages and kept {status.kept:,}: harvest ratio {status.harvest:.2f}"
    if status.stored < status.kept:  # the others are with other workers
        yield f"This folder holds {status.stored:,} of the kept pages"
    yield f"Queued {counts.queued:,}, waiting {counts.waiting:,}, being fetched {counts.leased:,}"
    if status.unarchived:
        yield ARCHIVE_GAP.format(status.unarchived)
    if status.workers:
        yield from _worker_lines(status)
    yield ""
    yield "Outcomes"
    for outcome, count in sorted(counts.outcomes.items(), key=lambda pair: -pair[1]):
        yield f"  {count:9,}  {outcome}"
    yield ""
    yield f"Sites: {counts.sites:,} (fetched, kept)"
    for site in status.sites:
        yield f"  {site.downloaded:9,} {site.kept:9,}  {site.site}"
    if status.resting:
        yield ""
        yield "Delayed hosts (links queued)"
    for host in status.resting:
        is_over = host.cause is RestCause.WALLED and not status.running
        until = "until the next run" if is_over else f"for {host.seconds:,.0f} s more"
        yield f"  {host.queued:9,}  {host.host}, {until}: {host.reason}"


def _worker_lines(status: CrawlStatus) -> Iterator[str]:
    yield ""
    yield "Workers (kept pages)"
    for worker in status.workers:
        place = ":".join(filter(None, (worker.machine, worker.path))) or worker.id
        yield f"  {worker.kept:9,}  {'running' if worker.running else 'not running':11}  {place}"
    if (unknown := status.kept - sum(worker.kept for worker in status.workers)) > 0:
        yield f"  {unknown:9,}  {'':11}  in no known folder"
    if status.stored + sum(worker.kept for worker in status.workers if worker.running) < status.kept:
        yield "If a worker's folder is lost, `focuscrawl requeue --absent-workers` has its pages fetched again."
