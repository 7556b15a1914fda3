"""What is known of a queued link, as one fixed-size record.

The record holds numbers, not text, so that thousands of links are scored again without reading a word twice.
"""

import re
import struct
from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntFlag
from functools import cache, lru_cache
from itertools import accumulate, compress, filterfalse
from urllib.parse import unquote

import numpy as np

from focuscrawl.records import Entry, Link, Place
from focuscrawl.relevance.arrays import Array
from focuscrawl.relevance.lexicon import BUCKETS, Lexicon, bucket_of

NAME_WORDS = 8
CONTEXT_WORDS = 10
URL_TERMS = 7
FARTHEST = 255
_PARENTS = 6
_REACH = 3  # neighbours on each side of a link
_NAME_TOKENS = 14
_CONTEXT_TOKENS = 16
_FOLDER_WORDS = 3
_FOLDER_TOKENS = 6
_MENU, _LIST = Place.NAVIGATION, Place.LIST


class Mark(IntFlag):
    NAMESAKE = 1  # named as its first parent, in another place or file type: often its source, or a translation
    TEXT_FILE = 2
    ENCODABLE = 4  # found in a language that the encoder reads
    LISTED = 8  # its first parent is largely a list of links


EVIDENCE = np.dtype(
    [
        ("distance", "u1"),  # steps from an on-topic page to the nearest parent
        ("places", "u1"),  # a bit for each `Place`
        ("parent_count", "<u2"),
        ("parent_sum", "<f4"),  # of their relevance
        ("parent_best", "<f4"),
        ("parents", "<u4", _PARENTS),  # buckets of the first one and the latest
        ("name_terms", "<u4", NAME_WORDS),  # the anchors and the end of the URL
        ("name_tokens", "<u2", _NAME_TOKENS),
        ("context_terms", "<u4", CONTEXT_WORDS),  # the words round the link on its best parent
        ("context_tokens", "<u2", _CONTEXT_TOKENS),
        ("url_terms", "<u4", URL_TERMS),  # the directory, the host, the top folder, and more
        # Records of format 1 end here, and are read with zeros for the rest.
        ("form", "<u4"),  # the bucket of the URL's top folder, file type and parameter names
        ("folder_terms", "<u4", _FOLDER_WORDS),
        ("folder_tokens", "<u2", _FOLDER_TOKENS),
        ("marks", "u1"),  # a bit for each `Mark`
        ("depth", "u1"),  # steps from a seed, along pages alone
        ("lister", "<u4"),  # the bucket of the parent nearest to the topic that has the link in its main content
        ("lister_fit", "<f4"),
        ("lister_links", "<u2"),
        ("neighbours", "<u4", 2 * _REACH),  # buckets of the links beside it in its first list, or on its first parent
    ]
)
# The same record in six parts, for changing one at a time.
_LINEAGE = struct.Struct(f"<BBHff{_PARENTS}I")
_NAME = struct.Struct(f"<{NAME_WORDS}I{_NAME_TOKENS}H")
_CONTEXT = struct.Struct(f"<{CONTEXT_WORDS}I{_CONTEXT_TOKENS}H")
_URL = struct.Struct(f"<{URL_TERMS + 1 + _FOLDER_WORDS}I{_FOLDER_TOKENS}HB")
_LISTING = struct.Struct("<BIfH")
_NAME_AT, _CONTEXT_AT, _URL_AT, _LISTING_AT, _NEIGHBOURS_AT = accumulate(
    part.size for part in (_LINEAGE, _NAME, _CONTEXT, _URL, _LISTING)
)
RECORD_SIZES = (EVIDENCE.itemsize, _URL_AT + 4 * URL_TERMS)
_BLANK = bytes([FARTHEST]).ljust(EVIDENCE.itemsize, b"\0")
_FRONT_PAGES = "", "index", "default"
_DIGITS = re.compile(r"\d+")
_VALUES = re.compile(r"=[^&]*")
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


class LinkOrder:
    """The order of a page's links."""

    def __init__(self, keys: Sequence[int]) -> None:
        self._places = dict(zip(keys, range(0, 4 * len(keys), 4), strict=True))  # in bytes
        margin = bytes(4 * _REACH)
        self._buckets = margin + page_buckets(np.array(keys, np.int64)).astype("<u4").tobytes() + margin

    def neighbours(self, key: int) -> bytes:
        side, at = 4 * _REACH, self._places[key]
        return self._buckets[at : at + side] + self._buckets[at + side + 4 : at + 2 * side + 4]


@dataclass(frozen=True)
class Source:
    """The page that links were found on. A sitemap or a search has bucket 0, and is no parent."""

    bucket: int
    relevance: float
    distance: int  # steps from its nearest on-topic ancestor; the user vouches for a seed
    url: str = ""
    depth: int = -1
    fit: float = 0.0  # how near it is to the topic, even if it is only a list
    links: int = 0  # in its main content
    order: LinkOrder | None = None
    is_encodable: bool = False
    is_list: bool = False

    @classmethod
    def of(cls, page: Entry, relevance: float, threshold: float, fit: float, links: Sequence[Link]) -> "Source":
        on_topic = relevance >= threshold or not page.evidence
        distance = 0 if on_topic else min(int(unpack([page.evidence])["distance"][0]) + 1, FARTHEST)
        content, order = sum(link.place is not _MENU for link in links), LinkOrder([link.key for link in links])
        return cls(page_bucket(page.key), relevance, distance, page.url, page.depth, fit, content, order)


NO_PAGE = Source(0, 0.0, 0)


def page_bucket(key: int) -> int:
    return key % (BUCKETS - 1) + 1


def page_buckets(keys: Array) -> Array:
    buckets: Array = keys % (BUCKETS - 1) + 1
    return buckets


def directories_of(evidence: Array) -> Array:
    return evidence["url_terms"][:, 0]


def hosts_of(evidence: Array) -> Array:
    return evidence["url_terms"][:, 1]


def sections_of(evidence: Array) -> Array:
    """The bucket of each link's host and top folder."""
    return evidence["url_terms"][:, 2]


def folders_of(url: str) -> set[int]:
    """The buckets of the directory and the section in which it is one page among others. A front page has none."""
    path, _, query = url.partition("?")
    folder, _, name = path.rpartition("/")
    directory, _, section, *_ = _location_terms(folder, "")
    return set() if name.partition(".")[0] in _FRONT_PAGES and not query else {directory, section}


def kinds_of(evidence: Array) -> Array:
    """A bucket for each link's section and for who cites it: no relevant page, one, or several and few others."""
    total = evidence["parent_sum"]
    several = (total >= 2.5) & (total >= 0.5 * evidence["parent_count"])
    kinds: Array = (sections_of(evidence) + 1 + (evidence["parent_best"] >= 0.5) + several) % (BUCKETS - 1) + 1
    return kinds


def unpack(packed: Sequence[bytes]) -> Array:
    """A seed has no evidence, and gets a blank record."""
    return np.frombuffer(bytearray(b"".join(map(_whole, packed))), EVIDENCE)


def _whole(record: bytes) -> bytes:
    return record.ljust(EVIDENCE.itemsize, b"\0") if len(record) in RECORD_SIZES else _BLANK


def gather(entry: Entry, link: Link, source: Source, lexicon: Lexicon) -> bytes:
    """The entry's evidence with that of one more link to it."""
    record = _whole(entry.evidence)
    distance, places, count, total, best, *parents = _LINEAGE.unpack_from(record)
    name, context, url = record[_NAME_AT:_CONTEXT_AT], record[_CONTEXT_AT:_URL_AT], record[_URL_AT:_LISTING_AT]
    depth, *lister = _LISTING.unpack_from(record, _LISTING_AT)
    if not entry.evidence or link.anchor != entry.anchor:
        name = _extended(name, *lexicon.terms_and_tokens(f"{link.anchor[:80]} {url_name(link.url)}", NAME_WORDS))
    if link.context and (not places or best < source.relevance):
        terms, tokens = lexicon.terms_and_tokens(link.context, CONTEXT_WORDS)
        context = _CONTEXT.pack(*_padded(terms, CONTEXT_WORDS), *_padded(tokens, _CONTEXT_TOKENS))
    if not places:
        depth = FARTHEST
    if not places or (source.bucket and not count):  # a sitemap says nothing of how it stands to its parent
        url = _url_part(link.url, source, lexicon)
    neighbours = record[_NEIGHBOURS_AT:]
    if source.order and (not count or (link.place is _LIST and not places & 1 << _LIST)):
        neighbours = source.order.neighbours(link.key)
    if source.bucket and link.place is not _MENU and (not lister[0] or source.fit > lister[1]):
        lister = [source.bucket, source.fit, min(source.links, 60_000)]
    if source.bucket and source.bucket not in parents:
        parents[count and 1 + (count - 1) % (_PARENTS - 1)] = source.bucket
        count, total = min(count, 60_000) + 1, total + source.relevance
    distance, places, best = min(distance, source.distance), places | 1 << link.place, max(best, source.relevance)
    listing = _LISTING.pack(min(depth, source.depth + 1) if source.bucket else depth, *lister)
    return _LINEAGE.pack(distance, places, count, total, best, *parents) + name + context + url + listing + neighbours


def _extended(name: bytes, terms: list[int], tokens: list[int]) -> bytes:
    """What the name has, followed by what is new to it, as far as there is room."""
    known = _NAME.unpack(name)
    if known[0]:
        terms, tokens = _after(known[:NAME_WORDS], terms), _after(known[NAME_WORDS:], tokens)
    return _NAME.pack(*_padded(terms, NAME_WORDS), *_padded(tokens, _NAME_TOKENS))


def _after(known: tuple[int, ...], found: list[int]) -> list[int]:
    return [*filter(None, known), *filterfalse(known.__contains__, found)]


def _padded(numbers: list[int], width: int) -> list[int]:
    return (numbers + [0] * width)[:width]


def url_name(url: str) -> str:
    """The words of the last telling part of a URL."""
    path, _, query = url.partition("?")
    parts = path.split("/")[2:]
    name = parts.pop()
    if not name or name.startswith(("index.", "default.")):
        name = parts[-1]
    return _LETTERS_THEN_DIGITS.sub(" ", unquote(f"{name[:80]} {query[:60]}"))


def _url_part(url: str, source: Source, lexicon: Lexicon) -> bytes:
    path, _, query = url.partition("?")
    directory, _, name = path.rpartition("/")
    parent_directory, _, parent_name = source.url.partition("?")[0].rpartition("/")
    stem, way = name.partition(".")[0], _way(parent_directory, directory)
    file_type = name.rpartition(".")[2].lower() if "." in name[-6:] else ""
    is_index = stem in _FRONT_PAGES and file_type != "txt" and not query
    is_namesake = stem and not is_index and stem == parent_name.partition(".")[0] and way != "away" and not query
    marks = _marks(bool(is_namesake), file_type == "txt", source.is_encodable, source.is_list)
    location = _location_terms(directory, _shape(name[-40:]))
    form = bucket_of(f"form {location[2]} {file_type} {_VALUES.sub('', query)}")
    return _URL.pack(*location, bucket_of(f"way {way}"), form, *_folder_words(directory, lexicon), marks)


@cache
def _marks(*holds: bool) -> int:
    """In the order of `Mark`."""
    return sum(compress(Mark, holds))


@lru_cache(maxsize=4096)
def _folder_words(directory: str, lexicon: Lexicon) -> tuple[int, ...]:
    """The innermost folder comes first."""
    folders = unquote(" ".join(reversed(directory.split("/")[3:]))[:80])
    terms, tokens = lexicon.terms_and_tokens(_LETTERS_THEN_DIGITS.sub(" ", folders), _FOLDER_WORDS)
    return *_padded(terms, _FOLDER_WORDS), *_padded(tokens, _FOLDER_TOKENS)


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
