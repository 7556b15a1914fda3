"""A page's own title, without the site's name."""

import re
from collections.abc import Iterator, Sequence
from html import unescape

from focuscrawl.parsing.html.head import Head, is_article_type, listed
from focuscrawl.parsing.html.layout import HEADINGS, Anchor, Box, Layout, tidy
from focuscrawl.parsing.urls import hostname_of

MAX_TITLE = 500  # characters
_MAX_HEADING = 250
_MAX_HEADINGS = 30
_SEPARATOR = re.compile(r"(\s+(?:[-~/>:·•»«–—]{1,2})\s+|\s*[|｜]\s*|(?<=[\u3040-\u9fff])_|_(?=[\u3040-\u9fff]))")
_WORD = re.compile(r"\w+")
_LEFTOVER = re.compile(
    r"(?:untitled|new (?:page|document)|document|no title|title|index|home|home ?page|slide|(?:react|vite) app)"
    r"(?: document| page)?[ -]*\d*|powerpoint presentation|microsoft \w+ - .*|about:blank|\W*"
    r"|.*\w\.(?:docx?|dvi|html?|indd|odt|pdf|pptx?|ps|qxd|rtf|tex)",
    re.IGNORECASE,
)
_GOES_ON = re.compile(r"[a-zß-ÿа-я]|.*(?: \d+|\?)$")  # a last part in lower case, with a number or a question
_SITE_METAS = ("og:site_name", "application-name", "apple-mobile-web-app-title", "twitter:site")
_SITE_TYPES = ("WebSite", "Organization", "NewsMediaOrganization")
_HOME = re.compile(r"(?:https?://[^/]+/?|/|(?:\.\./)*index\.html?)")


def is_leftover(title: str) -> bool:
    """What an authoring program or a template puts where the author wrote none."""
    return _LEFTOVER.fullmatch(title) is not None


def squeezed(text: str) -> str:
    return "".join(_WORD.findall(text.lower()))


def site_names(url: str, head: Head) -> set[str]:
    """Squeezed, as the page and its address give them."""
    names = [head.meta.get(name, "") for name in _SITE_METAS]
    for thing in head.things:
        owners = [thing] if any(kind in _SITE_TYPES for kind in listed(thing.get("@type"))) else []
        owners += listed(thing.get("publisher"))
        names += [name for one in owners if isinstance(one, dict) and isinstance(name := one.get("name"), str)]
    for address in (url, head.href("canonical"), head.meta.get("og:url", "")):
        if address.startswith(("http://", "https://")):
            labels = hostname_of(address).removeprefix("www.").split(".")
            names += ["".join(labels), *labels[-2:-1], "".join(labels[:-1])]
    return {squeezed(unescape(name[:MAX_TITLE])) for name in names} - {""}


def title_of(head: Head, layout: Layout, inside: Sequence[bool], sites: set[str]) -> str:
    """The heading that the page shows, where its other titles bear it out. Else the best of those."""
    stated = [title for title in dict.fromkeys(_stated(head)) if not is_leftover(title)]
    sites = sites | _home_links(layout)
    own = [title for whole in stated if (title := _without_site(whole, sites))]
    boxes = [box for box in layout.boxes if box.tag in HEADINGS and 0 < box.end - box.start <= 3]
    tops = list(_headings([box for box in boxes if box.tag == "h1"][:_MAX_HEADINGS], layout, inside, sites))
    words = [set(_WORD.findall(title.lower())) for title in own]

    def agreement(text: str) -> float:
        ours = set(_WORD.findall(text.lower()))
        return max((2 * len(ours & other) / max(len(ours) + len(other), 1) for other in words), default=0)

    firsts = [(agreement(text) + shown / 4, text) for text, shown in tops]
    score, first = max(firsts, key=lambda pair: pair[0], default=(0, ""))
    if score >= 0.75 and (" " in first or not own or own[0] != stated[0]):
        return first
    headings = list(_headings(boxes[:_MAX_HEADINGS], layout, inside, sites))
    squeezed_own = {squeezed(part) for title in own for part in (title, title.rpartition("»")[2])}  # a trail's end
    if same := next((text for text, _ in headings + tops if squeezed(text) in squeezed_own), ""):
        return same
    shown_firsts = [text for text, shown in tops if shown]
    if len(set(shown_firsts)) == 1 and not (own and own[0] == stated[0] and len(shown_firsts[0].split()) < 3):
        return shown_firsts[0]
    fallbacks = [*own, *shown_firsts, *(text for text, shown in headings[:3] if shown), *stated]
    return (fallbacks[0] if fallbacks else tidy(head.title or ""))[:MAX_TITLE]


def _stated(head: Head) -> Iterator[str]:
    titles = [head.title, head.meta.get("og:title"), head.meta.get("twitter:title"), head.meta.get("citation_title")]
    titles += [
        thing.get("headline")
        for thing in head.things
        if any(map(is_article_type, map(str, listed(thing.get("@type")))))
    ]
    return (tidy(unescape(title[: 2 * MAX_TITLE])) for title in titles[:8] if isinstance(title, str))


def _headings(boxes: list[Box], layout: Layout, inside: Sequence[bool], sites: set[str]) -> Iterator[tuple[str, bool]]:
    """The text of each that is not the site's name, and whether it is in the content."""
    for box in boxes:
        text = tidy(" ".join(line.text for line in layout.lines[box.start : box.end]))
        if 0 < len(text) <= _MAX_HEADING and squeezed(text) not in sites:
            yield text, inside[box.start]


def _home_links(layout: Layout) -> set[str]:
    """The first links of a page, where they lead to the home page, bear the site's name."""
    names = set()
    for entry in layout.anchors[:4]:
        for href, text, _ in [(entry.href, entry.text, "")] if isinstance(entry, Anchor) else entry[:2]:
            if _HOME.fullmatch(href):
                names.add(squeezed(text))
    return names - {""}


def _without_site(title: str, sites: set[str]) -> str:
    """Empty if nothing else is there."""
    name, colon, rest = title.partition(": ")
    if colon and squeezed(name) in sites and not _SEPARATOR.search(rest):
        return rest
    pieces = _SEPARATOR.split(title)  # parts, with the separators between them
    whole = len(pieces)
    while pieces and _names_site(pieces[-1], sites):
        del pieces[-2:]
    while len(pieces) > 1 and (not pieces[0] or squeezed(pieces[0]) in sites):
        del pieces[:2]
    bars = [at for at in range(1, len(pieces), 2) if pieces[at].strip() in ("|", "｜", "·", "•", "::", "«", "_")]
    if bars:
        first, last = "".join(pieces[: bars[0]]), "".join(pieces[bars[-1] + 1 :])
        return last if len(pieces) == whole and len(last) > 2 * len(first) and len(first.split()) < 3 else first
    if len(pieces) == whole > 1 and len(pieces[-1].split()) <= 4 and not _GOES_ON.match(pieces[-1]):
        del pieces[-2:]
    return "".join(pieces)


def _names_site(part: str, sites: set[str]) -> bool:
    name = squeezed(part)
    return not name or name in sites or is_leftover(part)
