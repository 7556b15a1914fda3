"""Which lines of a page are its main content."""

from itertools import accumulate

from focuscrawl.parsing.furniture import Label
from focuscrawl.parsing.layout import Layout


def main_lines(layout: Layout, is_article: bool) -> list[bool]:
    keep = [True] * len(layout.lines)
    sums = [0, *accumulate(len(line.text) - line.linked for line in layout.lines)]
    for box in layout.boxes:
        if box.label in (Label.MENU, Label.CHROME, Label.HIDDEN, Label.ASIDE) and (sums[box.end] - sums[box.start]) * 2 < sums[-1]:
            keep[box.start : box.end] = [False] * (box.end - box.start)
    return keep
