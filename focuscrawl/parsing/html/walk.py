"""The one walk over a DOM, which flattens it into a Layout."""

import re
import sys
from collections.abc import Callable

from selectolax.lexbor import LexborNode

from focuscrawl.parsing.html import boilerplate as traits
from focuscrawl.parsing.html.boilerplate import TAG_LABELS, Attributes, Label, Names, names_in, names_of_box
from focuscrawl.parsing.html.inline import LINE_NUMBERS, READ_APART, ROLE_TAGS, Close, InlineReader, Node, nothing
from focuscrawl.parsing.html.layout import HEADINGS, Box, Layout, is_in_content
from focuscrawl.parsing.html.tree import Templates, tree_of

_TELLING = frozenset({"hidden", "style", "itemprop", "role", "id"})
_FIXED_TAG_IDS = 1024  # tags that the parser does not know get other numbers in each document
_PREFORMATTED = frozenset({"pre", "listing", "plaintext", "xmp"})
_SECTIONS = frozenset({"article", "section", "main", "blockquote", "figure"})
_PLAIN_BOXES = frozenset({"", "div", *_SECTIONS})
_TITLES = frozenset({*HEADINGS, "dt", "summary", "th"})
_SKIMMED = frozenset({Label.MENU, Label.CHROME, Label.HIDDEN})
_MAY_BE_TEXT = frozenset({"menu", "menus", "navigation", "toolbar", "copyright", "header"})
_LINKS_AND_CONTENT = "a[href], area[href], main, article, h1, pre, p + p"
_TICK_OR_CROSS = re.compile(r"\b(?:(check(?:mark)?|tick)|times|xmark|cross)\b")
_READ_WITH_CARE = READ_APART | traits.LISTING
_MUCH_TEXT = 1000  # characters
_MAX_LOOKS = 3000  # elements found in vain; to look again at each level of nested menus would be quadratic
_MAX_TEMPLATES = 20  # within one another
# What keeps a listing from being taken as one piece of text.
_WITHIN_LISTING = "a[href], br, div, p, li, tr, button, script, style, svg, [class*=line], .ln, .lnt, .gutter"


def lay_out(root: LexborNode | None, *, skim_menus: bool = True) -> Layout:
    """With `skim_menus`, a menu gives only its links, which is several times faster."""
    if root is None:
        return Layout()
    walk = _Walk(root, skim_menus)
    walk.read_children(root)
    walk.end_line()
    walk.box.end = len(walk.layout.lines)
    return walk.layout


class _Walk(InlineReader):
    def __init__(self, root: LexborNode, skim_menus: bool) -> None:
        super().__init__(root)
        self._skim_menus = skim_menus
        self._looks = 0
        self._templates = Templates(root)
        self._template_depth = 0
        self._feet: dict[Box, list[Node]] = {}

    def read_children(self, root: Node) -> None:
        openers = _OPENERS_BY_ID
        above: list[tuple[Node, Callable[[Node], None]]] = []  # a stack, as nesting has no bound
        node = root.first_child
        while True:
            while node is not None:
                tag_id = node.tag_id
                if tag_id == _TEXT_ID:
                    if self.pieces:
                        self.pieces.append(node.text_content)
                    elif not (node.is_empty_text_node or (piece := node.text_content).isspace()):
                        self.pieces.append(piece)
                elif close := (openers.get(tag_id) or _OPENERS.get(node.tag, _Walk.open_unknown))(self, node):
                    above.append((node, close))
                    node = node.first_child
                    continue
                node = node.next
            if not above:
                return
            node, close = above.pop()
            if close is not nothing:
                close(node)
            node = node.next

    def open_box(self, node: Node) -> Close:
        if self.in_listing:
            return self._open_in_listing(node)
        if self.pieces:
            self.end_line()
        tag = _NAMES_BY_ID.get(node.tag_id) or node.tag
        if tag == "div" and node.first_child is None:  # a spacer, or a place for a script to fill
            return None
        attributes = node.attributes
        names = names_in[attributes.get("class") or ""]
        if tag in TAG_LABELS or not _TELLING.isdisjoint(attributes):
            names = names_of_box(tag, attributes, names)
        if names.label or names.traits & _READ_WITH_CARE or "role" in attributes or "aria-controls" in attributes:
            return self._open_unusual_box(node, tag, attributes, names)
        self.box = box = Box(tag, node, names, self.box, len(self.lines), self.controls)
        self.boxes.append(box)
        return self._close_box

    def _open_unusual_box(self, node: Node, tag: str, attributes: Attributes, names: Names) -> Close:
        label = names.label and self._label_in_place(tag, names, attributes)
        if label in _SKIMMED and self._is_passed_over(node, label, names.word, attributes):
            return None
        if "role" in attributes and tag in ("div", "span"):
            tag = ROLE_TAGS.get(attributes["role"] or "", tag)
            if tag == "h2" and (level := f"h{attributes.get('aria-level')}") in HEADINGS:
                tag = level
        if "aria-controls" in attributes:
            self.folded_ids.add(attributes["aria-controls"] or "")
        self.box = Box(tag, node, names, self.box, len(self.lines), self.controls, label)
        self.boxes.append(self.box)
        if names.traits & READ_APART and self.is_taken_whole(node, names):
            self._close_box(node)
            return None
        if names.traits & traits.LISTING and tag not in _PREFORMATTED and _is_listing(node):
            self._begin_listing()
            return self._close_listing
        return self._close_box

    def open_unknown(self, node: Node) -> Close:
        """A style sheet decides how a custom element is shown. One with no text beside it is taken for a block."""
        tag, following = node.tag or "", node.next
        if (
            "-" not in tag
            or self.pieces
            or self.box.tag not in _PLAIN_BOXES
            or node.parent.mem_id != self.box.node.mem_id
        ):
            return self.open_span(node)
        while following is not None and (following.is_comment_node or following.is_empty_text_node):
            following = following.next
        is_inline = following is not None and _OPENERS.get(following.tag) is not _Walk.open_box
        if is_inline and (following.is_text_node or "-" not in following.tag):
            return self.open_span(node)
        attributes = node.attributes
        names = names_of_box("div", attributes, names_in[f"{tag} {attributes.get('class') or ''}"])
        return self._open_unusual_box(node, "div", attributes, names)

    def open_table(self, node: Node) -> Close:
        close = self.open_box(node)
        return self._close_table if close == self._close_box else close

    def open_table_foot(self, node: Node) -> Close:
        """It is shown last, although HTML 4 had it written before the body."""
        if self.box.tag != "table" or self.in_listing or self._template_depth >= _MAX_TEMPLATES:
            return nothing
        self._feet.setdefault(self.box, []).append(node)
        return None

    def _close_table(self, node: Node) -> None:
        self._template_depth += 1
        for foot in self._feet.pop(self.box, ()):
            self.read_children(foot)
        self._template_depth -= 1
        self._close_box(node)

    def open_cell(self, node: Node) -> Close:
        close = self.open_box(node)
        return self._close_cell if close == self._close_box else close

    def _close_cell(self, node: Node) -> None:
        """A cell that shows only an icon would read as an empty one."""
        if self.box.start == len(self.lines) and not (self.has_picture or "".join(self.pieces).strip()):
            self.pieces.append(_meaning_of_icon(node))
        self._close_box(node)

    def _close_box(self, node: Node) -> None:
        if self.pieces:
            self.end_line()
        box = self.box
        box.end, box.controls = len(self.lines), self.controls - box.controls
        self.box = box.parent or box
        if box.start == box.end and box.tag == "div" and self.boxes[-1] is box:
            self.boxes.pop()  # only in lists and tables does an empty box count

    def _is_passed_over(self, node: Node, label: Label | None, word: str, attributes: Attributes) -> bool:
        """Of the site's menus, header and footer and of what is hidden, the links are enough."""
        if node.first_child is None or (self._templates.moved and attributes.get("id") in self._templates.moved):
            return True
        if not self._skim_menus:
            return False
        if label is Label.CHROME and (word in _MAY_BE_TEXT or is_in_content(self.box)) and not _is_link_list(node):
            return False
        found = node.css(_LINKS_AND_CONTENT)
        links = [one for one in found if one.tag in ("a", "area")]
        if len(links) == len(found) or (label is not Label.HIDDEN and self._is_after_the_text(node)):
            self.skim(links)
            return True
        # It was never closed and has swallowed the page, or its name misleads.
        self._looks += len(found)
        self._skim_menus = self._looks < _MAX_LOOKS
        return False

    def _is_after_the_text(self, node: Node) -> bool:
        """Whether so much has been read that this cannot be the content."""
        read = 0 if is_in_content(self.box) else sum(self.layout.sizes[:_MAX_LOOKS])
        return read > _MUCH_TEXT and read > _MUCH_TEXT + 3 * len(node.text(strip=True))

    def _label_in_place(self, tag: str, names: Names, attributes: Attributes) -> Label | None:
        """What the label comes to, given where the element stands."""
        box, label, word, own = self.box, names.label, names.word, names.traits
        if label is Label.HIDDEN:
            is_folded = (
                (own | box.names.traits) & traits.FOLDS
                or attributes.get("role") in ("tabpanel", "region")
                or (attributes.get("id") or "-") in self.folded_ids
                or ("x-show" in attributes and is_in_content(box))  # Alpine.js
            )
            return None if is_folded and word in ("", "hidden") else label
        if word:
            return None if tag in HEADINGS and word == "header" else label
        if tag in ("header", "footer") and (box.tag in _SECTIONS or (box.parent and box.parent.tag in _SECTIONS)):
            is_text = tag == "header" or box.tag in ("blockquote", "figure") or own & traits.INSET
            return None if is_text else Label.TRIMMING
        return label

    def open_button(self, node: Node) -> Close:
        """A button is a control, unless it is the question of a folded answer or the name of a tab."""
        attributes = node.attributes
        self.folded_ids.update((attributes.get("aria-controls") or "").split())
        if self.box.tag in _TITLES and not (self.text_before().strip() and "aria-expanded" not in attributes):
            return nothing
        self.controls += 1
        if self.in_listing or node.first_child is None or self.box.tag in _TITLES:
            return None
        close, outer = self.open_box(node), self.box.parent
        if close and outer and self.box.label is Label.PROMOTION:
            folds = (self.box.names.traits | outer.names.traits) & traits.FOLDS or attributes.get("role") == "tab"
            if folds or ("aria-expanded" in attributes and node.text().count(" ") > 2):
                self.box.label, self.controls = None, self.controls - 1
                self.box.controls = self.controls
        return close

    def open_listing(self, node: Node) -> Close:
        if self.in_listing:
            return self._open_in_listing(node)
        if (self.box.tag == "td" and _numbers_lines(node)) or not self.open_box(node):
            return None
        self._begin_listing()
        if node.css_first(_WITHIN_LISTING) is not None:
            return self._close_listing
        # Spare the walk over the many spans of highlighted code.
        self.pieces.append(node.text())
        self._close_listing(node)
        return None

    def _begin_listing(self) -> None:
        self.box.tag, self.in_listing = "pre", True
        self.pieces.append("")  # so that leading white space counts

    def open_code_or_listing(self, node: Node) -> Close:
        """Several lines of code that stand alone in their box are a listing, whatever makes them look like one."""
        is_alone = not (self.pieces or self.in_listing) and self.box.tag in _PLAIN_BOXES
        if is_alone and "\n" in node.text().strip() and not (node.next and node.next.text().strip()):
            return self.open_listing(node)
        return self.open_code(node)

    def _close_listing(self, node: Node) -> None:
        self._close_box(node)
        self.in_listing = False

    def _open_in_listing(self, node: Node) -> Close:
        attributes = node.attributes
        names = names_of_box(node.tag, attributes, names_in[attributes.get("class") or ""])
        if names.label is Label.HIDDEN or (names.traits and self.is_taken_whole(node, names)):
            return None
        if node.tag in ("tr", "div"):
            _drop_space_between_rows(node)
        if node.tag == "td" or node.tag in _PREFORMATTED:
            return nothing
        self.start_new_line(node)
        return self.start_new_line

    def open_template(self, node: Node) -> None:
        if self._template_depth < _MAX_TEMPLATES and (content := self._templates.content_of(node)) is not None:
            self._template_depth += 1
            self.read_children(content)
            self._template_depth -= 1

    def open_frame(self, node: Node) -> None:
        self.open_gap(node)
        if (markup := node.attributes.get("srcdoc")) and self._template_depth < 2 and not self.in_listing:
            self._template_depth += 1
            self.end_line()
            self.read_children(tree_of(f"<body>{markup}".encode()).body)
            self.end_line()
            self._template_depth -= 1

    def pass_over(self, node: Node) -> None:
        """An element that is not shown."""


def _is_listing(node: Node) -> bool:
    """Of a box whose style or class keeps white space. A single line is a label that is not to wrap."""
    if node.css_first("p, li, h1, h2, h3") is not None:
        return False
    return "\n" in node.text().strip() or node.css_first("tr + tr, .line + .line, .cm-line + .cm-line") is not None


def _numbers_lines(listing: Node) -> bool:
    """Whether it is the unnamed cell of numbers beside a listing."""
    cell = listing.parent
    cells = cell.parent.css("td > pre") if cell.tag == "td" and cell.next is not None else []
    is_first = len(cells) == 2 and cells[0].mem_id == listing.mem_id
    return is_first and (text := listing.text()).split()[:2] == ["1", "2"] and LINE_NUMBERS.fullmatch(text) is not None


def _drop_space_between_rows(row: Node) -> None:
    """The indentation of the markup is not that of the code."""
    following = row.next and row.next.next
    spaces = list(row.iter(include_text=True)) if row.tag == "tr" else []
    for space in [*spaces, row.next] if following and following.tag == row.tag else spaces:
        if space.is_text_node and space.text_content.isspace():
            space.decompose()


def _meaning_of_icon(cell: Node) -> str:
    icons = cell.css("i, svg, span, img")[:4] if cell.first_child is not None else []
    if not icons:
        return ""
    for attributes in (icon.attributes for icon in icons):
        if name := attributes.get("aria-label") or attributes.get("title"):
            return str(name)
    if 0 < len(hidden := cell.text().strip()) < 30 and cell.css_first("[class*=sr-], [class*=visually], svg > title"):
        return str(hidden)
    match = _TICK_OR_CROSS.search(" ".join(icon.attributes.get("class") or "" for icon in icons))
    return "" if not match else "✓" if match[1] else "✗"


def _is_link_list(node: Node) -> bool:
    return node.tag == "ul" and node.css_first("li > a") is not None


_Opener = Callable[[_Walk, Node], Close]
_TAGS: dict[_Opener, str] = {
    _Walk.pass_over: "style noscript noframes noembed head title datalist meta link rt rp",
    _Walk.open_box: """address article aside blockquote body caption center dd details dialog dir div dl dt fieldset
        figcaption figure footer form h1 h2 h3 h4 h5 h6 header hgroup hr legend li main menu nav ol p section summary
        th tr ul""",
    _Walk.open_cell: "td",
    _Walk.open_frame: "iframe",
    _Walk.open_listing: " ".join(_PREFORMATTED),
    _Walk.open_gap: "svg audio video canvas",
    _Walk.open_field: "input select textarea",
    _Walk.open_emphasis: "b strong em i mark dfn",
    _Walk.open_code_or_listing: "code",
    _Walk.open_code: "kbd samp tt",
    _Walk.open_superscript: "sup sub",
    _Walk.open_struck: "del s strike",
    _Walk.open_link: "a",
    _Walk.open_area: "area",
    _Walk.open_object: "object",
    _Walk.open_break: "br",
    _Walk.open_button: "button",
    _Walk.open_image: "img amp-img",
    _Walk.open_citation: "cite",
    _Walk.open_label: "label",
    _Walk.open_table: "table",
    _Walk.open_table_foot: "tfoot",
    _Walk.open_math: "math mjx-container",
    _Walk.open_quotation: "q",
    _Walk.open_script: "script",
    _Walk.open_template: "template",
    _Walk.open_time: "time relative-time",
}
_OPENERS = {tag: opener for opener, tags in _TAGS.items() for tag in tags.split()}
# A tag's number is quicker to get than its name.
_SAMPLE = tree_of(b"<body>text<!-->")
_TEXT_ID, _COMMENT_ID = (node.tag_id for node in _SAMPLE.css("body")[0].iter(include_text=True))
_IDS = {sys.intern(tag): _SAMPLE.create_node(tag).tag_id for tag in (*_OPENERS, "span", "tbody", "picture", "source")}
_NAMES_BY_ID = {number: tag for tag, number in _IDS.items() if number < _FIXED_TAG_IDS}
_OPENERS_BY_ID = {number: _OPENERS.get(tag, _Walk.open_span) for number, tag in _NAMES_BY_ID.items()}
_OPENERS_BY_ID[_COMMENT_ID] = _Walk.pass_over
