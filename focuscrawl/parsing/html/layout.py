"""What a browser would show of a page: lines of text, in nested boxes."""

import re
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import Any, Self

from selectolax.lexbor import LexborNode

from focuscrawl.parsing.html.boilerplate import Attributes, Label, Names

HEADINGS = frozenset({"h1", "h2", "h3", "h4", "h5", "h6"})
CELLS = frozenset({"td", "th"})
BREAK = "\0"  # stands for `<br>`; the HTML parser leaves none in the text
CONTROLS = re.compile("[\x01-\x08\x0e-\x1b\x7f-\x9f\xad\u200b\ufeff]")

_CONTENT = (Label.MAIN, Label.BODY)

MenuItem = tuple[str, str, str | None]  # a link outside the content: its href, text and rel


class Inline(Enum):
    LINK = auto()  # the value is its href
    END_LINK = auto()
    EMPHASIS = auto()  # the value is its Markdown delimiter
    END_EMPHASIS = auto()
    CODE = auto()
    END_CODE = auto()
    IMAGE = auto()  # the value is its alt text and its source
    FORMULA = auto()  # the value says whether it is displayed on a line of its own
    STRUCK = auto()  # the value is the text that is struck out


class Mark(str):
    """Markup among the pieces of a line. As a string it is its part of the plain text, which is mostly nothing."""

    __slots__ = ("kind", "value")
    kind: Inline
    value: Any

    @classmethod
    def of(cls, kind: Inline, value: Any = None, text: str = "") -> Self:
        mark = cls(text)
        mark.kind, mark.value = kind, value
        return mark


BOLD, ITALIC = Mark.of(Inline.EMPHASIS, "**"), Mark.of(Inline.EMPHASIS, "*")
END_EMPHASIS, CODE, END_CODE = map(Mark.of, (Inline.END_EMPHASIS, Inline.CODE, Inline.END_CODE))


@dataclass(slots=True, eq=False)
class Box:
    """A block element. It holds the lines from `start` up to `end`."""

    tag: str
    node: LexborNode
    names: Names
    parent: "Box | None"
    start: int
    controls: int = 0  # buttons and fields within it
    label: Label | None = None  # what that of its names comes to in this place
    end: int = 0

    @property
    def attributes(self) -> Attributes:
        """Read again when asked for, as that is rare, and to hold them all slows the walk."""
        return self.node.attributes

    @property
    def classes(self) -> str:
        return self.node.attributes.get("class") or ""


@dataclass(slots=True)
class Line:
    """A paragraph, heading, list item, cell or listing: the text between two block boundaries. Empty for a picture."""

    text: str
    linked: int  # characters inside links
    box: Box
    pieces: list[str]  # text as it was written, and Marks


@dataclass(slots=True)
class Anchor:
    href: str
    text: str
    rel: str
    line: int
    offset: int  # about where in the line it starts


@dataclass(slots=True)
class Layout:
    language: str = ""  # as the page declares it
    boxes: list[Box] = field(default_factory=list)  # in document order; the first is the whole page
    lines: list[Line] = field(default_factory=list)
    sizes: list[int] = field(default_factory=list)  # of each line's text
    anchors: list[Anchor | list[MenuItem]] = field(default_factory=list)  # in document order
    emphasis: list[tuple[int, str]] = field(default_factory=list)  # with the number of its line
    authors: list[tuple[int, LexborNode]] = field(default_factory=list)  # elements that may name one; likewise
    dates: list[tuple[int, LexborNode]] = field(default_factory=list)
    fields: list[LexborNode] = field(default_factory=list)  # of forms
    pictures: list[tuple[int, str]] = field(default_factory=list)  # their sources, with the numbers of their lines
    bare_pictures: list[tuple[Box, str]] = field(default_factory=list)  # the sources of those without alt text


def is_in_content(box: Box | None) -> bool:
    """Whether it is, or lies not far within, an article or the main region."""
    for _ in range(12):
        if box is None or box.tag == "article" or box.label in _CONTENT:
            break
        box = box.parent
    return box is not None


def tidy(text: str) -> str:
    """One line, with single spaces and no control characters."""
    text = text.strip()
    if text.isprintable() and "  " not in text:
        return text
    text = " ".join(text.split())
    return text if text.isprintable() else " ".join(CONTROLS.sub("", text.replace(BREAK, " ")).split())


def tidy_code(text: str) -> str:
    """With its indentation and its empty lines, but no control characters."""
    text = CONTROLS.sub("", text.replace(BREAK, "\n").replace("\xa0", " "))
    return "\n".join(map(str.rstrip, text.splitlines())).strip("\n")
