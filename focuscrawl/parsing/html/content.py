"""The main content of a page: what its markup says, what the model says, and what keeps a text whole."""

from itertools import compress
from math import exp
from operator import gt, or_
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from focuscrawl.parsing.html.boilerplate import FOLDS, INSET
from focuscrawl.parsing.html.features import Floats, measures
from focuscrawl.parsing.html.head import Head
from focuscrawl.parsing.html.layout import CELLS, HEADINGS, Box, Layout, Line
from focuscrawl.parsing.html.main_text import PARTS_OF_TEXT, Verdicts, judge_by_markup
from focuscrawl.parsing.html.model import chances_of, shipped_model

# The model learnt from pages built of many templates. The fewer class names a page has, the more its markup decides.
_TRUST = 14.0  # log-odds
_PLAIN = 19  # different class attributes, or lines
_DECISIVE = 8.0  # log-odds that the model hardly ever overturns, so it need not be run
_LEAST_RECALL = 0.7  # of the text that the model expects to be content
_LONG_TEXT = 1500  # characters
_CLEAR = 0.95
_TEXT = frozenset({"p", "li", "pre", *CELLS, *HEADINGS})
_NEVER_BOILERPLATE = frozenset({"pre", *CELLS})


class Content(NamedTuple):
    """For each line of a layout."""

    is_inside: list[bool]  # it lies where the content is, so its links are not a menu's
    is_text: list[bool]


def find_content(layout: Layout, head: Head) -> Content:
    if not layout.lines:
        return Content([], [])
    verdicts = judge_by_markup(layout, head.is_article)
    variety = min(len({box.names.words for box in layout.boxes}), len(layout.lines))
    trust = _TRUST * exp(-((variety / _PLAIN) ** 4))
    if trust > _DECISIVE:
        return _decide(layout, verdicts, trust, np.zeros(len(layout.lines), np.float32))
    if trust < 1 and _is_clear(layout, verdicts):
        return Content(verdicts.inside, verdicts.running)
    return _decide(layout, verdicts, trust, shipped_model().log_odds(layout, *measures(layout, head, verdicts)))


def _is_clear(layout: Layout, verdicts: Verdicts) -> bool:
    """Whether the markup has left a long text and hardly anything else. There the model does no better."""
    size = sum(compress(layout.sizes, verdicts.running))
    if size < max(_LONG_TEXT, _CLEAR * sum(compress(layout.sizes, verdicts.inside))):
        return False
    lines = compress(zip(layout.lines, layout.sizes, strict=True), verdicts.running)
    return sum([length for line, length in lines if line.box.tag in _TEXT and line.linked * 2 < length]) > _CLEAR * size


def _decide(layout: Layout, verdicts: Verdicts, trust: float, log_odds: Floats) -> Content:
    lines, inside = layout.lines, np.frombuffer(bytes(verdicts.inside), np.bool_)
    chances = chances_of(log_odds + np.where(inside, trust, -trust).astype(np.float32))
    sizes = np.array(layout.sizes) + 1
    blocks = _blocks_of(layout)
    # The items of a list and the cells of a table stay or go together.
    numbers: dict[Box, int] = {}
    groups = np.array([numbers.setdefault(block, at) if block else at for at, block in enumerate(blocks)]) * 2 + inside
    chances = np.bincount(groups, chances * sizes)[groups] / np.bincount(groups, sizes)[groups]
    keep: list[bool] = (chances >= _best_threshold(chances, sizes)).tolist()
    _fill_gaps(lines, blocks, verdicts.inside, keep)
    _attach_headings_and_pictures(lines, verdicts.inside, keep)
    return Content(list(map(or_, verdicts.inside, keep)), keep)


def _blocks_of(layout: Layout) -> list[Box | None]:
    """The outermost paragraph, list, table or quotation that each line is directly part of."""
    blocks: dict[Box | None, Box] = {}
    for box in layout.boxes:
        if box.tag in PARTS_OF_TEXT:
            blocks[box] = blocks.get(box.parent, box)
    return [blocks.get(line.box) for line in layout.lines]


def _best_threshold(chances: Floats, sizes: NDArray[np.intp]) -> float:
    """The one that gives the best expected F1, which is half of that F1, unless it would lose too much."""
    order = np.argsort(-chances)
    found = np.cumsum((chances * sizes)[order])
    best = (2 * found / (np.cumsum(sizes[order]) + found[-1])).max()
    enough = chances[order[found.searchsorted(_LEAST_RECALL * found[-1])]]
    return float(max(min(best / 2, enough), 0.01))


def _fill_gaps(lines: list[Line], blocks: list[Box | None], inside: list[bool], keep: list[bool]) -> None:
    """What stands between two kept paragraphs of one box is part of their text, unless it is a widget of its own."""
    last_kept: dict[Box | None, int] = {}
    for at, block in compress(enumerate(blocks), keep):
        if block:
            last, last_kept[block.parent] = last_kept.get(block.parent, at), at
            for gap in range(last + 1, at) if at > last + 1 else ():
                if inside[gap] and not keep[gap]:
                    other = blocks[gap]
                    keep[gap] = (other is not None and other.parent is block.parent) or _is_set_piece(lines[gap].box)


def _is_set_piece(box: Box) -> bool:
    """A listing, a table, a callout or a tab."""
    outer = box.parent or box
    return box.tag in _NEVER_BOILERPLATE or bool((box.names.traits | outer.names.traits) & (INSET | FOLDS))


def _attach_headings_and_pictures(lines: list[Line], inside: list[bool], keep: list[bool]) -> None:
    """A heading or a picture goes with the text below it, and a listing with the text above."""
    doubtful = list(compress(range(len(lines)), map(gt, inside, keep)))
    for at in doubtful:
        keep[at] = at > 0 and keep[at - 1] and lines[at].box.tag == "pre"
    for at in reversed(doubtful):
        if at + 1 < len(lines) and keep[at + 1] and (lines[at].box.tag in HEADINGS or not lines[at].text):
            keep[at] = True
