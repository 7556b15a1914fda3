"""What the elements within a line add to it.

Each `open_` method returns None to pass over the element's children, or else what to call after them.
"""

import re
from collections.abc import Callable
from typing import Any

from focuscrawl.parsing.html import boilerplate as traits
from focuscrawl.parsing.html.boilerplate import Attributes, Label, Names, looks_of, names_in
from focuscrawl.parsing.html.formulas import formula, formula_in, script_text
from focuscrawl.parsing.html.layout import (
    BOLD,
    BREAK,
    CODE,
    END_CODE,
    END_EMPHASIS,
    HEADINGS,
    ITALIC,
    Inline,
    Mark,
    tidy,
)
from focuscrawl.parsing.html.lines import LineBuilder

Node = Any  # a LexborNode; its optional types would need a check at each step of the hot loop
Close = Callable[[Node], None] | None

READ_APART = traits.AUTHOR | traits.DATE | traits.FORMULA | traits.GUTTER | traits.ICON
ROLE_TAGS = {
    **{"table": "table", "grid": "table", "row": "tr", "cell": "td", "gridcell": "td"},
    **{"columnheader": "th", "rowheader": "th", "heading": "h2"},
}
_PERMALINKS = frozenset({"¶", "#", "§", "🔗", "↩", "↩︎", "↑", "^", "\uf0c1"})
_NOT_IN_LINE = (Label.HIDDEN, Label.PROMOTION)
_NOTE_LINK = re.compile("footnote-?ref|noteref").search
_TO_NOTE = re.compile("#_?(?:foot|end)?(?:note|fn|ftn)", re.IGNORECASE).search
_JOINS = ("_", "=", "*", "/", "@", "#", "::")
_PROSE = frozenset({"p", *HEADINGS})
_MAX_BARE_PICTURES = 20
_TICKED = frozenset({"li", "p", "td"})
_SOURCES = ("data-src", "data-lazy-src", "data-original", "src", "data-srcset", "srcset")
LINE_NUMBERS = re.compile(r"[\d\s.:|]*")
_SHORT = 300  # characters; an inline element that was never closed holds the rest of the page, whatever it is called


def nothing(node: Node) -> None:
    """Also the handler of an element that is not shown."""


def _source_of(image: Attributes) -> str:
    """Until a script loads the picture, `src` may be a placeholder."""
    for name in _SOURCES:
        if (source := (image.get(name) or "").strip()) and not source.startswith("data:"):
            return source.split()[0].rstrip(",") if name.endswith("set") else source
    return ""


class InlineReader(LineBuilder):
    def __init__(self, root: Node) -> None:
        super().__init__(root)
        self.controls = 0
        self.folded_ids: set[str] = set()  # of what a button or a tab unfolds
        self._in_code = 0

    def open_box(self, node: Node) -> Close:
        raise NotImplementedError

    def open_span(self, node: Node) -> Close:
        attributes = node.attributes
        if attributes:
            names = names_in[attributes.get("class") or ""]
            if names.label or names.traits or "style" in attributes or "hidden" in attributes or "role" in attributes:
                return self._open_unusual_span(node, attributes, names)
        if self.pieces:
            self._set_apart(node)
        return nothing

    def _open_unusual_span(self, node: Node, attributes: Attributes, names: Names) -> Close:
        if names.traits & READ_APART and self.is_taken_whole(node, names):
            return None
        looks = names.traits | looks_of(attributes)
        if self.in_listing:  # a highlighter's classes, such as `comment` and `meta`, mean something else
            if names.traits & traits.CODE_LINE:  # some highlighters write no line breaks
                self.start_new_line(node)
            return None if looks & traits.UNSEEN else nothing
        role = attributes.get("role")
        if role in ROLE_TAGS:
            return self.open_box(node)
        if names.label in _NOT_IN_LINE or role == "tooltip" or (looks & traits.UNSEEN and not looks & traits.FOLDS):
            text = node.text()
            if len(text) < (_SHORT / 5 if names.label is Label.PROMOTION else _SHORT):
                self.skim(node.css("a[href]"))
                return None
        if looks & traits.STRUCK:
            return self.open_struck(node)
        if looks & (traits.RAISED | traits.LOWERED):
            return self._open_script_text(node, is_raised=bool(looks & traits.RAISED))
        if looks & traits.STACKED:
            self.pieces.append(BREAK)
            return self.open_break
        if self.pieces:
            self._set_apart(node)
        return nothing

    def is_taken_whole(self, node: Node, names: Names) -> bool:
        """Note what an element's names promise. True for a formula, an icon or line numbers, which need no walk."""
        if names.traits & traits.AUTHOR:
            self.layout.authors.append((len(self.lines), node))
        if names.traits & traits.DATE:
            self.layout.dates.append((len(self.lines), node))
        if names.traits & traits.FORMULA and not self.in_listing:
            if (node.id or "").endswith("-Frame"):  # MathJax's drawing of the script that follows
                return True
            if (mark := formula_in(node)) is not None:
                self.pieces.append(mark)
                return True
        if names.traits & traits.GUTTER and node.tag != "pre":
            return node.first_child is not None and LINE_NUMBERS.fullmatch(node.text()) is not None
        return bool(names.traits & traits.ICON) and len(node.text()) < 40

    def _set_apart(self, node: Node) -> None:
        """Put a space between two elements that touch, where a style sheet surely does. Some are parts of one word."""
        before = self.pieces[-1] or self.text_before()
        if not before or before[-1] in " \n\0([" or self.in_listing or self._in_code:
            return
        previous = node.prev
        if previous is None or not previous.is_element_node:
            return
        if before.endswith(_JOINS) or (before[-1] == "." and before[:-1].replace(".", "").isidentifier()):
            return  # the parts of a name in a program
        after = node.text()
        if len(before) < 2 or len(after) < 2 or not (after[0].isalnum() or after[0] in "$€£"):
            return
        if self.box.tag in _PROSE and not self.box.names.traits & traits.FLEX:
            is_apart = after[0].isupper() and not before[-1].isupper() and before[-1] not in "-'’“\"/"
        else:
            is_apart = self.box.names.traits & traits.FLEX > 0 or not (before[-1].islower() and after[0].islower())
        if is_apart or node.tag == previous.tag == "a":
            self.pieces.append(" ")

    def open_link(self, node: Node) -> Close:
        attributes = node.attributes
        if "href" not in attributes:
            return nothing
        href, rel, classes = attributes["href"] or "", attributes.get("rel") or "", attributes.get("class") or ""
        if "#" in href:
            if (sign := node.text().strip()) in _PERMALINKS and (href[0] == "#" or not sign.isascii()):
                return None
            if len(sign) < 6 and _NOTE_LINK(f"{classes} {attributes.get('role')}"):
                return None
            if len(sign) < 4 and sign.isdecimal() and _TO_NOTE(href) and self.text_before()[-1:].strip():
                return None  # a style sheet raises it
            self.folded_ids.add(attributes.get("aria-controls") or "")
        if "author" in href or "author" in rel or "author" in classes or "username" in classes:
            self.layout.authors.append((len(self.lines), node))
        if self.pieces:
            self._set_apart(node)
        self.begin_link(href, rel)
        return self.end_link

    def open_emphasis(self, node: Node) -> Close:
        child, tag = node.first_child, node.tag
        if child is None or (tag == "i" and names_in[node.attributes.get("class") or ""].traits & traits.ICON):
            return None
        if tag == "b" and "normal" in (node.attributes.get("style") or ""):  # Google Docs wraps all it copies in one
            return nothing
        if child.is_text_node:
            self.layout.emphasis.append((len(self.lines), child.text_content))
        self.pieces.append(BOLD if tag in ("b", "strong") else ITALIC)
        return self._close_emphasis

    def _close_emphasis(self, node: Node) -> None:
        self.pieces.append(END_EMPHASIS)

    def open_code(self, node: Node) -> Close:
        self._in_code += 1
        self.pieces.append(CODE)
        return self._close_code

    def _close_code(self, node: Node) -> None:
        self._in_code -= 1
        self.pieces.append(END_CODE)

    def start_new_line(self, node: Node) -> None:
        if not self.text_before().endswith(("\n", BREAK)):
            self.pieces.append("\n")

    def open_break(self, node: Node) -> None:
        self.pieces.append(BREAK)

    def open_gap(self, node: Node) -> None:
        if self.pieces:
            self.pieces.append(" ")

    def open_field(self, node: Node) -> None:
        attributes = node.attributes if self.box.tag in _TICKED else {}
        if "disabled" in attributes and attributes.get("type") == "checkbox":  # the state of a task or a feature
            self.pieces.append("☑ " if "checked" in attributes else "☐ ")
        else:
            self.controls += 1
            self.layout.fields.append(node)
            self.open_gap(node)

    def open_area(self, node: Node) -> None:
        self.skim([node])

    def open_object(self, node: Node) -> Close:
        """Its content is for browsers that cannot show it."""
        if len(node.text()) > _SHORT:
            return nothing
        self.skim(node.css("a[href]"))
        return None

    def open_time(self, node: Node) -> Close:
        self.layout.dates.append((len(self.lines), node))
        return self.open_span(node)

    def open_label(self, node: Node) -> Close:
        """The names of tabs and choices stand apart."""
        self.open_gap(node)
        return self.open_span(node)

    def open_citation(self, node: Node) -> Close:
        """Forums put who is quoted above the quotation, by a style sheet."""
        if not self.pieces and node.text().rstrip().endswith(":"):
            return self.open_break
        return self.open_span(node)

    def open_quotation(self, node: Node) -> Close:
        self.pieces.append("“")
        return lambda _: self.pieces.append("”")

    def open_image(self, node: Node) -> None:
        attributes = node.attributes
        alt, classes = tidy(attributes.get("alt") or ""), attributes.get("class") or ""
        if not alt or self.in_listing or looks_of(attributes) & traits.UNSEEN:
            if not alt and len(self.layout.bare_pictures) < _MAX_BARE_PICTURES:
                self.layout.bare_pictures.append((self.box, _source_of(attributes)))
            self.open_gap(node)
        elif (names_in[classes].traits | self.box.names.traits) & traits.FORMULA:
            self.pieces.append(formula(alt.strip("$"), display=False))
        elif "emoji" in classes or "smiley" in classes:
            self.pieces.append(alt)
        else:
            source = _source_of(attributes)
            self.layout.pictures.append((len(self.lines), source))
            self.pieces.append(Mark.of(Inline.IMAGE, (alt, source), " "))
            self.has_picture = True

    def open_math(self, node: Node) -> Close:
        if (mark := formula_in(node)) is None:
            return nothing
        self.pieces.append(mark)
        return None

    def open_script(self, node: Node) -> None:
        kind = node.attributes.get("type") or ""
        if kind.startswith("math/"):
            self.pieces.append(formula(node.text(), display="display" in kind))

    def open_superscript(self, node: Node) -> Close:
        return self._open_script_text(node, is_raised=node.tag == "sup")

    def _open_script_text(self, node: Node, *, is_raised: bool) -> Close:
        """A superscript or subscript. One that is a link marks a note, and would run into the sentence."""
        if len(node.text()) > _SHORT:
            return nothing
        links = node.css("a[href]")
        is_marker = any("#" in (link.attributes["href"] or "") for link in links) or (
            self.link and "#" in self.link.href
        )
        if is_marker or names_in[node.attributes.get("class") or ""].traits & traits.NOTE_MARK:
            self.skim(links)
        elif links:
            self.open_gap(node)
            return nothing
        else:
            self.pieces.append(script_text(node, self.text_before(), is_raised=is_raised))
        return None

    def open_struck(self, node: Node) -> Close:
        """Words that no longer hold are left out of the text, and marked in the Markdown."""
        text = node.text()
        if len(text) > 10 * _SHORT:
            return nothing
        self.skim(node.css("a[href]"))
        if tidy(text):
            self.pieces.append(Mark.of(Inline.STRUCK, tidy(text), " " if text != text.strip() else ""))
        return None
