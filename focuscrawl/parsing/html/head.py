"""All that a page says beside its visible text, wherever in the tree broken markup has put it."""

import json
import re
from collections.abc import Iterator
from functools import cached_property
from typing import Any, NamedTuple

from selectolax.lexbor import LexborHTMLParser, LexborNode

from focuscrawl.parsing.html.boilerplate import Attributes
from focuscrawl.parsing.html.layout import tidy

Thing = dict[str, Any]  # an object of JSON-LD

_OUTSIDE_THE_TEXT = """title, meta, base, link, frame, iframe, embed, object, noscript, noframes,
    script[type*="ld+json"], input[type=password i], [itemprop], [itemtype], #mw-content-text"""
# Most fallbacks are a tracking pixel or a lazily loaded picture.
_SAYS_SOMETHING = re.compile(r"(?:^|>)\s*+(?:[^<]|<a\s|<meta)", re.IGNORECASE).search
_SCHEMA_TYPE = re.compile(r'"@type"\s*+:[\s\[]*+"(\w+)"')
_DISCUSSIONS = frozenset({"DiscussionForumPosting", "QAPage"})
_RELATIONS = frozenset({"canonical", "amphtml", "next", "prev", "alternate", "license"})
_ITEM_PROPERTIES = frozenset({"author", "creator", "datePublished", "dateCreated", "license"})
_MAX_THINGS = 200


class Embedded(NamedTuple):
    """What an `<embed>` or `<object>` shows."""

    source: str
    content_type: str
    name: str


class Head:
    def __init__(self, tree: LexborHTMLParser) -> None:
        self._tree = tree
        self.title: str | None = None
        self.base: str | None = None
        self.meta: dict[str, str] = {}  # the first of each name
        self.metas: list[tuple[str, str]] = []
        self.relations: dict[str, list[Attributes]] = {}  # `<link>` elements by their `rel`
        self.frames: list[tuple[str, str]] = []
        self.embedded: list[Embedded] = []
        self.fallbacks: list[str] = []  # markup for browsers without scripts or frames
        self.broken_json: list[str] = []
        self.things: list[Thing] = []
        self.properties: dict[str, list[LexborNode]] = {}  # microdata
        self.types: set[str] = set()  # of schema.org
        self.has_password_form = False
        self.has_wiki_text = False  # MediaWiki's; a search of its own would pass over the whole tree again
        for node in tree.css(_OUTSIDE_THE_TEXT):
            attributes = node.attributes
            if reader := _READERS.get(node.tag or ""):
                reader(self, node, attributes)
            elif attributes.get("id") == "mw-content-text":
                self.has_wiki_text = True
            if "itemprop" in attributes or "itemtype" in attributes:
                self._read_microdata(node, attributes)
        declared = tree.root.attributes if tree.root else {}
        self.language = declared.get("lang") or declared.get("xml:lang") or self.meta.get("content-language", "")
        self.onload = (tree.body.attributes.get("onload") if tree.body else None) or ""
        self.description = self.meta.get("description") or self.meta.get("og:description")
        self.is_discussion = bool(self.types & _DISCUSSIONS)
        self.is_article = not self.is_discussion and (
            self.meta.get("og:type", "").lower() == "article" or any(map(is_article_type, self.types))
        )

    @cached_property
    def scripts(self) -> list[LexborNode]:
        return self._tree.css('script:not([type*="ld+json"])')

    def href(self, relation: str) -> str:
        return next((link["href"] or "" for link in self.relations.get(relation, ())), "")

    def _read_title(self, node: LexborNode, attributes: Attributes) -> None:
        if self.title is None and node.parent and node.parent.tag not in ("svg", "symbol", "g"):
            self.title = node.text()

    def _read_base(self, node: LexborNode, attributes: Attributes) -> None:
        if self.base is None and "href" in attributes:
            self.base = attributes["href"] or ""

    def _read_meta(self, node: LexborNode, attributes: Attributes) -> None:
        name, content = _name_and_content(attributes)
        self.metas.append((name, content))
        self.meta.setdefault(name, content)

    def _read_link(self, node: LexborNode, attributes: Attributes) -> None:
        for relation in (attributes.get("rel") or "").lower().split():
            if relation in _RELATIONS and attributes.get("href"):
                self.relations.setdefault(relation, []).append(attributes)

    def _read_frame(self, node: LexborNode, attributes: Attributes) -> None:
        if source := attributes.get("data-src") or attributes.get("data-lazy-src") or attributes.get("src"):
            self.frames.append((source, tidy(attributes.get("title") or attributes.get("name") or "")))

    def _read_embedded(self, node: LexborNode, attributes: Attributes) -> None:
        if source := attributes.get("src") or attributes.get("data"):
            name = tidy(attributes.get("title") or attributes.get("aria-label") or "")
            self.embedded.append(Embedded(source, (attributes.get("type") or "").strip().lower(), name))

    def _read_fallback(self, node: LexborNode, attributes: Attributes) -> None:
        if _SAYS_SOMETHING(markup := node.text()):
            self.fallbacks.append(markup)

    def _read_input(self, node: LexborNode, attributes: Attributes) -> None:
        self.has_password_form |= (attributes.get("type") or "").lower() == "password"

    def _read_script(self, node: LexborNode, attributes: Attributes) -> None:
        if "ld+json" not in (attributes.get("type") or ""):
            return
        source = node.text()
        self.types.update(_SCHEMA_TYPE.findall(source))
        try:
            data = json.loads(source.strip().removesuffix(";"), strict=False)
        except (ValueError, RecursionError):
            self.broken_json.append(source)
            return
        self.things += _things_in(data)
        del self.things[_MAX_THINGS:]

    def _read_microdata(self, node: LexborNode, attributes: Attributes) -> None:
        if (kind := (attributes.get("itemtype") or "").rpartition("/")[2]) in _DISCUSSIONS:
            self.types.add(kind)
        for name in _ITEM_PROPERTIES.intersection((attributes.get("itemprop") or "").split()):
            self.properties.setdefault(name, []).append(node)


_READERS = {
    "title": Head._read_title,
    "base": Head._read_base,
    "meta": Head._read_meta,
    "link": Head._read_link,
    "input": Head._read_input,
    "script": Head._read_script,
    **dict.fromkeys(("frame", "iframe"), Head._read_frame),
    **dict.fromkeys(("embed", "object"), Head._read_embedded),
    **dict.fromkeys(("noscript", "noframes"), Head._read_fallback),
}


def metas_in(tree: LexborHTMLParser) -> list[tuple[str, str]]:
    return [_name_and_content(node.attributes) for node in tree.tags("meta")]


def _name_and_content(meta: Attributes) -> tuple[str, str]:
    name = meta.get("name") or meta.get("property") or meta.get("http-equiv") or ""
    return name.strip().lower(), meta.get("content") or ""


def is_article_type(name: str) -> bool:
    return name.endswith(("Article", "BlogPosting"))


def listed(value: Any) -> list[Any]:
    """In JSON-LD any value may be a list of them."""
    return value if isinstance(value, list) else [] if value is None else [value]


def _things_in(data: Any) -> Iterator[Thing]:
    """Those that describe the page, and not those that they mention."""
    pending = listed(data)[:_MAX_THINGS]
    for thing in pending:
        if isinstance(thing, dict):
            yield thing
            if len(pending) < _MAX_THINGS:
                pending += listed(thing.get("@graph")) + listed(thing.get("mainEntity"))[:1]
