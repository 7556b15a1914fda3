"""What is known of a queued link, as one fixed-size record.

The record holds numbers, not text, so that thousands of links are scored again without reading a word twice.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from urllib.parse import unquote

import numpy as np

from focuscrawl.parsing.words import split_words
from focuscrawl.records import Entry, Link
from focuscrawl.relevance.arrays import Array
from focuscrawl.relevance.lexicon import BUCKETS, WORD, Lexicon, bucket_of

NAME_WORDS = 8
CONTEXT_WORDS = 10
URL_TERMS = 7
FARTHEST = 255

EVIDENCE = np.dtype(
    [
        ("distance", "u1"),  # steps from an on-topic page to the nearest parent
        ("places", "u1"),  # a bit for each `Place`
        ("parent_count", "<u2"),
        ("parent_sum", "<f4"),  # of their relevance
        ("parent_best", "<f4"),
        ("parents", "<u4", 6),  # buckets of the first one and the latest
        ("name_terms", "<u4", NAME_WORDS),  # the anchors and the end of the URL
        ("name_tokens", "<u2", 14),
        ("context_terms", "<u4", CONTEXT_WORDS),  # the words round the link on its best parent
        ("context_tokens", "<u2", 16),
        ("url_terms", "<u4", URL_TERMS),  # the directory, the host, the top folder, and more
    ]
)
_BLANK = bytes([FARTHEST]).ljust(EVIDENCE.itemsize, b"\0")
_DIGITS = re.compile(r"\d+")
_LETTERS = re.compile(r"[^\W\d]+")
_LETTERS_THEN_DIGITS = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Za-z])(?=\d)|_")


@dataclass(frozen=True)
class Candidates:
    """Links to be scored together."""

    entries: Sequence[Entry]  # each with its `url`, `anchor`, `depth` and `parent_url`
    evidence: Array

    @classmethod
    def of(cls, entries: Sequence[Entry]) -> "Candidates":
        return cls(entries, unpack([entry.evidence for entry in entries]))

    @property
    def parent_relevance(self) -> list[float]:
        """Of the best page that links to each."""
        return list(self.evidence["parent_best"].tolist())


@dataclass(frozen=True)
class Source:
    """The page that links were found on. A sitemap or a search has bucket 0, and is no parent."""

    bucket: int
    relevance: float
    distance: int  # steps from its nearest on-topic ancestor; the user vouches for a seed
    directory: str = ""

    @classmethod
    def of(cls, page: Entry, relevance: float, threshold: float) -> "Source":
        on_topic = relevance >= threshold or not page.evidence
        distance = 0 if on_topic else min(int(unpack([page.evidence])["distance"][0]) + 1, FARTHEST)
        return cls(page_bucket(page.key), relevance, distance, page.url.partition("?")[0].rpartition("/")[0])


NO_PAGE = Source(0, 0.0, 0)


def page_bucket(key: int) -> int:
    return key % (BUCKETS - 1) + 1


def page_buckets(keys: Array) -> Array:
    buckets: Array = keys % (BUCKETS - 1) + 1
    return buckets


def directories_of(evidence: Array) -> Array:
    return evidence["url_terms"][:, 0]


def sections_of(evidence: Array) -> Array:
    """The bucket of each link's host and top folder."""
    return evidence["url_terms"][:, 2]


def kinds_of(evidence: Array) -> Array:
    """A bucket for each link's section and for who cites it: no relevant page, one, or several and few others."""
    total = evidence["parent_sum"]
    several = (total >= 2.5) & (total >= 0.5 * evidence["parent_count"])
    kinds: Array = (sections_of(evidence) + 1 + (evidence["parent_best"] >= 0.5) + several) % (BUCKETS - 1) + 1
    return kinds


def unpack(packed: Sequence[bytes]) -> Array:
    """A seed has no evidence, and gets a blank record."""
    records = b"".join(record if len(record) == EVIDENCE.itemsize else _BLANK for record in packed)
    return np.frombuffer(bytearray(records), EVIDENCE)


def pack(evidence: Array) -> list[bytes]:
    records = evidence.tobytes()
    return [records[start : start + EVIDENCE.itemsize] for start in range(0, len(records), EVIDENCE.itemsize)]


def gather(entries: Sequence[Entry], links: Sequence[Link], source: Source, lexicon: Lexicon) -> Array:
    """Each entry's evidence with that of one more link to it."""
    evidence = unpack([entry.evidence for entry in entries])
    new = evidence["places"] == 0
    if rows := [i for i, link in enumerate(links) if not entries[i].evidence or link.anchor != entries[i].anchor]:
        names = _read([f"{links[i].anchor[:80]} {_url_name(links[i].url)}" for i in rows], NAME_WORDS, lexicon)
        for field, found in zip(("name_terms", "name_tokens"), names, strict=True):
            evidence[field][rows] = _extend(evidence[field][rows], found)
    better = (new | (evidence["parent_best"] < source.relevance)).nonzero()[0].tolist()
    if rows := [i for i in better if links[i].context]:
        terms, tokens = _read([links[i].context for i in rows], CONTEXT_WORDS, lexicon)
        evidence["context_terms"][rows] = terms
        evidence["context_tokens"][rows] = _compact(tokens, evidence["context_tokens"].shape[1])
    if rows := new.nonzero()[0].tolist():
        evidence["url_terms"][rows] = [_url_terms(links[i].url, source.directory) for i in rows]
    evidence["places"] |= np.array([1 << link.place for link in links], np.uint8)
    evidence["distance"] = np.minimum(evidence["distance"], source.distance)
    evidence["parent_best"] = np.maximum(evidence["parent_best"], source.relevance)
    if source.bucket:
        _add_parent(evidence, source)
    return evidence


def _add_parent(evidence: Array, source: Source) -> None:
    parents = evidence["parents"]
    rows = (parents != source.bucket).all(axis=1).nonzero()[0]
    counts = evidence["parent_count"][rows]
    parents[rows, np.where(counts == 0, 0, 1 + (counts - 1) % (parents.shape[1] - 1))] = source.bucket
    evidence["parent_count"][rows] = np.minimum(counts, 60_000) + 1
    evidence["parent_sum"][rows] += source.relevance


def _read(texts: list[str], width: int, lexicon: Lexicon) -> tuple[Array, Array]:
    """The terms and the tokens of the first distinct words of each text."""
    size = width * WORD.itemsize
    rows = []
    for text in texts:
        words = dict.fromkeys(map(lexicon.__getitem__, split_words(text)))
        words.pop(lexicon.STOP_WORD, None)
        rows.append(b"".join(words)[:size].ljust(size, b"\0"))
    table = np.frombuffer(b"".join(rows), WORD).reshape(len(texts), width)
    return table["term"], table["tokens"].reshape(len(texts), -1)


def _extend(known: Array, found: Array) -> Array:
    """Each row of `known` followed by what is new in that of `found`, as far as there is room."""
    if known.any():
        found = np.hstack([known, found * (found[:, :, None] != known[:, None, :]).all(axis=2)])
    return _compact(found, known.shape[1])


def _compact(rows: Array, width: int) -> Array:
    order = np.argsort(rows == 0, axis=1, kind="stable")[:, :width]
    packed: Array = rows[np.arange(len(rows))[:, None], order]
    return packed


def _url_name(url: str) -> str:
    """The words of the last telling part of a URL."""
    path, _, query = url.partition("?")
    parts = path.split("/")[2:]
    name = parts.pop()
    if not name or name.startswith(("index.", "default.")):
        name = parts[-1]
    return _LETTERS_THEN_DIGITS.sub(" ", unquote(f"{name[:80]} {query[:60]}"))


def _url_terms(url: str, parent_directory: str) -> tuple[int, ...]:
    directory, _, name = url.partition("?")[0].rpartition("/")
    return *_location_terms(directory, _shape(name[-40:])), bucket_of(f"way {_way(parent_directory, directory)}")


def _way(start: str, end: str) -> str:
    """From one directory to another."""
    if start == end:
        return "stay"
    if end.startswith(start):
        return "down" if start else "none"
    if start.startswith(end):
        return "up"
    return "across" if start.split("/", 3)[2] == end.split("/", 3)[2] else "away"


def _shape(text: str) -> str:
    return _DIGITS.sub("0", _LETTERS.sub("a", text))


@lru_cache(maxsize=4096)
def _location_terms(directory: str, name_shape: str) -> tuple[int, ...]:
    host, *folders = directory.lower().split("/")[2:]
    traits = (
        f"directory {directory}",
        f"host {host}",
        f"top {host}/{''.join(folders[:1])}",
        f"last {_DIGITS.sub('0', ''.join(folders[-1:]))}",
        f"folders {_shape('/'.join(folders))}",
        f"shape {len(folders)} {name_shape}",
    )
    return tuple(map(bucket_of, traits))
