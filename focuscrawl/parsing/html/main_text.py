"""Which lines of a page are its main content, by its markup alone. `content` adds what a model has learnt.

Losing content is worse than keeping some boilerplate. So no label removes what is evidently the page itself, a word
of a class counts only with a second sign, and only a page that calls itself an article is cut down to its running text.
"""

import re
from collections.abc import Collection, Iterable
from functools import cached_property
from itertools import accumulate, compress
from operator import mul
from typing import NamedTuple

from focuscrawl.parsing.html.boilerplate import FOLDS, INSET, Label
from focuscrawl.parsing.html.layout import CELLS, HEADINGS, Box, Layout, Line, is_in_content

_BOILERPLATE = (Label.HIDDEN, Label.MENU, Label.CHROME, Label.SIDEBAR, Label.PROMOTION)
_SENTENCE = 60  # characters; a shorter line counts for less as running text
_SUBSTANTIAL = 400  # characters of running text that make an article
PARTS_OF_TEXT = frozenset(
    {"p", "li", "ul", "ol", "dl", "dt", "dd", "blockquote", "pre", "table", "tr", *CELLS, *HEADINGS}
)
_SHORT_BY_NATURE = frozenset({"pre", "dt", "dd", *CELLS})
# These also name subjects and parts of a text: a café's menu, related work, the price of a share.
_AMBIGUOUS = frozenset(
    """menu menus navigation toolbar share sharing social related recommended recommendations subscription advertising
    consent copyright credit credits date meta metadata tags popular gallery slideshow carousel widget player rail
    read-more disclaimer sidebar header promo promos modal popup""".split()  # noqa: SIM905
)
_BOOK_PARTS = ("sect", "chapter", "preface", "appendix")
_CONSENT = re.compile(
    r"(?:ok\b|got it|(?:i )?(?:accept|agree|understand)|allow|dismiss|akzept|zustimm|einverst|j.accept|acept|accett)"
    r".{0,20}",
    re.IGNORECASE,
)


class Verdicts(NamedTuple):
    """For each line of a layout, from the most generous to the strictest."""

    unlabelled: list[bool]  # no label drops it
    inside: list[bool]  # and it lies in the main content
    running: list[bool]  # and, in an article, in its running text


def judge_by_markup(layout: Layout, is_article: bool) -> Verdicts:
    selection = _Selection(layout)
    selection.drop_labelled(_BOILERPLATE)
    selection.drop_cookie_notices()
    unlabelled = selection.keep.copy()
    selection.narrow_to_main_region()
    is_article = is_article and not selection.is_thread()
    if is_article:
        selection.drop_comments()
        selection.narrow_to_titled_article()
    else:
        selection.narrow_to_only_body()
    selection.trim_link_bars()
    if is_article and selection.prose().total >= _SUBSTANTIAL / 2:
        selection.drop_labelled((Label.TRIMMING,))
        inside = selection.keep.copy()
        return Verdicts(unlabelled, selection.narrow_to_article(inside), selection.keep)
    return Verdicts(unlabelled, selection.keep, selection.keep)


def _prose_in(line: Line, length: int) -> float:
    if line.linked * 2 > length:
        return 0
    # A character of Chinese or Japanese says as much as three letters.
    is_long = length >= _SENTENCE or (length * 3 >= _SENTENCE and line.text[length // 2] > "\u3000")
    return length - line.linked if is_long or line.box.tag in _SHORT_BY_NATURE else (length - line.linked) / 4


def _is_link(line: Line) -> bool:
    return line.linked >= 0.6 * len(line.text)


class _Amounts:
    """Running totals over the lines, so that any box is measured in one step."""

    def __init__(self, values: Iterable[float]) -> None:
        self._sums = [0, *accumulate(values)]
        self.total = self._sums[-1]

    def within(self, box: Box) -> float:
        return self._sums[box.end] - self._sums[box.start]

    def before(self, box: Box) -> float:
        return self._sums[box.start]


def _is_tabular(lines: list[Line]) -> bool:
    return sum(line.box.tag in ("li", "dt", "dd", *CELLS) for line in lines) > 3


def _outermost(boxes: Iterable[Box]) -> list[Box]:
    found: list[Box] = []
    for box in boxes:
        if not found or box.start >= found[-1].end:
            found.append(box)
    return found


class _Selection:
    def __init__(self, layout: Layout) -> None:
        self.lines = layout.lines
        self.boxes = layout.boxes
        self.keep = [True] * len(self.lines)
        self._labelled = [box for box in self.boxes if box.label is not None and box.end > box.start]
        self._lengths = layout.sizes
        self._prose = list(map(_prose_in, self.lines, self._lengths))
        self._totals: dict[str, _Amounts] = {}  # until a line is dropped

    def prose(self) -> _Amounts:
        """The running text among the lines still kept."""
        return self._totals.get("prose") or self._totals.setdefault("prose", self._of_kept(self._prose))

    def _length(self) -> _Amounts:
        return self._totals.get("length") or self._totals.setdefault("length", self._of_kept(self._lengths))

    def _of_kept(self, amounts: Iterable[float]) -> _Amounts:
        return _Amounts(map(mul, amounts, self.keep))

    @cached_property
    def _linked(self) -> _Amounts:
        return _Amounts([line.linked for line in self.lines])

    def _with_label(self, *labels: Label) -> list[Box]:
        return [box for box in self._labelled if box.label in labels]

    def _drop(self, start: int, end: int) -> None:
        if True in self.keep[start:end]:
            self.keep[start:end] = [False] * (end - start)
            self._totals.clear()

    def _narrow_to(self, box: Box) -> None:
        self._drop(0, box.start)
        self._drop(box.end, len(self.lines))

    def narrow_to_only_body(self) -> None:
        """Several bodies are the posts of a forum, or of a blog's front page."""
        bodies = _outermost(self._with_label(Label.BODY))
        if len(bodies) == 1:
            prose = self.prose()
            if prose.within(bodies[0]) >= max(_SUBSTANTIAL, prose.total / 2):
                self._narrow_to(bodies[0])

    def drop_labelled(self, labels: Collection[Label]) -> None:
        """Drop such boxes, but not one that wraps the content, as `<div class="sidebar-layout">` does."""
        boxes = self._with_label(*labels)
        if not boxes:
            return
        prose, length = self.prose(), self._length()
        marks = self._content_marks(prose)
        comments = sum(map(prose.within, _outermost(self._with_label(Label.COMMENTS))))
        whole = max(prose.total - comments if prose.total - comments >= _SUBSTANTIAL else prose.total, 1)
        elsewhere = length.total - sum(map(length.within, _outermost(boxes)))

        def wraps_content(box: Box) -> bool:
            share, size = prose.within(box) / whole, length.within(box) / max(length.total, 1)
            if (
                box.label is Label.HIDDEN
                and not box.names.word
                and elsewhere > max(2 * _SUBSTANTIAL, length.within(box) / 2)
            ):
                return False  # a copy for machines, or for another size of screen
            if marks.within(box) and (share > 0.25 or size > 0.5):
                return elsewhere < _SUBSTANTIAL or box.tag not in ("header", "footer") or size > 0.5
            if share > 0.5 and prose.within(box) > 2 * _SUBSTANTIAL:
                return share > 0.85 or (not marks.total and box.tag not in ("aside", "footer"))
            return size > 0.5 and elsewhere < _SENTENCE / 3 and box.tag not in ("nav", "footer")

        # Page builders call each block of the text a widget.
        widgets = _outermost(box for box in boxes if box.names.word == "widget" and is_in_content(box.parent))
        if sum(map(prose.within, widgets)) > whole / 2:
            boxes = [box for box in boxes if box.names.word != "widget" or box.controls or self._linked.within(box)]
        reached = 0
        for box in boxes:
            if box.start >= reached and not wraps_content(box) and not self._reads_as_text(box, prose, length):
                self._drop(box.start, reached := box.end)

    def drop_cookie_notices(self) -> None:
        """A small box outside the content that speaks of cookies, and has something to press."""
        for line in compress(self.lines, self.keep):
            if "ookie" not in line.text or is_in_content(line.box):
                continue
            box = line.box
            for _ in range(4):
                if box.parent is None or box.end - box.start > 12:
                    break
                lines = self.lines[box.start : box.end]
                if any(one.box.tag == "h1" for one in lines) or sum(len(one.text) for one in lines) > 2 * _SUBSTANTIAL:
                    break
                if any((one.linked or one.box.tag == "button") and _CONSENT.fullmatch(one.text) for one in lines):
                    self._drop(box.start, box.end)
                    break
                box = box.parent

    def _content_marks(self, prose: _Amounts) -> _Amounts:
        """The lines where, by the markup, the content starts."""
        starts = [0] * len(self.lines)
        for box in self._with_label(Label.MAIN, Label.BODY):
            if box.label is Label.MAIN or prose.within(box) > _SUBSTANTIAL:
                starts[box.start] = 1
        return _Amounts(starts)

    def _reads_as_text(self, box: Box, prose: _Amounts, length: _Amounts) -> bool:
        """Whether a box in the midst of the content has only its name against it, as a callout or a listing has."""
        is_aside = box.label is Label.SIDEBAR
        if box.label is Label.HIDDEN or not (is_aside or box.names.word in _AMBIGUOUS) or box.parent is None:
            return False
        lines, size = self.lines[box.start : box.end], length.within(box)
        if sum(len(line.text) for line in lines if line.box.tag == "pre") * 3 > size:
            return True
        if is_aside and box.names.traits & INSET:
            return True
        has_substance = prose.within(box) >= max(_SENTENCE * 0.75, size / 3) or box.tag in HEADINGS
        has_substance |= box.names.word in ("menu", "menus") and len(lines) > 1 and not self._linked.within(box)
        has_controls = box.controls and box.names.word not in ("gallery", "slideshow", "carousel")
        is_offer = box.names.word in ("promo", "promos") and self._linked.within(box)
        if has_controls or is_offer or self._linked.within(box) * 3 > size or not (has_substance or _is_tabular(lines)):
            return False
        if box.parent.tag == "section" or any(name in box.parent.classes for name in _BOOK_PARTS):
            return True
        if is_aside:  # and not a column beside the text
            return any(self._is_paragraph(at, box.parent) for at in (box.start - 1, box.end)) and is_in_content(
                box.parent
            )
        return is_in_content(box.parent)

    def _is_paragraph(self, at: int, parent: Box) -> bool:
        box = self.lines[at].box if 0 <= at < len(self.lines) else parent
        return box.tag in PARTS_OF_TEXT and parent in (box.parent, box.parent and box.parent.parent)

    def is_thread(self) -> bool:
        """Whether the first post is marked up as its replies are, so that they are no comments on an article."""
        prose = self.prose()
        replies = [box for box in self._with_label(Label.COMMENTS) if prose.within(box)]
        if not replies:
            return False
        kinds = {(box.tag, name) for box in replies for name in box.classes.split()[:1]}
        before = prose.before(replies[0])
        if any(b"forum" in box.names.words for box in self.boxes if box.start <= replies[0].start < box.end):
            return True
        posts = [box for box in _outermost(replies) if prose.within(box) >= _SENTENCE]
        if len(posts) > 1 and prose.before(posts[0]) < _SENTENCE and posts[0].classes == posts[1].classes:
            return True
        return before > 0 and any(
            box.end <= replies[0].start
            and prose.within(box) * 2 > before
            and (box.tag, "".join(box.classes.split()[:1])) in kinds
            for box in self.boxes
        )

    def drop_comments(self) -> None:
        """Comments go when there is an article above them."""
        prose = self.prose()
        for box in _outermost(box for box in self._with_label(Label.COMMENTS) if prose.before(box) >= _SUBSTANTIAL / 2):
            if not (box.tag in ("p", "pre") and box.parent and self._is_paragraph(box.start - 1, box.parent)):
                self._drop(box.start, box.end)

    def narrow_to_main_region(self) -> None:
        regions = self._with_label(Label.MAIN)
        if regions:
            prose, length = self.prose(), self._length()
            region = max(regions, key=length.within)
            if length.within(region) and prose.within(region) >= min(prose.total * 0.3, prose.total - _SUBSTANTIAL / 2):
                self._narrow_to(region)

    def narrow_to_titled_article(self) -> None:
        """Teasers are `<article>` elements too, but the headline is in the real one."""
        articles = [box for box in self.boxes if box.tag == "article"]
        if not articles:
            return
        prose, headlines = self.prose(), _Amounts([line.box.tag == "h1" for line in self.lines])
        article = max(filter(headlines.within, articles), key=prose.within, default=None)
        if article and (size := prose.within(article)) >= 2 * _SUBSTANTIAL:
            teasers = _outermost(box for box in articles if prose.within(box) < size / 2)
            if size >= (prose.total - sum(map(prose.within, teasers))) / 5:
                self._narrow_to(article)

    def narrow_to_article(self, kept: list[bool]) -> list[bool]:
        """Start from the densest text, and widen while that adds much more text, or more boxes of the same kind.

        Returns what is then left of `kept`, with the rest of the text in the same `<article>` or `<main>`.
        """
        prose, length = self.prose(), self._length()
        best = densest = self._densest_box()
        linked = (line.linked for line in compress(self.lines, self.keep))
        if prose.within(best) < _SUBSTANTIAL and length.within(best) * 2 < sum(linked):
            return kept  # a list of links that calls itself an article
        starts = [0] * (len(self.lines) + 1)
        for box in self.boxes:
            if box.names.words == densest.names.words and box.tag == densest.tag and prose.within(box):
                starts[box.start] = bool(box.names.words) or box.tag in ("section", "article")
        peers = _Amounts(starts)
        is_folded = [False] * len(self.lines)
        for box in _outermost([box for box in self.boxes if box.names.traits & FOLDS and not self._linked.within(box)]):
            is_folded[box.start : box.end] = self.keep[box.start : box.end]
        folded = _Amounts(map(mul, self._lengths, is_folded))
        outer, in_body = best.parent, best.label is Label.BODY
        while outer:
            gain, cost = prose.within(outer) - prose.within(best), length.within(outer) - length.within(best)
            has_peers = peers.within(outer) > peers.within(best)
            adds_text = gain > 0.35 * prose.within(best) and gain > 0.75 * cost
            is_body = outer.label is Label.BODY and not in_body
            adds_text |= gain > 0 and folded.within(outer) - folded.within(best) > 0.75 * cost
            if adds_text or is_body or (has_peers and (gain > 0.5 * cost or densest.tag == "section")):
                best = outer
            in_body |= is_body
            outer = outer.parent
        self._narrow_to(best)
        outer = best
        while outer and outer.tag != "article" and outer.label is not Label.MAIN:
            outer = outer.parent
        left = self.keep.copy()
        for at in (*range(outer.start, best.start), *range(best.end, outer.end)) if outer else ():
            left[at] = kept[at] and (at < best.start or not _is_link(self.lines[at]))
        return left

    def _densest_box(self) -> Box:
        """The box with the most running text close beneath it."""
        direct: dict[Box, float] = {self.boxes[0]: 0}
        for line, amount in compress(zip(self.lines, self._prose, strict=True), self.keep):
            box, climbed = line.box, 0
            while box.tag in PARTS_OF_TEXT and box.parent and climbed < 4:
                box, climbed = box.parent, climbed + 1
            direct[box] = direct.get(box, 0) + amount
        near = direct.copy()
        for box, amount in direct.items():
            for outer, weight in ((box.parent, 0.6), (box.parent and box.parent.parent, 0.3)):
                if outer:
                    near[outer] = near.get(outer, 0) + amount * weight
        return max(near, key=near.__getitem__)

    def trim_link_bars(self) -> None:
        """Drop the unlabelled menus before the text begins and after it ends, unless links are what the page is for."""
        lines, prose = self.lines, self.prose().total
        if prose < _SENTENCE:
            return
        kept = list(compress(range(len(lines)), self.keep))
        for run in (kept, kept[::-1]):
            edge = []
            for at in run:
                if not _is_link(lines[at]) or lines[at].box.tag in HEADINGS:
                    break
                edge.append(at)
            if run is not kept:  # after the text, a list is more often its references than a menu
                edge = [at for at in edge if " | " in lines[at].text]
            if sum(len(lines[at].text) for at in edge) < prose:
                for at in edge:
                    self._drop(at, at + 1)
