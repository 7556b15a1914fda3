"""Fit the weights of the link model's signals to labelled tasks, and write them to its `weights.py`.

    python benchmarks/fit_links.py WEBS OUT/fitting-tasks.jsonl OUT/systems-tasks.jsonl --more OUT/tasks.jsonl

Each task is replayed in both modes, with the encoder and without it. Now and then some of its queued links are noted
with what they truly lead to.
The weights decide which links a replay meets, so run it twice after a large change.
"""

import argparse
import random
import re
from functools import cache
from itertools import cycle, product
from pathlib import Path
from typing import NamedTuple

import numpy as np
from replay import Replay, replay
from scipy.optimize import lsq_linear
from webs import Web, default_encoder, read_lines, web_path

from focuscrawl.relevance.arrays import sigmoid
from focuscrawl.relevance.evidence import Candidates
from focuscrawl.relevance.links import weights
from focuscrawl.relevance.signals.tables import ENCODER, WORD_VECTORS

SAMPLED_AFTER = (3, 5, 8, 12, 17, 24, 33, 45, 60, 80, 105, 135)  # pages
RICH_LEAD = 6  # new relevant pages, within two steps

PENALTY = {"RELEVANT": 0.007, "LEADS": 0.00015}  # on the squares of standardised weights, for each link
GROUP_PENALTY = {"RELEVANT": 1.0, "LEADS": 1e6}  # on the squares of the groups' intercepts
# How much a link counts in a manual, and elsewhere. Manuals are one kind of web but most of the tasks.
SHARES = {"RELEVANT": (0.7, 1.4), "LEADS": (1.0, 0.05)}
# A weight is positive, unless its signal has one of these in its name.
AGAINST = {
    "RELEVANT": ("other pages", "only menus", "leads to", "small print", "contents", "introduction", "count", "links"),
    "LEADS": ("length", "leads to", "small print", "project news", "introduction", "failed"),
}
# On a small or an unusual site these may be all there is to go by, so they keep some weight whatever the tasks say.
LEAST = {
    "RELEVANT": {
        "anchor has topic words": 1.0,
        "anchor folder has topic words": 0.3,
        "anchor leads to a text file": 2.0,
        "anchor leads to a namesake": 0.7,
        "context has topic words": 0.3,
        "context meaning, by vectors": 0.3,
        "context is only menus": 0.3,
        "parents relevance": 0.3,
        "siblings harvest": 0.3,
        "siblings beside it that are relevant": 0.2,
        "hubs": 0.3,
    },
    "LEADS": {
        "base while nothing is found": 1.5,
        "anchor like a manual, by vectors": 1.5,
        "anchor like a section, by vectors": 1.5,
        "anchor like a manual, by encoder": 4.0,
        "anchor like a section, by encoder": 4.0,
        "anchor like small print, by encoder": 2.0,
        "siblings that failed in the directory": 0.8,
    },
}
UNFITTED = {"parents include a search", "anchor is excluded", "anchor nearer to an exclusion, by encoder"}  # in no task


class Sample(NamedTuple):
    signals: dict
    kinds: np.ndarray
    relevant: np.ndarray
    leads: np.ndarray


class SamplingReplay(Replay):
    def catch_up(self):
        super().catch_up()
        samples, pages = vars(self.trace).setdefault("samples", {}), len(self.trace.names)
        if pages in SAMPLED_AFTER and pages not in samples and (entries := self.draw(random.Random(pages))):
            signals, kinds, _ = self.navigator._link_model.read(Candidates.of(entries))
            signals = {name: np.array(values, np.float32) for name, values in signals.items()}
            samples[pages] = Sample(signals, kinds, *np.array([self.truth(entry.url) for entry in entries]).T)

    def draw(self, chance):
        """The nearer to the head of the queue, the more it matters to be right."""
        queue = [entry for entry in self.frontier.head(1200) if entry.evidence]
        middle, rest = queue[25:200], queue[200:]
        return queue[:25] + chance.sample(middle, min(len(middle), 60)) + chance.sample(rest, min(len(rest), 30))

    def truth(self, url):
        """Whether the page is relevant, and from 0 to 1 how many relevant pages it brings to light."""
        name = self.web.find(url)
        if not name or name in self.fetched:
            return 0.0, 0.0
        first = self.new_relevant([name])
        return self.web.is_about(name, self.task["labels"]), -np.expm1(
            -len(first | self.new_relevant(first)) / RICH_LEAD
        )

    def new_relevant(self, names):
        relevant = self.web.about(tuple(self.task["labels"]))
        linked = {relevant[other]: other for name in names for other in self.web.linked_from(name) & relevant.keys()}
        known = self.frontier.lookup(list(linked)) if linked else {}
        return {name for key, name in linked.items() if key not in known}


def regression(columns, targets, shares, groups, bounds, title):
    """Logistic regression within bounds, by Newton's method. The first column is the intercept's.

    Each group of rows, the queue at one moment, has a further intercept, which is thrown away: a crawl chooses
    within its queue, so the weights are not to be spent on telling easy tasks from hard ones.
    """
    spreads = np.where(columns.std(axis=0) > 0, columns.std(axis=0), 1)
    columns, bounds = columns / spreads, bounds * spreads
    ridge, scaled = np.full(len(spreads), PENALTY[title] * len(targets)), np.zeros(len(spreads))
    ridge[0], scaled[0] = 0, -3
    _, starts, groups = np.unique(groups, return_index=True, return_inverse=True)
    intercepts = np.zeros(len(starts))
    for _ in range(25):
        chances = sigmoid(columns @ scaled + intercepts[groups])
        errors, curvatures = shares * (chances - targets), shares * chances * (1 - chances)
        weighted = columns * curvatures[:, None]
        # The groups' intercepts are eliminated from the system, by its Schur complement.
        cross = np.add.reduceat(weighted, starts)
        own = np.add.reduceat(curvatures, starts) + GROUP_PENALTY[title]
        own_errors = np.add.reduceat(errors, starts) + GROUP_PENALTY[title] * intercepts
        hessian = weighted.T @ columns + np.diag(ridge) - (cross.T / own) @ cross
        step = np.linalg.solve(hessian, columns.T @ errors + ridge * scaled - cross.T @ (own_errors / own))
        root = np.linalg.cholesky(hessian).T
        change = lsq_linear(root, root @ (scaled - step), bounds, method="bvls").x - scaled
        change /= max(abs(change).max() / 1.5, 1)
        scaled += change
        intercepts -= ((own_errors + cross @ change) / own).clip(-1.5, 1.5)
        if abs(change).max() < 0.01:
            break
    return scaled / spreads


def fit_table(title, signals, kinds, targets, shares, groups):
    """For each kind of comparison, the weights of the signals that it has, from the links that have them all."""
    table = getattr(weights, title)
    fitted = {name: [0.0] * 4 for name in table if name not in UNFITTED}
    for kind in range(4):
        lacks = tuple(end for end, bit in (("by vectors", WORD_VECTORS), ("by encoder", ENCODER)) if not kind & bit)
        names, rows = [name for name in fitted if not name.endswith(lacks)], kinds & kind == kind
        least = np.array([LEAST[title].get(name, 0.0) for name in names])
        against = [any(part in name for part in AGAINST[title]) for name in names]
        bounds = np.array([np.where(against, -np.inf, least), np.where(against, -least, np.inf)])
        bounds[0, 0] = -np.inf
        columns = np.array([signals[name][rows] for name in names], float).T
        found = regression(columns, targets[rows], shares[rows], groups[rows], bounds, title)
        for name, weight in zip(names, found, strict=True):
            fitted[name][kind] = round(float(weight), 2) + 0.0
    table.update({name: tuple(values) for name, values in fitted.items()})


def fit(samples, of_manuals):
    """`of_manuals` says for each sample whether it is of one."""
    signals = {name: np.concatenate([one.signals[name] for one in samples]) for name in samples[0].signals}
    kinds, relevant, leads = (np.concatenate([getattr(one, name) for one in samples]) for name in Sample._fields[1:])
    groups = np.repeat(np.arange(len(samples)), [len(sample.kinds) for sample in samples])
    shares = {title: np.where(np.take(of_manuals, groups), *both) for title, both in SHARES.items()}
    shares["LEADS"] *= (1 - relevant) * (0.3 + signals["parents include a seed"])
    fit_table("RELEVANT", signals, kinds, relevant, shares["RELEVANT"], groups)
    fit_table("LEADS", signals, kinds, leads, shares["LEADS"], groups)


def write_weights():
    path = Path(weights.__file__)
    text = path.read_text()
    for title in PENALTY:
        rows = "".join(f'    "{name}": {values},\n' for name, values in getattr(weights, title).items())
        text = re.sub(rf"(?s)({title}: Table = {{\n).*?}}", rf"\1{rows}}}", text)
    path.write_text(text)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("webs", type=Path, help="the folder of the standard webs")
    parser.add_argument("manuals", type=Path, nargs="+", help="files of tasks on sites with tables of contents")
    parser.add_argument("--more", type=Path, nargs="*", default=[], help="other tasks, which say little about leads")
    args = parser.parse_args()
    load, encoder = cache(lambda name: Web(web_path(name, args.webs))), default_encoder()
    samples, of_manuals = [], []
    plainer = cycle(({}, {}, {"without": frozenset({"vectors"})}))  # the last is how other languages are read
    for path in (*args.manuals, *args.more):
        for task, mode in product(read_lines(path), ("examples", "word")):
            for options in ({"encoder": encoder}, next(plainer)):
                trace = replay(load(task["web"]), task, mode, crawler=SamplingReplay, **options)
                samples += trace.samples.values()
                of_manuals += [path in args.manuals] * len(trace.samples)
    fit(samples, of_manuals)
    write_weights()


if __name__ == "__main__":
    main()
