"""What true labels do to a collection, by real crawls of the test webs.

Each task is crawled for half its budget, and the folder is copied. One copy is given labels as `focuscrawl label`
asks for them: the data set's own verdicts on the five least certain pages, and so on. Then both copies crawl the other
half. Harvest is the share of that half which the data set calls relevant; F1, precision and recall cover both halves.
The two crawls fetch different pages, so these figures are noisy. "Same pages" is the F1 of the labelled copy after its
labels are cleared, and before. No figure counts the examples or the labelled pages, in either copy.
"""

import argparse
import json
import shutil
import subprocess
import sys
from collections import Counter
from functools import cache
from pathlib import Path
from statistics import mean
from tempfile import TemporaryDirectory

from focuscrawl.config.resolve import remembered_plan
from focuscrawl.control.labelling import set_labels
from focuscrawl.control.stored_crawl import StoredCrawl
from focuscrawl.folder import CrawlFolder

FAST = ["-s", "DOWNLOAD_DELAY=0", "-s", "AUTOTHROTTLE_ENABLED=0"]
BATCH = 5  # each scores the whole queue again


def crawl(proxy, path, pages, *words):
    """The URLs of the pages that the server saw this run fetch."""
    before = len(proxy.pages_served())
    command = [sys.executable, "-m", "focuscrawl", "crawl", f"--crawl-dir={path}", f"--max-pages={pages}", *FAST]
    done = subprocess.run([*command, *words], env=proxy.environment(), capture_output=True, text=True)
    if done.returncode:
        sys.exit(done.stderr)
    return {page.url for page in proxy.pages_served()[before:]}


def teach(path, count, is_relevant):
    labelled = []
    with CrawlFolder.open(path) as folder:
        stored, threshold = StoredCrawl(folder), remembered_plan(folder).threshold
        while unsure := stored.store.least_certain(threshold, min(BATCH, count - len(labelled))):
            verdicts = {document.page.url: is_relevant(document.page.url) for document in unsure}
            assert set_labels(stored, verdicts).applied
            labelled += verdicts
    return labelled


def kept_urls(path):
    with CrawlFolder.open(path) as folder:
        return [document.page.url for document in StoredCrawl(folder).store.kept()]


def run(task, proxy, examples, labels, scratch):
    """The figures without labels, and with them."""

    def served_as(urls):
        return {page.url for url in urls if (page := proxy.web.get(url))}

    def is_relevant(url):
        return bool((page := proxy.web.get(url)) and page.is_about(task["labels"]))

    plain, taught, half = scratch / "plain", scratch / "taught", task["budget"] // 2
    given = [f"--seeds={' '.join(task['start'])}", f"--examples={' '.join(examples)}", task["topic"]]
    first = crawl(proxy, plain, half + len(examples), *given)
    shutil.copytree(plain, taught)
    labelled = teach(taught, labels, is_relevant)
    known = served_as([*examples, *labelled])

    def counts(path, fetched):
        relevant, kept = set(filter(is_relevant, fetched - known)), served_as(kept_urls(path)) - known
        return Counter(relevant=len(relevant), kept=len(kept), right=len(kept & relevant))

    figures = []
    for path in (plain, taught):
        second = crawl(proxy, path, half) - first
        whole = counts(path, first | second)
        figures.append(
            {
                "F1": f1(whole),
                "precision": whole["right"] / max(whole["kept"], 1),
                "recall": whole["right"] / max(whole["relevant"], 1),
                "harvest": sum(map(is_relevant, second - known)) / half,
            }
        )
    with CrawlFolder.open(taught) as folder:
        assert set_labels(StoredCrawl(folder), dict.fromkeys(labelled)).applied
    figures[0]["same pages"], figures[1]["same pages"] = f1(counts(taught, first | second)), figures[1]["F1"]
    return figures


def f1(counts):
    return 2 * counts["right"] / max(counts["kept"] + counts["relevant"], 1)


def show(name, pairs):
    """Means over the tasks."""
    without, taught = ({what: mean(pair[at][what] for pair in pairs) for what in pairs[0][0]} for at in (0, 1))
    print(f"{name:28}", *(f"{what} {without[what]:.3f} -> {taught[what]:.3f} " for what in without), flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("testweb", type=Path, help="the folder with serve.py, web.py, tasks.jsonl and the webs")
    parser.add_argument("--mode", choices=["word", "examples"], default="word", help="what the crawl starts with")
    parser.add_argument("--labels", type=int, default=20)
    parser.add_argument("--only", default="", help="run the tasks whose web or topic holds this text")
    args = parser.parse_args()
    sys.path.insert(0, str(args.testweb))
    from serve import Proxy
    from web import Web

    load, pairs = cache(Web.named), []
    for task in map(json.loads, (args.testweb / "tasks.jsonl").read_text().splitlines()):
        if args.only not in (name := f"{task['web']} {task['topic']}"):
            continue
        examples = task["examples"] if args.mode == "examples" else []
        with Proxy(load(task["web"])).start() as proxy, TemporaryDirectory() as scratch:
            pairs.append(run(task, proxy, examples, args.labels, Path(scratch)))
            proxy.shutdown()
        show(name, pairs[-1:])
    if not pairs:
        sys.exit(f"No task matches {args.only!r}.")
    show("all", pairs)


if __name__ == "__main__":
    main()
