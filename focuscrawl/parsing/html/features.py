"""Each line of a page as numbers, for the model of main content."""

from collections.abc import Iterable
from itertools import accumulate
from math import log
from typing import Any

import numpy as np
from numpy.typing import NDArray

from focuscrawl.parsing.html.boilerplate import Label
from focuscrawl.parsing.html.head import Head
from focuscrawl.parsing.html.layout import HEADINGS, Box, Layout
from focuscrawl.parsing.html.main_text import Verdicts
from focuscrawl.parsing.html.memo import Memo

Floats = NDArray[np.float32]

_WRAPPER = 0.7  # of the page's text; the names of a larger box say nothing of any one line
_LEVELS = 4  # of ever larger boxes round a line
_NEIGHBOURS = np.arange(-2, 3)[:, None]  # lines before and after
_SENTENCE_ENDS = frozenset('.!?。”"')
_PAGE_TYPES = (
    ("Product", "ProductGroup"),
    ("ItemList", "CollectionPage"),
    ("NewsArticle", "ReportageNewsArticle"),
    ("FAQPage",),
    ("Service", "LocalBusiness", "SoftwareApplication"),
)


class Vocabulary:
    """The terms that the model knows, each with a bit.

    They are `<tag`, `!LABEL` and `.word` of the boxes round a line, and `>tag` of its own box.
    """

    def __init__(self, terms: Iterable[str]) -> None:
        bits = {term: 1 << at for at, term in enumerate(terms)}
        self._size = len(bits)
        self._own, self._tags = ({term[1:]: bit for term, bit in bits.items() if term[0] == sign} for sign in "><")
        self._labels = {label: bits.get(f"!{label.name}", 0) for label in Label}
        words = {term[1:].encode(): bit for term, bit in bits.items() if term[0] == "."}
        known = frozenset(words).intersection
        self._of_words: Memo[bytes, int] = Memo(lambda spaced: sum(map(words.__getitem__, known(spaced.split()))))

    def present(self, layout: Layout) -> tuple[NDArray[np.uint8], list[int]]:
        """A row for each combination of terms that the page has, and the number of each line's row."""
        own, tags, labels, of_words = self._own, self._tags, self._labels, self._of_words
        before = [0, *accumulate(layout.sizes)]
        most = _WRAPPER * before[-1]
        masks: dict[Box | None, int] = {}
        for box in layout.boxes:
            if box.end > box.start and before[box.end] - before[box.start] <= most:
                mask = of_words[box.names.words] | tags.get(box.tag, 0) | masks.get(box.parent, 0)
                masks[box] = mask | labels[box.label] if box.label else mask
        rows: dict[int, int] = {}
        numbers = [
            rows.setdefault(masks.get(line.box, 0) | own.get(line.box.tag, 0), len(rows)) for line in layout.lines
        ]
        width = (self._size + 7) // 8
        packed = np.frombuffer(b"".join([row.to_bytes(width, "little") for row in rows]), np.uint8).reshape(-1, width)
        return np.unpackbits(packed, axis=1, count=self._size, bitorder="little"), numbers


def terms_in(layout: Layout) -> set[str]:
    """All that a vocabulary could know of a page."""
    terms = {f">{line.box.tag}" for line in layout.lines}
    for box in layout.boxes:
        if box.end > box.start:
            terms |= {f"<{box.tag}", *([f"!{box.label.name}"] if box.label else [])}
            terms |= {f".{word}" for word in box.names.words.decode().split()}
    return terms


def measures(layout: Layout, head: Head, verdicts: Verdicts) -> tuple[Floats, Floats]:
    """A row for each measure of the lines, with a column for each line; and the measures of the whole page."""
    lines, count = layout.lines, len(layout.lines)
    texts, boxes = [line.text for line in lines], [line.box for line in lines]
    firsts: dict[object, int] = {}  # the first line with each text, and with each kind of markup
    first_alike = [
        firsts.setdefault((box.tag, box.names.words, (box.parent or box).names.words), at)
        for at, box in enumerate(boxes)
    ]
    first_equal = list(map(firsts.setdefault, texts, range(count)))
    length, linked, kinds, equals = np.array([layout.sizes, [line.linked for line in lines], first_alike, first_equal])
    facts = (
        [text[-1:] in _SENTENCE_ENDS for text in texts],
        [box.tag in HEADINGS for box in boxes],
        [box.tag == "h1" for box in boxes],
    )
    flags = np.frombuffer(b"".join(map(bytes, (*facts, *verdicts))), np.uint8).reshape(-1, count)
    is_sentence, is_heading, is_h1, unlabelled, _, running = flags
    at, ones = np.arange(count), np.ones(count)
    prose = (length - linked) * np.where(length > 60, 1, 0.25) * unlabelled
    totals = np.zeros((8, count + 1), np.float32)
    totals[:, 1:] = length, linked, prose, ones, is_sentence, is_heading, length * running, is_h1
    totals.cumsum(axis=1, out=totals)
    whole = totals[:, -1:] + 1
    near = np.array([np.log1p(length), linked / (length + 1), is_sentence, is_heading, running], np.float32)
    alike = [np.bincount(kinds, amount)[kinds] for amount in (ones, prose, length, linked)]
    own = [
        *(equals < at, np.arcsinh((at - (is_h1 & unlabelled).argmax()) / 4)),
        *(np.log(alike[0]), np.sqrt(alike[1] / whole[2]), np.log1p(alike[2] / alike[0]), alike[3] / (alike[2] + 1)),
    ]
    rows: list[NDArray[Any]] = [
        near.take(at + _NEIGHBOURS, axis=1, mode="clip").reshape(-1, count),
        flags[2:5],
        np.array(own, np.float32),
    ]
    rows += [(totals[:, :-1] / whole)[[0, 2, 3, 6]], _of_regions(layout, boxes, totals)]
    text, in_links, in_prose, _, _, _, in_running, headlines = whole[:, 0].tolist()
    page: list[float] = [
        head.is_article,
        head.is_discussion,
        *(not head.types.isdisjoint(names) for names in _PAGE_TYPES),
    ]
    page += [*map(log, (text, in_prose, in_running)), in_links / text, in_prose / text, headlines > 1]
    return np.concatenate(rows, dtype=np.float32), np.array(page, np.float32)


def _of_regions(layout: Layout, boxes: list[Box], totals: Floats) -> Floats:
    """Measures of the ranges of lines round each line's box, each larger than the last."""
    numbers: dict[Box | None, int] = {None: 0}
    rows = [(0, len(boxes), 0, 0, 0)]  # start, end, the region round it, depth, controls
    for box in layout.boxes:
        number, size = numbers[box.parent], box.end - box.start
        if size > 1 and size < (outer := rows[number])[1] - outer[0]:
            rows.append((box.start, box.end, number, outer[3] + 1, box.controls))
            number = len(rows) - 1
        numbers[box] = number
    starts, ends, outers, depths, controls = np.array(rows).T
    levels = [np.array(list(map(numbers.__getitem__, boxes)))]
    for _ in range(_LEVELS - 1):
        levels.append(outers[levels[-1]])
    within = totals[:, ends] - totals[:, starts]
    text, _, prose, count, *_, headlines = within
    amounts = np.log1p([text, count - 1, controls / count, np.bincount(outers)[outers]])
    others = [np.sqrt(prose / (totals[2, -1] + 1)), headlines > 0, depths]
    table = np.concatenate([amounts, within[[1, 2, 6]] / (text + 1), within[4:6] / count, others], dtype=np.float32)
    return table.take(levels, axis=1).reshape(-1, len(boxes))
