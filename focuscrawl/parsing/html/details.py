"""What a page says beside its main text. Pages of one template may differ in nothing else."""

import re
from collections.abc import Sequence
from itertools import compress
from operator import not_

from selectolax.lexbor import LexborNode

from focuscrawl.parsing.html.boilerplate import Label
from focuscrawl.parsing.html.layout import Box, Layout

MAX_DETAILS = 2_000  # characters
# These may differ between two requests for one page.
_PASSING = frozenset({Label.HIDDEN, Label.PROMOTION, Label.CHROME, Label.MENU})
# Fields that choose how a page is shown, and not what it is about.
_PRESENTATION = re.compile(
    r"sort|order|limit|per.?page|page.?size|lang|locale|currency|theme|view|display", re.IGNORECASE
)


def details_of(layout: Layout, is_text: Sequence[bool]) -> str:
    """What its forms have chosen, the main text's pictures, and the headings and unlinked lines outside that text."""
    is_passing = [False] * len(layout.lines)
    for box in layout.boxes[1:]:
        if box.label and box.label in _PASSING:
            is_passing[box.start : box.end] = [True] * (box.end - box.start)
    found = list(filter(None, map(_choice_of, layout.fields)))
    for at, source in layout.pictures:
        if at < len(is_text) and (is_text[at] or not (is_passing[at] or layout.sizes[at])):
            found.append(source.partition("?")[0].rpartition("/")[2])
    for line, is_skipped in compress(zip(layout.lines, is_passing, strict=True), map(not_, is_text)):
        if line.text and (line.box.tag == "h1" or not (is_skipped or line.linked)):
            found.append(line.text)
    return "\n".join(found)[:MAX_DETAILS]


def bare_pictures_of(layout: Layout, is_text: Sequence[bool]) -> list[str]:
    """The pictures without alt text that stand with the main text, each by its address without a query."""
    return [source.partition("?")[0] for box, source in layout.bare_pictures if _is_with_text(box, is_text)]


def _is_with_text(box: Box, is_text: Sequence[bool]) -> bool:
    while box.parent and box.start == box.end and box.label not in _PASSING:
        box = box.parent
    return box.label not in _PASSING and any(is_text[box.start : box.end])


def _choice_of(field: LexborNode) -> str:
    """Such as a product's size or colour."""
    attributes, choice = field.attributes, ""
    if field.tag == "select" and (option := field.css_first("option[selected]")) is not None:
        choice = option.text()
    elif "checked" in attributes and attributes.get("type") == "radio":
        choice = attributes.get("value") or ""
    return "" if choice and _PRESENTATION.search(attributes.get("name") or attributes.get("id") or "") else choice
