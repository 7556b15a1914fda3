"""Who a page says wrote it, and under what licence it says it stands."""

import re
from collections.abc import Iterable, Iterator, Sequence
from html import unescape
from itertools import compress
from typing import Any

from selectolax.lexbor import LexborNode

from focuscrawl.parsing.html.head import Head, Thing, is_article_type, listed
from focuscrawl.parsing.html.layout import Anchor, Layout, Line, tidy
from focuscrawl.parsing.metadata.dates import date_in
from focuscrawl.parsing.metadata.title import squeezed
from focuscrawl.parsing.urls import absolute

_MAX_NAME = 80  # characters
_MAX_AUTHORS = 20
_MAX_LICENSE = 300
_AUTHOR_METAS = ("citation_author", "dc.creator", "dcterms.creator", "author", "article:author", "parsely-author")
_LICENSE_METAS = ("license", "dcterms.license", "dc.rights.license", "dc.license")
_RIGHTS_METAS = ("dc.rights", "dcterms.rights")
_WRITTEN = "(?:(?:written|posted|published|words|story|article|authored|started) )?"
_ROLE = "authors?|contributors?|autor(?:a|e|in|ka)?|auteure?|yazar|författare|penulis|автор|[作著]者|執筆者|글쓴이"
_BY = f"(?:{_WRITTEN}(?:by:?|von|par|por|door) |(?:{_ROLE}) ?(?:: ?|： ?))"
_LEAD = re.compile(_BY, re.IGNORECASE)
_BYLINE = re.compile(rf"(?:(?:^|[|·•,\d] )(?i:{_BY})|^[Dd]i (?=.* \d{{4}})| [作著]者[:：] ?)(?=[^\W\da-z])")
_TAIL = re.compile(
    r"\s*[|·•»(/<].*|\s[-–—]\s.*"
    r"|,? (?:on|in|at|for|am|le|op|il|em|el(?= \d)|(?i:published|posted|updated|last updated|reviewed|edited))\b.*"
    r"|,? (?:(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]*\.? )?\d+\b.*| \w+[：].*"
)
_NO_NAME = re.compile(
    r"admin\w*|authors?|user|unknown|anonymous|by|via|null|none|\W*|.*(?://|\{|\w@\w+\.).*"
    r"|(?:about|view|see|more|all) .*",
    re.I,
)
_OPEN_LICENSE = re.compile(r"creativecommons\.org/(?:licenses|publicdomain)/\w")
_LICENSE_WORDS = re.compile(r"creative ?commons|\bCC[ -]?(?:BY|0)|licen[sc]e|public domain", re.IGNORECASE)
_OF_THE_PAGE = re.compile(
    r"\b(?:conten(?:t|u|ido|ut[oi])|conteúdo|text[eo]?|work|site|page|article|post|documentation|material|werk|inhalte?"
    r"|artikel|beitrag|seite|œuvre|obra|opera|art[íi]c[uo]lo|artigo|inhoud|текст|материалы?)s?\b|作品|本文|記事",
    re.IGNORECASE,
)
_OF_A_PICTURE = re.compile(
    r"\b(?:photo\w*|imagen?|picture|illustration|icons?|foto|bild|immagine|фото)\b", re.IGNORECASE
)
_NAMED_LICENSE = re.compile(r"\bCC[ -]BY(?:-(?:NC|SA|ND)){0,2}(?:[ -]\d\.\d)?")
_IS_LICENSED = re.compile(r"^(?:this|all|unless|except)\b.{0,80}\b(?:is|are) \w+ under", re.IGNORECASE)
_JOINS_NAMES = re.compile(r" ?(?:,|,? and|&|und|et|y|e) ?")


def author_of(head: Head, layout: Layout, byline: range, sites: set[str], inside: Sequence[bool]) -> str:
    """Several are separated by commas. The site's own name counts only where the page gives no other."""
    sources = (
        _in_json_ld(head),
        *_in_metas(head),
        _in_microdata(head),
        _in_elements(layout, byline),
        _in_text(layout, byline),
        _in_signature(layout, inside),
    )
    corporate = ""
    for source in sources:
        names = list(dict.fromkeys(filter(None, map(person_name, source))))[:_MAX_AUTHORS]
        if people := [name for name in names if squeezed(name) not in sites]:
            return ", ".join(people)
        corporate = corporate or "".join(names[:1])
    return corporate


def person_name(text: str) -> str:
    name = tidy(unescape(text[:500]))
    name = name[lead.end() :] if (lead := _LEAD.match(name)) else name
    name = name.strip(" ,;:")
    return "" if len(name) > _MAX_NAME or _NO_NAME.fullmatch(name) else name


def _describes_page(thing: Thing) -> bool:
    return not any(kind in ("Review", "Comment", "ImageObject", "Answer") for kind in listed(thing.get("@type")))


def _in_json_ld(head: Head) -> Iterator[str]:
    by_id = {thing["@id"]: thing for thing in head.things if isinstance(thing.get("@id"), str) and "name" in thing}
    things = sorted(head.things, key=lambda one: not any(map(is_article_type, map(str, listed(one.get("@type"))))))
    authors = next((listed(thing["author"]) for thing in things if thing.get("author") and _describes_page(thing)), [])
    for author in authors:
        if isinstance(author, dict):
            parts = (part for key in ("givenName", "familyName") if isinstance(part := author.get(key), str))
            author = author.get("name") or by_id.get(str(author.get("@id")), {}).get("name") or " ".join(parts)
        yield from (name for name in listed(author) if isinstance(name, str))


def _in_metas(head: Head) -> Iterator[list[str]]:
    for wanted in _AUTHOR_METAS:
        if wanted in head.meta:
            yield [content for name, content in head.metas if name == wanted]
    if head.meta.get("twitter:label1") == "Written by":
        yield [head.meta.get("twitter:data1", "")]


def _in_microdata(head: Head) -> Iterator[str]:
    for node in head.properties.get("author", [])[:1]:
        if not _is_within(node, ("Review", "Comment")) or head.is_discussion:
            named = node.css_first("[itemprop=name]") or node
            yield named.attributes.get("content") or named.text(separator=" ")


def _is_within(node: LexborNode, types: tuple[str, ...]) -> bool:
    outer = node.parent
    while outer is not None and outer.is_element_node:
        if kind := outer.attributes.get("itemtype"):
            return kind.endswith(types)
        outer = outer.parent
    return False


def _in_elements(layout: Layout, byline: range) -> Iterator[str]:
    """The first element that is marked as the author's, or the innermost such within it."""
    for number, node in layout.authors:
        if number in byline:
            inner = node.css_first("[rel=author], [class*=name i], a[href*=author]") or node
            # A date or a job may stand beside the name, in an element of its own.
            for text in map(tidy, inner.text(separator="\0")[:500].split("\0")):
                text = text[match.end() :] if (match := _BYLINE.search(text)) else text
                date, start = date_in(text, layout.language)
                name = "" if _LEAD.fullmatch(f"{text} ") or (date and not start) else person_name(_TAIL.sub("", text))
                if len(name) > 2 and len(name.split()) <= 6 and not name[0].isdigit():
                    yield name
                    yield from _co_authors(layout, number, name)
                    return


def _co_authors(layout: Layout, number: int, name: str) -> Iterator[str]:
    """Those who follow it in the line, each marked as an author."""
    rest = layout.lines[number].text.partition(name)[2]
    for at, node in layout.authors:
        if at == number and (joint := _JOINS_NAMES.match(rest)):
            other = tidy(node.text())
            if other and rest.startswith(other, joint.end()) and _is_name(other) and node.tag == "a":
                rest = rest[joint.end() + len(other) :]
                yield other


def _in_signature(layout: Layout, inside: Sequence[bool]) -> Iterator[str]:
    """Below the text, where only a line that says "written by" or "posted by" is the author's."""
    for line in compress(layout.lines, inside):
        if len(line.text) < _MAX_NAME and line.text[:11].lower().startswith(("written by ", "posted by ")):
            yield _TAIL.sub("", line.text)
            return


def _in_text(layout: Layout, byline: range) -> Iterator[str]:
    for number in byline:
        text = layout.lines[number].text.replace("\n", " ")
        if len(text) < 25 and number + 1 in byline and _LEAD.fullmatch(f"{text} "):
            text += " " + layout.lines[number + 1].text
        if len(text) < 150 and (match := _BYLINE.search(text)) and not _is_caption(layout.lines[number]):
            name = _TAIL.sub("", text[match.end() :])
            # A job may follow the name.
            if name := next(filter(_is_name, (name, name.partition(",")[0])), ""):
                yield name
                return


def _is_caption(line: Line) -> bool:
    """Its credit and licence are the picture's."""
    return any(
        box.tag == "figcaption" or b"caption" in box.names.words for box in (line.box, line.box.parent or line.box)
    )


def _is_name(text: str) -> bool:
    words = [word for word in text.split() if word not in ("and", "&", "de", "van", "von", "der", "und", "et")]
    return 0 < len(words) <= 6 and not any(word[0].islower() for word in words)


def license_of(head: Head, layout: Layout, base: str) -> str:
    """A URL, or a name."""
    return next(filter(None, (tidy(one)[:_MAX_LICENSE] for one in _licenses(head, layout, base))), "")


def _licenses(head: Head, layout: Layout, base: str) -> Iterator[str]:
    if href := head.href("license"):
        yield absolute(href, base) or ""
    for thing in filter(_describes_page, head.things):
        yield from _texts(listed(thing.get("license")))
    yield from (head.meta[name] for name in _LICENSE_METAS if name in head.meta)
    yield from (head.meta[name] for name in _RIGHTS_METAS if _LICENSE_WORDS.search(head.meta.get(name, "")))
    for node in head.properties.get("license", [])[:1]:
        if not _is_within(node, ("ImageObject",)):
            href = node.attributes.get("href") or ""
            yield (absolute(href, base) or "") if href else node.attributes.get("content") or node.text()
    for href, rel, around in _license_links(layout):
        # A link to a licence may be about a picture, or about the licence.
        is_stated = "license" in rel or around is None or (_OF_THE_PAGE.search(around) and len(around) < 400)
        if is_stated and not _OF_A_PICTURE.search(around or ""):
            yield absolute(href, base) or ""
    for line in layout.lines:
        if "CC" in line.text and (name := _NAMED_LICENSE.search(line.text)) and _IS_LICENSED.match(line.text):
            is_stated = _OF_THE_PAGE.search(line.text) and not _OF_A_PICTURE.search(line.text)
            yield name[0] if is_stated and not _is_caption(line) else ""


def _texts(values: Iterable[Any]) -> Iterator[str]:
    for value in values:
        text = value.get("url") or value.get("@id") or value.get("name") if isinstance(value, dict) else value
        if isinstance(text, str):
            yield text


def _license_links(layout: Layout) -> Iterator[tuple[str, str, str | None]]:
    """Each with its `rel` and the text of its line, which is None in a footer or a menu."""
    for entry in reversed(layout.anchors):
        if not isinstance(entry, Anchor):
            for href, _, rel in entry:
                if (rel and "license" in rel) or ("creativecommons" in href and _OPEN_LICENSE.search(href)):
                    yield href, rel or "", None
        elif "license" in entry.rel or ("creativecommons" in entry.href and _OPEN_LICENSE.search(entry.href)):
            lines = layout.lines[entry.line : entry.line + 1]
            if any(map(_is_caption, lines)):
                continue
            is_footer = any(line.box.tag == "footer" or (line.box.parent or line.box).tag == "footer" for line in lines)
            yield entry.href, entry.rel, None if is_footer else "".join(line.text for line in lines)
