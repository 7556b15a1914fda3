"""Fit the weights in focuscrawl/relevance/weights.py to labelled tasks, and print them.

    python benchmarks/calibrate.py WEBS TASKS

Each task is replayed in both modes. The page weights are fitted on the pages that it fetched, with a few drawn at
random; the link weights on samples of its queue. No weight may take a sign that goes against its signal's sense.
"""

import argparse
import random
from functools import cache
from pathlib import Path

import numpy as np
from replay import Replay, replay
from scipy.optimize import minimize
from webs import Web, read_lines, web_path

from focuscrawl.config.topic import Topic
from focuscrawl.relevance import weights
from focuscrawl.relevance.arrays import sigmoid
from focuscrawl.relevance.classifier import word_signals
from focuscrawl.relevance.evidence import unpack
from focuscrawl.relevance.judge import Judge
from focuscrawl.relevance.sample import Sample

RANDOM_PAGES = 30
PAGES_PER_REFIT = 12
FREE = {"bias", "trust", "anchored"}
AGAINST = {"list of links", "other terms", "other meaning", "anchor like other pages", "context is a menu"}
# On a small site these may be all there is to go by, so they keep some weight even if the tasks do without them.
ALWAYS_COUNT = {
    "context has topic words",
    "context is a menu",
    "parents relevance",
    "parents meaning",
    "siblings harvest",
}
LEAST_WEIGHT = 0.3
UNFITTED = {"parents include a search"}  # no task has one


class SamplingReplay(Replay):
    """Now and then notes the signals of some queued links, and what each is truly worth."""

    def visit(self, entry):
        outcome = super().visit(entry)
        samples = vars(self.trace).setdefault("link_samples", {})
        if (pages := len(self.trace.names)) % 6 == 1 and pages not in samples:
            head, rest, draw = self.frontier.head(300), self.frontier.head(5000), random.Random(pages).choices
            entries = head and [*head[:20], *draw(head, k=25), *draw(rest, k=25)]
            if entries := [entry for entry in entries if entry.evidence]:
                signals, _ = self.navigator._link_model.signals(unpack([entry.evidence for entry in entries]))
                names = [name for name in weights.LINKS if name != "bias"]
                samples[pages] = dict(zip(names, signals, strict=True)), [self.worth(entry.url) for entry in entries]
        return outcome

    def worth(self, url):
        """1 for a relevant page, and up to 0.7 for one that links to relevant pages not known yet."""
        name = self.web.find(url)
        if not name or name in self.fetched or not (page := self.web.page(name)):
            return 0.0
        if self.web.is_about(name, self.task["labels"]):
            return 1.0
        known = self.frontier.lookup([link.key for link in page.links])
        new = filter(None, (self.web.find(link.url) for link in page.links if link.key not in known))
        return 0.7 * -np.expm1(-sum(self.web.is_about(other, self.task["labels"]) for other in new) / 3)


def fit(names, samples):
    """Logistic regression on samples of (signals, targets) or (signals, targets, offsets)."""
    targets = np.concatenate([sample[1] for sample in samples])
    offsets = np.concatenate([sample[2] for sample in samples]) if len(samples[0]) > 2 else 0
    columns = [np.concatenate([s[0].get(name, np.ones(len(s[1]))) for s in samples]) for name in names]
    spreads = np.array([column.std() or 1 for column in columns], float)
    table = np.array(columns, float).T / spreads

    def loss(scaled):
        logits = table @ scaled + offsets
        value = (np.logaddexp(0, logits) - targets * logits).sum() + 1.5 * scaled @ scaled
        return value, table.T @ (sigmoid(logits) - targets) + 3 * scaled

    least = LEAST_WEIGHT * spreads * [name in ALWAYS_COUNT for name in names]
    bounds = [
        (None, None) if name in FREE else (None, -bound) if name in AGAINST else (bound, None)
        for name, bound in zip(names, least, strict=True)
    ]
    scaled = minimize(loss, np.zeros(len(names)), jac=True, bounds=bounds).x
    return dict(zip(names, (scaled / spreads).round(2).tolist(), strict=True))


def read_pages(web, task, mode, trace):
    """A classifier that knows the examples, and the rows of the fetched pages with their truth."""
    judge = Judge(Topic("topic", task["topic"]))
    for key, url in enumerate(task["examples"] if mode == "examples" else [], 1):
        judge.classifier.teach(judge.assess(key, web.page(web.find(url))), True)
    judge.classifier.refit()
    draw, names = random.Random(task["topic"]), list(trace.names)
    for name in filter(web.page, draw.sample(list(web.rows), RANDOM_PAGES)):
        names.insert(draw.randrange(len(names)), name)
    rows, truth = [], np.array([web.is_about(name, task["labels"]) for name in names], float)
    for key, (name, relevant) in enumerate(zip(names, truth, strict=True), 100):
        rows.append(judge.classifier.row(key, digest := judge.digest(web.page(name))))
        judge.reader.count(digest.terms, 0.8 if relevant else 0.3)
    return judge.classifier, np.concatenate(rows), truth


def widening_samples(classifier, rows, truth):
    classifier.seen = Sample(len(rows))
    for start in range(0, len(rows), PAGES_PER_REFIT):
        classifier.refit()
        batch = rows[start : start + PAGES_PER_REFIT]
        anchored = classifier.anchored(batch)
        yield classifier.widened_signals(batch, anchored), truth[start : start + PAGES_PER_REFIT], anchored
        classifier.seen.add(batch)


def fit_pages(runs, column):
    """Column 0 of each table is for pages with vectors, and column 1 for those without."""
    if column == 0:
        samples = [(word_signals(rows, model.query), truth) for model, rows, truth in runs]
        weights.FROM_WORDS[0].update(fit(list(weights.FROM_WORDS[0]), samples))
    samples = [(model.examples.signals(rows), truth) for model, rows, truth in runs if model.examples.say]
    weights.FROM_EXAMPLES[column].update(fit(list(weights.FROM_EXAMPLES[column]), samples))
    samples = [sample for run in runs for sample in widening_samples(*run)]
    weights.WIDENED[column].update(fit(list(weights.WIDENED[column]), samples))


def calibrate(traced):
    """`traced` holds (web, task, mode, trace) for each replay."""
    samples = [sample for *_, trace in traced for sample in trace.link_samples.values()]
    weights.LINKS.update(fit([name for name in weights.LINKS if name not in UNFITTED], samples))
    runs = [read_pages(*run) for run in traced]
    fit_pages(runs, 0)
    for _, rows, _ in runs:
        rows["vector"] = 0
    fit_pages(runs, 1)
    for table in ("FROM_WORDS", "FROM_EXAMPLES", "WIDENED", "LINKS"):
        print(f"{table} = {getattr(weights, table)}")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("webs", type=Path, help="the folder of the standard webs")
    parser.add_argument("tasks", type=Path)
    args = parser.parse_args()
    load = cache(lambda name: Web(web_path(name, args.webs)))
    runs = [(load(task["web"]), task, mode) for task in read_lines(args.tasks) for mode in ("examples", "word")]
    calibrate([(*run, replay(*run, crawler=SamplingReplay)) for run in runs])


if __name__ == "__main__":
    main()
