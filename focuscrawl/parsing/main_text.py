"""Which lines of a page are its main content.

Losing content is worse than keeping some furniture, so no rule may remove most of a page, and only a page that calls
itself an article is cut down to its running text.
"""

from collections.abc import Collection, Iterable
from itertools import accumulate, compress

from focuscrawl.parsing.furniture import Label
from focuscrawl.parsing.layout import HEADINGS, Box, Layout, Line

_FURNITURE = (Label.HIDDEN, Label.MENU, Label.CHROME, Label.ASIDE)
_SENTENCE = 60  # characters; a shorter line counts for less as running text
_SUBSTANTIAL = 400  # characters of running text that make an article
_PARAGRAPHS = frozenset({"p", "li", "ul", "ol", "dl", "dd", "blockquote", "pre", "table", "tr", "td", *HEADINGS})


def main_lines(layout: Layout, is_article: bool) -> list[bool]:
    """For each line, whether it is main text."""
    if not layout.lines:
        return []
    selection = _Selection(layout)
    selection.drop_labelled(_FURNITURE)
    selection.narrow_to_main_region()
    selection.drop_comments()
    if is_article and selection.prose()[-1] >= _SUBSTANTIAL:
        selection.narrow_to_article()
    else:
        selection.trim_link_bars()
    return selection.keep if any(selection.keep) else [True] * len(layout.lines)


def _prose_in(line: Line) -> float:
    length = len(line.text)
    if line.linked * 2 > length:
        return 0
    # A character of Chinese or Japanese says as much as three letters.
    is_long = length >= _SENTENCE or (length * 3 >= _SENTENCE and line.text[length // 2] > "\u3000")
    return (length - line.linked) * (1 if is_long else 0.25)


def _is_link(line: Line) -> bool:
    return line.linked > 0.6 * len(line.text)


class _Selection:
    def __init__(self, layout: Layout) -> None:
        self.lines = layout.lines
        self.boxes = [box for box in layout.boxes if box.end > box.start]
        self.labelled = [box for box in self.boxes if box.label]
        self.keep = [True] * len(self.lines)
        self._prose = [_prose_in(line) for line in self.lines]

    def prose(self) -> list[float]:
        """Running totals over the lines still kept, so that any box is measured in one step."""
        return self._totals(self._prose)

    def _totals(self, values: Iterable[float]) -> list[float]:
        return [0, *accumulate(value if kept else 0 for value, kept in zip(values, self.keep, strict=True))]

    def _drop(self, start: int, end: int) -> None:
        self.keep[start:end] = [False] * (end - start)

    def _drop_boxes(self, boxes: Iterable[Box]) -> None:
        reached = 0
        for box in boxes:
            if box.start >= reached:
                self._drop(box.start, box.end)
                reached = box.end

    def _narrow_to(self, box: Box) -> None:
        self._drop(0, box.start)
        self._drop(box.end, len(self.lines))

    def drop_labelled(self, labels: Collection[Label]) -> None:
        """Drop such boxes, but not one that only wraps the content, as `<div class="sidebar-layout">` does."""
        boxes = [box for box in self.labelled if box.label in labels]
        if not boxes:
            return
        prose = self.prose()
        length = self._totals(len(line.text) for line in self.lines)
        marks = self._content_marks(prose)
        comments = self._prose_of_comments(prose)

        def wraps_content(box: Box) -> bool:
            share = (prose[box.end] - prose[box.start]) / max(prose[-1] - comments, 1)
            if marks[box.end] > marks[box.start]:
                return share > 0.25 or length[box.end] - length[box.start] > length[-1] / 2
            return share > (0.8 if marks[-1] else 0.55) and length[box.end] - length[box.start] > length[-1] * 0.4

        self._drop_boxes(box for box in boxes if not wraps_content(box))

    def _content_marks(self, prose: list[float]) -> list[float]:
        """Running totals of the places where the markup says that the content starts."""
        starts = [0] * len(self.lines)
        for box in self.boxes:
            if box.label is Label.MAIN or (
                box.label is Label.BODY and prose[box.end] - prose[box.start] > _SUBSTANTIAL
            ):
                starts[box.start] = 1
        return [0, *accumulate(starts)]

    def _comment_boxes(self) -> list[Box]:
        outermost: list[Box] = []
        for box in self.labelled:
            if box.label is Label.COMMENTS and (not outermost or box.start >= outermost[-1].end):
                outermost.append(box)
        return outermost

    def _prose_of_comments(self, prose: list[float]) -> float:
        comments = sum(prose[box.end] - prose[box.start] for box in self._comment_boxes())
        return comments if prose[-1] - comments >= _SUBSTANTIAL else 0

    def drop_comments(self) -> None:
        """Comments go when there is an article above them. On a forum they are the content."""
        boxes = self._comment_boxes()
        if boxes:
            prose = self.prose()
            if self._prose_of_comments(prose):
                self._drop_boxes(box for box in boxes if prose[box.start] >= _SUBSTANTIAL / 2)

    def narrow_to_main_region(self) -> None:
        regions = [box for box in self.labelled if box.label is Label.MAIN]
        if regions:
            prose = self.prose()
            region = max(regions, key=lambda box: prose[box.end] - prose[box.start])
            if prose[region.end] - prose[region.start] >= min(prose[-1] * 0.3, prose[-1] - _SUBSTANTIAL / 2):
                self._narrow_to(region)

    def narrow_to_article(self) -> None:
        self.drop_labelled((Label.TRIMMING,))
        self._narrow_to(self._article_box())
        kept = list(compress(range(len(self.lines)), self.keep))
        if sum(self.lines[at].linked for at in kept) * 3 > sum(len(self.lines[at].text) for at in kept):
            return  # a list of links that calls itself an article
        for at in kept:
            if _is_link(self.lines[at]):
                self.keep[at] = False

    def _article_box(self) -> Box:
        """The box with the most running text close beneath it, widened while that adds much more of the same."""
        prose = self.prose()
        bodies = [box for box in self.labelled if box.label is Label.BODY]
        near: dict[int, float] = {}
        for line, amount in compress(zip(self.lines, self._prose, strict=True), self.keep):
            box, weight = line.box, 1.0
            for _ in range(3):
                if box.tag in _PARAGRAPHS and box.parent:
                    box = box.parent
            for weight in (1, 0.6, 0.3):
                near[id(box)] = near.get(id(box), 0) + amount * weight
                box = box.parent or box
                if box.parent is None:
                    break
        best = max(self.boxes, key=lambda box: near.get(id(box), 0))
        length = self._totals(len(line.text) for line in self.lines)
        outer = best.parent
        while outer:
            have = prose[best.end] - prose[best.start]
            gain = prose[outer.end] - prose[outer.start] - have
            cost = length[outer.end] - length[outer.start] - (length[best.end] - length[best.start])
            if gain > 0.35 * have and gain > 0.75 * cost:
                best = outer
            outer = outer.parent
        return best

    def trim_link_bars(self) -> None:
        """Drop the unlabelled menus before the text begins and after it ends, unless links are what the page is for."""
        kept = list(compress(range(len(self.lines)), self.keep))
        lines = self.lines
        prose = self.prose()[-1]
        if prose < _SENTENCE:
            return
        for run in (kept, kept[::-1]):
            edge = []
            for at in run:
                if not _is_link(lines[at]) or lines[at].box.tag in HEADINGS:
                    break
                edge.append(at)
            if run is not kept:  # after the text, a list is more often its references than a menu
                edge = [at for at in edge if lines[at].box.tag == "div" or "|" in lines[at].text]
            if sum(len(lines[at].text) for at in edge) < prose:
                for at in edge:
                    self.keep[at] = False
