"""Train the model of main content, and score it on sites that it was not trained on.

    python benchmarks/train_content.py FOLDER [--folds 5] [--write]

FOLDER holds `pages.jsonl.xz` and `articles.jsonl.xz`; docs/parsing.md describes them. Each fold's pages go through the
whole parser with a model that has seen none of their sites. `--write` replaces the model in the package with one
trained on all the pages.
"""

import argparse
import gc
import json
import lzma
import re
import zlib
from collections import Counter
from pathlib import Path
from statistics import mean
from unittest.mock import patch

import numpy as np
from conformance import f1_of, precision_and_recall

from focuscrawl.parsing.document import Unreadable, parse
from focuscrawl.parsing.html import content, model
from focuscrawl.parsing.html.features import Vocabulary, measures, terms_in
from focuscrawl.parsing.html.head import Head
from focuscrawl.parsing.html.main_text import judge_by_markup
from focuscrawl.parsing.html.tree import tree_of
from focuscrawl.parsing.html.walk import lay_out
from focuscrawl.parsing.urls import site_of

HIDDEN, STEPS, BATCH, RATE, DECAY = 64, 1800, 256, 0.004, 0.3
DROP_HIDDEN, DROP_MEASURE = 0.3, 0.1  # and half of the terms
CLASS_WORDS = 400
NEWS_WEIGHT = 4  # there are few of Zyte's articles, and their answers are the cleaner
F = np.float32


def words(text):
    return re.findall(r"\w+", (text or "").lower())


class Sample:
    """A page's lines, with how much of each is in the right answer."""

    def __init__(self, row):
        self.row = row
        self.site = site_of(row["url"]) if row["url"].startswith("http") else row["url"]
        tree = tree_of(row["html"])
        head, self.layout = Head(tree), lay_out(tree.body)
        self.usable = False
        if self.layout.lines:
            of_lines, of_page = measures(self.layout, head, judge_by_markup(self.layout, head.is_article))
            self.measures = np.hstack([of_lines.T, np.tile(of_page, (of_lines.shape[1], 1))])
            self.terms = terms_in(self.layout)
            right, lines = words(row["text"]), [words(line.text) for line in self.layout.lines]
            sizes = np.array([len(line) for line in lines])
            self.truth = shares_in(right, lines)
            self.weights = np.minimum((sizes + 1) / (len(right) + 50), 0.15) * (1 if "type" in row else NEWS_WEIGHT)
            self.usable = self.truth @ sizes > 0.4 * len(right) > 0
        # Nodes would keep the tree alive.
        self.layout.authors = self.layout.dates = self.layout.fields = self.layout.bare_pictures = []
        for box in self.layout.boxes:
            box.node = None


def shares_in(right, lines):
    whole, triples = f" {' '.join(right)} ", set(zip(right, right[1:], right[2:], strict=False))
    repeats = Counter(map(tuple, lines))
    shares = []
    for line in lines:
        count = repeats[tuple(line)]
        times = whole.count(f" {' '.join(line)} ") if line and (len(line) < 5 or count > 1) else 0
        if len(line) < 5 or times:
            shares.append(min(times / count, 1))
        else:
            covered = {at + step for at in range(len(line)) if tuple(line[at : at + 3]) in triples for step in range(3)}
            shares.append(min(max((len(covered) / len(line) - 0.15) / 0.75, 0), 1))
    return np.array(shares, F)


def choose_terms(samples):
    """Those that the most sites use, so that none stands for one site."""
    pairs = {(sample.site, term) for sample in samples for term in sample.terms}
    sites = Counter(term for _, term in pairs)
    ranked = sorted((term for term in sites if sites[term] >= 8), key=lambda term: (-sites[term], term))
    markup = [term for term in ranked if term[0] in "<>!"]
    classes = [term for term in ranked if term[0] == "." and len(term) > 2]
    return markup + classes[:CLASS_WORDS]


def train(samples):
    """Adam with dropout. Lines are drawn by their share of their page, as each page counts alike in the score."""
    samples = [sample for sample in samples if sample.usable]
    terms, random = choose_terms(samples), np.random.default_rng(0)
    vocabulary = Vocabulary(terms)
    combinations = (vocabulary.present(sample.layout) for sample in samples)
    present = np.vstack([np.packbits(found, axis=1)[numbers] for found, numbers in combinations])
    rows = np.vstack([sample.measures for sample in samples])
    truth, weights = (np.concatenate([getattr(sample, name) for sample in samples]) for name in ("truth", "weights"))
    batches = random.choice(len(truth), (STEPS, BATCH), p=weights / weights.sum())
    drawn = rows[batches[:80].ravel()]
    centre, scale = drawn.mean(axis=0), drawn.std(axis=0) + F(0.02)
    arrays = [random.normal(0, 0.07, (rows.shape[1], HIDDEN)), np.zeros((len(terms), HIDDEN)), np.zeros(HIDDEN)]
    arrays = [array.astype(F) for array in (*arrays, random.normal(0, 0.1, HIDDEN), np.zeros(1))]
    moments = [(0 * array, 0 * array) for array in arrays]
    for step, batch in enumerate(batches, 1):
        x = ((rows[batch] - centre) / scale).clip(-model.CLIP, model.CLIP)
        x *= (random.random(x.shape[1]) > DROP_MEASURE) / F(1 - DROP_MEASURE)
        half = present[batch] & random.integers(0, 256, (BATCH, present.shape[1]), np.uint8)
        t = np.unpackbits(half, axis=1, count=len(terms)).astype(F) * 2
        hidden = np.maximum(x @ arrays[0] + t @ arrays[1] + arrays[2], 0)
        hidden *= (random.random(hidden.shape, F) > DROP_HIDDEN) / F(1 - DROP_HIDDEN)
        error = (model.chances_of(hidden @ arrays[3] + arrays[4]) - truth[batch]) / BATCH
        back = np.outer(error, arrays[3] / F(1 - DROP_HIDDEN)) * (hidden > 0)
        gradients = (x.T @ back, t.T @ back, back.sum(axis=0), hidden.T @ error, error.sum(keepdims=True))
        rate = F(RATE * min(step / 50, 1 - step / (STEPS + 1)))
        for array, (first, second), gradient in zip(arrays, moments, gradients, strict=True):
            first += F(0.1) * (gradient - first)
            second += F(0.01) * (gradient * gradient - second)
            array -= rate * (first / (np.sqrt(second) + F(1e-5)) + F(DECAY) * array)
    small = [centre, scale, *(array.astype(np.float16) for array in arrays)]
    return dict(zip(model.ARRAYS, small, strict=True)) | {"vocabulary": np.array(terms)}


def text_of(row):
    """None for a page that says noindex. The parser is not told the page's address."""
    try:
        page = parse("http://site.test/page", row["html"], "text/html; charset=utf-8")
    except Unreadable:
        return ""
    return None if page.noindex else "" if page.empty_shell else page.text


def cross_validate(samples, folds):
    by_type, articles = {}, []
    for fold in range(folds):
        held_out = {sample for sample in samples if zlib.crc32(sample.site.encode()) % folds == fold}
        trained = model.ContentModel(train([sample for sample in samples if sample not in held_out]))
        with patch.object(content, "shipped_model", lambda trained=trained: trained):
            texts = [(sample.row, text) for sample in held_out if (text := text_of(sample.row)) is not None]
        for row, text in texts:
            if "type" not in row:
                articles.append((*precision_and_recall(text, row["text"]), row["url"]))
                continue
            found, right = Counter(words(text)), Counter(words(row["text"]))
            shared = (found & right).total()
            f1 = 2 * shared / (found.total() + right.total()) if found or right else 1
            by_type.setdefault(row["type"], []).append((f1, shared * 2 < right.total()))
    for name, scores in sorted(by_type.items()) + [("all", sum(by_type.values(), []))]:  # noqa: RUF005, RUF017
        f1, lost = mean(score[0] for score in scores), sum(score[1] for score in scores)
        print(f"{name:14} {len(scores):5} pages  F1 {f1:.3f}  lose over half their text {lost}")
    print(f"Zyte's articles {len(articles):4} pages  F1 {f1_of(articles):.3f}")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--folds", type=int, default=5, help="0 for no score")
    parser.add_argument("--write", action="store_true")
    options = parser.parse_args()
    gc.disable()  # millions of objects, and next to no cycles
    samples = []
    for name in ("pages.jsonl.xz", "articles.jsonl.xz"):
        with lzma.open(options.folder / name) as lines:
            samples += [Sample(row | {"html": row["html"].encode(errors="replace")}) for row in map(json.loads, lines)]
    if options.write:
        np.savez_compressed(Path(model.__file__).with_name(model.FILE_NAME), **train(samples))
    if options.folds:
        cross_validate(samples, options.folds)


if __name__ == "__main__":
    main()
