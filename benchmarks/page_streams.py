"""Labelled pages in the mixes in which a crawl meets them, for fitting and measuring the page classifier.

A task names its pages by the web's own `labels`, or by their numbers: `relevant`, `near` (close, but not
wanted) and `unsure` (left out). Those numbers are model-labelled, from the pages' titles. A task with an exclusion also
has `excluded_labels` or `excluded`.

A task `beside` another is a phrase that shares a word with it. It has that task's pages, and wants only those that the
other excludes, if any.
"""

import json
import random
import sys
import zlib
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from webs import read_lines, write_lines

from focuscrawl.config.stored import PAGE_FIELDS
from focuscrawl.config.topic import PositionWeights, Topic
from focuscrawl.parsing.document import Unreadable, parse
from focuscrawl.records import Page
from focuscrawl.relevance.reader import Reader

TASKS = Path(__file__).with_name("page_tasks.jsonl")
SHARE_READ = {"webkb": 0.28, "manuals": 0.3}  # of the larger webs
MIX = 120  # pages
HARDNESS = {"wiki": 1.8, "webkb": 1.1, "manuals": 1.1}  # how strongly the other pages lean towards the topic


class Stream(NamedTuple):
    group: str  # for reporting
    topic: Topic
    digests: list
    relevant: np.ndarray
    excluded: np.ndarray
    examples: list  # digests of other relevant pages
    weight: float


class Corpus:
    """The pages of the webs in `shared/testweb`. They are parsed and encoded once, into the folder `store`."""

    def __init__(self, shared, store, encoder):
        self.shared, self.store = shared, store
        self.reader = Reader(PositionWeights(), encoder=encoder)
        self.pages = cache(self._pages)

    def _pages(self, web):
        path = self.store / f"{web}.jsonl"
        if not path.exists():
            self.store.mkdir(parents=True, exist_ok=True)
            write_lines(path, list(self._read(web)))
        rows = read_lines(path)
        for row in rows:
            page = Page(**row.pop("page"))
            page.vector = bytes.fromhex(row.pop("vector"))
            row["digest"] = self.reader.digest(page)
            row["digest"].link_share, row["digest"].running_words = row["link_share"], []
        return rows

    def _read(self, web):
        sys.path.insert(0, str(self.shared / "testweb"))
        from web import Web

        for number, served in enumerate(Web.named(web).pages.values()):
            if "html" not in served.type or zlib.crc32(served.url.encode()) / 2**32 > SHARE_READ.get(web, 1):
                continue
            try:
                page = parse(served.url, served.body, served.type)
            except Unreadable:
                continue
            if page.text and not page.noindex:
                link_share = self.reader.digest(page).link_share
                texts = {name: getattr(page, name)[:3100] for name in PAGE_FIELDS}
                vector = self.reader.encoder.page_vector(page).astype("<f2").tobytes().hex()
                yield {
                    "page": texts,
                    "vector": vector,
                    "labels": served.labels,
                    "number": number,
                    "link_share": link_share,
                }

    def fitting_streams(self):
        """Beside each mix: one with nothing relevant, one with nothing else, and one whose topic is a mere name."""
        tasks = read_lines(TASKS)
        for task in tasks:
            if "beside" in task:
                yield self._beside(task, next(other for other in tasks if other["topic"] == task["beside"]))
                continue
            for mix in self._mixes(task, f"{task['web']}, fitted"):
                yield mix
                if not mix.excluded.any():
                    yield _part(mix, ~mix.relevant, "nothing relevant")
                    yield _part(mix, mix.relevant, "all relevant")
                    yield _part(mix, slice(None), "a mere name")._replace(topic=Topic("", "my collection"))

    def _beside(self, task, other):
        pages, chance = self.pages(task["web"]), random.Random(task["topic"])
        near, relevant = (_chosen(pages, other, *names) for names in _NAMES)
        kinds = (chosen.nonzero()[0].tolist() for chosen in (near & ~relevant, relevant))
        mix = [at for kind in kinds for at in chance.sample(kind, min(len(kind), 25))]
        chance.shuffle(mix)
        digests, nothing = [pages[at]["digest"] for at in mix], np.zeros(len(mix), bool)
        return Stream("a shared word", Topic("", task["topic"]), digests, relevant[mix], nothing, [], 2.0)

    def held_out_streams(self):
        for path in ("conformance/topics.jsonl", "testweb/tasks.jsonl", "testweb/manuals.jsonl"):
            for task in map(json.loads, (self.shared / path).read_text().splitlines()):
                yield from self._mixes({"web": "modern"} | task, f"{task.get('web', 'modern')}, held out")

    def _mixes(self, task, group):
        pages, chance = self.pages(task["web"]), random.Random(task["topic"])
        relevant, excluded = (_chosen(pages, task, *names) for names in _NAMES)
        relevant &= ~excluded
        if relevant.sum() < 7:
            return
        count = {"modern": 3, "webkb": 10}.get(task["web"]) or chance.choice([3, 5, 5, 8])
        examples = chance.sample(relevant.nonzero()[0].tolist(), min(count, relevant.sum() // 2))
        if task["web"] == "modern":
            named = relevant | excluded | _chosen(pages, task, "near", "")
            others = (~named & ~_chosen(pages, task, "unsure", "")).nonzero()[0].tolist()
            mix = [*named.nonzero()[0].tolist(), *chance.sample(others, MIX - named.sum())]
            chance.shuffle(mix)
        else:
            mix = self._as_crawled(task, pages, relevant, excluded)
        mix = [at for at in mix if at not in examples]
        digests, examples = ([pages[at]["digest"] for at in chosen] for chosen in (mix, examples))
        weight = 1.5 if task["web"] == "modern" else 1.0  # most like the open web
        yield Stream(group, Topic("", task["topic"]), digests, relevant[mix], excluded[mix], examples, weight)

    def _as_crawled(self, task, pages, relevant, excluded):
        """About half are relevant. The others are mostly close to the topic, as those that a crawl fetches are."""
        encodings, vectors = (np.array([getattr(p["digest"], name) for p in pages]) for name in ("encoding", "vector"))
        wording = self.reader.encodings_of([Topic("", task["topic"]).wording.wanted])[0]
        cosines = [encodings @ wording, encodings @ encodings[relevant].mean(0), vectors @ vectors[relevant].mean(0)]
        chance = np.random.default_rng(len(task["topic"]))
        appeal = HARDNESS[task["web"]] * _standard(sum(map(_standard, cosines))) + chance.gumbel(size=len(pages))
        order = np.argsort(-appeal)
        found = order[relevant[order]][: min(MIX // 2, int(0.85 * relevant.sum()))]
        others = order[~(relevant | excluded)[order]][: len(found) // (1 + 2 * excluded.any())]
        mix = np.concatenate([found, others, order[excluded[order]][: len(found) // 2]])
        return mix[np.argsort(chance.normal(size=len(mix)) - 0.3 * appeal[mix])].tolist()


_NAMES = ("relevant", "labels"), ("excluded", "excluded_labels")


def _chosen(pages, task, numbers, labels):
    numbers, labels = set(task.get(numbers, ())), tuple(f"{label}." for label in task.get(labels, ()))
    return np.array([p["number"] in numbers or any(f"{x}.".startswith(labels) for x in p["labels"]) for p in pages])


def _part(stream, chosen, group):
    kept = np.arange(len(stream.digests))[chosen][:50]
    digests = [stream.digests[at] for at in kept]
    return stream._replace(
        group=group, digests=digests, relevant=stream.relevant[kept], excluded=stream.excluded[kept], weight=0.3
    )


def _standard(values):
    return (values - values.mean()) / values.std()
