"""Gathering text, marks and links into the lines of a Layout."""

import re
from functools import cached_property

from selectolax.lexbor import LexborNode

from focuscrawl.parsing.html.boilerplate import KEEPS_BREAKS, NO_NAMES
from focuscrawl.parsing.html.formulas import TYPESETTERS, with_formulas
from focuscrawl.parsing.html.layout import BREAK, HEADINGS, Anchor, Box, Inline, Layout, Line, Mark, tidy, tidy_code

_LINK, _END_LINK = Inline.LINK, Mark.of(Inline.END_LINK)
_CJK = "[\u3001-\u30ff\u3400-\u9fff\uff01-\uff60]"
_WRAPPED_CJK = re.compile(rf"\n(?<={_CJK}\n)[ \t]*(?={_CJK})")
_MAX_ANCHOR = 300  # characters


class LineBuilder:
    def __init__(self, root: LexborNode) -> None:
        self._root = root
        self.box = Box("", root, NO_NAMES, None, 0)
        self.layout = Layout(boxes=[self.box])
        self.boxes, self.lines = self.layout.boxes, self.layout.lines
        self.pieces: list[str] = []  # of the line being read
        self.has_picture = False  # or a link without text: the line counts although it is empty
        self.in_listing = False
        self.link: Anchor | None = None
        self._named: set[str] = set()  # hrefs in menus; pages repeat those for phones
        self._linked = 0
        self._link_start = self._offset = 0  # of the line's last link, in `pieces` and in characters
        self._link_is_carried = False  # it began in an earlier line, as when it wraps a card

    @cached_property
    def is_typeset(self) -> bool:
        """Whether the page loads a script that turns the TeX in its text into formulas."""
        return self._root.parser.css_first(TYPESETTERS) is not None

    def text_before(self) -> str:
        """The last piece of this line that is text."""
        return next(filter(None, reversed(self.pieces[-8:])), "")

    def begin_link(self, href: str, rel: str) -> None:
        if self.link:  # links nest when a table comes between them
            self.end_link(None)
        pieces = self.pieces
        if pieces:
            self._offset += len("".join(pieces[self._link_start :]))
            self._link_start = len(pieces)
        self.link = Anchor(href, "", rel, len(self.lines), self._offset)
        pieces.append(Mark.of(_LINK, href))

    def end_link(self, node: LexborNode | None) -> None:
        link = self.link
        if link is None:
            return
        self._add_link_text(link)
        self.link, self._link_is_carried = None, False
        if self.pieces:
            self.pieces.append(_END_LINK)
        if link.href[:1] != "#":
            link.text = link.text or (description_of(node) if node else "")
            self.layout.anchors.append(link)
            if link.line == len(self.lines):
                self.has_picture = True
                self.pieces.append("")

    def skim(self, links: list[LexborNode]) -> None:
        """Take these links, but not their text."""
        menu, named = [], self._named
        for node in links:
            attributes = node.attributes
            href, rel = attributes.get("href"), attributes.get("rel")
            if href and href[0] != "#" and (rel or href not in named):
                menu.append((href, text := tidy(node.text(separator=" ")) or description_of(node), rel))
                if text:
                    named.add(href)
        if menu:
            self.layout.anchors.append(menu)

    def end_line(self) -> None:
        if self.link:
            self._add_link_text(self.link)
            self._link_is_carried = True
        text = "".join(self.pieces)
        if self.in_listing:
            text = tidy_code(text)
        elif "\\" in text or "$" in text or BREAK in text or self.box.names.traits & KEEPS_BREAKS:
            text = self._unusual_text(text)
        elif not (text := text.strip()).isprintable() or "  " in text:
            text = self._unusual_text(text) if not text.isascii() else tidy(text)
        if text or self.has_picture:
            size = len(text)
            self.lines.append(Line(text, self._linked if self._linked < size else size, self.box, self.pieces))
            self.layout.sizes.append(size)
        self.pieces, self.has_picture = [], False
        self._linked = self._link_start = self._offset = 0

    def _unusual_text(self, text: str) -> str:
        if ("\\" in text or "$$" in text) and self.is_typeset:
            self.pieces = list(with_formulas(self.pieces))
            text = "".join(self.pieces)
        keeps_breaks = self.box.names.traits & KEEPS_BREAKS
        if "\n" in text and (keeps_breaks or (not text.isascii() and _WRAPPED_CJK.search(text))):
            text = self._read_newlines()
        return "\n".join(filter(None, map(tidy, text.split(BREAK)))) if BREAK in text else tidy(text)

    def _read_newlines(self) -> str:
        """A newline is no space where a style makes it a break, nor within Chinese or Japanese text."""
        is_break = self.box.names.traits & KEEPS_BREAKS
        self.pieces[:] = [
            piece
            if isinstance(piece, Mark)
            else piece.replace("\n", BREAK)
            if is_break
            else _WRAPPED_CJK.sub("", piece)
            for piece in self.pieces
        ]
        return "".join(self.pieces)

    def _add_link_text(self, link: Anchor) -> None:
        # Of a card, Markdown links the first text and the headings.
        if self._link_is_carried and self.pieces and (not link.text or self.box.tag in HEADINGS):
            self.pieces.insert(0, Mark.of(_LINK, link.href))
        text = tidy("".join(self.pieces[self._link_start :]))
        self._linked += len(text)
        if not link.text:
            link.text = text
        elif text and len(link.text) < _MAX_ANCHOR:
            link.text += " " + text


def description_of(link: LexborNode) -> str:
    """What stands for the text of a link that has none."""
    attributes = link.attributes
    text = attributes.get("aria-label") or attributes.get("title") or attributes.get("alt")
    if not text and (image := link.css_first("img[alt]")) is not None:
        text = image.attributes["alt"]
    return tidy(text or "")
