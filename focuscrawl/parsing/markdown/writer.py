"""The blocks of a page, written twice over in one pass: as plain text, and as CommonMark with tables."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, compress
from typing import NamedTuple

from focuscrawl.parsing.html.layout import BOLD, END_EMPHASIS, HEADINGS, Box, Inline, Layout, Line, Mark
from focuscrawl.parsing.markdown.escaping import code_span, display_formula, escape_start, fenced
from focuscrawl.parsing.markdown.lists import items_of
from focuscrawl.parsing.markdown.spans import Resolve, markdown_of
from focuscrawl.parsing.markdown.tables import Table

_MAX_NESTING = 8  # lists and quotations; parsers give up not far beyond
_LANGUAGE = re.compile(r"(?:^|\s)(?:language-|lang[-:]|highlight-(?:source-)?|brush:\s*|sourceCode\s+|src-)([\w+#.-]+)")
_LANGUAGE_NAME = re.compile(r"[\w+#.-]{1,30}")
# These count as a class or a `lang` of the listing with no prefix.
_WELL_KNOWN = frozenset(
    """bash c cpp csharp css diff dockerfile elixir go haskell html ini java javascript js json julia kotlin lua
    makefile matlab perl php powershell python ruby rust scala shell sql swift toml typescript xml yaml""".split()  # noqa: SIM905
)
_NO_LANGUAGE = frozenset({"default", "none", "plain", "plaintext", "nohighlight", "sourcecode", "wrapper", "undefined"})


class Written(NamedTuple):
    text: str
    markdown: str
    headings: str


@dataclass(slots=True)
class _Place:
    """What a box lies in."""

    nest: tuple[Box, ...] = ()  # list items and quotations, outermost first
    heading: int = 0  # its level
    table: Table | None = None


def write(layout: Layout, keep: Sequence[bool], resolve: Resolve) -> Written:
    writer = _Writer(layout, resolve)
    places = _places(layout, keep)
    last_table = None
    for line in compress(layout.lines, keep):
        place = places[line.box]
        if place.table is None:
            writer.add_line(line, place)
        elif place.table is not last_table:
            last_table = place.table
            writer.add(place.table.as_text(), place.table.as_markdown(writer.in_cell), place.nest)
    return Written("\n".join(writer.texts), "".join(writer.blocks), "\n".join(writer.headings))


def _places(layout: Layout, keep: Sequence[bool]) -> dict[Box | None, _Place]:
    kept_before = [0, *accumulate(keep)]
    places: dict[Box | None, _Place] = {None: _Place()}
    tables: dict[Box, Table] = {}  # by their cells
    last_items: dict[Box | None, _Place] = {}  # by their lists
    for index, box in enumerate(layout.boxes):
        if kept_before[box.start] == kept_before[box.end]:
            continue
        place, tag = places[box.parent], box.tag
        if place.table or tag in ("div", "p"):
            pass
        elif box in tables:
            place = _Place(place.nest, 0, tables[box])
        elif tag in ("li", "blockquote") and len(place.nest) < _MAX_NESTING:
            place = last_items[box.parent] = _Place((*place.nest, box))
        elif tag in ("ul", "ol") and box.parent and box.parent.tag in ("ul", "ol"):
            place = last_items.get(box.parent, place)  # editors indent by putting a list straight into a list
        elif tag in HEADINGS and box.end - box.start <= 3:  # a longer one was never closed
            place = _Place(place.nest, int(tag[1]))
        elif tag == "table" and (table := Table.at(layout.boxes, index, layout.lines, keep)):
            tables.update(dict.fromkeys(table.lines, table))
        places[box] = place
    return places


class _Writer:
    def __init__(self, layout: Layout, resolve: Resolve) -> None:
        self.texts: list[str] = []
        self.blocks: list[str] = []
        self.headings: list[str] = []
        self._resolve = resolve
        self._items = items_of(layout.boxes)
        self._nest: tuple[Box, ...] = ()  # of the last block
        self._indents: list[str] = []  # for each of those
        self._label = ""  # the numbers of items that have had no text yet
        self._alternate: set[Box | None] = set()  # lists that follow another, from which another marker sets them apart
        self._was_paragraph = False

    def in_cell(self, line: Line) -> str:
        return code_span(line.text) if line.box.tag == "pre" and line.text else markdown_of(line, self._resolve)

    def add_line(self, line: Line, place: _Place) -> None:
        if line.box.tag == "pre":
            self.add(line.text, line.text and fenced(line.text, _language_of(line.box)), place.nest)
        elif place.heading:
            title = markdown_of(line, self._resolve).replace("\n\n", " ").replace("\n", " ")
            title = title[:-1] + "\\#" if title.endswith("#") else title
            self.add(line.text, f"{'#' * place.heading} {title}" if line.text else title, place.nest)
            self.headings += [line.text] if line.text else []
        elif _is_display_formula(line):
            self.add(line.text, display_formula(line.text), place.nest)
        else:
            if line.box.tag == "dt":  # CommonMark has no definition lists
                line = replace(line, pieces=[BOLD, *line.pieces, END_EMPHASIS])
            markdown = markdown_of(line, self._resolve)
            if "\n" in markdown:
                parts = ("\\\n".join(map(escape_start, part.split("\n"))) for part in markdown.split("\n\n"))
                self.add(line.text, "\n\n".join(parts), place.nest)
            else:
                self.add(line.text, escape_start(markdown), place.nest)
            self._was_paragraph |= bool(markdown)

    def add(self, text: str, markdown: str, nest: tuple[Box, ...]) -> None:
        if not markdown:
            return
        if nest or self._nest:
            self.blocks.append(self._nested(markdown, nest))
        else:
            self.blocks.append("\n\n" + markdown if self.blocks else markdown)
        if text:
            if self._label:
                text, self._label = self._label + ("\n" if markdown.startswith(("```", "|")) else "") + text, ""
            self.texts.append(text)
        self._was_paragraph = False

    def _nested(self, markdown: str, nest: tuple[Box, ...]) -> str:
        """The block with its markers and indents, after what parts it from the last."""
        shared = min(len(nest), len(self._nest))
        while shared and nest[shared - 1] is not self._nest[shared - 1]:
            shared -= 1
        del self._indents[shared:]
        first = "".join(self._indents)
        is_tight = self._begins_tightly(nest, shared)
        parting = "" if not self.blocks else "\n" if is_tight else f"\n{first.rstrip()}\n"
        if shared < len(self._nest):
            self._label = ""
        for box in nest[shared:]:
            marker = self._marker(box)
            first += marker
            self._indents.append(marker if box.tag == "blockquote" else " " * len(marker))
        self._nest = nest
        if "\n" not in markdown:
            return parting + first + markdown
        indent = "".join(self._indents)
        head, *rest = markdown.split("\n")
        return "\n".join([parting + first + head, *(indent + row if row else indent.rstrip() for row in rest)])

    def _begins_tightly(self, nest: tuple[Box, ...], shared: int) -> bool:
        """Whether the block starts an item that needs no empty line before it."""
        item = self._items.get(nest[shared]) if shared < len(nest) else None
        if item is None:
            return False
        if previous := self._items.get(self._nest[shared]) if shared < len(self._nest) else None:
            if previous.owner is not item.owner:
                self._alternate.discard(item.owner)
                if previous.owner not in self._alternate and (previous.number is None) == (item.number is None):
                    self._alternate.add(item.owner)
            return previous.owner is item.owner
        # Only a bullet or the number 1 may interrupt a paragraph.
        is_sublist = 0 < shared == len(self._nest) and nest[shared - 1].tag == "li"
        return is_sublist and self._was_paragraph and item.number in (None, 1)

    def _marker(self, box: Box) -> str:
        if box.tag == "blockquote":
            return "> "
        item = self._items[box]
        self._label += item.label
        if item.number is None:
            return "+ " if item.owner in self._alternate else "- "
        return f"{item.number}) " if item.owner in self._alternate else f"{item.number}. "


def _is_display_formula(line: Line) -> bool:
    if len(line.pieces) > 3 or line.text not in line.pieces or not line.text:
        return False
    piece = line.pieces[line.pieces.index(line.text)]
    return type(piece) is Mark and piece.kind is Inline.FORMULA and bool(piece.value)


def _language_of(listing: Box) -> str:
    """Highlighters name it on the `<code>` within, on the listing or on a wrapper."""
    outer = listing.parent or listing
    nodes = (listing.node.css_first("code") or listing.node, listing.node, outer.node, (outer.parent or outer).node)
    marked = [node.attributes for node in nodes]
    for attributes in marked:
        named = attributes.get("data-language") or attributes.get("data-lang")
        for name in [named] if named else _LANGUAGE.findall(attributes.get("class") or ""):
            if _LANGUAGE_NAME.fullmatch(name) and name.lower() not in _NO_LANGUAGE:
                return name.lower()
    names = " ".join(attributes.get(name) or "" for attributes in marked[:2] for name in ("lang", "class"))
    return next(filter(_WELL_KNOWN.__contains__, names.lower().split()), "")
