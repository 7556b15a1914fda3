"""The sentence encoder's vectors of links' names. They cost a millisecond or two each, so the best links go first."""

import heapq
import re
from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from operator import attrgetter
from typing import NamedTuple

import numpy as np
from cachetools import FIFOCache, LRUCache

from focuscrawl.records import Entry
from focuscrawl.relevance.arrays import Array
from focuscrawl.relevance.evidence import url_name
from focuscrawl.relevance.reader import ENCODING_WIDTH, Reader

NAME_TOKENS = 14
_REMEMBERED = 20_000
_SHARED_NAMES = 4_000
_WAITING = 10_000
_BATCH = 256
_FEW = 5  # the mean of so few names says little, and is halved
_NUMBERING = re.compile(r"^\W*(?:\w+\s+)??[A-Z]?[\d.]*\d\.\s+|^\d+(?:\.\d+)+\s+")
_WORD = re.compile(r"[^\W\d_]{2,}")
_FILE_TYPE = re.compile(r"\.\w{2,5}\b")


class Encoded(NamedTuple):
    """Those of some links that the encoder has read. In a fast crawl they are few."""

    rows: Array
    vectors: Array

    @classmethod
    def among(cls, vectors: Array) -> "Encoded":
        """The others have zeros."""
        rows = np.flatnonzero(vectors.any(axis=1))
        return cls(rows, vectors[rows])


def name_of(entry: Entry) -> str:
    """Its anchor without a section's number, and the further words at the end of its URL."""
    anchor = _NUMBERING.sub("", entry.anchor[:120])
    letters = "".join(_WORD.findall(anchor.lower()))
    words = _WORD.findall(_FILE_TYPE.sub("", url_name(entry.url)))
    return " ".join([anchor, *(word for word in words if word.lower() not in letters)]).strip()


class NameVectors:
    """The encoder runs in a thread of its own. Everything else is for the thread that scores."""

    def __init__(self, reader: Reader) -> None:
        self._reader = reader
        self._thread = ThreadPoolExecutor(1, "encoder")
        self._vectors = FIFOCache[int, tuple[str, Array]](_REMEMBERED)  # by key, with the anchor that was read
        self._by_name = LRUCache[str, Array](_SHARED_NAMES)  # for the encoder's thread
        self._waiting: dict[int, Entry] = {}
        self._job: tuple[list[Entry], Future[Array]] | None = None
        self.count = 0
        self._total = np.zeros(ENCODING_WIDTH, np.float32)
        self._products = np.zeros((ENCODING_WIDTH, ENCODING_WIDTH), np.float32)

    @property
    def is_busy(self) -> bool:
        return self._job is not None

    @property
    def mean(self) -> Array:
        """Of all names encoded so far."""
        return self._total / (self.count + _FEW)

    @property
    def covariance(self) -> Array:
        return np.asarray(self._products / (self.count + _FEW) - np.outer(self.mean, self.mean))

    def of(self, entries: Sequence[Entry]) -> Encoded:
        found = {at: self._vectors[entry.key][1] for at, entry in enumerate(entries) if entry.key in self._vectors}
        vectors = np.array(list(found.values()), np.float32).reshape(-1, ENCODING_WIDTH)
        return Encoded(np.array(list(found), np.intp), vectors)

    def ask_for(self, entries: Sequence[Entry]) -> None:
        """Scored links. One whose anchor has changed is encoded again."""
        if not self._reader.encoder:  # the links may have been found by a run that had one
            return
        known = self._vectors.get
        self._waiting |= {entry.key: entry for entry in entries if known(entry.key, (None,))[0] != entry.anchor}
        if len(self._waiting) > 2 * _WAITING:
            self._waiting = {entry.key: entry for entry in self._best(_WAITING)}

    def withdraw(self, key: int) -> None:
        self._waiting.pop(key, None)

    def start(self, most: int) -> int:
        """Have the best waiting links encoded, unless some are under way. Returns how many."""
        if self._job or not (entries := self._best(min(most, _BATCH))):
            return 0
        for entry in entries:
            del self._waiting[entry.key]
        self._job = entries, self._thread.submit(self._encode_once, list(map(name_of, entries)))
        return len(entries)

    def collect(self) -> list[int]:
        """The keys of the links that have just been encoded."""
        if not self._job or not self._job[1].done():
            return []
        (entries, job), self._job = self._job, None
        vectors = job.result()
        self._vectors.update({one.key: (one.anchor, vector) for one, vector in zip(entries, vectors, strict=True)})
        self.count += len(vectors)
        self._total += vectors.sum(axis=0)
        self._products += vectors.T @ vectors
        return [entry.key for entry in entries]

    def encode_now(self, entry: Entry) -> None:
        if entry.key not in self._vectors:
            self._vectors[entry.key] = entry.anchor, self._encode([name_of(entry)])[0]

    def _encode_once(self, names: list[str]) -> Array:
        """Many links share a name, such as "Contact", and a link's new anchor may give it the name that it had."""
        vectors = {name: self._by_name[name] for name in names if name in self._by_name}
        new = [name for name in dict.fromkeys(names) if name not in vectors]
        for name, vector in zip(new, self._encode(new), strict=True):
            vectors[name] = self._by_name[name] = vector.copy()  # a view would keep its whole batch
        return np.array([vectors[name] for name in names])

    def _encode(self, names: list[str]) -> Array:
        assert self._reader.encoder
        return self._reader.levelled(self._reader.encoder.encode(names, NAME_TOKENS))

    def _best(self, count: int) -> list[Entry]:
        return heapq.nlargest(count, self._waiting.values(), key=attrgetter("score"))
